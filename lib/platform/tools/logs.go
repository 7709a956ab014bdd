package tools

import (
	"cmp"
	"context"
	"slices"
	"time"

	"lua-agent-builder/lib/platform"
)

const (
	defaultLogLimit = 50
	lastLogPage     = 100_000

	// A message is cut to the longest length between these two that lets all fit.
	longestMessage  = 32 << 10
	shortestMessage = 256

	everySource = "all"
)

var logSources = []string{
	everySource, "skill", "job", "webhook", "trigger", "preprocessor", "postprocessor",
	"user_message", "agent_response", "agent_error", "runtime", "mcp", "rag", "device", "device-trigger",
	"model-resolver", "workflow", "workflow-step", "workflow-script",
	"web-route", "supervision", "decisions", "browser", // since lua-cli 3.44
}

type logsArguments struct {
	AgentID string `json:"agentId"`
	Type    string `json:"type"`
	Name    string `json:"name"`
	LogType string `json:"logType"`
	Limit   int    `json:"limit"`
	Page    int    `json:"page"`
	Since   string `json:"since"`
	Until   string `json:"until"`
}

func (a logsArguments) filter() platform.LogFilter {
	filter := platform.LogFilter{PrimitiveName: a.Name, Level: a.LogType}
	if a.Type != everySource {
		filter.Source = a.Type
	}
	return filter
}

type logList struct {
	AgentID    string               `json:"agentId" jsonschema:"The agent that was read."`
	Logs       []platform.LogEntry  `json:"logs" jsonschema:"The entries, newest first."`
	Pagination *platform.Pagination `json:"pagination,omitempty" jsonschema:"The page's place in the log. Absent with a window."`
	Since      time.Time            `json:"since,omitzero" jsonschema:"The start of the window."`
	Until      time.Time            `json:"until,omitzero" jsonschema:"The end of the window."`
	remarks
}

func tailLogs() Tool {
	return runBy(Tool{
		Name:  "tail_logs",
		Title: "Read the logs",
		Description: "Reads a Lua agent's logs, newest first: one page, or with since or until, a window of time. " +
			"Secrets are redacted.",
		Parameters: []Parameter{
			agentParameter,
			{Name: "type", Description: "What wrote the entries. Defaults to all.", Choices: logSources},
			{Name: "name", Description: "Only the entries of the primitive with this name."},
			{Name: "logType", Description: "Only the entries of this level.",
				Choices: []string{"error", "warn", "info", "debug", "start", "complete"}},
			{Name: "limit", Description: "The most entries to return. Defaults to 50, or with since, to all that fit.",
				Most: platform.MaxLogPage},
			{Name: "page", Description: "The page, where 1 is the newest. Not with since or until.", Most: lastLogPage},
			{Name: "since", Description: "The start of the window: an age (15m, 2h, 7d) or an ISO 8601 time."},
			{Name: "until", Description: "The end of the window, in the same form. Defaults to now."},
		},
	}, func(ctx context.Context, c *call, arguments logsArguments) (*logList, error) {
		window, err := windowOf(arguments.Since, arguments.Until, time.Now())
		if err != nil {
			return nil, err
		}
		hasWindow := arguments.Since != "" || arguments.Until != ""
		if hasWindow && arguments.Page > 1 {
			return nil, invalid("page does not go with since or until. To read further back, " +
				"set until to the oldest time that you have.")
		}
		client, agentID, err := c.connectFor(ctx, arguments.AgentID)
		if err != nil {
			return nil, err
		}
		if hasWindow {
			return c.readWindow(ctx, client, agentID, arguments, window)
		}
		return c.readPage(ctx, client, agentID, arguments)
	})
}

func (b bounds) readPage(
	ctx context.Context, client *platform.Client, agentID string, a logsArguments,
) (*logList, error) {
	limit := cmp.Or(a.Limit, defaultLogLimit)
	page, err := client.LogPage(ctx, agentID, a.filter(), max(a.Page, 1), limit)
	if err != nil {
		return nil, err
	}
	result := &logList{AgentID: agentID, Pagination: &page.Pagination}
	result.fill(page.Entries[:min(limit, len(page.Entries))], b.room)
	if len(result.Logs) < len(page.Entries) {
		result.lacks("Only %d of the page's %d entries fit. Use a lower limit.", len(result.Logs), len(page.Entries))
	}
	return result, nil
}

func (b bounds) readWindow(ctx context.Context, client *platform.Client, agentID string, a logsArguments,
	window platform.Window) (*logList, error) {
	limit := cmp.Or(a.Limit, defaultLogLimit)
	if a.Since != "" {
		limit = cmp.Or(a.Limit, b.entries)
	}
	found, err := client.Logs(ctx, agentID, a.filter(), window, limit)
	if err != nil && len(found.Entries) == 0 {
		return nil, err
	}
	result := &logList{AgentID: agentID, Since: window.Since, Until: window.Until}
	result.fill(found.Entries, b.room)
	switch shown := len(result.Logs); {
	case shown > 0 && (shown < len(found.Entries) || shown == limit && !found.Covered):
		oldest := result.Logs[shown-1].Time.Format(time.RFC3339Nano)
		result.lacks("The window has more than these %d entries. For older ones, call again with until=%s.", shown,
			oldest)
	case err != nil:
		result.lacks("The older part of the window could not be read. %s", inline(err))
	case !found.Covered || shown < len(found.Entries):
		result.lacks("The search stopped before the start of the window. Narrow it with type, name or logType.")
	}
	return result, nil
}

// fill sets the entries. To make them fit, it cuts long messages before it drops any.
func (l *logList) fill(entries []platform.LogEntry, room int) {
	for limit := longestMessage; ; limit /= 2 {
		cut := slices.Clone(entries)
		for i := range cut {
			cut[i].Message = fitText(cut[i].Message, limit)
		}
		if l.Logs = fitting(cut, room); len(l.Logs) < len(entries) && limit > shortestMessage {
			continue
		}
		if !slices.Equal(l.Logs, entries[:len(l.Logs)]) {
			l.lacks("Long messages are cut at %d bytes, and end in …. Fewer entries leave more room for each.", limit)
		}
		return
	}
}
