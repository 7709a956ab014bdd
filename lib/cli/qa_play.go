package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/play"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

func init() {
	qaCommands = append(qaCommands, newQAStartRunCommand, newQARecordCommand, newQAFinishRunCommand, newQAGradeCommand)
}

func slotFlags(cmd *cobra.Command) *play.Slot {
	slot := &play.Slot{}
	cmd.Flags().StringVar(&slot.Card, "card", "", "the card's `ID`")
	cmd.Flags().IntVar(&slot.Run, "run", 1, "which of the card's runs")
	return slot
}

func playerFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("player", "", "the `ID` that start-run gave")
}

func newQAStartRunCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "start-run --card ID [--run K]",
		Short:   "Begin a conversation on a new thread, or take up an interrupted one",
		Example: "  lua-builder qa start-run --card icp-01 --run 2",
	}
	slot := slotFlags(cmd)
	return a.onTicket(cmd, func(ctx context.Context, t gates.Ticket, agent probe.Agent) error {
		part, err := play.Start(ctx, t, agent, *slot)
		if err != nil {
			return err
		}
		return showQA(a, true, part, func(w io.Writer) {
			fmt.Fprintf(w, "%s is yours as --player %s, with %d of %d turns used.\nGoal: %q\nOpener: %q\n",
				part.Attempt, part.Player, len(part.Turns), part.Role.Turns, part.Role.Goal, part.Opener)
		})
	})
}

func newQARecordCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "record --card ID [--run K] --player ID --message TEXT",
		Short:   "Send a player's message, and record the turn",
		Example: "  lua-builder qa record --card icp-01 --player p-k3x7qa --message 'Where is my order?'",
	}
	slot, player, message := slotFlags(cmd), playerFlag(cmd), a.textFlags(cmd, "the message", "message", "message-file")
	return timed(a.onTicket(cmd, func(ctx context.Context, t gates.Ticket, agent probe.Agent) error {
		text, err := message.read(t.Run)
		if err != nil {
			return err
		}
		heard, err := play.Record(ctx, t, agent, *slot, *player, string(text))
		if err != nil {
			return err
		}
		return showQA(a, true, heard, func(w io.Writer) {
			fmt.Fprintln(w, cmp.Or(heard.Reply, "No reply: "+heard.Error))
			for _, warning := range heard.Warnings {
				a.progress("Warning: " + warning)
			}
			a.progress(fmt.Sprintf("Turns left: %d", heard.TurnsLeft))
		})
	}))
}

func newQAFinishRunCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "finish-run --card ID [--run K] --player ID",
		Short:   "End a conversation, and check it for contamination, readability and claims",
		Example: "  lua-builder qa finish-run --card icp-01 --player p-k3x7qa --note 'goal reached'",
	}
	var ending play.Ending
	slot, player := slotFlags(cmd), playerFlag(cmd)
	cmd.Flags().BoolVar(&ending.Abandon, "abandon", false, "the conversation could not be played, through no fault of the agent")
	cmd.Flags().StringVar(&ending.Note, "note", "", "why the conversation ended")
	cmd.Flags().StringArrayVar(&ending.Effects, "effect", nil, "an outside effect that the player saw, as `KIND: DETAIL` (repeatable)")
	return a.onSealed(cmd, func(ctx context.Context, sealed gates.Sealed, agent probe.Agent) error {
		ended, err := play.Finish(ctx, sealed, agent, *slot, *player, ending, time.Now())
		if err != nil {
			return err
		}
		return showQA(a, true, ended, func(w io.Writer) {
			fmt.Fprintf(w, "%s is %s. Turns: %d, contamination: %s, candidates: %d\n", ended.Attempt, ended.Status, ended.Turns, ended.Contamination, ended.Candidates)
		})
	})
}

func newQAGradeCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "grade --card ID [--run K] [--grader A|B --data JSON]",
		Short:   "Show a grader a finished conversation, or save its grade",
		Example: "  lua-builder qa grade --card icp-01\n  lua-builder qa grade --card icp-01 --grader A --file grade.json",
	}
	slot, grade := slotFlags(cmd), a.documentFlags(cmd, "the grade")
	name := cmd.Flags().String("grader", "", "A or B")
	return a.onSealed(cmd, func(ctx context.Context, sealed gates.Sealed, _ probe.Agent) error {
		if !grade.given() {
			return a.showDossier(play.Brief(ctx, sealed, *slot))
		}
		grader := store.Grader(strings.ToUpper(*name))
		if grader != store.GraderA && grader != store.GraderB {
			return fault.New(fault.Usage, "a grade needs --grader A or --grader B")
		}
		text, err := grade.read(sealed.Run)
		if err != nil {
			return err
		}
		ruling, err := play.Grade(ctx, sealed, *slot, grader, text)
		if err != nil {
			return err
		}
		return showQA(a, true, ruling, func(w io.Writer) {
			fmt.Fprintln(w, strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", ruling.Attempt, ruling.Status, ruling.Why), ": "))
		})
	})
}

// showDossier prints JSON for people too, since a grade must quote its fields.
func (a *App) showDossier(d play.Dossier, err error) error {
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(d, "", "  ")
	if err != nil {
		return err
	}
	return showQA(a, true, d, func(w io.Writer) { fmt.Fprintf(w, "%s\n", text) })
}
