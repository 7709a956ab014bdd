// Package fault is the one shape in which the plugin refuses or fails: a stable
// code for programs, what was seen, what to do instead, and an exit status.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// A Code names a kind of failure. Codes never change between releases.
type Code string

// The codes that any package may give. Each declares its own beside its rules.
const (
	Failed      Code = "FAILED"       // an error that has no code of its own
	Usage       Code = "USAGE"        // the command line is wrong
	BadFile     Code = "BAD_FILE"     // a file is damaged, too large or no regular file
	NewerFormat Code = "NEWER_FORMAT" // a later release wrote the file
	Busy        Code = "BUSY"         // another process holds a lock
	NoHome      Code = "NO_HOME"      // the environment names no folder for the plugin's state
)

// The exit statuses of a command that does not succeed.
const (
	ExitFailed = 1
	ExitMisuse = 2
)

// An Error is a failure with a code.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Exit is the status of a command that ends with this error.
	Exit int `json:"-"`

	cause error
}

// New returns an error whose message is formatted as by fmt.Errorf, %w included.
func New(code Code, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	e := &Error{Code: code, Message: cause.Error(), Exit: ExitFailed, cause: cause}
	if code == Usage {
		return e.Misuse()
	}
	return e
}

// Try adds what to do instead, as a sentence.
func (e *Error) Try(hint string) *Error {
	e.Hint = hint
	return e
}

// Misuse marks the error as a mistake in the command line.
func (e *Error) Misuse() *Error {
	e.Exit = ExitMisuse
	return e
}

// Because records a cause for errors.Is and errors.As, without showing it.
func (e *Error) Because(cause error) *Error {
	e.cause = cause
	return e
}

// Error returns the message and the hint, to be set in other text.
func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return strings.TrimSuffix(e.Message, ".") + ". " + e.Hint
}

func (e *Error) Unwrap() error { return e.cause }

// Of returns any error in the one shape. The text that was wrapped around an
// Error stays in the message.
func Of(err error) *Error {
	inner, ok := errors.AsType[*Error](err)
	if !ok {
		return New(Failed, "%w", err)
	}
	whole := *inner
	whole.Message, whole.cause = strings.Replace(err.Error(), inner.Error(), inner.Message, 1), err
	return &whole
}

// CodeOf returns the code of an error, and "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return Of(err).Code
}
