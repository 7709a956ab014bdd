// Package ledger records what a QA run does outside itself.
package ledger

import (
	"context"
	"fmt"

	"lua-agent-builder/lib/qa/store"
)

// The sources of an effect.
const (
	TestSession = "test-session"
	ToolCall    = "tool-call"
	ToolTest    = "tool-test"
	FlowTest    = "flow-test"
	Player      = "player"
)

// ByHand is the cleanup of an effect that QA cannot undo.
const ByHand = "Check the system that it reached, and undo it by hand if it matters."

// Add numbers the effects and appends them. Those that the ledger already has
// are left out, so a conversation can be reported whole after each turn.
func Add(ctx context.Context, run *store.Run, effects ...store.Effect) error {
	if len(effects) == 0 {
		return nil
	}
	// The effects have happened, so an interrupt must not lose them.
	unlock, err := run.Lock(context.WithoutCancel(ctx), "ledger")
	if err != nil {
		return err
	}
	defer unlock()
	rows, err := run.Ledger().Load()
	if err != nil {
		return err
	}
	known := map[occasion]int{}
	for _, row := range rows {
		known[occasionOf(row)]++
	}
	for _, effect := range effects {
		key := occasionOf(effect)
		if known[key]--; known[key] < 0 {
			effect.ID = fmt.Sprintf("L-%04d", len(rows)+1)
			rows = append(rows, effect)
		}
	}
	return run.Ledger().Save(rows)
}

// An occasion is when and where an effect happened. One may have several effects of a kind.
type occasion struct {
	at                int64
	source, run, kind string
}

func occasionOf(e store.Effect) occasion { return occasion{e.At.UnixNano(), e.Source, e.Run, e.Kind} }
