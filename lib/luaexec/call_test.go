package luaexec

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/shell"
)

// The gate's own tables are the judge: whatever text a call is given, it stays the verb that it was made for.
func TestNoValueChangesWhatACallDoes(t *testing.T) {
	words := rapid.SampledFrom([]string{
		"deploy", "all", "clear", "--", "--auto-deploy", "--auto-push", "--clear", "-e", "sandbox", "--help", "dotenv_config_path=.env", "=", " ",
	})
	texts := rapid.Map(rapid.SliceOfN(words, 1, 3), func(parts []string) string { return strings.Join(parts, "") })
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		production := Thread{Environment: Production, ID: text}
		for call, verb := range map[*Call]string{
			new(Stage(project.Skill, text)):                               "push skill",
			new(Snapshot(text, text, 0)):                                  "version create",
			new(Test(project.Tool, text, nil)):                            "test",
			new(TestWorkflow(text, nil, Script{Approve: []string{text}})): "test",
			new(Burst(production, []string{"hi", "and " + text}, 0)):      "chat",
		} {
			got := luacli.Parse(shell.Lits(call.Args()...))
			if got.Status != luacli.Known || got.Row.Verb != verb || got.Row.Class > luacli.Stage || slices.Contains(call.Args(), text) {
				t.Fatalf("%q is %q, of class %v", call.Args(), got.Row.Verb, got.Row.Class)
			}
		}
	})
}

func TestTheFixedCallsMakeNothingLive(t *testing.T) {
	for _, call := range []Call{Compile(), register(), Backup()} {
		args := shell.Lits(call.Args()...)
		if err := luacli.Check(args); err != nil || luacli.Parse(args).Row.Class > luacli.Stage {
			t.Errorf("%q: %v, class %v", call.Args(), err, luacli.Parse(args).Row.Class)
		}
	}
}

func TestRefusedCallsStartNothing(t *testing.T) {
	r := standIn(t, "echo ran")
	for name, call := range map[string]Call{
		"the zero call":         {},
		"push all":              Stage("all", "x"),
		"push agent":            Stage(project.Agent, "x"),
		"push mcp":              Stage(project.MCP, "x"),
		"push device":           Stage(project.Device, "x"),
		"another's thread":      ClearThread(""),
		"an input from a file":  Test(project.Tool, "x", json.RawMessage("@.env")),
		"an output from a file": TestWorkflow("x", nil, Script{Outputs: map[string]json.RawMessage{"a": json.RawMessage("@.env")}}),
		"the default thread":    Burst(Thread{Environment: Production}, []string{"hi"}, 0),
		"no environment":        Burst(Thread{ID: "t"}, []string{"hi"}, 0),
		"too long a message":    Burst(inSandbox, []string{strings.Repeat("x", maxMessage+1)}, 0),
	} {
		if out, err := r.Run(t.Context(), call); err == nil || !cmp.Equal(out, Output{}) {
			t.Errorf("%s: %v, %v", name, out, err)
		}
	}
}
