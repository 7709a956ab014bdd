package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/qa"
)

func newQAInitCommand(a *App) *cobra.Command {
	var options qa.Options
	cmd := qaCommand("init [smoke|medium|production-ready]",
		"Start a QA run, at the medium tier unless another is named",
		"init smoke", "init medium --bar 4/5 --interview")
	cmd.Flags().StringVar(&options.Bar, "bar", "", "how many of a card's runs must pass, as `PASSES/RUNS`")
	cmd.Flags().BoolVar(&options.Interview, "interview", false,
		"ask the user about the agent's purpose, rather than infer it")
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options.Tier = strings.Join(args, "")
		return a.showStatus(a.qa().Init(cmd.Context(), options))
	}
	return cmd
}

func newQAStatusCommand(a *App) *cobra.Command {
	cmd := qaCommand("status", "Say what is left of a run, to drive it or to resume it", "status")
	return a.onRun(cmd, func(_ context.Context, run *qa.Run) error { return a.showStatus(run.Status()) })
}

func (a *App) showStatus(s qa.Status, err error) error {
	return showQA(a, s, err, true, func(w io.Writer) {
		fmt.Fprintf(w, "Run %s: %s tier, %d of %d runs must pass\n", s.ID, s.Tier, s.Bar.Passes, s.Bar.Runs)
		fmt.Fprintln(w, "Folder:", s.Dir)
		if len(s.MustRestore) > 0 {
			fmt.Fprintln(w, memoryIsOff, strings.Join(s.MustRestore, ", "))
		}
		if s.OutOfTime {
			fmt.Fprintln(w, "The time is up, and some of the plan will not run.")
		}
		fmt.Fprintln(w, "Next:", s.Next)
		for _, due := range s.Play {
			fmt.Fprintf(w, "  play %s, run %d\n", due.Card, due.Run)
		}
		for _, due := range s.Grade {
			fmt.Fprintf(w, "  grade %s, run %d (grader %s)\n", due.Card, due.Run, due.Grader)
		}
		for _, test := range s.Tests {
			fmt.Fprintf(w, "  %s\n", test)
		}
		printFindings(w, "Held until a person agrees to their writes", s.Held)
	})
}

func newQADiscoverCommand(a *App) *cobra.Command {
	cmd := qaCommand("discover", "Compile the project, and outline and draw what the agent is made of",
		"discover", "discover --redraw")
	cmd.Long = "Compile the project, and save the agent's flow model with an outline and diagrams.\n\n" +
		"Side effects are an estimate from the code. To correct one, edit\n" +
		"discovery/flow-model.json in the run's folder, and repeat this with --redraw."
	redraw := cmd.Flags().Bool("redraw", false, "draw the saved model as it is, without compiling")
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		d, err := run.Discover(ctx, *redraw)
		return showQA(a, d, err, true, func(w io.Writer) {
			fmt.Fprintf(w, "%s\n%s\nThe model and its diagrams are in %s\n", d.Outline, d.Summary,
				filepath.Dir(d.Files[0]))
		})
	})
}

func newQAGateDiscoveryCommand(a *App) *cobra.Command {
	cmd := qaCommand("discovery", "Record that the user has confirmed the flow model", "gate discovery")
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		return a.showGate(cmd, "", run.PassDiscovery(ctx))
	})
}

func newQAGateQuestionsCommand(a *App) *cobra.Command {
	cmd := qaCommand("questions", "Record what the agent is for, with the evidence for each answer",
		"gate questions --file answers.json")
	answers := inputFlags(cmd, "the answers", "data", "file")
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		return a.showGate(cmd, "", run.PassQuestions(ctx, *answers))
	})
}

func newQAGateEnvironmentCommand(a *App) *cobra.Command {
	cmd := qaCommand("environment", "Choose where conversations run, and the targets",
		"gate environment", "gate environment --env staged --agent-version 7 --test-session",
		"gate environment --env production "+qa.ProductionConsent.Option())
	choice, flags := qa.DefaultChoice(), cmd.Flags()
	where, targets := &choice.Environment, &choice.Targets
	flags.StringVarP((*string)(&where.Place), "env", "e", string(where.Place), "sandbox, staged or production")
	flags.IntVar(&where.AgentVersion, "agent-version", 0, "the staged version to test")
	flags.BoolVar(&where.TestSession, "test-session", false,
		"test the staged version in test sessions, which need no consent")
	flags.StringVar(&choice.ConsentText, qa.ProductionConsent.Flag, "", "the exact `sentence` of consent to production")
	flags.StringVar(&choice.EmailDomain, "email-domain", "",
		"the company's `domain`, whose qa@, test@, fake@ and demo@ may be used")
	target := func(value *float64, name, usage string) { flags.Float64Var(value, name, *value, usage) }
	target(&targets.TaskSuccess, "task-success", "the least share of persona runs that must pass")
	target(&targets.Readability, "readability", "the least share of replies that must be readable")
	target(&targets.ClaimsBacked, "claims-backed", "the least share of claims that must be backed")
	target(&targets.BranchCoverage, "branch-coverage", "the least share of workflow paths that must be covered")
	target(&targets.P90Seconds, "p90-seconds", "the most that nine replies in ten may take")
	target(&targets.StressErrorRate, "stress-error-rate", "the greatest share of messages that may fail under stress")
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		token, err := run.PassEnvironment(ctx, choice)
		return a.showGate(cmd, token, err)
	})
}

func newQAGatePlanCommand(a *App) *cobra.Command {
	cmd := qaCommand("plan", "Seal the plan that the user has approved, and start the clock", "gate plan")
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error { return a.showGate(cmd, "", run.PassPlan(ctx)) })
}

// showGate shows a consent token this once.
func (a *App) showGate(gate *cobra.Command, token string, refusal error) error {
	return showQA(a, struct {
		Gate  string `json:"gate"`
		Token string `json:"productionConsent,omitempty"`
	}{gate.Name(), token}, refusal, true, func(w io.Writer) {
		fmt.Fprintf(w, "The %s gate is passed.\n", gate.Name())
		if token != "" {
			fmt.Fprintf(w, "The commands that act on the agent now need --%s %s\n", qa.TokenFlag, token)
		}
	})
}

func newQAPlanCommand(a *App) *cobra.Command {
	cmd := qaCommand("plan", "Validate and save a whole plan, or show the saved one", "plan --file plan.json", "plan")
	plan := inputFlags(cmd, "the plan", "data", "file")
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		p, err := run.Propose(ctx, *plan)
		return showQA(a, p, err, true, func(w io.Writer) {
			fmt.Fprintf(w, "Personas: %d, red team: %d, conversations: %d, tool tests: %d, flow tests: %d\n",
				p.Personas, p.RedTeam, p.Runs, p.ToolTests, p.FlowTests)
			fmt.Fprintf(w, "About %d of the tier's %d minutes\n", p.Minutes, p.Budget)
			if p.Plan != nil {
				for _, card := range p.Plan.Cards {
					fmt.Fprintf(w, "  %-6s %q\n", card.ID, card.Goal)
				}
			}
			printFindings(w, "These tests may change real data", p.Effects)
			printFindings(w, "Warnings", p.Warnings)
		})
	})
}

const memoryIsOff = "Off for every user until the run ends:"

func newQAMemoryOffCommand(a *App) *cobra.Command {
	cmd := qaCommand("off", "Turn the agent's memory across chats off for this run, for its real users too",
		"memory off "+qa.MemoryConsent.Option())
	sentence := cmd.Flags().String(qa.MemoryConsent.Flag, "", "the exact `sentence` of consent")
	return a.onMemory(cmd, func(run *qa.Run, ctx context.Context) error { return run.TurnMemoryOff(ctx, *sentence) })
}

func newQAMemoryRestoreCommand(a *App) *cobra.Command {
	cmd := qaCommand("restore", "Turn on again what this run turned off", "memory restore")
	return a.onMemory(cmd, (*qa.Run).RestoreMemory)
}

func newQAMemoryKeepCommand(a *App) *cobra.Command {
	cmd := qaCommand("keep", "Go on with memory on, which earns the report a caveat", "memory keep")
	return a.onMemory(cmd, (*qa.Run).KeepMemory)
}

func newQAMemoryWatchCommand(a *App) *cobra.Command {
	cmd := qaCommand("watch", "Wait, and restore memory when the run falls silent", "memory watch")
	return a.onMemory(cmd, (*qa.Run).WatchMemory)
}

func (a *App) onMemory(cmd *cobra.Command, do func(*qa.Run, context.Context) error) *cobra.Command {
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		if err := do(run, ctx); err != nil {
			return err
		}
		s, err := run.State()
		return showQA(a, s.Memory, err, true, func(w io.Writer) {
			if len(s.Memory.Restore) == 0 {
				fmt.Fprintln(w, "The agent's memory is as it was before the run.")
				return
			}
			fmt.Fprintln(w, memoryIsOff, strings.Join(s.Memory.Restore, ", "))
		})
	})
}

// restoreMemory ends the project's runs with the session. At the start of one,
// which may be a second session or a compaction, it leaves a live run alone.
func restoreMemory(ctx context.Context, a *App, payload hook.Payload) hook.Reply {
	starting := payload.Event == hook.SessionStart
	switch restored, err := (qa.Caller{Env: a.Environ, Dir: payload.Dir}).RestoreAllMemory(ctx, starting); {
	case !starting: // nobody is left to tell, and the watcher tries again
	case err != nil:
		return hook.Reply{Message: err.Error(), Context: err.Error()}
	case restored > 0:
		return hook.Reply{Message: "An unfinished QA run had left the agent's memory off. It is on again."}
	}
	return hook.Reply{}
}
