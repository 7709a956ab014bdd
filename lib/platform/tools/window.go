package tools

import (
	"strconv"
	"strings"
	"time"

	"lua-agent-builder/lib/platform"
)

// windowOf reads the two ends of a window. An empty one is open.
func windowOf(since, until string, now time.Time) (window platform.Window, err error) {
	if window.Since, err = timeOf("since", since, now); err != nil {
		return window, err
	}
	if window.Until, err = timeOf("until", until, now); err != nil {
		return window, err
	}
	if until != "" && window.Until.Before(window.Since) {
		return window, invalid("until is before since. since is the older end of the window.")
	}
	return window, nil
}

// timeOf reads an ISO 8601 time, which is UTC if it names no zone, or an age.
func timeOf(argument, text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	text = strings.TrimSpace(text)
	if age, ok := ageOf(strings.ToLower(text)); ok {
		return now.Add(-age).UTC().Truncate(time.Millisecond), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04",
		time.DateTime, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil && isEncodable(at.UTC()) {
			return at.UTC(), nil
		}
	}
	return time.Time{}, invalid("%s must be an age such as 15m, 2h or 7d, or a time such as 2026-01-31T09:30:00Z.",
		argument)
}

// isEncodable reports whether JSON can hold a time. A zone can push one past that.
func isEncodable(at time.Time) bool {
	_, err := at.MarshalJSON()
	return err == nil
}

func ageOf(text string) (time.Duration, bool) {
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(count, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err == nil
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0
}
