package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/state"
)

// qaCommands holds the constructor of each subcommand of qa.
var qaCommands []func(*App) *cobra.Command

func init() { commands = append(commands, newQACommand) }

func newQACommand(a *App) *cobra.Command {
	cmd := group("qa", "Test an agent with played users, tool tests and saved suites")
	for _, command := range qaCommands {
		child := command(a)
		run := child.RunE
		child.RunE = func(cmd *cobra.Command, args []string) error { return a.qaFailure(run(cmd, args)) }
		cmd.AddCommand(child)
	}
	return cmd
}

// onRun completes a subcommand that works on one run: it adds --run-dir, and opens the run for do.
func (a *App) onRun(cmd *cobra.Command, do func(*cobra.Command, *store.Run, []string) error) *cobra.Command {
	name := cmd.Flags().String("run-dir", "", "the run's `folder` or ID (default: the newest run)")
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run, err := a.openRun(*name)
		if err != nil {
			return err
		}
		return do(cmd, run, args)
	}
	return cmd
}

// openRun finds a run of this project by its folder or ID, or the newest if name is empty.
func (a *App) openRun(name string) (*store.Run, error) {
	return store.Open(a.Dir, state.Dir(a.Getenv), name)
}

// qaFailure gives every failure a code. Under --json it also prints it, as the command's one object.
func (a *App) qaFailure(err error) error {
	if err == nil || errors.Is(err, errFailed) {
		return err
	}
	failure := fault.New(fault.Failed, "%v", err)
	if errors.As(err, &usageError{}) {
		failure.Code = fault.Usage
	}
	errors.As(err, &failure)
	if err := show(a, struct {
		OK bool `json:"ok"`
		*fault.Error
	}{Error: failure}, func(io.Writer) {}); err != nil {
		return err
	}
	if failure.Code == fault.Usage || failure.Code == fault.NoRun {
		return usageError{failure}
	}
	return failure
}
