package gate

import (
	"cmp"
	"time"

	"lua-agent-builder/lib/decisions"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/policy"
)

// record logs the findings that decided a deny or an ask.
func (p Process) record(payload hook.Payload, verdict policy.Verdict) {
	const maxEntries, maxSteps = 8, 12
	if verdict.Decision < hook.Ask || p.Environ.StateDir() == "" {
		return
	}
	var entries []decisions.Entry
	for _, f := range verdict.Findings {
		if f.Decision != verdict.Findings[0].Decision || len(entries) == maxEntries {
			break
		}
		entries = append(entries, decisions.Entry{
			Time: time.Now().UTC().Truncate(time.Second), Project: cmp.Or(p.Environ.Get("CLAUDE_PROJECT_DIR"), payload.Dir),
			Tool: payload.Tool, Decision: verdict.Decision.String(), Rule: string(f.Code), Command: f.Subject,
			Route: f.Route[:min(len(f.Route), maxSteps)],
		})
	}
	_ = decisions.Append(p.Environ.StateDir(), entries...) // a full disk must not change the answer
}
