package cli

import (
	"context"

	"lua-agent-builder/lib/deploy/livecheck"
	"lua-agent-builder/lib/hook"
)

func previewHook(ctx context.Context, a *App, payload hook.Payload) hook.Reply {
	return livecheck.Preview(ctx, a.Environ, payload)
}

func smokeHook(ctx context.Context, a *App, payload hook.Payload) hook.Reply {
	return livecheck.Smoke(ctx, a.Environ, payload)
}
