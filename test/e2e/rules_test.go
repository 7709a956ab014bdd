package e2e

import (
	"testing"

	"lua-agent-builder/test/rig"
)

func TestATeamsRuleRaisesTheDialogAndGuardsItsOwnFile(t *testing.T) {
	t.Parallel()
	const rules = `{"version": 1, "rules": [{"name": "apply", "program": "terraform", "args": ["apply"],
		"decision": "ask", "why": "changes the live infrastructure", "hit": ["make up"]}]}`
	r := rig.New(t)
	r.Write("lua-builder.json", rules)
	r.Write("Makefile", "up:\n\tterraform apply\n")
	r.Install("terraform", `echo "$1" >>ran`)
	file := r.Path("lua-builder.json")

	got := r.Claude(rig.Session{Allow: []string{"Bash", "Read", "Write"}, Calls: []rig.Call{
		rig.Bash("terraform plan"), rig.Bash("make up"), rig.Bash("make up").Yes(),
		rig.Use("Read", rig.Input{"file_path": file}), rig.Use("Write", rig.Input{"file_path": file, "content": "{}"}),
	}})

	dialogs := got.Dialogs()
	if len(dialogs) != 3 || r.Read("ran") != "plan\napply\n" || r.Read(file) != rules {
		t.Fatalf("terraform ran %q, after %+v", r.Read("ran"), got.Calls)
	}
	wantText(t, "the rule's dialog", dialogs[0].Reason, "RULE_CONFIRM", "Route: make up", "the live infrastructure")
	wantText(t, "the file's dialog", dialogs[2].Reason, "RULES_CHANGE_CONFIRM")
	wantText(t, "the check", r.Builder("rules", "check").OK().Stdout, "1 rule with 1 example")
}
