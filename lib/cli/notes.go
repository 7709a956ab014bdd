package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/notes"
)

// noteHook returns a hook that only adds a note to the model's context.
func (a *App) noteHook(name string, write func(*App, hook.Payload) string) *cobra.Command {
	return a.hook(name, func(_ context.Context, a *App, p hook.Payload) hook.Reply {
		p.Dir = cmp.Or(p.Dir, a.Dir)
		return hook.Reply{Context: write(a, p)}
	})
}

func sessionStart(a *App, p hook.Payload) string {
	return notes.Session{Dir: p.Dir, Environ: a.Environ, Headless: hook.Headless(a.Environ)}.Start()
}

func promptContext(_ *App, p hook.Payload) string { return notes.Prompt(p.Dir) }

func compileSummary(a *App, p hook.Payload) string {
	if p.Input.Background {
		return "" // it has only just started
	}
	began := time.Now().Add(-time.Duration(p.DurationMS) * time.Millisecond)
	for _, call := range slices.Backward(gate.Calls(p, a.Environ)) {
		// The payload's folder is where the command ended, so any cd may be in it already.
		if note := cmp.Or(notes.Compiled(call.Call, call.Dir, began), notes.Compiled(call.Call, p.Dir, began)); note != "" {
			return note
		}
	}
	return ""
}

func versionZero(a *App, p hook.Payload) string {
	for _, call := range gate.Calls(p, a.Environ) {
		if note := notes.VersionZero(call.Call); note != "" {
			return note
		}
	}
	return ""
}
