// Package cli is the command line of lua-builder: flags and printing only.
// tree.go lists every command, and each other file holds a few of them.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
)

// An App is everything that a command takes from its process.
type App struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Environ        host.Env
	// Dir is the current folder, which is the project.
	Dir string

	json    bool   // --json
	project string // -C
	// result waits for the command's end, so that a failure can join it in one object.
	result []byte
}

// Run executes one command line and returns its exit status.
func (a *App) Run(ctx context.Context, args []string) int {
	root := a.Root()
	root.SetArgs(args)
	started := false
	markStart(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return a.finish(nil)
	}
	failure := fault.Of(err)
	if !started {
		a.json = a.json || slices.Contains(args, "--json") // cobra stops at the first mistake
		failure = fault.New(fault.Usage, "%w", err)
	}
	if failure.Code == fault.Usage && failure.Hint == "" {
		failure.Hint = fmt.Sprintf("Run '%s --help' for usage.", cmd.CommandPath())
	}
	return a.finish(failure)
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

// enterProject obeys -C. As with git, other relative paths then start from that folder.
func (a *App) enterProject() error {
	if a.project == "" {
		return nil
	}
	dir, err := host.Resolve(host.Under(a.Dir, a.project))
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return fmt.Errorf("-C names %q, which is no folder", a.project)
	}
	a.Dir = dir
	return nil
}
