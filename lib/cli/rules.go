package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/policy/declared"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell/document/yaml"
	"lua-agent-builder/lib/text"
)

func newCheckRulesCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Load the rules that apply in this folder, and judge their examples",
		Long: "Load each lua-builder.json at or above this folder, and your own, and judge each rule's hit and\n" +
			"miss examples. No example is run. The exit status is 1 if a file or an example is wrong.",
		Example: "  lua-builder rules check",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			report := declared.Checker{Dir: a.Dir, Environ: a.Environ, YAML: yaml.Read}.Check()
			if err := show(a, report, func(w io.Writer) { printRulesReport(w, report) }); err != nil || report.OK {
				return err
			}
			return errFailed
		},
	}
}

func printRulesReport(w io.Writer, r declared.Report) {
	if len(r.Files) == 0 {
		fmt.Fprintf(w, "There is no %s at or above this folder, and none of your own.\n", settings.FileName)
		return
	}
	for _, fault := range r.Faults {
		fmt.Fprintln(w, text.Printable(fault.String()))
	}
	fmt.Fprintf(w, "%s with %s in %s: %s.\n", text.Count(r.Rules, "rule"), text.Count(r.Examples, "example"),
		text.Printable(strings.Join(r.Files, ", ")), text.Count(len(r.Faults), "fault"))
	if len(r.Untested) > 0 {
		fmt.Fprintf(w, "Not tested, for lack of a hit example: %s.\n", strings.Join(r.Untested, ", "))
	}
}
