package play

import (
	"context"
	"fmt"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// A Part is what a player needs to play an attempt.
type Part struct {
	store.Attempt
	// Player must be given with each turn.
	Player string     `json:"player"`
	Role   store.Card `json:"role"`
	// Opener is the card's opener for this run, so that its runs differ.
	Opener string `json:"opener"`
	// Turns holds the conversation so far, when an interrupted one is taken up.
	Turns []Heard `json:"turns,omitempty"`
}

// Start begins a slot's next attempt, or takes up the one that was interrupted.
// Either way the player is new, which shuts out any earlier one.
func Start(ctx context.Context, t gates.Ticket, agent probe.Agent, slot Slot) (Part, error) {
	if err := t.MayStart(); err != nil {
		return Part{}, err
	}
	s, err := take(ctx, t.Sealed, slot)
	if err != nil {
		return Part{}, err
	}
	defer s.leave()
	if s.record.Status == store.Playing && s.broken() {
		if _, err := s.finish(ctx, agent, Ending{Abandon: true, Note: "its thread is gone"}, t.Now()); err != nil {
			return Part{}, err
		}
	}
	if s.record.Status != store.Playing {
		if err := s.begin(ctx, t, agent, slot); err != nil {
			return Part{}, err
		}
	}
	s.record.Player = "p-" + store.Nonce()
	part := Part{Attempt: s.record.Attempt, Player: s.record.Player, Role: s.card, Opener: s.card.Openers[(slot.Run-1)%len(s.card.Openers)]}
	for _, turn := range s.turns {
		part.Turns = append(part.Turns, s.heard(turn))
	}
	return part, s.save()
}

// begin opens a new attempt. A run that counts is never played again, or a failure could be rolled away.
func (s *seat) begin(ctx context.Context, t gates.Ticket, agent probe.Agent, slot Slot) error {
	if s.record.Status == store.Finished {
		checks, err := s.Run.Checks(s.record.Attempt).Load()
		if err != nil {
			return err
		}
		if checks.Contamination != store.Contaminated {
			return fault.New(fault.RunState, "%s has been played, and counts", s.record.Attempt).Try("`lua-builder qa status` lists what is left.")
		}
	}
	if s.record.Number == store.MaxAttempts {
		return fault.New(fault.RunState, "%s was this run's one retry", s.record.Attempt).Try("Leave it: the report will say that it does not count.")
	}
	thread, err := t.Open(ctx, agent, fmt.Sprintf("%s-r%d", slot.Card, slot.Run))
	s.turns, s.record = nil, store.Record{
		Attempt: store.Attempt{Card: slot.Card, Run: slot.Run, Number: s.record.Number + 1},
		Seal:    s.State.Seal, Thread: thread.ID, Session: thread.Session, Status: store.Playing, Started: t.Now(),
	}
	return err
}
