package cli

import (
	"context"

	"lua-agent-builder/lib/deploy/livecheck"
	"lua-agent-builder/lib/hook"
)

func init() {
	hookHandlers = append(hookHandlers,
		hookHandler{"preview", func(ctx context.Context, a *App, payload hook.Payload) hook.Reply {
			return livecheck.Preview(ctx, a.Environ, payload)
		}},
		hookHandler{"smoke", func(ctx context.Context, a *App, payload hook.Payload) hook.Reply {
			return livecheck.Smoke(ctx, a.Environ, payload)
		}},
	)
}
