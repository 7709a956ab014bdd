package deploy

import (
	"context"
	"strings"

	"lua-agent-builder/lib/install"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
)

// The lua-cli releases that changed how a kind goes live.
const (
	webAppsSince       = "3.42.0"
	stagedPersonaSince = "3.44.0"
	webAppDeploySince  = "3.49.0"
)

// cliVersion returns the installed lua-cli's version, or "unknown". It starts lua-cli only if no file says.
func (a *Agent) cliVersion(ctx context.Context) string {
	if a.cli == "" {
		a.cli = install.Find(a.environ.Get("PATH")).Version
	}
	if a.cli == "" {
		out, _ := a.lua.Run(ctx, luaexec.Version()) // a failure prints no version
		if a.cli = strings.TrimSpace(out.Stdout); !install.IsVersion(a.cli) {
			a.cli = unknown
		}
	}
	return a.cli
}

// cliPredates reports whether the installed lua-cli is known to be older than a release.
func (a *Agent) cliPredates(ctx context.Context, release string) bool {
	return install.Older(a.cliVersion(ctx), release)
}

// stagesPersona reports whether a promote may change the persona. With an earlier lua-cli, a push serves it at once.
func (a *Agent) stagesPersona(ctx context.Context) bool {
	return !a.cliPredates(ctx, stagedPersonaSince)
}

// canDeploy reports whether the installed lua-cli has a command for this target alone.
func (a *Agent) canDeploy(ctx context.Context, t Target) bool {
	return t.line() != "" && (t.Kind != project.WebApp || !a.cliPredates(ctx, webAppDeploySince))
}
