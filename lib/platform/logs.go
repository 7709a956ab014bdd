package platform

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"
)

// MaxLogPage is the most entries that the platform sends at once.
const MaxLogPage = 100

// maxLogPages bounds the pages that are read of one window.
const maxLogPages = 100

// A LogEntry is one line of an agent's log, in the platform's own layout.
type LogEntry struct {
	Time time.Time `json:"timestamp,omitzero"`
	// Level is error, warn, info or debug.
	Level      string    `json:"subType"`
	Message    string    `json:"message"`
	DurationMS float64   `json:"duration,omitempty"`
	Origin     LogOrigin `json:"metadata"`
}

// A LogOrigin says what wrote a log entry.
type LogOrigin struct {
	Source        string `json:"logSource,omitempty"`
	PrimitiveID   string `json:"primitiveId,omitempty"`
	PrimitiveName string `json:"primitiveName,omitempty"`
	ToolName      string `json:"toolName,omitempty"`
	Channel       string `json:"channel,omitempty"`
	UserID        string `json:"userId,omitempty"`
	ThreadID      string `json:"threadId,omitempty"`
	RunID         string `json:"runId,omitempty"`
	ExecutionID   string `json:"executionId,omitempty"`
	Environment   string `json:"environment,omitempty"`
	// Sequence orders the entries of one execution that have the same time.
	Sequence int `json:"-"`
}

// A LogFilter narrows the log. An empty field admits everything.
type LogFilter struct {
	Source, PrimitiveName, Level string
}

// A LogPage is one page of the log, newest first.
type LogPage struct {
	Entries    []LogEntry
	Pagination Pagination
}

// Pagination is a page's place in the log.
type Pagination struct {
	CurrentPage int  `json:"currentPage"`
	TotalPages  int  `json:"totalPages"`
	TotalCount  int  `json:"totalCount"`
	HasNextPage bool `json:"hasNextPage"`
	HasPrevPage bool `json:"hasPrevPage"`
	NextPage    *int `json:"nextPage"`
	PrevPage    *int `json:"prevPage"`
}

type wireLogEntry struct {
	ID        scalar            `json:"id"`
	MongoID   scalar            `json:"_id"`
	Timestamp moment            `json:"timestamp"`
	SubType   scalar            `json:"subType"`
	Message   scalar            `json:"message"`
	Duration  number            `json:"duration"`
	Metadata  map[string]scalar `json:"metadata"`
}

func (w wireLogEntry) entry() LogEntry {
	field := func(name string) string { return string(w.Metadata[name]) }
	sequence, _ := strconv.Atoi(field("executionSeq"))
	return LogEntry{w.Timestamp.Time, string(w.SubType), string(w.Message), float64(w.Duration), LogOrigin{
		Source:        field("logSource"),
		PrimitiveID:   field("primitiveId"),
		PrimitiveName: field("primitiveName"),
		ToolName:      field("toolName"),
		Channel:       field("channel"),
		UserID:        field("userId"),
		ThreadID:      field("threadId"),
		RunID:         field("runId"),
		ExecutionID:   field("executionId"),
		Environment:   field("environment"),
		Sequence:      sequence,
	}}
}

type wireLogPage struct {
	Logs       []wireLogEntry `json:"logs"`
	Pagination Pagination     `json:"pagination"`
}

func (c *Client) logPage(ctx context.Context, agentID string, filter LogFilter, page, size int) (wireLogPage, error) {
	query := url.Values{"limit": {strconv.Itoa(size)}, "page": {strconv.Itoa(page)}}
	for name, value := range map[string]string{"logSource": filter.Source, "primitiveName": filter.PrimitiveName,
		"logType": filter.Level} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if err := c.logRate.wait(ctx); err != nil {
		return wireLogPage{}, err
	}
	forLogs := Client{reader: c.reader.ForLogs()}
	reply, err := get[wireLogPage](ctx, &forLogs,
		route{"/developer/agents/*/logs", []string{agentID}, query, "logs:read"})
	if err == nil && reply.Logs == nil {
		err = misshapen()
	}
	return reply, err
}

// LogPage reads one page, counted from 1, of at most MaxLogPage entries.
func (c *Client) LogPage(ctx context.Context, agentID string, filter LogFilter, page, size int) (LogPage, error) {
	reply, err := c.logPage(ctx, agentID, filter, page, size)
	entries := make([]LogEntry, len(reply.Logs))
	for i, row := range reply.Logs {
		entries[i] = row.entry()
	}
	return LogPage{entries, reply.Pagination}, err
}

// A Window is a span of time, with both ends included. A zero end is open.
type Window struct{ Since, Until time.Time }

// A LogWindow is the entries of a window, newest first.
type LogWindow struct {
	Entries []LogEntry
	// Covered is false if the window has, or may have, more entries than these.
	Covered bool
}

// Logs returns the newest entries in a window, at most limit of them. The
// platform has no time filter, so it finds the page with the window's end, and
// reads on until it passes the start. An error comes with the entries read before it.
func (c *Client) Logs(
	ctx context.Context, agentID string, filter LogFilter, window Window, limit int,
) (LogWindow, error) {
	// A new entry shifts the pages, so that one may begin with the end of the last.
	type identity struct {
		id    scalar
		entry LogEntry
	}
	firstSeenOn := map[identity]int{}

	read := func(page int) (wireLogPage, error) { return c.logPage(ctx, agentID, filter, page, MaxLogPage) }
	var found LogWindow
	first, reply, err := firstPage(read, window.Until)
	for page := first; page < first+maxLogPages; page++ {
		if page > first {
			reply, err = read(page)
		}
		if err != nil {
			return found, err
		}
		passedStart := false
		for _, row := range reply.Logs {
			entry := row.entry()
			key := identity{cmp.Or(row.ID, row.MongoID), entry}
			firstSeenOn[key] = cmp.Or(firstSeenOn[key], page)
			switch {
			case firstSeenOn[key] != page, !window.Until.IsZero() && entry.Time.After(window.Until):
			case !entry.Time.IsZero() && entry.Time.Before(window.Since):
				passedStart = true
			case len(found.Entries) == limit:
				return found, nil
			default:
				found.Entries = append(found.Entries, entry)
			}
		}
		if passedStart || !reply.Pagination.HasNextPage {
			found.Covered = true
			break
		}
	}
	return found, nil
}

// firstPage finds the first page that reaches back to a time: it doubles the
// number until one does, and then bisects. New entries only move older ones to
// later pages, so a page that was too new stays so.
func firstPage(read func(page int) (wireLogPage, error), until time.Time) (int, wireLogPage, error) {
	const lastPage = 1 << 30
	tooNew, reaching := 0, 0
	var found wireLogPage
	for reaching != tooNew+1 {
		page := (tooNew + reaching) / 2
		if reaching == 0 {
			page = max(2*tooNew, 1)
		}
		reply, err := read(page)
		if err != nil {
			return 1, reply, err
		}
		reaches := func(row wireLogEntry) bool { return !row.Timestamp.After(until) }
		isLast := !reply.Pagination.HasNextPage || page == lastPage
		if until.IsZero() || isLast || len(reply.Logs) == 0 || slices.ContainsFunc(reply.Logs, reaches) {
			reaching, found = page, reply
		} else {
			tooNew = page
		}
	}
	return reaching, found, nil
}
