package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
)

type chatResult struct {
	luaexec.Reply
	Environment luaexec.Environment `json:"environment"`
	Thread      string              `json:"thread"`
}

func newChatCommand(a *App) *cobra.Command {
	var message, environment, thread string
	cmd := &cobra.Command{
		Use:   "chat -m TEXT [-e sandbox|production] [-t THREAD]",
		Short: "Send the agent one message, without uploading your environment, .env or key",
		Long: "Send the agent one message, and print its reply.\n\n" +
			"The sandbox runs the project's sources as they are now. Unlike `lua chat`, this uploads\n" +
			"neither your environment, nor .env, nor your API key. A word like @notes.txt attaches\n" +
			"that file, relative to the project's root. A credential file is refused.",
		Example: "  lua-builder chat -m 'Where is order 1042?'\n" +
			"  lua-builder chat -e production -t orders -m 'And 1043?'",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			where := luaexec.Thread{Environment: luaexec.Environment(strings.ToLower(environment)), ID: thread}
			if where.Environment != luaexec.Sandbox && where.Environment != luaexec.Production {
				return misuse("-e is %q, and must be sandbox or production", environment)
			}
			if strings.TrimSpace(message) == "" {
				return misuse("give the message with -m")
			}
			p, err := project.Chosen(a.Dir)
			if err != nil {
				return err
			}
			if where.ID == "" {
				where.ID = "chat-" + strings.ToLower(rand.Text()[:10])
			}
			a.progress(fmt.Sprintf("Chatting in %s, on thread %q.", where.Environment, where.ID))
			reply, err := luaexec.Runner{Environ: a.Environ, Dir: p.Dir}.Chat(cmd.Context(), where, message)
			if err != nil {
				return err
			}
			return showChat(a, chatResult{reply, where.Environment, where.ID})
		},
	}
	cmd.Flags().StringVarP(&message, "message", "m", "", "what to say")
	cmd.Flags().StringVarP(&environment, "env", "e", string(luaexec.Sandbox), "sandbox or production")
	cmd.Flags().StringVarP(&thread, "thread", "t", "", "the thread to continue (default: a new one)")
	return cmd
}

func showChat(a *App, result chatResult) error {
	for _, warning := range result.Warnings {
		a.progress("Warning: " + warning)
	}
	if result.Blocked {
		a.progress("A preprocessor blocked the message.")
	}
	err := show(a, result, func(w io.Writer) {
		if result.Text != "" {
			fmt.Fprintln(w, result.Text)
		}
	})
	if err == nil && len(result.Warnings) > 0 {
		return fault.New("NOT_UPLOADED", "some of the project's code did not reach the sandbox, "+
			"so this reply is not from it").
			Try("If it is new, it is registered now: send the message again.")
	}
	if err == nil && result.Text == "" && !result.Blocked {
		return errors.New("the agent's reply was empty: look for the cause with " +
			"`lua logs --ci --type agent_error --limit 5 --json`")
	}
	return err
}
