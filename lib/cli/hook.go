package cli

import (
	"context"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/hook"
)

// A hookHandler answers one hook event that is too slow or too rare to need a
// tiny executable of its own. None of them can block a call.
type hookHandler struct {
	name   string
	answer func(context.Context, *App, hook.Payload) hook.Reply
}

var hookHandlers []hookHandler

func init() { commands = append(commands, newHookCommand) }

func newHookCommand(a *App) *cobra.Command {
	cmd := group("hook", "Answer a Claude Code hook (used by hooks/hooks.json)")
	cmd.Hidden = true
	for _, handler := range hookHandlers {
		cmd.AddCommand(&cobra.Command{
			Use:  handler.name,
			Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				payload, err := hook.Read(a.Stdin)
				if err != nil {
					return err
				}
				handler.answer(cmd.Context(), a, payload).Write(payload.Event, a.Stdout, a.Stderr)
				return nil
			},
		})
	}
	return cmd
}
