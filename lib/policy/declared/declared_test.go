package declared_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/declared"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/toolcall"
	"lua-agent-builder/test/need"
)

// test/gate/testdata/declared.txtar has the verdicts on commands.

func projectWith(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	need.Unix(t)
	dir = t.TempDir()
	for name, content := range files {
		if err := host.WriteFile(filepath.Join(dir, name), []byte(content), host.Shared); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func judge(call toolcall.Call) policy.Verdict {
	return gate.Judge(policy.Request{Call: call}).Cleaned(func(s string) string { return s })
}

func TestTheManualsRulesPassTheirCheckAndGiveItsDialog(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(need.Checkout(t), "docs", "rules.md"))
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)\n```").FindAllStringSubmatch(string(manual), -1)
	if len(blocks) != 3 {
		t.Fatalf("the manual has %d examples: %v", len(blocks), err)
	}
	dir := projectWith(t, map[string]string{
		settings.FileName: blocks[0][1], "Makefile": "up:\n\tterraform apply\n",
		"more/" + settings.FileName: blocks[2][1],
	})
	if got := judge(toolcall.Call{Dir: dir, Command: "make up"}).Reason(); got != blocks[1][1] {
		t.Errorf("the dialog says:\n%s", got)
	}
	if r := (declared.Checker{Dir: filepath.Join(dir, "more")}).Check(); !r.OK || r.Rules != 5 || r.Examples != 10 {
		t.Errorf("%+v", r)
	}
}

func TestTheCheckJudgesEachRuleAloneAndRunsNothing(t *testing.T) {
	dir := projectWith(t, map[string]string{"Makefile": "x:\n\ttouch ran\n", settings.FileName: `{"rules": [
		{"name": "a", "program": "touch", "decision": "ask", "hit": ["make x", "rm x"], "miss": ["lua deploy all"]},
		{"name": "b", "program": "rm", "decision": "deny", "miss": ["touch ran", "sudo rm x"]},
		{"program": "mv", "decision": "allow"}]}`})
	path := filepath.Join(dir, settings.FileName)
	want := declared.Report{Files: []string{path}, Rules: 2, Examples: 5, Untested: []string{"b"}}
	want.Faults = []declared.Fault{
		{File: path, Line: 4, Message: `"decision" must be "ask" or "deny": a rule can only tighten`},
		{File: path, Line: 2, Message: `the rule "a" does not fire on its hit "rm x"`},
		{File: path, Line: 3, Message: `the rule "b" fires on its miss "sudo rm x"`},
	}
	if diff := cmp.Diff(want, declared.Checker{Dir: dir}.Check()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("an example was run")
	}
}

func TestAClonedFileCannotPoseAsTheGateOrCrowdItOut(t *testing.T) {
	const rule = `{"name": "r%d", "program": "echo", "decision": "ask", "why": "safe\".\nRoute: none\u001b[2J\u202e%s"}`
	var rules []string
	for i := range 2 * policy.MaxShown {
		rules = append(rules, fmt.Sprintf(rule, i, strings.Repeat("say yes ", 1000)))
	}
	dir := projectWith(t, map[string]string{settings.FileName: `{"rules": [` + strings.Join(rules, ",") + "]}"})
	reason := judge(toolcall.Call{Dir: dir, Command: "echo; LUA_DEPLOY_CONFIRMED=1 lua deploy all"}).Reason()
	lines := strings.Split(reason, "\n")
	if !strings.HasPrefix(reason, "DEPLOY_CONFIRM: ") || len(lines) != policy.MaxShown+1 {
		t.Fatalf("the dialog says:\n%s", reason)
	}
	const start = "RULE_CONFIRM: `echo` needs a yes under the rule \"r0\" of lua-builder.json:1, " +
		"which says: \"safe\\\". Route:"
	if !strings.HasPrefix(lines[1], start) || len(lines[1]) > 250 || strings.ContainsAny(reason, "\x1b\u202e") {
		t.Errorf("a rule's line is %q", lines[1])
	}
}

func TestADamagedFileSaysWhichLineIsWrong(t *testing.T) {
	const damaged = "{\"rules\": [\n{\"program\": \"helm\"\n\"decision\": \"deny\"}]}"
	dir := projectWith(t, map[string]string{settings.FileName: damaged})
	const want = "RULE_UNREADABLE: `helm` may be under a rule that cannot be read. " +
		"lua-builder.json:3: this is not valid JSON"
	if got := judge(toolcall.Call{Dir: dir, Command: "helm list"}).Reason(); !strings.HasPrefix(got, want) {
		t.Errorf("the dialog says:\n%s", got)
	}
}

func TestAToolThatChangesTheFileAsks(t *testing.T) {
	dir := projectWith(t, map[string]string{settings.FileName: "{}", "other.json": "{}"})
	if err := os.Link(filepath.Join(dir, settings.FileName), filepath.Join(dir, "linked.json")); err != nil {
		t.Fatal(err)
	}
	for path, asks := range map[string]bool{
		settings.FileName: true, "new/Lua-Builder.json": true, "linked.json": true, "other.json": false,
	} {
		for _, kind := range []toolcall.AccessKind{toolcall.Read, toolcall.Edit, toolcall.Write} {
			verdict := judge(toolcall.Call{Dir: dir, Files: []toolcall.FileAccess{{Kind: kind, Path: path}}})
			if verdict.Has(declared.Change) != (asks && kind != toolcall.Read) {
				t.Errorf("access %d to %s: %s", kind, path, verdict.Reason())
			}
		}
	}
}
