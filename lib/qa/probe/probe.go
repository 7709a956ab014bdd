// Package probe does one thing to the agent and reports what came of it: a
// tool's call, a workflow's path, a chat's turn. QA runs and saved suites share
// it. It knows nothing of gates, and all the text that it returns is redacted.
//
// An error means that nothing was measured. What the agent did wrong is in the result.
package probe

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/secret/dotenv"
	"lua-agent-builder/lib/text"
)

// An Agent is the agent of one project. It is safe for concurrent use.
type Agent struct {
	id string
	// logDelay is how long a row may take to appear in the log.
	logDelay time.Duration
	journal  host.Stored[journal]
	lua      luaexec.Runner
	reader   *platform.Connector
	writer   *exchange.Writer
	redactor redact.Redactor
	guard    func() error
}

// New returns the agent of that ID, whose sources are in dir.
func New(env host.Env, dir, id string) Agent {
	delay, err := time.ParseDuration(env.Get(LogDelayVariable))
	if err != nil || delay < 0 {
		delay = usualLogDelay
	}
	turns := filepath.Join(env.StateDir(), "qa", fmt.Sprintf("turns-%.8x.json", sha256.Sum256([]byte(id))))
	return Agent{
		id:       id,
		logDelay: delay,
		journal:  host.Stored[journal]{Path: turns, Version: 1},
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

// Logs returns what the agent logged since a time, newest first. All times are by our clock.
func (a Agent) Logs(ctx context.Context, since time.Time) (platform.LogWindow, error) {
	const most = 10_000
	client, err := a.reader.Connect(ctx)
	if err != nil {
		return platform.LogWindow{}, err
	}
	read := func(ahead time.Duration) (platform.LogWindow, error) {
		return client.Logs(ctx, a.id, platform.LogFilter{}, platform.Window{Since: since.Add(ahead)}, most)
	}
	logs, err := read(0)
	ahead := client.ClockAhead()
	if ahead.Abs() < clockSlack/2 { // no more than the measure's own error
		ahead = 0
	} else if err == nil {
		logs, err = read(ahead)
	}
	for i, entry := range logs.Entries {
		logs.Entries[i].Time = entry.Time.Add(-ahead)
		logs.Entries[i].Message = a.Redact(entry.Message)
	}
	return logs, err
}

// newRedactor takes any longer value of a secret's name for one. That is more than the
// other redactors do, since a leak that QA overlooks would be a false pass.
func newRedactor(env host.Env, dir string) redact.Redactor {
	const shortest = 12 // so that SORT_KEY=name is none
	var secrets []secret.Value
	add := func(name, value string) {
		if secret.IsName(name) && len(value) >= shortest && !secret.IsPlaceholder(value) {
			secrets = append(secrets, secret.Value(value))
		}
	}
	content, _ := secret.ReadFile(filepath.Join(dir, ".env")) // most projects have none
	for name, value := range dotenv.Parse(content) {
		add(name, value)
	}
	for _, entry := range env { // a local test hands these to the tool as well
		name, value, _ := strings.Cut(entry, "=")
		add(name, value)
	}
	return redact.New(env, dir).With(secrets...).In(redact.Logs)
}

// Redact takes the secrets out of a text, and the characters that a terminal would obey.
func (a Agent) Redact(s string) string { return a.redactor.Text(text.Plain(s)) }

// Redacted returns a copy of a value without the secrets in any of its strings.
// It is for what no probe has returned: an agent's prompts, and what models wrote of it.
func Redacted[T any](environ host.Env, dir string, value *T) (*T, error) {
	document, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	clean := new(T)
	return clean, json.Unmarshal(Agent{redactor: newRedactor(environ, dir)}.redactJSON(document), clean)
}

// redactJSON decodes each string before it looks for secrets, since an escape
// would hide one. The document stays valid.
func (a Agent) redactJSON(document json.RawMessage) json.RawMessage {
	document, _ = a.redactor.JSON(document)
	return document
}
