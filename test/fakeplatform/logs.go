package fakeplatform

import (
	"slices"
	"time"
)

// A Log is one entry of an agent's log.
type Log struct {
	// Time is the present, if it is zero when the entry is added by Log or a Reply.
	Time time.Time
	// Level is error, warn, info, debug, start or complete.
	Level   string
	Message string
	// Source is skill, job, agent_error and so on.
	Source                                       string
	PrimitiveID, PrimitiveName, ToolName, Thread string
}

// Log adds entries to the log of the agent AgentID.
func (p *Platform) Log(entries ...Log) { p.log(AgentID, entries) }

func (p *Platform) log(agentID string, entries []Log) {
	p.EditAgent(agentID, func(a *Agent) {
		for _, entry := range entries {
			if entry.Time.IsZero() {
				entry.Time = p.now()
			}
			a.Logs = append(a.Logs, entry)
		}
	})
}

func init() { route("GET /developer/agents/{agent}/logs", listLogs) }

func listLogs(c *call) (int, any) {
	differs := func(filter, value string) bool {
		wanted := c.URL.Query().Get(filter)
		return wanted != "" && wanted != value
	}
	logs := slices.DeleteFunc(slices.Clone(c.agent.Logs), func(l Log) bool {
		return differs("logSource", l.Source) || differs("logType", l.Level) || differs("toolName", l.ToolName) ||
			differs("primitiveId", l.PrimitiveID) || differs("primitiveName", l.PrimitiveName)
	})
	slices.SortStableFunc(logs, func(a, b Log) int { return b.Time.Compare(a.Time) })

	limit, page := c.number("limit", 20), c.number("page", 1)
	rows := []object{}
	for _, l := range logs[min((page-1)*limit, len(logs)):min(page*limit, len(logs))] {
		rows = append(rows, object{"timestamp": l.Time, "subType": l.Level, "message": l.Message, "metadata": object{
			"logSource": l.Source, "primitiveId": l.PrimitiveID, "primitiveName": l.PrimitiveName,
			"toolName": l.ToolName, "threadId": l.Thread, "channel": "dev", "userId": UserID,
		}})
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
	return ok(object{"logs": rows, "pagination": pagination})
}
