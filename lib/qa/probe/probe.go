// Package probe does one thing to the agent and reports what came of it: a
// tool's call, a workflow's path, a chat's turn. QA runs and saved suites share
// it. It knows nothing of gates, and all the text that it returns is redacted.
//
// An error means that nothing was measured. What the agent did wrong is in the result.
package probe

import (
	"context"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/redact"
)

// An Agent is the agent of one project. It is safe for concurrent use.
type Agent struct {
	id       string
	lua      luaexec.Runner
	reader   *platform.Connector
	writer   *exchange.Writer
	redactor redact.Redactor
	guard    func() error
}

// New returns the agent of that ID, whose sources are in dir.
func New(env host.Env, dir, id string) Agent {
	return Agent{
		id:       id,
		lua:      luaexec.Runner{Environ: env, Dir: dir},
		reader:   platform.New(env, dir),
		writer:   exchange.NewWriter(env, dir),
		redactor: newRedactor(env, dir),
		guard:    func() error { return nil },
	}
}

// Guarded returns the agent with a last check, made after any wait for a lock
// and just before each test or message goes out.
func (a Agent) Guarded(guard func() error) Agent {
	a.guard = guard
	return a
}

// Logs returns what the agent logged in a window, newest first.
func (a Agent) Logs(ctx context.Context, window platform.Window) (platform.LogWindow, error) {
	const most = 10_000
	client, err := a.reader.Connect(ctx)
	if err != nil {
		return platform.LogWindow{}, err
	}
	logs, err := client.Logs(ctx, a.id, platform.LogFilter{}, window, most)
	for i, entry := range logs.Entries {
		logs.Entries[i].Message = a.Redact(entry.Message)
	}
	return logs, err
}
