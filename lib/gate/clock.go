package gate

import (
	"sync"
	"time"
)

// tick is the step in which a clock counts.
const tick = 250 * time.Millisecond

// A clock counts the time in which the process runs. Time in which it stands
// still, as under SIGSTOP or on a sleeping laptop, is a single tick.
type clock struct {
	mu   sync.Mutex
	left time.Duration
	// last is the latest tick, and skipped is set if one has come far too late.
	last             time.Time
	skipped, stopped bool
}

// startClock returns a clock that calls expired, on another goroutine, when its time is up.
func startClock(limit time.Duration, expired func()) *clock {
	c := &clock{left: limit, last: time.Now()}
	// A process's first timer is slow to set up, so that is left to the other goroutine too.
	go func() {
		for running := true; running; {
			time.Sleep(tick)
			var isUp bool
			if running, isUp = c.advance(); isUp {
				expired()
			}
		}
	}()
	return c
}

func (c *clock) advance() (running, expired bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return false, false
	}
	c.skipped, c.last, c.left = c.skipped || c.isLate(), time.Now(), c.left-tick
	return c.left > 0, c.left <= 0
}

func (c *clock) isLate() bool { return time.Since(c.last) > 3*tick }

// reset gives the clock a new limit, and forgets any pause.
func (c *clock) reset(limit time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.left, c.last, c.skipped = limit, time.Now(), false
}

// paused reports whether the process has stood still since the last reset.
func (c *clock) paused() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.skipped || c.isLate()
}

func (c *clock) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = true
}
