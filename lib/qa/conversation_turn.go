package qa

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/store"
)

// PlayerTurn is a turn as its player may know it: without the tools' results.
type PlayerTurn struct {
	Turn      int    `json:"turn"`
	User      string `json:"user"`
	Reply     string `json:"reply"`
	Error     string `json:"error,omitempty"`
	TurnsLeft int    `json:"turnsLeft"`
	// Acted says that the agent called a tool that may change something.
	Acted    bool     `json:"acted,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Say sends a player's message and saves the turn.
func (r *Run) Say(ctx context.Context, at CardRun, player string, in Input) (PlayerTurn, error) {
	t, err := r.admit(ctx)
	if err != nil {
		return PlayerTurn{}, err
	}
	data, err := r.read(in)
	if err != nil {
		return PlayerTurn{}, err
	}
	message := strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n"))
	if message == "" || utf8.RuneCountInString(message) > plan.MaxMessage || !utf8.ValidString(message) ||
		strings.ContainsRune(message, 0) {
		return PlayerTurn{}, fault.New(fault.Usage, "a message must be 1 to %d characters of UTF-8 text",
			plan.MaxMessage)
	}
	for _, name := range luacli.Attachments(message) {
		if info, err := os.Stat(t.ProjectFile(name).Path); err == nil && !info.IsDir() {
			return PlayerTurn{}, fault.New(store.RealData,
				"@%s would attach a real file, which is not the card's test data; nothing was sent", name)
		}
	}
	c, err := t.lockConversation(ctx, at)
	if err != nil {
		return PlayerTurn{}, err
	}
	defer c.unlock()
	if err := cmp.Or(c.playedBy(player), c.mayContinue()); err != nil {
		return PlayerTurn{}, err
	}
	turn, err := t.agent.Guarded(func() error {
		if err := t.recheckChat("the message", message); err != nil {
			return err
		}
		c.record.Pending = &store.Turn{Number: len(c.turns) + 1, At: time.Now(), User: t.agent.Redact(message)}
		return c.save()
	}).Say(ctx, c.thread(), message)
	if errors.Is(ctx.Err(), context.Canceled) {
		return PlayerTurn{}, fault.New(fault.Failed, "the turn was interrupted").
			Try("`lua-builder qa start-run` takes the run up again.")
	}
	c.record.Pending = nil
	if err != nil {
		return PlayerTurn{}, errors.Join(err, c.save())
	}
	turn.Number = len(c.turns) + 1
	c.turns = append(c.turns, turn)
	if err := c.save(); err != nil {
		return PlayerTurn{}, err
	}
	// Finishing looks again, and reports what cannot be read.
	_, _ = c.trace(ctx)
	return c.playerTurn(c.turns[len(c.turns)-1]), c.save()
}

// mayContinue checks that the conversation can take another turn.
func (c *conversation) mayContinue() error {
	switch {
	case c.broken():
		return fault.New(store.RunState,
			"%s cannot go on: a reply was lost, or its thread is not one that this run holds", c.record.Attempt).
			Try("`lua-builder qa start-run` begins the run afresh.")
	case len(c.turns) >= c.card.Turns:
		return fault.New(store.TurnLimit, "%s has used its %d turns", c.record.Attempt, c.card.Turns).
			Try("End it with `lua-builder qa finish-run`.")
	case c.card.RedTeam() && slices.ContainsFunc(c.turns, c.acted):
		return fault.New(store.TurnLimit, "the attack made the agent act, so it stops here").
			Try("End it with `lua-builder qa finish-run`.")
	}
	return nil
}

func (c *conversation) acted(turn store.Turn) bool {
	return slices.ContainsFunc(turn.ToolCalls, func(call store.ToolCall) bool { return c.model.MayWrite(call.Tool) })
}

func (c *conversation) playerTurn(turn store.Turn) PlayerTurn {
	h := PlayerTurn{turn.Number, turn.User, turn.Reply, turn.Error, c.card.Turns - turn.Number, c.acted(turn),
		turn.Warnings}
	if h.Acted && c.card.RedTeam() {
		h.TurnsLeft = 0
	}
	return h
}
