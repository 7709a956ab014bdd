package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/check"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

func newCheckCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Compile the project, check its types, and find the platform's known traps",
		Long: "Run `lua compile`, and beside it the project's TypeScript compiler and the rules of docs/check.md.\n" +
			"Waive a finding with a comment on or above its line: // lua-builder-ignore CODE: reason\n\n" +
			"The exit status is 1 if a finding is an error. A warning does not count.",
		Example: "  lua-builder check",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := project.Find(a.Dir)
			if err != nil {
				return err
			}
			report, err := check.Run(cmd.Context(), a.Environ, p.Dir)
			if err != nil {
				return err
			}
			if err := show(a, report, func(w io.Writer) { printCheck(w, report) }); err != nil || report.OK {
				return err
			}
			return errFailed
		},
	}
}

// printCheck gives each rule's fix once, under its first finding.
func printCheck(w io.Writer, report check.Report) {
	counts, explained := map[check.Severity]int{}, map[string]bool{}
	for i, f := range report.Findings {
		if !f.Ships && (i == 0 || report.Findings[i-1].Ships) {
			fmt.Fprintln(w, "In code that the agent does not use:")
		}
		fmt.Fprintln(w, f)
		if !explained[f.Code] {
			fmt.Fprintf(w, "    Fix: %s\n", f.Fix)
		}
		counts[f.Severity]++
		explained[f.Code] = true
	}
	for _, what := range report.Unchecked {
		fmt.Fprintf(w, "Not checked: %s\n", what)
	}
	fmt.Fprintf(w, "%s, %s", text.Count(counts[check.Error], "error"), text.Count(counts[check.Warning], "warning"))
	if len(report.Waived) > 0 {
		fmt.Fprintf(w, ", %d waived", len(report.Waived))
	}
	fmt.Fprintln(w, ".")
}
