package cli

import (
	"context"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/hook"
)

// hook returns the command for a hook that is too slow or too rare to need a
// tiny executable of its own. None of them can block a tool call.
func (a *App) hook(name string, answer func(context.Context, *App, hook.Payload) hook.Reply) *cobra.Command {
	return &cobra.Command{
		Use:  name,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			payload, err := hook.Read(a.Stdin)
			if err != nil {
				return err
			}
			answer(cmd.Context(), a, payload).Write(payload.Event, a.Stdout, a.Stderr)
			return nil
		},
	}
}
