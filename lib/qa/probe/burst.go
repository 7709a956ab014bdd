package probe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"lua-agent-builder/lib/luaexec"
)

const burstGap = 100 * time.Millisecond

// Burst sends messages in quick succession on one thread, and returns the
// latency of each that was answered, or absorbed into another's answer.
func (a Agent) Burst(ctx context.Context, thread Thread, messages []string) ([]time.Duration, error) {
	unlock, err := a.takeTurn(ctx, thread)
	if err != nil {
		return nil, err
	}
	defer unlock()
	watch := &stopwatch{}
	a.lua.Watch = watch
	_, err = a.lua.Run(ctx, luaexec.Burst(thread.forLua(), messages, burstGap))
	if _, began := watch.when("Sending msg 1:"); err != nil && (!began || errors.Is(err, context.Canceled)) {
		return nil, err
	}
	var latencies []time.Duration
	for n := 1; n <= len(messages); n++ {
		sent, _ := watch.when(fmt.Sprintf("Sending msg %d:", n))
		if _, empty := watch.when(fmt.Sprintf("[msg %d] Responded: \n", n)); empty {
			continue
		}
		if answered, ok := watch.when(fmt.Sprintf("[msg %d] ", n)); ok { // an error goes to stderr
			latencies = append(latencies, answered.Sub(sent))
		}
	}
	return latencies, nil
}
