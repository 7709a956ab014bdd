// Package probe does one thing to the agent and reports what came of it: a
// tool's call, a workflow's path, a chat's turn. QA runs and saved suites share
// it. It knows nothing of gates, and all the text that it returns is redacted.
//
// An error means that nothing was measured. What the agent did wrong is in the result.
package probe

import (
	"context"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/remote"
	"lua-agent-builder/lib/redact"
)

// longestWait is how long a caller without a deadline waits for a lock.
const longestWait = 5 * time.Minute

// An Agent is the agent of one project. It is safe for concurrent use.
type Agent struct {
	id, stateDir string
	lua          luaexec.Runner
	reader       *platform.Connector
	writer       *remote.Writer
	redactor     redact.Redactor
	guard        func() error
}

// New returns the agent that the project in dir is linked to. stateDir is host.Env.StateDir.
func New(environ host.Env, dir, stateDir string) (Agent, error) {
	p, err := project.Load(dir)
	if err != nil {
		return Agent{}, err
	}
	if p.AgentID == "" {
		return Agent{}, project.ErrNoAgent
	}
	return Agent{
		id:       p.AgentID,
		stateDir: stateDir,
		lua:      luaexec.Runner{Environ: environ, Dir: dir},
		reader:   platform.New(environ, dir),
		writer:   remote.New(environ, dir, p.AgentID),
		redactor: newRedactor(environ, dir),
		guard:    func() error { return nil },
	}, nil
}

// ID returns the agent's ID.
func (a Agent) ID() string { return a.id }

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

// patience returns how long to wait for a lock, which leaves half the time for the work.
func patience(ctx context.Context) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return time.Until(deadline) / 2
	}
	return longestWait
}
