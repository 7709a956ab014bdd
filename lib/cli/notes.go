package cli

import (
	"cmp"
	"context"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/notes"
)

func init() {
	hookHandlers = append(hookHandlers,
		noteHook("session-start", func(a *App, p hook.Payload) string {
			return notes.Session{Dir: p.Dir, Environ: a.Environ, Path: a.Getenv("PATH"), Headless: hook.Headless(a.Getenv)}.Start()
		}),
		noteHook("prompt-context", func(_ *App, p hook.Payload) string { return notes.Prompt(p.Dir) }),
	)
}

// noteHook returns a hook that only adds a note to the model's context.
func noteHook(name string, write func(*App, hook.Payload) string) hookHandler {
	return hookHandler{name, func(_ context.Context, a *App, p hook.Payload) hook.Reply {
		p.Dir = cmp.Or(p.Dir, a.Dir)
		return hook.Reply{Context: write(a, p)}
	}}
}
