package probe

import (
	"context"
	"fmt"
	"time"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/qa/store"
)

const burstGap = 100 * time.Millisecond

// Burst sends messages in quick succession on one thread, and returns a turn for
// each that went out, without its reply. One that the platform absorbed into
// another's answer counts as answered.
func (a Agent) Burst(ctx context.Context, thread Thread, messages []string) ([]store.Turn, error) {
	unlock, err := a.ready(ctx, thread)
	if err != nil {
		return nil, err
	}
	defer unlock()
	watch := &stopwatch{}
	a.lua.Watch = watch
	_, err = a.lua.Run(ctx, luaexec.Burst(thread.forLua(), messages, burstGap))
	var turns []store.Turn
	for i, message := range messages {
		n := i + 1
		sent, ok := watch.when(fmt.Sprintf("] Sending msg %d:", n))
		if !ok {
			break
		}
		turn := store.Turn{Number: n, At: sent, User: a.Redact(message)}
		answered, ok := watch.when(fmt.Sprintf(" [msg %d] ", n)) // an error goes to stderr
		if _, empty := watch.when(fmt.Sprintf(" [msg %d] Responded: \n", n)); empty || !ok {
			turn.Error, answered = "there was no reply", time.Now()
		}
		turn.LatencyMS = answered.Sub(sent).Milliseconds()
		turns = append(turns, turn)
	}
	if len(turns) == 0 {
		return nil, err
	}
	return turns, nil
}
