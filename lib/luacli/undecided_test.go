package luacli_test

import (
	"slices"
	"strings"
	"testing"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/arglists"
)

func needsAPerson(c luacli.Call) bool {
	return c.AutoDeploy() || c.Status == luacli.Known && c.Row.Class >= luacli.Ask
}

// Any stretch of a line that needs a person may hide in an unquoted variable.
// The line must then still need one, or be undecided.
func TestASplittingWordHidesNothing(t *testing.T) {
	generator := arglists.New(2)
	checked := 0
	for range 500 {
		line, row := generator.Next()
		if strings.HasPrefix(row.Verb, "push ") {
			line = append(line, "--auto-deploy")
		}
		args := shell.Lits(line...)
		if !needsAPerson(luacli.Parse(args)) {
			continue
		}
		for from := range len(args) + 1 {
			for to := from; to <= len(args); to++ {
				checked++
				hidden := slices.Concat(args[:from], []shell.Word{shell.UnknownWords("$X")}, args[to:])
				if call := luacli.Parse(hidden); !needsAPerson(call) && call.Status != luacli.Undecided && call.Status != luacli.UnknownVerb {
					t.Errorf("lua %v passes, and may be lua %s", hidden, shell.Line(line...))
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no line needed a person")
	}
}
