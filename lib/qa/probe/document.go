package probe

import (
	"encoding/json"
	"regexp"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/redact"
)

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// Redacted returns a copy of a value without the secrets in any of its strings.
// It is for what no probe has returned: an agent's prompts, and what models wrote of it.
func Redacted[T any](environ []string, dir string, value *T) (*T, error) {
	document, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	document, _ = newRedactor(environ, dir).JSON(document)
	// Each string is decoded first, since an escape such as \n would hide the start of a key.
	document = jsonString.ReplaceAllFunc(document, func(quoted []byte) []byte {
		if text := gjson.ParseBytes(quoted).Str; vendorKey.MatchString(text) {
			return gjson.AppendJSONString(nil, vendorKey.ReplaceAllLiteralString(text, redact.Mark))
		}
		return quoted
	})
	clean := new(T)
	return clean, json.Unmarshal(document, clean)
}
