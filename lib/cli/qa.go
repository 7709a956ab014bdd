package cli

import (
	"github.com/spf13/cobra"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/store"
)

// qaCommands holds the constructor of each subcommand of qa.
var qaCommands []func(*App) *cobra.Command

func newQACommand(a *App) *cobra.Command {
	cmd := group("qa", "Test an agent with played users, tool tests and saved suites")
	for _, command := range qaCommands {
		cmd.AddCommand(command(a))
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
	return store.Open(projectRoot(a.Dir), a.Environ.StateDir(), name)
}

// projectRoot returns the project that holds dir, or else dir: a run can be
// ended even if its project's configuration is broken.
func projectRoot(dir string) string {
	if p, err := project.Find(dir); err == nil {
		return p.Dir
	}
	return dir
}
