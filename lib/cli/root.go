package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/release"
)

// The exit statuses of every command.
const (
	exitOK     = 0
	exitFailed = 1
	exitMisuse = 2
)

// commands holds the constructor of each top-level command.
var commands []func(*App) *cobra.Command

// Run executes one command line and returns its exit status.
func (a *App) Run(ctx context.Context, args []string) int {
	root := a.Root()
	root.SetArgs(args)
	started := false
	markStart(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFailed):
		return exitFailed
	case !started || errors.As(err, &usageError{}):
		fmt.Fprintf(a.Stderr, "lua-builder: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitMisuse
	}
	fmt.Fprintf(a.Stderr, "lua-builder: %v\n", err)
	return exitFailed
}

// Root returns the command tree.
func (a *App) Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "lua-builder",
		Short:         "Build, check and ship agents on the Lua platform",
		Version:       release.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	for _, command := range commands {
		root.AddCommand(command(a))
	}
	addCompletion(root)
	gatherExamples(root)
	return root
}

// group returns a command that only holds others. Unlike cobra's default, it
// treats an unknown subcommand as a misuse.
func group(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(children...)
	return cmd
}

// markStart notes when a command's own code begins, since cobra does not tell
// its parsing errors from the command's.
func markStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		markStart(child, started)
	}
}
