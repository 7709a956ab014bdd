package qa

import (
	"context"
	"fmt"
	"slices"
	"time"

	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// The ledger records what a run does outside itself.

// The sources of an effect.
const (
	fromTestSession = "test-session"
	fromToolCall    = "tool-call"
	fromToolTest    = "tool-test"
	fromFlowTest    = "flow-test"
	fromPlayer      = "player"
)

// undoByHand is the cleanup of an effect that QA cannot undo.
const undoByHand = "Check the system that it reached, and undo it by hand if it matters."

// addEffects numbers the effects and appends them. Those that the ledger already has
// are left out, so a conversation can be reported whole after each turn.
func (r *Run) addEffects(ctx context.Context, effects ...store.Effect) error {
	if len(effects) == 0 {
		return nil
	}
	// The effects have happened, so an interrupt must not lose them.
	unlock, err := r.Lock(context.WithoutCancel(ctx), "ledger")
	if err != nil {
		return err
	}
	defer unlock()
	rows, err := r.Ledger().Load()
	if err != nil {
		return err
	}
	known := map[effectKey]int{}
	for _, row := range rows {
		known[effectKeyOf(row)]++
	}
	for _, effect := range effects {
		key := effectKeyOf(effect)
		if known[key]--; known[key] < 0 {
			effect.ID = fmt.Sprintf("L-%04d", len(rows)+1)
			rows = append(rows, effect)
		}
	}
	return r.Ledger().Save(rows)
}

// An effectKey is when and where an effect happened. One may have several effects of a kind.
type effectKey struct {
	at                int64
	source, run, kind string
}

func effectKeyOf(e store.Effect) effectKey {
	return effectKey{e.At.UnixNano(), e.Source, e.Run, e.Kind}
}

// An observed thread is one whose effects belong in the ledger.
type observed struct {
	// Name is an attempt's String, or a test's ID.
	Name    string
	Thread  probe.Thread
	Started time.Time
	Turns   []store.Turn
	// Expected names the tools and kinds of effect that the plan foresaw.
	Expected []string
}

// observe asks the platform what a conversation has done so far, and records its effects.
func (r sealedRun) observe(ctx context.Context, c observed, wait bool) (probe.Trace, error) {
	var effects []store.Effect
	add := func(e store.Effect) {
		e.Run, e.Expected = c.Name, slices.Contains(c.Expected, e.Kind)
		effects = append(effects, e)
	}
	trace := r.agent.Trace(ctx, c.Thread, c.Turns, wait)
	for _, turn := range trace.Turns {
		for _, call := range turn.ToolCalls {
			if r.model.MayWrite(call.Tool) {
				add(store.Effect{At: turn.At, Source: fromToolCall, Turn: turn.Number, Kind: call.Tool,
					Detail: describeCall(call.Tool, string(call.Input)), Cleanup: undoByHand})
			}
		}
	}
	inSession, unread := r.agent.Effects(ctx, c.Thread)
	for _, effect := range inSession {
		add(store.Effect{At: c.Started, Source: fromTestSession, Kind: effect.Kind,
			Detail: r.agent.Redact(effect.Detail), Cleanup: "Closing the test session ends it."})
	}
	if err := r.addEffects(ctx, effects...); err != nil {
		return trace, err
	}
	return trace, unread
}

// describeCall describes a call of a tool or a workflow.
func describeCall(name, input string) string {
	if input == "" {
		return name + " was called"
	}
	return name + " was called with " + input
}

// Effects is the run's ledger.
type Effects struct {
	Effects []store.Effect `json:"effects"`
}

// Effects lists what the run has done outside itself.
func (r *Run) Effects() (Effects, error) {
	rows, err := r.Ledger().Load()
	return Effects{append([]store.Effect{}, rows...)}, err
}
