package cli

import (
	"context"
	"time"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/policy/guards"
	"lua-agent-builder/lib/toolcall"
)

// configChange keeps the guards on in a running session, if a model's command has switched them
// off in a settings file. The client shows nobody why, so the end of each turn tells the user.
func configChange(_ context.Context, a *App, payload hook.Payload) hook.Reply {
	running := func(at time.Time) []toolcall.Call { return payload.Running(a.Environ, at) }
	verdict := guards.Reloading(gate.Request(payload.Call(a.Environ), a.Environ), running)
	if payload.Event != hook.ConfigChange {
		return hook.Reply{Message: verdict.Reason()}
	}
	return hook.Reply{Decision: verdict.Decision, Reason: verdict.Reason()}
}
