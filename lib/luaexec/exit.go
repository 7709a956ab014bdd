package luaexec

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/text"
)

// The codes of this package's failures.
const (
	NotInstalled   fault.Code = "NO_LUA_CLI"
	Exited         fault.Code = "LUA_CLI_FAILED" // the cause is an [*ExitError]
	TimedOut       fault.Code = "LUA_CLI_TIMEOUT"
	Busy           fault.Code = "SANDBOX_BUSY" // another command held a lock for the whole wait
	SecretAttached fault.Code = "SECRET_ATTACHED"
)

// An ExitCode is lua-cli's class of failure.
type ExitCode int

// The exit codes. 4 to 8 come only from workflows.
const (
	ExitFailed          ExitCode = 1
	ExitUsage           ExitCode = 2
	ExitNotFound        ExitCode = 3
	ExitRunFailed       ExitCode = 4
	ExitRunCancelled    ExitCode = 5
	ExitRunGated        ExitCode = 6
	ExitRunTimedOut     ExitCode = 7
	ExitRunParked       ExitCode = 8
	ExitAuth            ExitCode = 9
	ExitForbidden       ExitCode = 10
	ExitUnavailable     ExitCode = 11
	ExitProviderRefused ExitCode = 12
)

func (c ExitCode) String() string {
	meanings := [...]string{
		ExitFailed: "error", ExitUsage: "usage", ExitNotFound: "not found",
		ExitRunFailed: "run failed", ExitRunCancelled: "run cancelled", ExitRunGated: "run gated",
		ExitRunTimedOut: "run timed out", ExitRunParked: "run parked",
		ExitAuth: "sign-in needed", ExitForbidden: "forbidden", ExitUnavailable: "platform unavailable",
		ExitProviderRefused: "model provider refused",
	}
	switch {
	case c < 0:
		return "killed by a signal"
	case c == 0 || int(c) >= len(meanings):
		return fmt.Sprintf("exit %d", int(c))
	}
	return fmt.Sprintf("exit %d, %s", int(c), meanings[c])
}

// An ExitError is a call that lua-cli ended with a failure. A missing sign-in
// is one too, with ExitAuth, though no process is started for it.
type ExitError struct {
	// Call names the command, without its options.
	Call string
	Code ExitCode
	// Message is lua-cli's own account of the failure.
	Message string
}

func (e *ExitError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("`%s` failed (%s): %s", e.Call, e.Code, e.Message), ": ")
}

// CodeOf returns the exit code in err, or 0 if it holds none.
func CodeOf(err error) ExitCode {
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.Code
	}
	return 0
}

// complaint finds why a call failed. lua-cli ends with one "✖ code: message"
// line, lists a compiler's errors above it, and under --json may use stdout.
func complaint(out Output) string {
	const maxLines, maxBytes = 20, 4000
	var envelope struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	if json.Unmarshal([]byte(out.Stdout), &envelope) == nil && envelope.Error.Message != "" {
		return envelope.Error.Message
	}
	said := out.Stderr
	if at := strings.Index(said, "❌"); at >= 0 {
		said = said[at:]
	} else if at := strings.Index(said, "✖"); at >= 0 {
		said = said[at:]
	}
	said, _, _ = strings.Cut(said, "\n  ╭") // the box that announces an update
	lines := strings.Split(strings.TrimSpace(said), "\n")
	said = text.Cut(strings.Join(lines[:min(len(lines), maxLines)], "\n"), maxBytes)
	return strings.NewReplacer("❌ ", "", "✖ ", "").Replace(said)
}

// asLines returns output without what a terminal would obey. lua-cli starts a
// status line by erasing the last, which it left unfinished.
func asLines(output string) string {
	const erase = "\r\x1b[K"
	output = strings.ReplaceAll(strings.TrimPrefix(output, erase), "\n"+erase, "\n")
	return text.Plain(strings.ReplaceAll(output, erase, "\n"))
}

// refusalIn returns the backstop's own error, such as backstop.Held, from a call that it stopped.
func refusalIn(out Output) error {
	var refusal fault.Error
	// A run that was held may have printed before. The refusal is the last object.
	if at := strings.LastIndex("\n"+out.Stdout, "\n{"); at < 0 ||
		json.Unmarshal([]byte(out.Stdout[at:]), &refusal) != nil {
		return fault.New(backstop.Stopped, "%s", strings.TrimSpace(out.Stderr))
	}
	return fault.New(refusal.Code, "%s", refusal.Message).Try(refusal.Hint)
}
