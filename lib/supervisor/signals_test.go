//go:build unix

package supervisor

import "testing"

func TestOnlyACommandThatHandlesSignalsLeavesTheQuickPath(t *testing.T) {
	for command, want := range map[string]bool{
		"trap 'echo got' TERM; sleep 1": true,
		"/bin/kill -INT 0":              true,
		"x;pkill -g 0":                  true,
		"wc -l lua.skill.yaml":          false,
		"ls bootstrap src/skills":       false,
	} {
		if got := handlesSignals(command); got != want {
			t.Errorf("%s: got %t", command, got)
		}
	}
}
