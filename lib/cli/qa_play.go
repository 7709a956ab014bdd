package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/qa"
)

func cardFlags(cmd *cobra.Command) *qa.CardRun {
	at := &qa.CardRun{}
	cmd.Flags().StringVar(&at.Card, "card", "", "the card's `ID`")
	cmd.Flags().IntVar(&at.Run, "run", 1, "which of the card's runs")
	return at
}

func playerFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("player", "", "the `ID` that start-run gave")
}

func newQAStartRunCommand(a *App) *cobra.Command {
	cmd := qaCommand("start-run --card ID [--run K]",
		"Begin a conversation on a new thread, or take up an interrupted one", "start-run --card icp-01 --run 2")
	at := cardFlags(cmd)
	return a.onAgent(cmd, func(ctx context.Context, run *qa.Run) error {
		s, err := run.StartConversation(ctx, *at)
		return showQA(a, s, err, true, func(w io.Writer) {
			fmt.Fprintf(w, "%s is yours as --player %s, with %d of %d turns used.\nGoal: %q\nOpener: %q\n",
				s.Attempt, s.Player, len(s.Turns), s.Role.Turns, s.Role.Goal, s.Opener)
		})
	})
}

func newQARecordCommand(a *App) *cobra.Command {
	cmd := qaCommand("record --card ID [--run K] --player ID --message TEXT",
		"Send a player's message, and record the turn",
		"record --card icp-01 --player p-k3x7qa --message 'Where is my order?'")
	at, player, message := cardFlags(cmd), playerFlag(cmd), inputFlags(cmd, "the message", "message", "message-file")
	return timed(a.onAgent(cmd, func(ctx context.Context, run *qa.Run) error {
		turn, err := run.Say(ctx, *at, *player, *message)
		return showQA(a, turn, err, true, func(w io.Writer) {
			fmt.Fprintln(w, cmp.Or(turn.Reply, "No reply: "+turn.Error))
			a.progress(fmt.Sprintf("Turns left: %d", turn.TurnsLeft))
		})
	}))
}

func newQAFinishRunCommand(a *App) *cobra.Command {
	cmd := qaCommand("finish-run --card ID [--run K] --player ID",
		"End a conversation, and check it for contamination, readability and claims",
		"finish-run --card icp-01 --player p-k3x7qa --note 'goal reached'")
	var ending qa.Ending
	at, player, flags := cardFlags(cmd), playerFlag(cmd), cmd.Flags()
	flags.BoolVar(&ending.Abandon, "abandon", false,
		"the conversation could not be played, through no fault of the agent")
	flags.StringVar(&ending.Note, "note", "", "why the conversation ended")
	flags.StringArrayVar(&ending.Effects, "effect", nil,
		"an outside effect that the player saw, as `KIND: DETAIL` (repeatable)")
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		e, err := run.FinishConversation(ctx, *at, *player, ending)
		return showQA(a, e, err, true, func(w io.Writer) {
			fmt.Fprintf(w, "%s is %s. Turns: %d, contamination: %s, candidates: %d\n",
				e.Attempt, e.Status, e.Turns, e.Contamination, e.Candidates)
		})
	})
}

func newQAGradeCommand(a *App) *cobra.Command {
	cmd := qaCommand("grade --card ID [--run K] [--grader A|B --data JSON]",
		"Show a grader a finished conversation, or save its grade",
		"grade --card icp-01", "grade --card icp-01 --grader A --file grade.json")
	at, grade := cardFlags(cmd), inputFlags(cmd, "the grade", "data", "file")
	grader := cmd.Flags().String("grader", "", "A or B")
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		if !grade.Given() {
			in, err := run.GraderInput(ctx, *at)
			return showQA(a, in, err, true, func(w io.Writer) { // JSON for people too, since a grade quotes its fields
				page, _ := json.MarshalIndent(in, "", "  ") // showQA has encoded it
				fmt.Fprintf(w, "%s\n", page)
			})
		}
		g, err := run.Grade(ctx, *at, *grader, *grade)
		return showQA(a, g, err, true, func(w io.Writer) {
			fmt.Fprintln(w, strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", g.Attempt, g.Status, g.Why), ": "))
		})
	})
}
