package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa"
)

func newQALedgerCommand(a *App) *cobra.Command {
	cmd := qaCommand("ledger", "List what the run has done outside itself", "ledger")
	return a.onRun(cmd, func(_ context.Context, run *qa.Run) error {
		ledger, err := run.Effects()
		return showQA(a, ledger, err, true, func(w io.Writer) {
			for _, row := range ledger.Effects {
				word := map[bool]string{true: "expected", false: "UNEXPECTED"}[row.Expected]
				fmt.Fprintf(w, "%s  %-10s  %s  %q\n", row.ID, word, row.Run, row.Detail)
			}
			fmt.Fprintln(w, "Effects:", len(ledger.Effects))
		})
	})
}

func newQAAnalysisCommand(a *App) *cobra.Command {
	cmd := qaCommand("analysis --data JSON", "Save the analyst's grouping of the failures by root cause",
		"analysis --file clusters.json")
	analysis := inputFlags(cmd, "the analysis", "data", "file")
	return a.onRun(cmd, func(_ context.Context, run *qa.Run) error {
		n, err := run.SaveAnalysis(*analysis)
		return showQA(a, map[string]int{"clusters": n}, err, true,
			func(w io.Writer) { fmt.Fprintln(w, "Clusters saved:", n) })
	})
}

func newQAReportCommand(a *App) *cobra.Command {
	cmd := qaCommand("report", "Apply the pass rules to a run, and write its report",
		"report", "report --run-dir .lua-qa/runs/RUN --json")
	cmd.Long = "Apply the pass rules to a run, and write results.json, report.md and report.html.\n\n" +
		"The exit status is 0 if the run passed, and 1 if it has a blocker. The files are written either way."
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		r, err := run.Report(ctx)
		return showQA(a, r, err, r.OK(), func(w io.Writer) {
			fmt.Fprintln(w, r.Verdict)
			printFindings(w, "Blockers", r.Blockers)
			var clusters []string
			for _, c := range r.Clusters {
				clusters = append(clusters, fmt.Sprintf("%s (%s, %s)", c.Title, c.Severity, c.Locus))
			}
			printFindings(w, "What to fix", clusters)
			printFindings(w, "Caveats", r.Caveats)
			fmt.Fprintf(w, "\n%s\n%s\n%s\n", r.Files.HTML, r.Files.Markdown, r.Files.Results)
		})
	})
}

func newQACleanupCommand(a *App) *cobra.Command {
	cmd := qaCommand("cleanup [--apply]",
		"Restore the agent's memory, and list or remove what the run left on the platform",
		"cleanup", "cleanup --apply")
	apply := cmd.Flags().Bool("apply", false, "erase the run's threads and close its test sessions")
	return timed(a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		c, err := run.CleanUp(ctx, *apply)
		return showQA(a, c, err, c.OK(), func(w io.Writer) {
			for _, item := range c.Items {
				fmt.Fprintf(w, "%-7s  %s %q\n", map[bool]string{true: "removed", false: "left"}[item.Done], item.Kind,
					item.Name)
				if item.Error != "" {
					fmt.Fprintf(w, "         %s\n", item.Error)
				}
			}
			if len(c.Items) == 0 {
				fmt.Fprintln(w, "The run has left nothing behind.")
			}
		})
	}))
}

func newQASaveSuiteCommand(a *App) *cobra.Command {
	cmd := qaCommand("save-suite [FILE]", "Save a run's failures as a regression suite",
		"save-suite qa/regressions.yaml")
	cmd.Long = "Save a run's failures as a suite for `qa run`. FILE must be new, and is qa/RUN.yaml by default."
	cmd.Args = cobra.MaximumNArgs(1)
	return a.onRun(cmd, func(_ context.Context, run *qa.Run) error {
		saved, err := run.SaveSuite(cmd.Flags().Arg(0))
		return showQA(a, saved, err, true, func(w io.Writer) {
			fmt.Fprintf(w, "Saved the failures (%d) in %s\n", saved.Entries, saved.File)
			fmt.Fprintln(w, saved.Next)
			printFindings(w, "A suite cannot replay", saved.LeftOut)
		})
	})
}

func newQACompareCommand(a *App) *cobra.Command {
	cmd := qaCommand("compare BEFORE AFTER", "Show what is fixed, newly failing and still failing between two runs",
		"compare .lua-qa/runs/OLD .lua-qa/runs/NEW", "compare main.json branch.json")
	cmd.Long = cmd.Short + ".\n\n" +
		"Each is a QA run's folder or ID, its results.json, or the saved output of `qa run --json`.\n" +
		"The exit status is 1 if anything is newly failing."
	cmd.Args = cobra.ExactArgs(2)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		c, err := a.qa().Compare(args[0], args[1])
		return showQA(a, c, err, err == nil && len(c.NewlyFailing) == 0, func(w io.Writer) {
			fmt.Fprintf(w, "%d fixed, %d newly failing, %d still failing, %d not rechecked, %d passing\n",
				len(c.Fixed), len(c.NewlyFailing), len(c.StillFailing), len(c.NotRechecked), c.Passing)
			printFindings(w, "Fixed", c.Fixed.Lines())
			printFindings(w, "Newly failing", c.NewlyFailing.Lines())
			printFindings(w, "Still failing", c.StillFailing.Lines())
			printFindings(w, "Not rechecked", c.NotRechecked.Lines())
		})
	}
	return cmd
}
