package qa

import (
	"context"
	"fmt"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
)

// An Assignment is what a player needs to play an attempt.
type Assignment struct {
	store.Attempt
	// Player must be given with each turn.
	Player string     `json:"player"`
	Role   store.Card `json:"role"`
	// Opener is the card's opener for this run, so that its runs differ.
	Opener string `json:"opener"`
	// Turns holds the conversation so far, when an interrupted one is taken up.
	Turns []PlayerTurn `json:"turns,omitempty"`
}

// StartConversation begins a card run's next attempt, or takes up the one that was interrupted.
// Either way the player is new, which shuts out any earlier one.
func (r *Run) StartConversation(ctx context.Context, at CardRun) (Assignment, error) {
	t, err := r.admit(ctx)
	if err == nil {
		err = t.mayStart()
	}
	if err != nil {
		return Assignment{}, err
	}
	c, err := t.lockConversation(ctx, at)
	if err != nil {
		return Assignment{}, err
	}
	defer c.unlock()
	if c.record.Status == store.Playing && c.broken() {
		if _, err := c.finish(ctx, Ending{Abandon: true, Note: "its thread is gone"}); err != nil {
			return Assignment{}, err
		}
	}
	if c.record.Status != store.Playing {
		if err := c.begin(ctx, t, at); err != nil {
			return Assignment{}, err
		}
	}
	c.record.Player = "p-" + store.Nonce()
	a := Assignment{Attempt: c.record.Attempt, Player: c.record.Player, Role: c.card,
		Opener: c.card.Openers[(at.Run-1)%len(c.card.Openers)]}
	for _, turn := range c.turns {
		a.Turns = append(a.Turns, c.playerTurn(turn))
	}
	return a, c.save()
}

// begin opens a new attempt. A run that counts is never played again, or a failure could be replaced by a luckier try.
func (c *conversation) begin(ctx context.Context, t admittedRun, at CardRun) error {
	if c.record.Status == store.Finished {
		checks, err := c.Checks(c.record.Attempt).Load()
		if err != nil {
			return err
		}
		if checks.Contamination != store.Contaminated {
			return fault.New(store.RunState, "%s has been played, and counts", c.record.Attempt).
				Try("`lua-builder qa status` lists what is left.")
		}
	}
	if c.record.Number == store.MaxAttempts {
		return fault.New(store.RunState, "%s was this run's one retry", c.record.Attempt).
			Try("Leave it: the report will say that it does not count.")
	}
	thread, err := t.openThread(ctx, fmt.Sprintf("%s-r%d", at.Card, at.Run))
	c.turns, c.record = nil, store.Record{
		Attempt: store.Attempt{Card: at.Card, Run: at.Run, Number: c.record.Number + 1},
		Seal:    c.state.Seal, Thread: thread.ID, Session: thread.Session, Status: store.Playing, Started: time.Now(),
	}
	return err
}
