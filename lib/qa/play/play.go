// Package play records the conversations of a QA run: it starts an attempt,
// sends its turns, finishes it with the prechecks, and takes its grades.
//
// Each of a card's runs has a lock of its own, so players never wait for one
// another here, and every file is replaced whole, so a killed command leaves a
// state from which the run can go on.
package play

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/ledger"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// A Slot is one of a card's runs, counted from 1.
type Slot struct {
	Card string `json:"card"`
	Run  int    `json:"run"`
}

// A seat is a slot that this process holds, with its last attempt, if it has one.
type seat struct {
	gates.Sealed
	card   store.Card
	record store.Record
	turns  []store.Turn
	leave  func()
}

func take(ctx context.Context, sealed gates.Sealed, slot Slot) (*seat, error) {
	card, ok := sealed.Plan.Card(slot.Card)
	if !ok || slot.Run < 1 || slot.Run > sealed.State.Bar.Runs {
		return nil, fault.New(fault.Usage, "the plan has no run %d of card %q", slot.Run, slot.Card).Try("`lua-builder qa status` lists what is left to play.")
	}
	leave, err := sealed.Run.Lock(ctx, fmt.Sprintf("%s-r%d", slot.Card, slot.Run))
	if err != nil {
		return nil, err
	}
	s := &seat{Sealed: sealed, card: card, leave: leave}
	if attempts := s.Run.Attempts(slot.Card, slot.Run); len(attempts) > 0 {
		last := attempts[len(attempts)-1]
		var errRecord, errTurns error
		s.record, errRecord = s.Run.Record(last).Load()
		s.turns, errTurns = s.Run.Turns(last).Load()
		s.record.Attempt = last // the file is in the project, so its own word names no folder
		// The last holder of the lock may have opened the thread since the state was read.
		now, errState := s.Run.State()
		s.State.Threads, s.State.Sessions = now.Threads, now.Sessions
		if err := cmp.Or(errRecord, errTurns, errState); err != nil {
			leave()
			return nil, err
		}
	}
	return s, nil
}

// heldBy checks that the attempt is being played, and by this player.
func (s *seat) heldBy(player string) error {
	switch {
	case s.record.Status == "":
		return fault.New(fault.RunState, "this run of %s has not been started", s.card.ID).Try("Run `lua-builder qa start-run` first.")
	case s.record.Status != store.Playing:
		return fault.New(fault.RunState, "%s is %s, and takes no more", s.record.Attempt, s.record.Status)
	case s.record.Player != player:
		return fault.New(fault.WrongPlayer, "%s belongs to another player", s.record.Attempt).Try("Stop. Only the player that last started a run may speak in it.")
	}
	return nil
}

// lostReply reports whether a message may have gone out without its turn being saved.
func (s *seat) lostReply() bool {
	return s.record.Pending != nil && s.record.Pending.Number > len(s.turns)
}

// broken reports whether the conversation cannot go on. The record is a file of
// the project, so only the guarded state can vouch for its thread and its session:
// without the session, a staged version's turn would act on production.
func (s *seat) broken() bool {
	session := s.record.Session
	vouched := session == nil && !s.State.Environment.TestSession || session != nil && slices.Contains(s.State.Sessions, *session)
	return s.lostReply() || !vouched || !slices.Contains(s.State.Threads, s.record.Thread)
}

func (s *seat) thread() probe.Thread {
	return probe.Thread{Environment: s.State.Environment, ID: s.record.Thread, Session: s.record.Session}
}

// observe adds the tool calls to the turns, and their effects to the ledger.
func (s *seat) observe(ctx context.Context, agent probe.Agent) (probe.Trace, error) {
	trace, err := ledger.Observe(ctx, s.Run, s.Model, agent, ledger.Conversation{
		Name: s.record.String(), Thread: s.thread(), Started: s.record.Started, Turns: s.turns, Expected: s.card.ExpectedEffects,
	})
	s.turns = trace.Turns
	return trace, err
}

// save writes the record last, since it says how far the other files have come.
func (s *seat) save() error {
	attempt := s.record.Attempt
	if err := cmp.Or(s.Run.Turns(attempt).Save(s.turns), s.Run.In(attempt, "transcript.md").Write(transcript(attempt, s.turns))); err != nil {
		return err
	}
	return s.Run.Record(attempt).Save(s.record)
}
