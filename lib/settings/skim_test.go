package settings

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// The gate does not parse a file that skim accepts, so skim must accept nothing that Parse would not.
func TestSkimAgreesWithParseOnEveryEditOfAFile(t *testing.T) {
	const file = `{"$schema": "s", "version": 1, "release": {"suites": ["a"]}, "rules": [
	{"name": "n", "program": "git", "args": ["push", "x"], "unless": [], "decision": "ask", "hit": ["git \"push\""]},
	{"decision": "deny", "why": "é", "miss": ["m"], "program": "b"}]}`
	edits := append(strings.Split(`" \ , : { } [ ] 1 0 . A * / \u0061 \" "a", "args":["b"], "version":1,`, " "),
		"", " ", "\n", "\x00", "\xff", "\u00a0", "—", `"git",`)
	accepted := 0
	for i := range len(file) {
		for _, edit := range edits {
			for _, rest := range []string{file[i:], file[i+1:], ""} {
				content := file[:i] + edit + rest
				heads, ok := skim([]byte(content))
				if !ok {
					continue
				}
				accepted++
				parsed := Parse("f", []byte(content))
				var want []Head
				for _, rule := range parsed.Rules {
					want = append(want, Head{rule.Program, append(rule.Args, "")[0]})
				}
				if len(parsed.Problems) > 0 || !cmp.Equal(want, heads, cmpopts.EquateEmpty()) {
					t.Fatalf("%s\nskims as %q, and parses as %+v", content, heads, parsed)
				}
			}
		}
	}
	if _, ok := skim([]byte(file)); !ok || accepted < len(file) {
		t.Errorf("skim accepts the file itself: %t, and %d edits", ok, accepted)
	}
}
