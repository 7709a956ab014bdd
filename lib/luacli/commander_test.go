package luacli_test

import (
	"encoding/json"
	"flag"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/arglists"
)

var lineCount = flag.Int("lines", 5000, "how many argument lists to compare with lua-cli's parser")

// Whenever lua-cli's own parser would run an action, Parse must find the same
// command, operands and option values.
func TestParseAgreesWithTheRealParser(t *testing.T) {
	generator := arglists.New(1)
	lines := make([][]string, *lineCount)
	for i := range lines {
		lines[i], _ = generator.Next()
	}
	input, err := json.Marshal(lines)
	if err != nil {
		t.Fatal(err)
	}
	acted := 0
	for i, want := range luacli.RealReadings(t, input) {
		if want == nil {
			continue
		}
		acted++
		call := luacli.Parse(shell.Lits(lines[i]...))
		got, actions := call.Reading()
		want.Operands = want.Operands[min(actions, len(want.Operands)):]
		if diff := cmp.Diff(*want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("lua %s (-real +ours):\n%s", shell.Line(lines[i]...), diff)
		}
		if call.Status == luacli.Inert && call.Row.Class != luacli.Usage {
			t.Errorf("lua %s acts, and was read as inert", shell.Line(lines[i]...))
		}
	}
	t.Logf("%d of %d lines reach an action", acted, len(lines))
	if acted < len(lines)/10 {
		t.Error("too few lines reach an action to show anything")
	}
}
