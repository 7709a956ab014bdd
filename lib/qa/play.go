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
	"lua-agent-builder/lib/qa/verdict"
)

// PlayerTurn is a turn as its player may know it: without the tools' results.
type PlayerTurn struct {
	Turn      int    `json:"turn"`
	User      string `json:"user"`
	Reply     string `json:"reply"`
	Error     string `json:"error,omitempty"`
	TurnsLeft int    `json:"turnsLeft"`
	// Acted says that the agent called a tool that may change something.
	Acted bool `json:"acted,omitempty"`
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
	// An attack must stop at its first real action, so it waits for the log.
	_, _ = c.trace(ctx, c.card.RedTeam())
	if err := store.NotUploaded(turn); err != nil {
		const hint = "This attempt does not count. Mend the cause, and `lua-builder qa start-run` begins it afresh."
		return PlayerTurn{}, errors.Join(fault.New(fault.Failed, "%w", err).Try(hint), c.save())
	}
	return c.playerTurn(c.turns[len(c.turns)-1]), c.save()
}

// mayContinue checks that the conversation can take another turn.
func (c *conversation) mayContinue() error {
	switch {
	case c.broken():
		return fault.New(store.RunState,
			"%s cannot go on: a reply was lost, an upload failed, or its thread is not this run's", c.record.Attempt).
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
	h := PlayerTurn{turn.Number, turn.User, turn.Reply, turn.Error, c.card.Turns - turn.Number, c.acted(turn)}
	if h.Acted && c.card.RedTeam() {
		h.TurnsLeft = 0
	}
	return h
}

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
	case store.NotUploaded(c.turns...) != nil:
		ending.Abandon, ending.Note = true, store.NotUploaded(c.turns...).Error()
	case len(c.turns) == 0:
		ending.Abandon, ending.Note = true, cmp.Or(ending.Note, "nothing was said")
	}
	trace, err := c.trace(ctx, true)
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
