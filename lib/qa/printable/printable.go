// Package printable makes an agent's text safe to show.
package printable

import (
	"encoding/json"
	"strings"
	"unicode"

	"lua-agent-builder/lib/redact"
)

// Redacted returns a value without the secrets in any of its strings, however deep they lie.
func Redacted[T any](redactor redact.Redactor, value *T) (*T, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	if clean, changed := redactor.In(redact.Platform).JSON(data); changed {
		value = new(T)
		err = json.Unmarshal(clean, value)
	}
	return value, err
}

// Line joins text into one line. It drops what XML forbids, and what would
// steer a terminal or reverse the text around it.
func Line(text string) string {
	blank := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), blank), " ")
}

// Clip cuts text to so many characters, and marks the cut.
func Clip(text string, most int) string {
	for i := range text {
		if most--; most < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
