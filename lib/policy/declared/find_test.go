package declared_test

import (
	"strings"
	"testing"

	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/toolcall"
)

// To parse fifty rules takes a fifth of the gate's run. It allocates for each example, which a skim does not.
func TestAnOrdinaryCommandDoesNotParseTheRules(t *testing.T) {
	const examples = 500
	rule := `{"program": "git", "args": ["push"], "decision": "ask", "miss": ["ls"]}`
	allocations := func(rules, command string) float64 {
		dir := projectWith(t, map[string]string{settings.FileName: `{"rules": [` + rules + "]}"})
		return testing.AllocsPerRun(3, func() { judge(toolcall.Call{Dir: dir, Command: command}) })
	}
	large := strings.Replace(rule, `"ls"`, strings.Repeat(`"echo \"x\"", `, examples)+`"ls"`, 1)
	for command, parses := range map[string]bool{`git status && npm test -- "$NAME"`: false, "git push": true} {
		if more := allocations(large, command) - allocations(rule, command); more >= examples != parses {
			t.Errorf("%s: the examples cost %.0f allocations", command, more)
		}
	}
}
