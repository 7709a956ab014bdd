// Package probe does one thing to the agent and reports what came of it: a
// tool's call, a workflow's path, a chat's turn. QA runs and saved suites share
// it. It knows nothing of gates, and all the text that it returns is redacted.
//
// An error means that nothing was measured. What the agent did wrong is in the result.
package probe

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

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

// shortestSecret keeps a setting such as SORT_KEY=name from being taken for one.
const shortestSecret = 12

// newRedactor also takes the project's own settings for secrets, by their names,
// since what an agent leaks is as often another service's.
func newRedactor(environ host.Env, dir string) redact.Redactor {
	content, _ := secret.ReadFile(filepath.Join(dir, ".env")) // most projects have none
	values := dotenv.Parse(content)
	for _, entry := range environ { // a local test hands these to the tool as well
		name, value, _ := strings.Cut(entry, "=")
		values["$"+name] = value
	}
	var secrets []secret.Value
	for name, value := range values {
		if secret.IsName(strings.TrimPrefix(name, "$")) && len(value) >= shortestSecret &&
			!secret.IsPlaceholder(value) {
			secrets = append(secrets, secret.Value(value))
		}
	}
	return redact.New(environ, dir).With(secrets...).In(redact.Logs)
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
