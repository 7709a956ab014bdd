package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/text"
)

// errFailed ends a command whose result already says why it failed.
var errFailed = fault.New("CHECK_FAILED", "a check failed").Try("The result's other fields say which.")

// misuse is a mistake in the command line that only the command itself can see.
func misuse(format string, args ...any) error { return fault.New(fault.Usage, format, args...) }

// show prints a command's result: as JSON under --json, otherwise through forPeople.
func show[T any](a *App, result T, forPeople func(io.Writer)) error {
	if !a.json {
		forPeople(a.Stdout)
		return nil
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(result)
	a.result = encoded.Bytes()
	return err
}

// progress tells of a slow step, on standard error.
func (a *App) progress(step string) { fmt.Fprintln(a.Stderr, step) }

// finish prints the failure, if any, and the one JSON value. It returns the exit status.
func (a *App) finish(failure *fault.Error) (status int) {
	if failure != nil {
		status, a.result = failure.Exit, withFailure(a.result, failure)
		if !errors.Is(failure, errFailed) {
			printFailure(a.Stderr, failure)
		}
	}
	if !a.json || a.result == nil {
		return status
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, bytes.TrimSpace(a.result), "", "  ") // it was encoded here
	if _, err := fmt.Fprintln(a.Stdout, &indented); err != nil {
		printFailure(a.Stderr, fault.Of(err))
		return fault.ExitFailed
	}
	return status
}

// withFailure adds a failure's fields to a result, which may be empty.
func withFailure(result []byte, failure *fault.Error) []byte {
	if !gjson.ParseBytes(result).IsObject() {
		result = []byte("{}")
	}
	// Setting a plain key of an object cannot fail.
	result, _ = sjson.SetBytes(result, "ok", false)
	result, _ = sjson.SetBytes(result, "code", string(failure.Code))
	result, _ = sjson.SetBytes(result, "message", failure.Message)
	result, _ = sjson.SetBytes(result, "hint", failure.Hint)
	return result
}

func printFailure(w io.Writer, failure *fault.Error) {
	lines := failure.Message
	if failure.Code != fault.Failed {
		lines = string(failure.Code) + ": " + lines
	}
	if failure.Hint != "" {
		lines += "\n" + failure.Hint
	}
	fmt.Fprintln(w, "lua-builder:", text.Printable(lines))
}
