// Package cli is the command line of lua-builder. Each file holds one command:
// its flags, the call into the package that does the work, and its output.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"lua-agent-builder/lib/host"
)

// An App is everything that a command takes from its process.
type App struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Environ holds the environment, as NAME=VALUE.
	Environ host.Env
	// Dir is the current folder, which is the project.
	Dir string

	json bool // --json
}

// show prints a command's result: as JSON under --json, otherwise through forPeople.
func show[T any](a *App, result T, forPeople func(io.Writer)) error {
	if !a.json {
		forPeople(a.Stdout)
		return nil
	}
	encoder := json.NewEncoder(a.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// progress tells of a slow step, on standard error.
func (a *App) progress(step string) { fmt.Fprintln(a.Stderr, step) }

// errFailed ends a command with status 1 when its output already says why.
var errFailed = errors.New("a check failed")

// A usageError is a misuse that only the command itself can see. It exits 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }
