package probe

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/secret/dotenv"
	"lua-agent-builder/lib/text"
)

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
		if secret.IsName(strings.TrimPrefix(name, "$")) && len(value) >= shortestSecret && !secret.IsPlaceholder(value) {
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
	return clean, json.Unmarshal(redactJSON(newRedactor(environ, dir), document), clean)
}

// redactJSON decodes each string before it looks for secrets, since an escape
// would hide one. The document stays valid.
func redactJSON(redactor redact.Redactor, document json.RawMessage) json.RawMessage {
	document, _ = redactor.JSON(document)
	return document
}
