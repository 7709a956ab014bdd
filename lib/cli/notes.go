package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/notes"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/toolcall"
)

// noteHook returns a hook that only adds a note to the model's context.
func (a *App) noteHook(name string, write func(*App, hook.Payload) string) *cobra.Command {
	return a.hook(name, func(_ context.Context, a *App, p hook.Payload) hook.Reply {
		p.Dir = cmp.Or(p.Dir, a.Dir)
		return hook.Reply{Context: write(a, p)}
	})
}

func sessionStart(a *App, p hook.Payload) string {
	if _, err := project.Find(p.Dir); err == nil {
		luaexec.SweepLeftovers(context.Background())
	}
	return notes.Session{Dir: p.Dir, Environ: a.Environ, Headless: a.Environ.Headless()}.Start()
}

func promptContext(_ *App, p hook.Payload) string { return notes.Prompt(p.Dir) }

func compileSummary(_ context.Context, _ host.Env, call toolcall.Call, record toolcall.Record) string {
	for _, run := range slices.Backward(record.Runs) {
		if note := notes.Compiled(run, time.Now().Add(-call.Duration)); note != "" {
			return note
		}
	}
	return ""
}
