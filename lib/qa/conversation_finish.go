package qa

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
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

// FinishConversation ends an attempt and runs the prechecks. It sends nothing to the agent,
// so it needs neither consent nor time on the clock.
func (r *Run) FinishConversation(ctx context.Context, at CardRun, player string, ending Ending) (Ended, error) {
	c, err := r.openConversation(ctx, at)
	if err != nil {
		return Ended{}, err
	}
	defer c.unlock()
	if err := c.playedBy(player); err != nil {
		return Ended{}, err
	}
	return c.finish(ctx, ending)
}

func (c *conversation) finish(ctx context.Context, ending Ending) (Ended, error) {
	now := time.Now()
	switch {
	case c.lostReply():
		lost := *c.record.Pending
		lost.Error, lost.LatencyMS = "the command was interrupted", min(now.Sub(lost.At), lostTurnSpan).Milliseconds()
		c.turns, ending.Abandon, ending.Note = append(c.turns, lost), true, "a reply was lost to an interruption"
	case len(c.turns) == 0:
		ending.Abandon, ending.Note = true, cmp.Or(ending.Note, "nothing was said")
	}
	trace, err := c.trace(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil && !ending.Abandon {
		return Ended{}, err
	}
	checks := verdict.Precheck(c.card, c.plan.Cards, c.model, trace)
	if err := cmp.Or(c.addEffects(ctx, c.reported(ending.Effects)...),
		c.Checks(c.record.Attempt).Save(checks)); err != nil {
		return Ended{}, err
	}
	c.record.Status, c.record.Ended, c.record.Pending = store.Finished, now, nil
	c.record.Note = c.agent.Redact(ending.Note)
	if ending.Abandon {
		c.record.Status = store.Abandoned
	}
	if err := c.save(); err != nil {
		return Ended{}, err
	}
	c.closeSession(ctx, c.thread())
	return Ended{c.record.Attempt, c.record.Status, len(c.turns), checks.Contamination, len(checks.Candidates)}, nil
}

func (c *conversation) reported(reports []string) (effects []store.Effect) {
	for _, report := range reports {
		report = c.agent.Redact(report)
		kind, detail, named := strings.Cut(report, ": ")
		if !named {
			kind, detail = "reported", report
		}
		effects = append(effects, store.Effect{
			At: c.record.Started, Source: fromPlayer, Run: c.record.String(), Kind: kind, Detail: detail,
			Expected: slices.Contains(c.card.ExpectedEffects, kind), Cleanup: undoByHand,
		})
	}
	return effects
}
