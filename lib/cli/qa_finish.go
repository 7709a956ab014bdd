package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa/cleanup"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/memory"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

func init() {
	qaCommands = append(qaCommands, newQALedgerCommand, newQAAnalysisCommand, newQACleanupCommand)
}

func newQALedgerCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{Use: "ledger", Short: "List what the run has done outside itself", Example: "  lua-builder qa ledger"}
	return a.onRun(cmd, func(_ *cobra.Command, run *store.Run, _ []string) error {
		rows, err := run.Ledger().Load()
		if err != nil {
			return err
		}
		return showQA(a, true, struct {
			Effects []store.Effect `json:"effects"`
		}{append([]store.Effect{}, rows...)}, func(w io.Writer) {
			for _, row := range rows {
				fmt.Fprintf(w, "%s  %-10s  %s  %q\n", row.ID, map[bool]string{true: "expected", false: "UNEXPECTED"}[row.Expected], row.Run, row.Detail)
			}
			fmt.Fprintln(w, "Effects:", len(rows))
		})
	})
}

func newQAAnalysisCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "analysis --data JSON",
		Short:   "Save the analyst's grouping of the failures by root cause",
		Example: "  lua-builder qa analysis --file clusters.json",
	}
	clusters := a.documentFlags(cmd, "the analysis")
	return a.onRun(cmd, func(_ *cobra.Command, run *store.Run, _ []string) error {
		analysis, err := decodeDocument[store.Analysis](clusters, run)
		if err != nil {
			return err
		}
		if err := run.Analysis().Save(analysis); err != nil {
			return err
		}
		if _, err := verdict.Aggregate(run); err != nil { // a bad analysis must not stand in the report's way
			return errors.Join(err, run.Analysis().Remove())
		}
		return showQA(a, true, struct {
			Clusters int `json:"clusters"`
		}{len(analysis.Clusters)}, func(w io.Writer) { fmt.Fprintln(w, "Clusters saved:", len(analysis.Clusters)) })
	})
}

func newQACleanupCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cleanup [--apply]",
		Short:   "Restore the agent's memory, and list or remove what the run left on the platform",
		Example: "  lua-builder qa cleanup\n  lua-builder qa cleanup --apply",
	}
	apply := cmd.Flags().Bool("apply", false, "erase the run's threads and close its test sessions")
	return timed(a.onRun(cmd, func(cmd *cobra.Command, run *store.Run, _ []string) error {
		if err := (memory.Switch{Run: run, Environ: a.Environ}).Restore(cmd.Context()); err != nil {
			return err
		}
		if !*apply {
			return a.showCleanup(cleanup.List(run))
		}
		if a.qaCaller("").Headless {
			return fault.New(fault.ConsentNeeded, "LUA_PLUGIN_HEADLESS is set, so no person is there to agree to erasing threads").Try("Leave out --apply to list them.")
		}
		agent, err := a.qaAgent(run)
		if err != nil {
			return err
		}
		return a.showCleanup(cleanup.Apply(cmd.Context(), run, agent))
	}))
}

func (a *App) showCleanup(c store.Cleanup, err error) error {
	if err != nil {
		return err
	}
	failed := slices.ContainsFunc(c.Items, func(item store.Leftover) bool { return item.Error != "" })
	return showQA(a, !failed, c, func(w io.Writer) {
		for _, item := range c.Items {
			fmt.Fprintf(w, "%-7s  %s %q\n", map[bool]string{true: "removed", false: "left"}[item.Done], item.Kind, item.Name)
			if item.Error != "" {
				fmt.Fprintf(w, "         %s\n", item.Error)
			}
		}
		if len(c.Items) == 0 {
			fmt.Fprintln(w, "The run has left nothing behind.")
		}
	})
}
