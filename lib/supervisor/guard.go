//go:build unix

package supervisor

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// A guard is what watches over a call for as long as its shell lives.
type guard struct {
	// variables are added to the shell's environment, as NAME=VALUE.
	variables []string
	// nodeOptions is added to NODE_OPTIONS just before the command, so that it
	// neither replaces the user's own nor is replaced by a start-up file.
	nodeOptions string
	// end runs when the shell has ended, before the client learns of that.
	end func()
}

// startGuard runs before the shell starts. record is what the gate found in the command.
func (j job) startGuard(record toolcall.Record) guard {
	return guard{end: func() {}}
}

// env returns the shell's environment. A name must stand there once, or programs disagree on its value.
func (g guard) env(inherited host.Env) host.Env {
	kept := slices.DeleteFunc(slices.Clone(inherited), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := host.Env(g.variables).Lookup(name)
		return replaced
	})
	return kept.With(g.variables...)
}
