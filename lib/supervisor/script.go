//go:build unix

package supervisor

import "strings"

// preludeStart begins the line that hooks/write-prelude.sh writes.
const preludeStart = ": lua-agent-builder prelude;"

// A script is what Claude Code (2.1.358) gives its shell, less our prelude:
//
//	source SNAPSHOT ... && PRELUDE
//	: && ... && eval 'COMMAND' [< /dev/null] && pwd -P >| FILE
//
// With the prelude's line gone, error messages also have their line numbers back.
type script struct {
	// setup ends where a command can be put in.
	setup, rest string
	// command is what the model sent. It is "" if the script has another form.
	command string
}

// parseScript fails on a script without the prelude, which could not be started again without a loop.
func parseScript(text string) (script, bool) {
	before, after, found := strings.Cut(text, preludeStart)
	_, after, complete := strings.Cut(after, "\n")
	if !found || !complete {
		return script{}, false
	}
	const eval = "&& eval "
	setup, rest, command := "", after, ""
	for at := 0; strings.Contains(after[at:], eval); {
		at += strings.Index(after[at:], eval) + len(eval)
		if word, tail, ok := unquote(after[at:]); ok && isTail(tail) {
			setup, rest, command = after[:at-len("eval ")], after[at-len("eval "):], word
			break
		}
	}
	// A session that was resumed, or has the plugin twice, may have several preludes.
	for strings.Contains(setup, preludeStart) {
		head, line, _ := strings.Cut(setup, preludeStart)
		_, line, _ = strings.Cut(line, "\n")
		setup = head + line
	}
	return script{before + setup, rest, command}, true
}

func isTail(text string) bool {
	file, found := strings.CutPrefix(strings.TrimPrefix(text, " < /dev/null"), " && pwd -P >| ")
	_, rest, ok := unquote(file)
	return found && ok && rest == ""
}

// with returns the script, which adds these options to NODE_OPTIONS.
func (s script) with(nodeOptions string) string {
	if nodeOptions == "" {
		return s.setup + s.rest
	}
	quoted := "'" + strings.ReplaceAll(nodeOptions, "'", `'"'"'`) + "'"
	return s.setup + `export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }"` + quoted + " && " + s.rest
}

// unquote takes one shell word off text. It fails on a word that the shell would expand.
func unquote(text string) (word, rest string, ok bool) {
	var plain strings.Builder
	var quote byte
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == quote && quote != 0:
			quote = 0
		case quote == '\'':
			plain.WriteByte(b)
		case b == '$' || b == '`':
			return "", "", false
		case b == '\\' && i+1 < len(text) && (quote == 0 || strings.IndexByte("\"\\$`", text[i+1]) >= 0):
			i++
			plain.WriteByte(text[i])
		case quote == 0 && (b == '\'' || b == '"'):
			quote = b
		case quote == 0 && (b == ' ' || b == '\n'):
			return plain.String(), text[i:], true
		default:
			plain.WriteByte(b)
		}
	}
	return plain.String(), "", quote == 0
}
