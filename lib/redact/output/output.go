// Package output is the hook that follows a tool call, and redacts its result.
//
// A shell's output has usually been through the stream filter by then. This hook
// is for the other tools, and for a shell without the filter. Claude Code (2.1.358)
// lets it replace the result of a call that succeeded. For one that failed, it can
// only tell the user that a secret got through.
package output

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/toolcall"
)

// RedactedNote tells the model what the mark means.
const RedactedNote = "lua-agent-builder replaced any secret in this result with " + redact.Mark + ". " +
	"Files still hold the real value: do not write the mark into one, and do not print the value another way. " +
	"The user can see it in their own terminal."

const (
	exposedNote = "This output holds a secret, which could not be redacted because the call failed. " +
		"Do not repeat or use it, and tell the user to replace it."
	exposedWarning = "lua-agent-builder: a failed command printed a secret that no filter caught, so it is in this " +
		"conversation. Replace it. `lua-builder doctor` says whether the output filter is running."
)

// A Check says something about a call that has run, to the model and the user.
// It shares this hook's process, since starting one is most of a hook's cost.
type Check struct {
	Say func(host.Env, toolcall.Call, toolcall.Record) string
	// IsNote is set if it is for the model alone, and only about a call that succeeded.
	IsNote bool
}

// Run answers one payload, and returns the exit status. That is never 2, which
// would hand the model an error in place of a result that is most likely harmless.
func Run(environ host.Env, stdin io.Reader, stdout, stderr io.Writer, checks ...Check) (status int) {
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
	call := payload.Call(environ)
	record, _ := toolcall.Find(environ, call)
	reply := answer(payload, environ, call, record)
	for _, check := range checks {
		if check.IsNote && payload.Event == hook.PostToolUseFailure {
			continue
		}
		report := check.safely(environ, call, record)
		if reply.Context = strings.TrimSpace(report + "\n" + reply.Context); !check.IsNote {
			reply.Message = strings.TrimSpace(report + "\n" + reply.Message)
		}
	}
	return reply.Write(payload.Event, stdout, stderr)
}

// safely keeps a check's crash from costing the result its redaction.
func (c Check) safely(env host.Env, call toolcall.Call, record toolcall.Record) (report string) {
	defer func() {
		if recover() != nil {
			report = "lua-agent-builder could not check this command, because of an internal error."
		}
	}()
	return c.Say(env, call, record)
}

func answer(payload hook.Payload, environ host.Env, call toolcall.Call, record toolcall.Record) hook.Reply {
	redactor := Redactor(environ, call, record)
	if redactor.Text(payload.Error) != payload.Error {
		return hook.Reply{Context: exposedNote, Message: exposedWarning}
	}
	if clean, changed := redactor.JSON(payload.Response); changed {
		return hook.Reply{Output: clean, Context: RedactedNote}
	}
	isMarked := strings.Contains(payload.Error, redact.Mark) || bytes.Contains(payload.Response, []byte(redact.Mark))
	if isMarked && call.Command != "" && secret.LuaInUse(environ, call.Dir) { // the filter cannot add a note
		return hook.Reply{Context: RedactedNote}
	}
	return hook.Reply{}
}

// Redactor returns the redactor for a call's output.
func Redactor(env host.Env, call toolcall.Call, record toolcall.Record) redact.Redactor {
	return redact.New(env, call.Dir).In(Scope(record, call.Command))
}

// Scope returns how much to redact in the output of a command with this record.
func Scope(record toolcall.Record, command string) redact.Scope {
	return max(record.Scope, scopeOf(command))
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
