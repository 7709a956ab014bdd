package mechanics

import (
	"context"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// ScanLogs reads what the agent has logged since its plan was approved.
func ScanLogs(ctx context.Context, sealed gates.Sealed, agent probe.Agent, now time.Time) (store.LogScan, error) {
	// The window has no end, in case the platform's clock is ahead.
	logs, err := agent.Logs(ctx, platform.Window{Since: sealed.State.Basis.Since})
	if err != nil {
		return store.LogScan{}, err
	}
	scan := sift(logs, sealed.Plan, sealed.State.Environment)
	scan.Since, scan.Until = sealed.State.Basis.Since, now
	return scan, sealed.Run.LogScan().Save(scan)
}

// sift excuses the warnings that the plan expects, and never an error.
func sift(logs platform.LogWindow, p store.Plan, e store.Environment) store.LogScan {
	var expected []string
	for _, card := range p.Cards {
		expected = append(expected, card.ExpectedLogs...)
	}
	for _, test := range p.ToolTests {
		expected = append(expected, test.ExpectedLogs...)
	}
	scan := store.LogScan{Complete: logs.Covered, Errors: []store.LogEntry{}, Warnings: []store.LogEntry{}}
	for _, entry := range slices.Backward(logs.Entries) {
		if elsewhere(entry.Origin, e) {
			continue
		}
		scan.Scanned++
		row := store.LogEntry{At: entry.Time, Source: entry.Origin.Source, Name: entry.Origin.PrimitiveName, Message: entry.Message}
		if entry.Origin.ToolName != "" {
			row.Name = entry.Origin.ToolName
		}
		planned := func(part string) bool { return strings.Contains(strings.ToLower(entry.Message), strings.ToLower(part)) }
		switch level := strings.ToLower(entry.Level); {
		case level == "error", entry.Origin.Source == "agent_error":
			scan.Errors = append(scan.Errors, row)
		case !strings.HasPrefix(level, "warn"):
		case slices.ContainsFunc(expected, planned):
			scan.Excused++
		default:
			scan.Warnings = append(scan.Warnings, row)
		}
	}
	return scan
}

// elsewhere reports whether an entry says that it comes from the other environment. One that does not say, counts.
func elsewhere(from platform.LogOrigin, e store.Environment) bool {
	if e.Place == store.Sandbox {
		return from.Environment == string(store.Production)
	}
	return from.Environment == string(store.Sandbox)
}
