package qa

import (
	"context"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/qa/store"
)

// ScanLogs reads what the agent has logged since its plan was approved.
func (r *Run) ScanLogs(ctx context.Context) (store.LogScan, error) {
	now := time.Now()
	sealed, err := r.openSealed()
	if err != nil {
		return store.LogScan{}, err
	}
	// The window has no end, in case the platform's clock is ahead.
	logs, err := sealed.agent.Logs(ctx, platform.Window{Since: sealed.state.Basis.Since})
	if err != nil {
		return store.LogScan{}, err
	}
	scan := sortLogs(logs, sealed.plan, sealed.state.Environment)
	scan.Since, scan.Until = sealed.state.Basis.Since, now
	return scan, sealed.LogScan().Save(scan)
}

// sortLogs excuses the warnings that the plan expects, and never an error.
func sortLogs(logs platform.LogWindow, p store.Plan, e store.Environment) store.LogScan {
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
		row := store.LogEntry{At: entry.Time, Source: entry.Origin.Source, Name: entry.Origin.PrimitiveName,
			Message: entry.Message}
		if entry.Origin.ToolName != "" {
			row.Name = entry.Origin.ToolName
		}
		planned := func(part string) bool {
			return strings.Contains(strings.ToLower(entry.Message), strings.ToLower(part))
		}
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
