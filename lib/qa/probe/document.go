package probe

import (
	"encoding/json"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
)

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
