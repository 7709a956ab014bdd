package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

func init() { qaCommands = append(qaCommands, newQACompareCommand) }

func newQACompareCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Show what is fixed, newly failing and still failing between two runs",
		Long: "Show what is fixed, newly failing and still failing between two runs.\n\n" +
			"Each is a QA run's folder or ID, its results.json, or the saved output of `qa run --json`.\n" +
			"The exit status is 1 if anything is newly failing.",
		Example: "  lua-builder qa compare .lua-qa/runs/OLD .lua-qa/runs/NEW\n  lua-builder qa compare main.json branch.json",
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			var sides [2][]verdict.Entry
			for i, name := range args {
				var err error
				if sides[i], err = a.entriesOf(name); err != nil {
					return err
				}
			}
			c, err := probe.Redacted(a.Environ, a.Dir, new(verdict.Compare(sides[0], sides[1])))
			if err != nil {
				return err
			}
			return showQA(a, len(c.NewlyFailing) == 0, c, func(w io.Writer) { printComparison(w, c) })
		},
	}
}

// entriesOf reads a file of results, or aggregates a run.
func (a *App) entriesOf(name string) ([]verdict.Entry, error) {
	if info, err := os.Stat(a.inDir(name)); err != nil || info.IsDir() {
		run, err := a.openRun(name)
		if err != nil {
			return nil, err
		}
		results, err := verdict.Aggregate(run)
		if err != nil {
			return nil, err
		}
		return results.Entries, nil
	}
	data, err := store.Blob{Path: a.inDir(name)}.Read()
	if err != nil {
		return nil, err
	}
	var file struct {
		Version int
		Entries []verdict.Entry
	}
	if json.Unmarshal(data, &file) != nil || file.Version != 1 || len(file.Entries) == 0 {
		return nil, fault.New(fault.Usage, "%s holds no results that this release can read", name).
			Try("Name a run, its report/results.json, or the saved output of `lua-builder qa run SUITE --json`.")
	}
	return file.Entries, nil
}

func printComparison(w io.Writer, c *verdict.Comparison) {
	fmt.Fprintf(w, "%d fixed, %d newly failing, %d still failing, %d not rechecked, %d passing\n",
		len(c.Fixed), len(c.NewlyFailing), len(c.StillFailing), len(c.NotRechecked), c.Passing)
	list := func(title string, changes []verdict.Change) {
		var lines []string
		for _, change := range changes {
			line := change.Title()
			if change.Redefined {
				line += " (the test itself changed)"
			}
			lines = append(lines, strings.TrimSuffix(line+": "+change.Detail, ": "))
		}
		printFindings(w, title, lines)
	}
	list("Fixed", c.Fixed)
	list("Newly failing", c.NewlyFailing)
	list("Still failing", c.StillFailing)
	list("Not rechecked", c.NotRechecked)
}
