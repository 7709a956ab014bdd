package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa/printable"
	"lua-agent-builder/lib/qa/report"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

func init() { qaCommands = append(qaCommands, newQAReportCommand) }

// maxFinding bounds a line of an agent's text in the terminal, in characters.
const maxFinding = 300

// A reportSummary is results.json without the transcripts and the plan.
type reportSummary struct {
	Status       verdict.Status    `json:"status"`
	Verdict      string            `json:"verdict"`
	ReleaseReady bool              `json:"releaseReady"`
	Blockers     []string          `json:"blockers"`
	Caveats      []string          `json:"caveats"`
	Failures     []verdict.Failure `json:"failures"`
	Clusters     []verdict.Cluster `json:"clusters"`
	Files        report.Files      `json:"files"`
}

func newQAReportCommand(a *App) *cobra.Command {
	return a.onRun(&cobra.Command{
		Use:   "report",
		Short: "Apply the pass rules to a run, and write its report",
		Long: "Apply the pass rules to a run, and write results.json, report.md and report.html.\n\n" +
			"The exit status is 0 if the run passed, and 1 if it has a blocker. The files are written either way.",
		Example: "  lua-builder qa report\n  lua-builder qa report --run-dir .lua-qa/runs/RUN --json",
	}, func(cmd *cobra.Command, run *store.Run, _ []string) error {
		a.endRun(cmd.Context(), run)
		r, files, err := report.Write(run, a.Environ)
		if err != nil {
			return err
		}
		summary := reportSummary{r.Status, r.Verdict, r.ReleaseReady, r.Blockers, r.Caveats, r.Failures, r.Clusters, files}
		return showQA(a, r.Status == verdict.Pass, summary, summary.print)
	})
}

func (s reportSummary) print(w io.Writer) {
	fmt.Fprintln(w, s.Verdict)
	printFindings(w, "Blockers", s.Blockers)
	var clusters []string
	for _, c := range s.Clusters {
		clusters = append(clusters, fmt.Sprintf("%s (%s, %s)", c.Title, c.Severity, c.Locus))
	}
	printFindings(w, "What to fix", clusters)
	printFindings(w, "Caveats", s.Caveats)
	fmt.Fprintf(w, "\n%s\n%s\n%s\n", s.Files.HTML, s.Files.Markdown, s.Files.Results)
}

// printFindings prints a titled list, unless it is empty.
func printFindings(w io.Writer, title string, findings []string) {
	if len(findings) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	for _, finding := range findings {
		fmt.Fprintf(w, "  - %s\n", printable.Clip(printable.Line(finding), maxFinding))
	}
}
