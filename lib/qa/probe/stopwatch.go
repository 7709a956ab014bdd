package probe

import (
	"slices"
	"strings"
	"time"
)

// A stopwatch notes when each part of lua-cli's output arrived. It is read
// only after the process has ended.
type stopwatch struct {
	text strings.Builder
	// ends[i] bytes had arrived at times[i].
	ends  []int
	times []time.Time
}

func (s *stopwatch) Write(p []byte) (int, error) {
	s.text.Write(p)
	s.ends, s.times = append(s.ends, s.text.Len()), append(s.times, time.Now())
	return len(p), nil
}

// when returns the time at which a mark first appeared.
func (s *stopwatch) when(mark string) (time.Time, bool) {
	at := strings.Index(s.text.String(), mark)
	if at < 0 {
		return time.Time{}, false
	}
	write, _ := slices.BinarySearch(s.ends, at+len(mark))
	return s.times[write], true
}

// since returns the time from start to the last output, or to the present if the call failed.
func (s *stopwatch) since(start time.Time, failure error) time.Duration {
	if failure != nil {
		return time.Since(start)
	}
	return s.times[len(s.times)-1].Sub(start)
}
