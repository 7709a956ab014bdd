package lua

import (
	"strings"
	"testing"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/shell"
)

func TestAPushOfAZeroVersionGetsANote(t *testing.T) {
	for line, want := range map[string]bool{
		"push skill --set-version 0.9.0":                     true,
		"push --set-version=0.1.0 job":                       true,
		"push skill --set-version 10.0.0":                    false,
		"push skill --set-version 0.1.0 --set-version 1.0.0": false,
		"push skill --set-version 0.1.0 --help":              false,
		"deploy skill --set-version 0.1.0":                   false,
	} {
		if got := VersionNote(luacli.Parse(shell.Lits(strings.Fields(line)...))) != ""; got != want {
			t.Errorf("lua %s: warned %t", line, got)
		}
	}
}
