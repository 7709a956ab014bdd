package qa

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// Each of a card's runs has a lock of its own, so players never wait for one
// another here. Every file is replaced whole, so a killed command leaves a
// state from which the run can go on.

// A CardRun is one of a card's runs, counted from 1.
type CardRun struct {
	Card string `json:"card"`
	Run  int    `json:"run"`
}

// A conversation is a card's run that this process has locked, with its last attempt, if it has one.
type conversation struct {
	sealedRun
	card   store.Card
	record store.Record
	turns  []store.Turn
	unlock func()
}

func (r sealedRun) lockConversation(ctx context.Context, at CardRun) (*conversation, error) {
	card, ok := r.plan.Card(at.Card)
	if !ok || at.Run < 1 || at.Run > r.state.Bar.Runs {
		return nil, fault.New(fault.Usage, "the plan has no run %d of card %q", at.Run, at.Card).
			Try("`lua-builder qa status` lists what is left to play.")
	}
	unlock, err := r.Lock(ctx, fmt.Sprintf("%s-r%d", at.Card, at.Run))
	if err != nil {
		return nil, err
	}
	c := &conversation{sealedRun: r, card: card, unlock: unlock}
	if attempts := c.Attempts(at.Card, at.Run); len(attempts) > 0 {
		last := attempts[len(attempts)-1]
		var errRecord, errTurns error
		c.record, errRecord = c.Record(last).Load()
		c.turns, errTurns = c.Turns(last).Load()
		c.record.Attempt = last // the file is in the project, so its own word names no folder
		// The last holder of the lock may have opened the thread since the state was read.
		now, errState := c.State()
		c.state.Threads, c.state.Sessions = now.Threads, now.Sessions
		if err := cmp.Or(errRecord, errTurns, errState); err != nil {
			unlock()
			return nil, err
		}
	}
	return c, nil
}

// playedBy checks that the attempt is being played, and by this player.
func (c *conversation) playedBy(player string) error {
	switch {
	case c.record.Status == "":
		return fault.New(store.RunState, "this run of %s has not been started", c.card.ID).
			Try("Run `lua-builder qa start-run` first.")
	case c.record.Status != store.Playing:
		return fault.New(store.RunState, "%s is %s, and takes no more", c.record.Attempt, c.record.Status)
	case c.record.Player != player:
		return fault.New(store.WrongPlayer, "%s belongs to another player", c.record.Attempt).
			Try("Stop. Only the player that last started a run may speak in it.")
	}
	return nil
}

// lostReply reports whether a message may have gone out without its turn being saved.
func (c *conversation) lostReply() bool {
	return c.record.Pending != nil && c.record.Pending.Number > len(c.turns)
}

// broken reports whether the conversation cannot go on. The record is a file of
// the project, so only the guarded state can confirm its thread and its session:
// without the session, a staged version's turn would act on production.
func (c *conversation) broken() bool {
	session := c.record.Session
	known := session == nil && !c.state.Environment.TestSession ||
		session != nil && slices.Contains(c.state.Sessions, *session)
	return c.lostReply() || store.NotUploaded(c.turns...) != nil || !known ||
		!slices.Contains(c.state.Threads, c.record.Thread)
}

func (c *conversation) thread() probe.Thread {
	return probe.Thread{Environment: c.state.Environment, ID: c.record.Thread, Session: c.record.Session}
}

// trace adds the tool calls to the turns, and their effects to the ledger.
func (c *conversation) trace(ctx context.Context, wait bool) (probe.Trace, error) {
	trace, err := c.observe(ctx, observed{
		Name: c.record.String(), Thread: c.thread(), Started: c.record.Started, Turns: c.turns,
		Expected: c.card.ExpectedEffects,
	}, wait)
	c.turns = trace.Turns
	for _, turn := range c.turns {
		for i, call := range turn.ToolCalls {
			// A tool that throws returns nothing, and that is never meant.
			turn.ToolCalls[i].Expected = call.Output != "" && holdsAny(call.Error, c.card.ExpectedErrors)
		}
	}
	return trace, err
}

// save writes the record last, since it says how far the other files have come.
func (c *conversation) save() error {
	attempt := c.record.Attempt
	if err := cmp.Or(c.Turns(attempt).Save(c.turns),
		c.In(attempt, "transcript.md").Write(transcript(attempt, c.turns))); err != nil {
		return err
	}
	return c.Record(attempt).Save(c.record)
}

// openConversation is lockConversation for a command that sends the agent nothing.
func (r *Run) openConversation(ctx context.Context, at CardRun) (*conversation, error) {
	sealed, err := r.openSealed()
	if err != nil {
		return nil, err
	}
	return sealed.lockConversation(ctx, at)
}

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
