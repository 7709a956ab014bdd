package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/report"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/suite"
)

func init() { qaCommands = append(qaCommands, newQASaveSuiteCommand) }

func newQASaveSuiteCommand(a *App) *cobra.Command {
	return a.onRun(&cobra.Command{
		Use:     "save-suite [FILE]",
		Short:   "Save a run's failures as a regression suite",
		Long:    "Save a run's failures as a suite for `qa run`. FILE must be new, and is qa/RUN.yaml by default.",
		Example: "  lua-builder qa save-suite qa/regressions.yaml",
		Args:    cobra.MaximumNArgs(1),
	}, func(_ *cobra.Command, run *store.Run, args []string) error {
		name := append(args, "qa/"+run.ID+".yaml")[0]
		path, err := a.outputPath(run.Project, name)
		if err != nil {
			return err
		}
		if _, err := os.Lstat(path); err == nil || !hasExtension(name, ".yaml", ".yml") {
			return fault.New(fault.Usage, "%s exists, or is not named like a suite", name).Try("Name a new file that ends in .yaml.")
		}
		results, err := report.Results(run, a.Environ)
		if err != nil {
			return err
		}
		saved, err := suite.Save(results)
		if err != nil {
			return err
		}
		if err := writeOutput(path, saved.YAML); err != nil {
			return err
		}
		return showQA(a, true, struct {
			File string `json:"file"`
			suite.Saved
		}{path, saved}, func(w io.Writer) {
			fmt.Fprintf(w, "Saved the failures (%d) in %s. Add what each right reply must hold, then replay them with `lua-builder qa run`.\n", saved.Entries, name)
			printFindings(w, "A suite cannot replay", saved.LeftOut)
		})
	})
}
