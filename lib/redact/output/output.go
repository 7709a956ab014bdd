// Package output is the hook that redacts a tool's result.
//
// Claude Code (2.1.358) lets a hook replace the result of a call that succeeded.
// It does not for one that failed: there the hook can only tell the user that a
// secret got through.
package output

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/toolcall"
)

const (
	redactedNote = "lua-agent-builder replaced a secret in this result with " + redact.Mark + ". Files still hold the real value: " +
		"do not write the mark into one, and do not print the value another way. The user can see it in their own terminal."
	exposedNote = "This output holds a secret, which could not be redacted because the call failed. " +
		"Do not repeat or use it, and tell the user to replace it."
	exposedWarning = "lua-agent-builder: a failed command printed a secret. Claude Code allows no redaction of a failed command's output, " +
		"so the secret is in this conversation. Replace it."
)

// Run answers one payload, and returns the exit status. That is never 2, which
// would hand the model an error in place of a result that is most likely harmless.
func Run(environ host.Env, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	defer func() {
		if recover() != nil {
			fmt.Fprintln(stderr, "redact-output: the result was not checked for secrets, because of an internal error")
			status = 1
		}
	}()
	payload, err := hook.Read(stdin)
	if err != nil {
		fmt.Fprintln(stderr, "redact-output: the result was not checked for secrets:", err)
		return 1
	}
	return answer(payload, environ).Write(payload.Event, stdout, stderr)
}

func answer(payload hook.Payload, environ host.Env) hook.Reply {
	redactor := Redactor(environ, payload.Call(environ))
	if payload.Event == hook.PostToolUseFailure {
		if redactor.Text(payload.Error) == payload.Error {
			return hook.Reply{}
		}
		return hook.Reply{Context: exposedNote, Message: exposedWarning}
	}
	clean, changed := redactor.JSON(payload.Response)
	if !changed {
		return hook.Reply{}
	}
	return hook.Reply{Output: clean, Context: redactedNote}
}

// Redactor returns the redactor for a call's output, with the scope that the gate recorded.
func Redactor(env host.Env, call toolcall.Call) redact.Redactor {
	record, _ := toolcall.Find(env, call)
	return redact.New(env, call.Dir).In(max(record.Scope, scopeOf(call.Command)))
}

// scopeOf goes by a command's own words, since a record is missing where the state
// folder cannot be written. A wrong guess only widens the redaction.
func scopeOf(command string) redact.Scope {
	words := strings.FieldsFunc(strings.ToLower(command), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(";&|()`'\"", r)
	})
	words = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") })
	scope := redact.Anywhere
	for i, word := range words {
		if i > 0 && isLuaCLI(words[i-1]) {
			scope = max(scope, toolcall.ScopeOf(word))
		}
	}
	return scope
}

func isLuaCLI(word string) bool {
	if strings.HasSuffix(word, "lua-cli/dist/index.js") {
		return true
	}
	name, _, _ := strings.Cut(word[strings.LastIndexAny(word, `/\`)+1:], "@")
	return slices.Contains([]string{"lua", "heylua", "lua-ai", "lua-cli"}, strings.TrimSuffix(name, ".cmd"))
}
