package permissions

import (
	"strings"

	"github.com/tidwall/match"
)

// Matches reports whether a rule matches one simple Bash command, as Claude Code
// 2.1.358 decides it: * spans anything, and a lone * at the end, after a space
// or a colon, also matches no argument at all.
func Matches(rule, command string) bool {
	glob, ok := bashGlob(rule)
	if !ok {
		return false
	}
	if bare, ok := strings.CutSuffix(glob, " *"); ok && bare == command {
		return true
	}
	return match.Match(command, literalMarks.Replace(glob))
}

// literalMarks escapes what is special to the match package, and not in a rule.
var literalMarks = strings.NewReplacer(`?`, `\?`, `\`, `\\`)

// bashGlob returns the pattern of a rule for the Bash tool.
func bashGlob(rule string) (string, bool) {
	if rule == "Bash" {
		return "*", true
	}
	glob, opened := strings.CutPrefix(rule, "Bash(")
	glob, closed := strings.CutSuffix(glob, ")")
	if prefix, ok := strings.CutSuffix(glob, ":*"); ok {
		glob = prefix + " *"
	}
	return glob, opened && closed
}
