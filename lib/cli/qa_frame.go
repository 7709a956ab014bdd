package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/sjson"

	"lua-agent-builder/lib/qa/consent"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

const (
	// qaSeconds lets a command answer within the two minutes that the client's shell tool allows.
	qaSeconds                  = 110
	fewestSeconds, mostSeconds = 5, 590
)

// showQA prints a result with "ok" in it, as a failure has, and ends with status 1 unless ok.
func showQA[T any](a *App, ok bool, result T, forPeople func(io.Writer)) error {
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return err
	}
	marked, err := sjson.SetBytes(object.Bytes(), "ok", ok)
	if err != nil {
		return err
	}
	if err := show(a, json.RawMessage(marked), forPeople); err != nil || ok {
		return err
	}
	return errFailed
}

func (a *App) qaCaller(token string) gates.Caller {
	return gates.Caller{Now: time.Now, Headless: a.Environ.Headless(), Token: token}
}

func (a *App) qaAgent(run *store.Run) (probe.Agent, error) {
	return probe.New(a.Environ, run.Project, a.Environ.StateDir())
}

// onSealed completes a subcommand that needs the approved plan, and sends the agent nothing.
func (a *App) onSealed(cmd *cobra.Command, do func(context.Context, gates.Sealed, probe.Agent) error) *cobra.Command {
	return a.onRun(cmd, func(cmd *cobra.Command, run *store.Run, _ []string) error {
		sealed, err := gates.Unseal(run)
		if err != nil {
			return err
		}
		agent, err := a.qaAgent(run)
		if err != nil {
			return err
		}
		return do(cmd.Context(), sealed, agent)
	})
}

// onTicket completes a subcommand that acts on the agent.
func (a *App) onTicket(cmd *cobra.Command, do func(context.Context, gates.Ticket, probe.Agent) error) *cobra.Command {
	token := cmd.Flags().String(consent.TokenFlag, "", "the `token` from the environment gate, if the run acts on production")
	return a.onRun(cmd, func(cmd *cobra.Command, run *store.Run, _ []string) error {
		ticket, err := gates.Admit(cmd.Context(), run, a.qaCaller(*token))
		if err != nil {
			return err
		}
		agent, err := a.qaAgent(run)
		if err != nil {
			return err
		}
		return do(cmd.Context(), ticket, agent)
	})
}

// timed gives a completed subcommand --timeout, as the deadline of its context.
func timed(cmd *cobra.Command) *cobra.Command {
	seconds, run := cmd.Flags().Int("timeout", qaSeconds, "stop after this many `seconds`"), cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *seconds < fewestSeconds || *seconds > mostSeconds {
			return fault.New(fault.Usage, "--timeout must be %d to %d seconds", fewestSeconds, mostSeconds)
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), time.Duration(*seconds)*time.Second)
		defer cancel()
		cmd.SetContext(ctx)
		return run(cmd, args)
	}
	return cmd
}
