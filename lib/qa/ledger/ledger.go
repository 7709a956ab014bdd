// Package ledger records what a QA run does outside itself.
package ledger

import (
	"context"
	"fmt"
	"slices"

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

// Add numbers the effects and appends them. One that is already there, to the
// instant, is left out, so a command that was cut short can be repeated.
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
	earlier := rows
	for _, effect := range effects {
		if !slices.ContainsFunc(earlier, func(row store.Effect) bool { return same(row, effect) }) {
			effect.ID = fmt.Sprintf("L-%04d", len(rows)+1)
			rows = append(rows, effect)
		}
	}
	return run.Ledger().Save(rows)
}

func same(a, b store.Effect) bool {
	return a.At.Equal(b.At) && a.Source == b.Source && a.Run == b.Run && a.Turn == b.Turn && a.Kind == b.Kind && a.Detail == b.Detail
}
