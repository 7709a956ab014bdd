package cli

import (
	"context"
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/deploy/livecheck"
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/handoff"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// A reporter returns what a hook has to say of a call that the gate has judged.
type reporter func(context.Context, host.Env, toolcall.Call, toolcall.Record) string

// handoff returns the command that a tiny hook starts for a report that it cannot make itself.
func (a *App) handoff(name string, write reporter) *cobra.Command {
	return &cobra.Command{
		Use:  name,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var judged handoff.Judged
			if err := json.NewDecoder(a.Stdin).Decode(&judged); err != nil {
				return err
			}
			_, err := io.WriteString(a.Stdout, write(cmd.Context(), a.Environ, judged.Call, judged.Record))
			return err
		},
	}
}

func smoke(ctx context.Context, env host.Env, call toolcall.Call, record toolcall.Record) string {
	return livecheck.Smoke(ctx, env, call, gate.AsRun(env, call, record))
}
