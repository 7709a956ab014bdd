// Package doctor checks what the plugin needs of a machine, and says how to fix
// what is amiss. It changes nothing.
package doctor

import (
	"context"
	"slices"
	"sync"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
)

// A Status is the outcome of a check.
type Status string

// The statuses. Only Fail makes a machine unhealthy.
const (
	OK   Status = "ok"
	Warn Status = "warn" // the plugin works, but less well than it could
	Fail Status = "fail"
)

// A Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Fix is the next step. It is set unless the status is OK.
	Fix string `json:"fix,omitempty"`
}

// A Report holds every check, in the order in which to fix them.
type Report struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// A Machine is what is checked.
type Machine struct {
	// Dir is the current folder, and Plugin the plugin's own.
	Dir, Plugin string
	Environ     host.Env
}

// Examine runs all the checks at once, so it takes as long as the slowest.
func (m Machine) Examine(ctx context.Context) Report {
	examinations := []struct {
		name string
		run  func(context.Context) Check
	}{
		{"node", m.node},
		{"lua-cli", m.luaCLI},
		{"claude-code", m.client},
		{"sign-in", m.signIn},
		{"project", m.project},
		{"rules", m.rules},
		{"hooks", m.hooks},
		{"gate", m.gate},
		{"filter", m.filter},
		{"backstop", m.backstop},
		{"own-rules", m.ownRules},
		{"clients", m.otherClients},
	}
	redactor := redact.New(m.Environ, m.Dir)
	checks := make([]Check, len(examinations))
	var running sync.WaitGroup
	for i, e := range examinations {
		running.Go(func() { checks[i] = e.run(ctx) })
	}
	running.Wait()
	for i, c := range checks {
		checks[i] = Check{examinations[i].name, c.Status, redactor.Text(c.Detail), redactor.Text(c.Fix)}
	}
	return Report{!slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Fail }), checks}
}

func passed(detail string) Check      { return Check{Status: OK, Detail: detail} }
func warned(detail, fix string) Check { return Check{Status: Warn, Detail: detail, Fix: fix} }
func failed(detail, fix string) Check { return Check{Status: Fail, Detail: detail, Fix: fix} }
