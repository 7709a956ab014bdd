package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/memory"
	"lua-agent-builder/lib/qa/progress"
	"lua-agent-builder/lib/qa/store"
)

func init() { qaCommands = append(qaCommands, newQAInitCommand, newQAStatusCommand) }

func newQAInitCommand(a *App) *cobra.Command {
	var options gates.Options
	cmd := &cobra.Command{
		Use:     "init [smoke|medium|production-ready]",
		Short:   "Start a QA run, at the medium tier unless another is named",
		Example: "  lua-builder qa init smoke\n  lua-builder qa init medium --bar 4/5 --interview",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Tier = strings.Join(args, "")
			first, err := options.State()
			if err != nil {
				return err
			}
			p, err := a.preflight()
			if err != nil {
				return err
			}
			// Otherwise this run would take what an earlier one turned off for the agent's own setting.
			earlier, err := store.All(p.Dir, a.Environ.StateDir())
			if err != nil {
				return err
			}
			if _, err := memory.RestoreDue(cmd.Context(), earlier, a.Environ, time.Time{}); err != nil {
				return err
			}
			first.AgentID, first.Created = p.AgentID, time.Now()
			run, err := store.Create(p.Dir, a.Environ.StateDir(), first)
			if err != nil {
				return err
			}
			return a.showStatus(run)
		},
	}
	cmd.Flags().StringVar(&options.Bar, "bar", "", "how many of a card's runs must pass, as `PASSES/RUNS`")
	cmd.Flags().BoolVar(&options.Interview, "interview", false, "ask the user about the agent's purpose, rather than infer it")
	return cmd
}

// preflight checks what every run needs, without the network.
func (a *App) preflight() (project.Project, error) {
	p, errProject := project.FindLinked(a.Dir)
	_, errLua := luaexec.Locate(a.Environ)
	if err := cmp.Or(errProject, errLua); err != nil {
		return p, fault.New(fault.Preflight, "%v", err)
	}
	if _, err := credential.Find(a.Environ, p.Dir); err != nil {
		return p, fault.New(fault.Preflight, "%v", err).Try(credential.SignInHint)
	}
	return p, nil
}

func newQAStatusCommand(a *App) *cobra.Command {
	return a.onRun(&cobra.Command{
		Use:     "status",
		Short:   "Say what is left of a run, to drive it or to resume it",
		Example: "  lua-builder qa status",
	}, func(_ *cobra.Command, run *store.Run, _ []string) error { return a.showStatus(run) })
}

func (a *App) showStatus(run *store.Run) error {
	s, err := progress.Of(run, time.Now())
	if err != nil {
		return err
	}
	return showQA(a, true, s, func(w io.Writer) {
		fmt.Fprintf(w, "Run %s: %s tier, %d of %d runs must pass\nFolder: %s\n", s.ID, s.Tier, s.Bar.Passes, s.Bar.Runs, s.Dir)
		if len(s.MustRestore) > 0 {
			fmt.Fprintf(w, "Off for every user until the run ends: %s\n", strings.Join(s.MustRestore, ", "))
		}
		if s.OutOfTime {
			fmt.Fprintln(w, "The time is up, and some of the plan will not run.")
		}
		fmt.Fprintf(w, "Next: %s\n", s.Next)
		for _, slot := range s.Play {
			fmt.Fprintf(w, "  play %s, run %d\n", slot.Card, slot.Run)
		}
		for _, due := range s.Grade {
			fmt.Fprintf(w, "  grade %s, run %d (grader %s)\n", due.Card, due.Run, due.Grader)
		}
		for _, test := range s.Tests {
			fmt.Fprintf(w, "  %s\n", test)
		}
	})
}
