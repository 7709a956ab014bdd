package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa"
	"lua-agent-builder/lib/text"
)

func newQATestCommand(a *App) *cobra.Command {
	cmd := qaCommand("test", "Run the plan's tool and flow tests that are left, in one call", "test --timeout 590")
	return a.onTests(cmd, qa.Tests{Tools: true, Flows: true})
}

func newQAToolTestCommand(a *App) *cobra.Command {
	cmd := qaCommand("tool-test", "Run the plan's tool tests that are left", "tool-test")
	return a.onTests(cmd, qa.Tests{Tools: true})
}

func newQAFlowTestCommand(a *App) *cobra.Command {
	cmd := qaCommand("flow-test", "Run the plan's workflow paths that are left, locally and with fake agents",
		"flow-test")
	return a.onTests(cmd, qa.Tests{Flows: true})
}

func (a *App) onTests(cmd *cobra.Command, which qa.Tests) *cobra.Command {
	return timed(a.onAgent(cmd, func(ctx context.Context, run *qa.Run) error {
		batch, err := run.RunTests(ctx, which)
		return showQA(a, batch, err, batch.OK(), func(w io.Writer) {
			for _, result := range batch.Results {
				if result.NotRun != "" {
					fmt.Fprintf(w, "NOT RUN  %s: %s\n", result.ID, text.Line(result.NotRun))
				} else {
					printTestLine(w, result.ID, result.Problems)
				}
			}
			for _, id := range batch.Skipped {
				fmt.Fprintln(w, "skip ", id)
			}
			if len(batch.Remaining) > 0 {
				fmt.Fprintf(w, "No time was left for %s. Repeat the command.\n", strings.Join(batch.Remaining, ", "))
			} else if len(batch.Results)+len(batch.Skipped) == 0 {
				fmt.Fprintln(w, "The plan has no such test.")
			}
		})
	}))
}

func printTestLine(w io.Writer, name string, problems []string) {
	if len(problems) == 0 {
		fmt.Fprintln(w, "pass ", name)
		return
	}
	fmt.Fprintf(w, "FAIL  %s: %s\n", name, text.Line(strings.Join(problems, "; ")))
}

func newQAStressCommand(a *App) *cobra.Command {
	cmd := qaCommand("stress", "Run the plan's stress test", "stress")
	return a.onAgent(cmd, func(ctx context.Context, run *qa.Run) error {
		ctx, cancel := context.WithTimeout(ctx, qaSeconds*time.Second)
		defer cancel()
		r, err := run.RunStressTest(ctx)
		return showQA(a, r, err, r.Passed, func(w io.Writer) {
			printTestLine(w, string(r.Mode), r.Problems)
			fmt.Fprintf(w, "Sent: %d, errors: %d, p50: %d ms, p90: %d ms, p99: %d ms\n",
				r.Sent, r.Errors, r.P50MS, r.P90MS, r.P99MS)
		})
	})
}

func newQALogScanCommand(a *App) *cobra.Command {
	cmd := qaCommand("log-scan", "Read what the agent logged during the run", "log-scan")
	return timed(a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		scan, err := run.ScanLogs(ctx)
		return showQA(a, scan, err, scan.Complete && len(scan.Errors) == 0, func(w io.Writer) {
			fmt.Fprintf(w, "Entries: %d, errors: %d, warnings: %d, expected warnings: %d\n",
				scan.Scanned, len(scan.Errors), len(scan.Warnings), scan.Excused)
			for _, entry := range scan.Errors {
				fmt.Fprintf(w, "  %s %q\n", entry.At.Format(time.TimeOnly), entry.Message)
			}
			if !scan.Complete {
				fmt.Fprintln(w, "The log held more than could be read.")
			}
		})
	}))
}

func newQARunCommand(a *App) *cobra.Command {
	cmd := qaCommand("run SUITE [-e sandbox|production] [--only LABEL] [--failed] [--junit FILE]",
		"Replay a saved suite of conversations, tool calls and workflow paths",
		"run qa/regressions.yaml", "run qa/regressions.yaml --junit reports/qa.xml", "run qa/regressions.yaml --failed")
	cmd.Long = `Replay a saved suite, with no model and no gates. Sandbox chats upload neither your
environment nor .env. Tools run on this machine, and without stubs their requests are real.

The exit status is 0 if every entry passes, 1 if any fails or cannot be run, and 2 for a
mistake in the suite. The smallest suite is:

  version: 1
  conversations:
    - name: greets
      turns:
        - {say: hi, expect: {contains: Hello}}
  tools:
    - {name: say_hello, input: {name: Ada}, expect: {contains: Hello Ada}}`
	var o qa.Replay
	flags := cmd.Flags()
	flags.StringVarP(&o.Place, "env", "e", "sandbox", "where conversations run: sandbox or production")
	flags.StringArrayVar(&o.Only, "only", nil, "run only the entries that have this `text` in their label (repeatable)")
	flags.BoolVar(&o.Failed, "failed", false, "run only the entries that did not pass last time")
	flags.StringVar(&o.JUnit, "junit", "", "also write the results to this `file` in the project, as JUnit XML")
	flags.StringVar(&o.ConsentText, qa.ProductionConsent.Flag, "",
		"for production, the `sentence` \""+qa.ProductionConsent.Sentence+"\"")
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		live := a.Stdout
		if a.json {
			live = a.Stderr
		}
		o.File, o.Done = args[0], func(lines []string) { fmt.Fprintln(live, strings.Join(lines, "\n")) }
		results, err := a.qa().RunSuite(cmd.Context(), o)
		return showQA(a, results, err, results.Passed(), func(w io.Writer) {
			fmt.Fprintf(w, "\n%s\n", results.Summary())
		})
	}
	return cmd
}
