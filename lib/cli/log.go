package cli

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/decisions"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/text"
)

func newLogCommand(a *App) *cobra.Command {
	var limit int
	var here bool
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "Show what the gate has denied and asked",
		Example: "  lua-builder log\n  lua-builder log --here --limit 0 --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if limit < 0 {
				return misuse("--limit cannot be negative")
			}
			entries, damaged, err := decisions.Read(a.Environ.StateDir())
			if err != nil {
				return err
			}
			if damaged > 0 {
				a.progress(fmt.Sprintf("Skipped %d damaged lines of the log.", damaged))
			}
			entries = slices.DeleteFunc(entries, func(e decisions.Entry) bool { return here && e.Project != a.Dir })
			if limit > 0 {
				entries = entries[max(0, len(entries)-limit):]
			}
			return show(a, append([]decisions.Entry{}, entries...), func(w io.Writer) { printLog(w, entries) })
		},
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 50, "show the newest `N` entries, or all for 0")
	cmd.Flags().BoolVar(&here, "here", false, "show only the project in this folder")
	return cmd
}

func printLog(w io.Writer, entries []decisions.Entry) {
	if len(entries) == 0 {
		fmt.Fprintln(w, "The gate has denied and asked nothing yet.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TIME\tVERDICT\tRULE\tPROJECT\tCOMMAND")
	for _, e := range entries {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", e.Time.Local().Format(time.DateTime),
			text.Line(e.Decision), text.Line(e.Rule), text.Line(e.Project), text.Line(policy.Route(e.Route, e.Command)))
	}
	table.Flush()
}
