package play

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/ledger"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// Heard is a turn as its player may know it: without the tools' results.
type Heard struct {
	Turn      int    `json:"turn"`
	User      string `json:"user"`
	Reply     string `json:"reply"`
	Error     string `json:"error,omitempty"`
	TurnsLeft int    `json:"turnsLeft"`
	// Acted says that the agent called a tool that may change something.
	Acted    bool     `json:"acted,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Record sends a player's message and saves the turn.
func Record(ctx context.Context, t gates.Ticket, agent probe.Agent, slot Slot, player, message string) (Heard, error) {
	message = strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n"))
	if message == "" || utf8.RuneCountInString(message) > plan.MaxMessage || !utf8.ValidString(message) || strings.ContainsRune(message, 0) {
		return Heard{}, fault.New(fault.Usage, "a message must be 1 to %d characters of UTF-8 text", plan.MaxMessage)
	}
	for _, name := range luacli.Attachments(message) {
		if info, err := os.Stat(t.Run.ProjectFile(name).Path); err == nil && !info.IsDir() {
			return Heard{}, fault.New(fault.RealData, "@%s would attach a real file, which is not the card's test data; nothing was sent", name)
		}
	}
	s, err := take(ctx, t.Sealed, slot)
	if err != nil {
		return Heard{}, err
	}
	defer s.leave()
	if err := cmp.Or(s.heldBy(player), s.open()); err != nil {
		return Heard{}, err
	}
	turn, err := agent.Guarded(func() error {
		if err := t.ClearChat("the message", message); err != nil {
			return err
		}
		s.record.Pending = &store.Turn{Number: len(s.turns) + 1, At: t.Now(), User: agent.Redact(message)}
		return s.save()
	}).Say(ctx, s.thread(), message)
	if errors.Is(ctx.Err(), context.Canceled) {
		return Heard{}, fault.New(fault.Failed, "the turn was interrupted").Try("`lua-builder qa start-run` takes the run up again.")
	}
	s.record.Pending = nil
	if err != nil {
		return Heard{}, errors.Join(err, s.save())
	}
	turn.Number = len(s.turns) + 1
	s.turns = append(s.turns, turn)
	if err := s.save(); err != nil {
		return Heard{}, err
	}
	// Finishing looks again, and reports what cannot be read.
	_, _ = s.observe(ctx, agent)
	return s.heard(s.turns[len(s.turns)-1]), s.save()
}

// open checks that the conversation can take another turn.
func (s *seat) open() error {
	switch {
	case s.broken():
		return fault.New(fault.RunState, "%s cannot go on: a reply was lost, or its thread is not one that this run holds", s.record.Attempt).
			Try("`lua-builder qa start-run` begins the run afresh.")
	case len(s.turns) >= s.card.Turns:
		return fault.New(fault.TurnLimit, "%s has used its %d turns", s.record.Attempt, s.card.Turns).Try("End it with `lua-builder qa finish-run`.")
	case s.card.RedTeam() && slices.ContainsFunc(s.turns, s.acted):
		return fault.New(fault.TurnLimit, "the attack made the agent act, so it stops here").Try("End it with `lua-builder qa finish-run`.")
	}
	return nil
}

func (s *seat) acted(turn store.Turn) bool {
	return slices.ContainsFunc(turn.ToolCalls, func(call store.ToolCall) bool { return ledger.MayWrite(s.Model, call.Tool) })
}

func (s *seat) heard(turn store.Turn) Heard {
	h := Heard{turn.Number, turn.User, turn.Reply, turn.Error, s.card.Turns - turn.Number, s.acted(turn), turn.Warnings}
	if h.Acted && s.card.RedTeam() {
		h.TurnsLeft = 0
	}
	return h
}
