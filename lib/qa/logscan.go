package qa

import (
	"context"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// ScanLogs reads what the agent has logged since its plan was approved.
func (r *Run) ScanLogs(ctx context.Context) (store.LogScan, error) {
	now := time.Now()
	sealed, err := r.openSealed()
	if err != nil {
		return store.LogScan{}, err
	}
	sealed.agent.AwaitLogs(ctx, now)
	logs, err := sealed.agent.Logs(ctx, sealed.state.Basis.Since)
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
		if probe.Elsewhere(entry.Origin, e) {
			continue
		}
		scan.Scanned++
		row := store.LogEntry{At: entry.Time, Source: entry.Origin.Source, Name: entry.Origin.PrimitiveName,
			Message: entry.Message}
		if entry.Origin.ToolName != "" {
			row.Name = entry.Origin.ToolName
		}
		switch level := strings.ToLower(entry.Level); {
		case level == "error", entry.Origin.Source == "agent_error":
			scan.Errors = append(scan.Errors, row)
		case !strings.HasPrefix(level, "warn"):
		case holdsAny(entry.Message, expected):
			scan.Excused++
		default:
			scan.Warnings = append(scan.Warnings, row)
		}
	}
	return scan
}

// holdsAny reports whether a message holds one of the parts, in any letter case.
func holdsAny(message string, parts []string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(parts, func(part string) bool {
		return strings.Contains(message, strings.ToLower(part))
	})
}
