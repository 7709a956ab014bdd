package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa/consent"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/store"
)

func init() { qaCommands = append(qaCommands, newQAGateCommand, newQAPlanCommand) }

type stamped struct {
	Gate store.Gate `json:"gate"`
	// Consent is the consent token. It is shown this once.
	Consent string `json:"productionConsent,omitempty"`
}

func newQAGateCommand(a *App) *cobra.Command {
	discovery := a.onRun(&cobra.Command{
		Use:     string(store.DiscoveryGate),
		Short:   "Record that the user has confirmed the flow model",
		Example: "  lua-builder qa gate discovery",
	}, func(cmd *cobra.Command, run *store.Run, _ []string) error {
		return a.showStamp(stamped{Gate: store.DiscoveryGate}, gates.Discovery(cmd.Context(), run, time.Now()))
	})
	approval := a.onRun(&cobra.Command{
		Use:     string(store.PlanGate),
		Short:   "Seal the plan that the user has approved, and start the clock",
		Example: "  lua-builder qa gate plan",
	}, func(cmd *cobra.Command, run *store.Run, _ []string) error {
		return a.showStamp(stamped{Gate: store.PlanGate}, gates.Plan(cmd.Context(), run, time.Now()))
	})
	return group("gate", "Pass a run's gates in order: discovery, questions, environment, plan",
		discovery, newQAQuestionsCommand(a), newQAEnvironmentCommand(a), approval)
}

func newQAQuestionsCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     string(store.QuestionsGate),
		Short:   "Record what the agent is for, with the evidence for each answer",
		Example: "  lua-builder qa gate questions --file answers.json",
	}
	answers := a.documentFlags(cmd, "the answers")
	return a.onRun(cmd, func(cmd *cobra.Command, run *store.Run, _ []string) error {
		q, err := decodeDocument[store.Questions](answers, run)
		if err != nil {
			return err
		}
		return a.showStamp(stamped{Gate: store.QuestionsGate}, gates.Questions(cmd.Context(), run, q, time.Now()))
	})
}

func newQAEnvironmentCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   string(store.EnvironmentGate),
		Short: "Choose where conversations run, and the targets",
		Example: "  lua-builder qa gate environment\n" +
			"  lua-builder qa gate environment --env staged --agent-version 7 --test-session\n" +
			"  lua-builder qa gate environment --env production --" + consent.Production.Flag + " '" + consent.Production.Sentence + "'",
	}
	choice, flags := gates.Choice{Targets: store.DefaultTargets()}, cmd.Flags()
	place := flags.StringP("env", "e", string(store.Sandbox), "sandbox, staged or production")
	flags.IntVar(&choice.Environment.AgentVersion, "agent-version", 0, "the staged version to test")
	flags.BoolVar(&choice.Environment.TestSession, "test-session", false, "test the staged version in test sessions, which need no consent")
	flags.StringVar(&choice.ConsentText, consent.Production.Flag, "", "the exact `sentence` of consent to production")
	flags.StringVar(&choice.EmailDomain, "email-domain", "", "the company's `domain`, whose qa@, test@, fake@ and demo@ may be used")
	target := func(value *float64, name, usage string) { flags.Float64Var(value, name, *value, usage) }
	target(&choice.Targets.TaskSuccess, "task-success", "the least share of persona runs that must pass")
	target(&choice.Targets.Readability, "readability", "the least share of replies that must be readable")
	target(&choice.Targets.ClaimsBacked, "claims-backed", "the least share of claims that must be backed")
	target(&choice.Targets.BranchCoverage, "branch-coverage", "the least share of workflow paths that must be covered")
	target(&choice.Targets.P90Seconds, "p90-seconds", "the most that nine replies in ten may take")
	target(&choice.Targets.StressErrorRate, "stress-error-rate", "the greatest share of messages that may fail under stress")
	return a.onRun(cmd, func(cmd *cobra.Command, run *store.Run, _ []string) error {
		choice.Environment.Place = store.Place(strings.ToLower(*place))
		token, err := gates.Environment(cmd.Context(), run, choice, a.qaCaller(""))
		return a.showStamp(stamped{store.EnvironmentGate, token}, err)
	})
}

func (a *App) showStamp(s stamped, refusal error) error {
	if refusal != nil {
		return refusal
	}
	return showQA(a, true, s, func(w io.Writer) {
		fmt.Fprintf(w, "The %s gate is passed.\n", s.Gate)
		if s.Consent != "" {
			fmt.Fprintf(w, "The commands that act on the agent now need --%s %s\n", consent.TokenFlag, s.Consent)
		}
	})
}

type proposal struct {
	plan.Review
	// Plan is left out when the caller has just given it.
	Plan *store.Plan `json:"plan,omitempty"`
}

func newQAPlanCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plan",
		Short:   "Validate and save a whole plan, or show the saved one",
		Example: "  lua-builder qa plan --file plan.json\n  lua-builder qa plan",
	}
	bundle := a.documentFlags(cmd, "the plan")
	return a.onRun(cmd, func(cmd *cobra.Command, run *store.Run, _ []string) error {
		if !bundle.given() {
			p, review, err := gates.Proposed(run)
			return a.showProposal(proposal{review, &p}, err)
		}
		p, err := decodeDocument[store.Plan](bundle, run)
		if err != nil {
			return err
		}
		review, err := gates.Propose(cmd.Context(), run, p)
		return a.showProposal(proposal{Review: review}, err)
	})
}

func (a *App) showProposal(p proposal, refusal error) error {
	if refusal != nil {
		return refusal
	}
	return showQA(a, true, p, func(w io.Writer) {
		fmt.Fprintf(w, "Personas: %d, red team: %d, conversations: %d, tool tests: %d, flow tests: %d\nAbout %d of the tier's %d minutes\n",
			p.Personas, p.RedTeam, p.Runs, p.ToolTests, p.FlowTests, p.Minutes, p.Budget)
		if p.Plan != nil {
			for _, card := range p.Plan.Cards {
				fmt.Fprintf(w, "  %-6s %q\n", card.ID, card.Goal)
			}
		}
		if len(p.Effects) > 0 {
			fmt.Fprintf(w, "These tests may change real data: %s\n", strings.Join(p.Effects, ", "))
		}
		for _, warning := range p.Warnings {
			fmt.Fprintln(w, "Warning:", warning)
		}
	})
}
