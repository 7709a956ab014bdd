package launcher

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/policy"
)

var update = flag.Bool("update", false, "rewrite the patterns in hooks/fallback.sh")

// pattern returns the lines of sh that set a variable to an extended regular expression for the terms.
func pattern(variable string, terms policy.Terms) string {
	var lines strings.Builder
	before := ""
	for _, term := range terms {
		word := "'" + strings.NewReplacer(".", `\.`, "/", "[/|]", "}", "[}]").Replace(term.Text) + "'"
		if term.Starts {
			word = "$word_start" + word
		}
		if term.Ends {
			word += "$word_end"
		}
		fmt.Fprintf(&lines, "%s=%s%s\n", variable, before, word)
		before = "$" + variable + `\|`
	}
	return lines.String()
}

func TestTheFallbackHasTheGatesTerms(t *testing.T) {
	const path, opening, closing = "../../hooks/fallback.sh", "# generated from gate.Terms\n", "# end generated"
	script, err := os.ReadFile(path)
	check(t, err)
	before, rest, _ := strings.Cut(string(script), opening)
	_, after, _ := strings.Cut(rest, closing)
	keys := fmt.Sprintf("command_keys='%s'\npath_keys='%s'\n", gate.CommandKeys, gate.PathKeys)
	want := before + opening + strings.ReplaceAll(keys, " ", "|") +
		pattern("in_commands", gate.Terms()) + pattern("in_paths", gate.PathTerms()) + closing + after
	if *update {
		check(t, os.WriteFile(path, []byte(want), 0o644))
	} else if string(script) != want {
		t.Error("hooks/fallback.sh is out of date: run make generate")
	}
}
