package cli

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/survey"
)

func init() { qaCommands = append(qaCommands, newQADiscoverCommand) }

func newQADiscoverCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "discover",
		Short: "Compile the project, and outline and draw what the agent is made of",
		Long: "Compile the project, and save the agent's flow model with an outline and diagrams.\n\n" +
			"Side effects are an estimate from the source. To correct one, edit\n" +
			store.FlowModelFile + " in the run's folder, and repeat this with --redraw.",
		Example: "  lua-builder qa discover\n  lua-builder qa discover --redraw",
	}
	redraw := cmd.Flags().Bool("redraw", false, "draw the saved model as it is, without compiling")
	return a.onRun(cmd, func(cmd *cobra.Command, run *store.Run, _ []string) (err error) {
		var model *discovery.Model
		if *redraw {
			model, err = gates.Model(run)
		} else {
			a.progress("Compiling the project.")
			model, err = survey.Take(cmd.Context(), run, a.Environ, a.Environ.StateDir())
		}
		if err != nil {
			return err
		}
		saved, err := survey.Save(run, model, a.Environ)
		if err != nil {
			return err
		}
		return showQA(a, true, saved, func(w io.Writer) {
			fmt.Fprintf(w, "%s\nThe model and its diagrams are in %s\n", saved.Outline, filepath.Dir(saved.Files[0]))
		})
	})
}
