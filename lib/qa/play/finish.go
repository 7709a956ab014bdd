package play

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/qa/cleanup"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/ledger"
	"lua-agent-builder/lib/qa/precheck"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// lostTurnSpan is how long the agent may have worked on a message whose reply was lost.
const lostTurnSpan = 2 * time.Minute

// An Ending is a player's last word.
type Ending struct {
	// Abandon says that the conversation could not be played, through no fault of the agent.
	Abandon bool
	Note    string
	// Effects are outside effects that the player saw, each written "KIND: what happened".
	Effects []string
}

// Ended is what became of an attempt.
type Ended struct {
	store.Attempt
	Status        store.Status        `json:"status"`
	Turns         int                 `json:"turns"`
	Contamination store.Contamination `json:"contamination"`
	Candidates    int                 `json:"candidates"`
}

// Finish ends an attempt and runs the prechecks. It sends nothing to the agent,
// so it needs neither consent nor time on the clock.
func Finish(ctx context.Context, sealed gates.Sealed, agent probe.Agent, slot Slot, player string, ending Ending, now time.Time) (Ended, error) {
	s, err := take(ctx, sealed, slot)
	if err != nil {
		return Ended{}, err
	}
	defer s.leave()
	if err := s.heldBy(player); err != nil {
		return Ended{}, err
	}
	return s.finish(ctx, agent, ending, now)
}

func (s *seat) finish(ctx context.Context, agent probe.Agent, ending Ending, now time.Time) (Ended, error) {
	switch {
	case s.lostReply():
		lost := *s.record.Pending
		lost.Error, lost.LatencyMS = "the command was interrupted", min(now.Sub(lost.At), lostTurnSpan).Milliseconds()
		s.turns, ending.Abandon, ending.Note = append(s.turns, lost), true, "a reply was lost to an interruption"
	case len(s.turns) == 0:
		ending.Abandon, ending.Note = true, cmp.Or(ending.Note, "nothing was said")
	}
	trace, err := s.observe(ctx, agent)
	if err = cmp.Or(ctx.Err(), err); err != nil && !ending.Abandon {
		return Ended{}, err
	}
	checks := precheck.Run(s.card, s.Plan.Cards, s.Model, trace)
	if err := cmp.Or(ledger.Add(ctx, s.Run, s.reported(agent, ending.Effects)...), s.Run.Checks(s.record.Attempt).Save(checks)); err != nil {
		return Ended{}, err
	}
	s.record.Status, s.record.Ended, s.record.Note, s.record.Pending = store.Finished, now, agent.Redact(ending.Note), nil
	if ending.Abandon {
		s.record.Status = store.Abandoned
	}
	if err := s.save(); err != nil {
		return Ended{}, err
	}
	cleanup.Release(ctx, s.Run, agent, s.thread())
	return Ended{s.record.Attempt, s.record.Status, len(s.turns), checks.Contamination, len(checks.Candidates)}, nil
}

func (s *seat) reported(agent probe.Agent, reports []string) (effects []store.Effect) {
	for _, report := range reports {
		report = agent.Redact(report)
		kind, detail, named := strings.Cut(report, ": ")
		if !named {
			kind, detail = "reported", report
		}
		effects = append(effects, store.Effect{
			At: s.record.Started, Source: ledger.Player, Run: s.record.String(), Kind: kind, Detail: detail,
			Expected: slices.Contains(s.card.ExpectedEffects, kind), Cleanup: ledger.ByHand,
		})
	}
	return effects
}
