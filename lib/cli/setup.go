package cli

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/clients"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/setup"
)

func clientNamed(name string) (host.Client, error) {
	if client := host.Client(strings.ToLower(name)); slices.Contains(host.Clients(), client) {
		return client, nil
	}
	return "", fault.New(fault.Usage, "%q is not a client: name copilot, gemini or codex", name)
}

func newSetupCommand(a *App) *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "setup CLIENT",
		Short: "Register the guards, MCP servers and knowledge in copilot, gemini or codex",
		Long: "Register the gate, the file guard, the redaction, the smoke check, both MCP servers and the\n" +
			"knowledge in the client's own configuration folder. Your other settings stay as they are.\n" +
			"Run it again after the plugin has moved or been updated.",
		Example:   "  lua-builder setup codex\n  lua-builder setup gemini --remove",
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{string(host.Copilot), string(host.Gemini), string(host.Codex)},
		RunE: func(_ *cobra.Command, args []string) error {
			client, err := clientNamed(args[0])
			if err != nil {
				return err
			}
			plugin, err := a.pluginDir()
			if err != nil {
				return err
			}
			machine := setup.Machine{Environ: a.Environ, Plugin: plugin}
			work := machine.Install
			if remove {
				work = machine.Remove
			}
			result, err := work(client)
			if err != nil {
				return err
			}
			return show(a, result, func(w io.Writer) { printSetup(w, result, remove) })
		},
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "undo it")
	return cmd
}

func printSetup(w io.Writer, r setup.Result, removed bool) {
	summary := "Set up %s in %s. Start it again for that to take effect.\n"
	switch {
	case removed && len(r.Changes) == 0:
		summary = "%s was not set up in %s.\n"
	case removed:
		summary = "Removed the plugin from %s in %s.\n"
	case len(r.Changes) == 0:
		summary = "%s is already set up in %s.\n"
	}
	fmt.Fprintf(w, summary, r.Client.Title(), r.Folder)
	var lines []string
	for _, change := range r.Changes {
		if strings.Contains(change.Path, "skills/") { // one line for all the pages of a skill
			change.Path = path.Dir(change.Path) + "/"
		}
		lines = append(lines, fmt.Sprintf("  %-6s  %s\n", change.Action, change.Path))
	}
	fmt.Fprint(w, strings.Join(slices.Compact(lines), ""))
	for _, note := range r.Notes {
		fmt.Fprintf(w, "\n%s\n", note)
	}
}

// newClientHook returns the command that hooks/client runs.
func newClientHook(a *App) *cobra.Command {
	return &cobra.Command{
		Use:  "client CLIENT STEP",
		Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			client, err := clientNamed(args[0])
			if err != nil {
				return err
			}
			plugin, err := a.pluginDir()
			if err != nil {
				return err
			}
			h := clients.Hook{Client: client, Environ: a.Environ, Plugin: plugin}
			return h.Run(hook.Step(args[1]), a.Stdin, a.Stdout, a.Stderr)
		},
	}
}
