package fakeplatform

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"time"
)

// A Log is one entry of an agent's log. None names a thread.
type Log struct {
	// Time is the present, if it is zero when the entry is added by Log or a Reply.
	Time time.Time
	// Level is debug, info (the default), warn or error.
	Level   string
	Message string
	// Source is skill, job, agent_error and so on.
	Source                               string
	PrimitiveID, PrimitiveName, ToolName string
	// Environment is sandbox, or empty for production. Channel is dev, that of lua-cli's chats, if it is empty.
	Environment, Channel string
	// The rows of one call of a tool share Execution, and Sequence numbers them.
	Execution string
	Sequence  int

	arrives time.Time
}

// Logging is how the platform serves its log.
type Logging struct {
	// Delay is how long a new entry takes to appear. The real one's is up to 10 seconds.
	Delay time.Duration
	// Skew is how far the platform's clock is ahead, in new entries and in the log's Date header.
	Skew time.Duration
	// PerMinute is how many requests for the log are answered in a minute. Zero is the real 120.
	PerMinute int

	served []time.Time
}

// A ToolCall is one call of a tool during a turn. Input and Result are JSON.
type ToolCall struct {
	Name, Input, Result string
	// Throws is the message of what the tool threw, in place of a result.
	Throws string
	// Console is what the tool printed.
	Console []string
}

// rows returns what the platform logs of a call.
func (c ToolCall) rows(execution string, sandbox bool) (rows []Log) {
	add := func(level, message string) {
		rows = append(rows, Log{
			Level: level, Message: message, Source: "skill", ToolName: c.Name, Execution: execution, Sequence: len(
				rows),
			Environment: map[bool]string{true: "sandbox"}[sandbox],
		})
	}
	add("info", "Calling tool with input "+cmp.Or(c.Input, "{}"))
	for _, line := range c.Console {
		add("info", line)
	}
	if c.Throws != "" {
		add("error", c.Throws)
		return rows
	}
	add("info", "Tool result "+cmp.Or(c.Result, "{}"))
	add("debug", "Execute function completed in 12 ms")
	return rows
}

// Log adds entries to the log of the agent AgentID.
func (p *Platform) Log(entries ...Log) { p.log(AgentID, entries) }

func (p *Platform) log(agentID string, entries []Log) {
	p.EditAgent(agentID, func(a *Agent) {
		for _, entry := range entries {
			entry.Level = cmp.Or(entry.Level, "info")
			if !slices.Contains([]string{"debug", "info", "warn", "error"}, entry.Level) {
				panic("the platform has no log level " + entry.Level)
			}
			if entry.Time.IsZero() {
				entry.Time = p.now().Add(a.Logging.Skew)
			}
			entry.arrives = time.Now().Add(a.Logging.Delay)
			a.Logs = append(a.Logs, entry)
		}
	})
}

func init() { route("GET /developer/agents/{agent}/logs", listLogs) }

func listLogs(c *call) (int, any) {
	logging, now := &c.agent.Logging, time.Now()
	logging.served = slices.DeleteFunc(logging.served, func(at time.Time) bool { return now.Sub(at) > time.Minute })
	if len(logging.served) >= cmp.Or(logging.PerMinute, 120) {
		return refuse(http.StatusTooManyRequests, "RATE_LIMITED", "Too many requests")
	}
	logging.served = append(logging.served, now)
	differs := func(filter, value string) bool {
		wanted := c.URL.Query().Get(filter)
		return wanted != "" && wanted != value
	}
	logs := slices.DeleteFunc(slices.Clone(c.agent.Logs), func(l Log) bool {
		return l.arrives.After(now) ||
			differs("logSource", l.Source) || differs("logType", l.Level) || differs("toolName", l.ToolName) ||
			differs("primitiveId", l.PrimitiveID) || differs("primitiveName", l.PrimitiveName)
	})
	slices.SortStableFunc(logs, func(a, b Log) int { return b.Time.Compare(a.Time) })

	limit, page := c.number("limit", 20), c.number("page", 1)
	rows := []object{}
	for _, l := range logs[min((page-1)*limit, len(logs)):min(page*limit, len(logs))] {
		metadata := object{
			"logSource": l.Source, "primitiveId": l.PrimitiveID, "primitiveName": l.PrimitiveName,
			"toolName": l.ToolName, "channel": cmp.Or(l.Channel, "dev"), "userId": UserID, "agentId": c.agent.ID,
		}
		if l.Environment != "" {
			metadata["environment"] = l.Environment
		}
		if l.Execution != "" {
			metadata["executionId"], metadata["executionSeq"] = l.Execution, l.Sequence
		}
		rows = append(rows, object{"timestamp": l.Time, "subType": l.Level, "message": l.Message, "metadata": metadata})
	}
	pages := (len(logs) + limit - 1) / limit
	pagination := object{
		"currentPage": page, "totalPages": pages, "totalCount": len(logs),
		"hasNextPage": page < pages, "hasPrevPage": page > 1, "nextPage": nil, "prevPage": nil,
	}
	if page < pages {
		pagination["nextPage"] = page + 1
	}
	if page > 1 {
		pagination["prevPage"] = page - 1
	}
	date := now.Add(logging.Skew).UTC().Format(http.TimeFormat)
	return ok(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Date", date)
		_ = json.NewEncoder(w).Encode(object{"logs": rows, "pagination": pagination}) // the client may have gone
	}))
}
