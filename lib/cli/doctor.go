package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/doctor"
)

func newDoctorCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the programs, sign-in, project, settings and gate, and say how to fix each fault",
		Long: "Check Node.js, lua-cli, Claude Code, the sign-in, the project and the settings, and prove\n" +
			"that the gate works by showing it a deploy. Nothing is deployed or changed.\n\n" +
			"The exit status is 1 if a check fails. A warning does not count.",
		Example: "  lua-builder doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			plugin, err := a.pluginDir()
			if err != nil {
				return err
			}
			report := doctor.Machine{Dir: a.Dir, Plugin: plugin, Environ: a.Environ}.Examine(cmd.Context())
			if err := show(a, report, func(w io.Writer) { printChecks(w, report.Checks) }); err != nil || report.OK {
				return err
			}
			return errFailed
		},
	}
}

// pluginDir returns the plugin's own folder.
func (a *App) pluginDir() (string, error) {
	if dir := a.Environ.Get("CLAUDE_PLUGIN_ROOT"); dir != "" { // the launcher sets it
		return dir, nil
	}
	self, err := os.Executable()
	return filepath.Join(self, "..", ".."), err
}

func printChecks(w io.Writer, checks []doctor.Check) {
	for _, c := range checks {
		fmt.Fprintf(w, "%-4s  %-11s  %s\n", c.Status, c.Name, c.Detail)
		if c.Fix != "" {
			fmt.Fprintf(w, "%19sFix: %s\n", "", c.Fix)
		}
	}
}
