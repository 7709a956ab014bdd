package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/mechanics"
	"lua-agent-builder/lib/qa/probe"
)

func init() {
	qaCommands = append(qaCommands, newQAToolTestCommand, newQAFlowTestCommand, newQAStressCommand, newQALogScanCommand)
}

func newQAToolTestCommand(a *App) *cobra.Command {
	return a.batchCommand("tool-test", "Run the plan's tool tests that are left; their API calls are real", mechanics.Tools)
}

func newQAFlowTestCommand(a *App) *cobra.Command {
	return a.batchCommand("flow-test", "Run the plan's workflow paths that are left, locally and with fake agents", mechanics.Flows)
}

func (a *App) batchCommand(name, short string, run func(context.Context, gates.Ticket, probe.Agent, func(string)) (mechanics.Batch, error)) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Example: "  lua-builder qa " + name}
	return timed(a.onTicket(cmd, func(ctx context.Context, t gates.Ticket, agent probe.Agent) error {
		batch, err := run(ctx, t, agent, func(id string) { a.progress("Running " + id) })
		if err != nil {
			return err
		}
		return showQA(a, batch.Passed(), batch, func(w io.Writer) {
			for _, result := range batch.Results {
				printTestLine(w, result.ID, result.Problems)
			}
			if len(batch.Remaining) > 0 {
				fmt.Fprintf(w, "No time was left for %s. Repeat the command.\n", strings.Join(batch.Remaining, ", "))
			} else if len(batch.Results) == 0 {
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
	fmt.Fprintf(w, "FAIL  %s: %s\n", name, strings.Join(problems, "; "))
}

func newQAStressCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{Use: "stress", Short: "Run the plan's stress test", Example: "  lua-builder qa stress"}
	return a.onTicket(cmd, func(ctx context.Context, t gates.Ticket, agent probe.Agent) error {
		ctx, cancel := context.WithTimeout(ctx, qaSeconds*time.Second)
		defer cancel()
		a.progress("Running the stress test")
		r, err := mechanics.Stress(ctx, t, agent)
		if err != nil {
			return err
		}
		return showQA(a, r.Passed, r, func(w io.Writer) {
			printTestLine(w, string(r.Mode), r.Problems)
			fmt.Fprintf(w, "Sent: %d, errors: %d, p50: %d ms, p90: %d ms, p99: %d ms\n", r.Sent, r.Errors, r.P50MS, r.P90MS, r.P99MS)
		})
	})
}

func newQALogScanCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{Use: "log-scan", Short: "Read what the agent logged during the run", Example: "  lua-builder qa log-scan"}
	return timed(a.onSealed(cmd, func(ctx context.Context, sealed gates.Sealed, agent probe.Agent) error {
		scan, err := mechanics.ScanLogs(ctx, sealed, agent, time.Now())
		if err != nil {
			return err
		}
		return showQA(a, scan.Complete && len(scan.Errors) == 0, scan, func(w io.Writer) {
			fmt.Fprintf(w, "Entries: %d, errors: %d, warnings: %d, expected warnings: %d\n", scan.Scanned, len(scan.Errors), len(scan.Warnings), scan.Excused)
			for _, entry := range scan.Errors {
				fmt.Fprintf(w, "  %s %q\n", entry.At.Format(time.TimeOnly), entry.Message)
			}
			if !scan.Complete {
				fmt.Fprintln(w, "The log held more than could be read.")
			}
		})
	}))
}
