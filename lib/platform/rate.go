package platform

import (
	"context"
	"sync"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform/exchange"
)

// logCallsPerMinute stays under the 120 that the platform allows a key, which lua-cli uses too.
const logCallsPerMinute = 110

// A rate keeps one process within the log's limit.
type rate struct {
	mu sync.Mutex
	// free holds the time at which each of the last calls stops counting, and next is the oldest.
	free [logCallsPerMinute]time.Time
	next int
}

// wait returns when a call may be made. It fails at once if that is past the context's deadline.
func (r *rate) wait(ctx context.Context) error {
	r.mu.Lock()
	pause := max(time.Until(r.free[r.next]), 0)
	deadline, limited := ctx.Deadline()
	inTime := pause == 0 || !limited || pause < time.Until(deadline)
	if inTime {
		r.free[r.next], r.next = time.Now().Add(pause+time.Minute), (r.next+1)%len(r.free)
	}
	r.mu.Unlock()
	if !inTime {
		return fault.New(exchange.Unavailable, "the platform's limit on log requests is used up for this minute").
			Try("Try again in " + pause.Round(time.Second).String() + ".")
	}
	select {
	case <-time.After(pause):
	case <-ctx.Done(): // the request will say so
	}
	return nil
}
