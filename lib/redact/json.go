package redact

import (
	"bytes"
	"encoding/json"

	"lua-agent-builder/lib/secret"
)

// JSON redacts each string of a JSON document, and reports whether any changed.
// All else stays byte for byte, so the document keeps its shape.
func (r Redactor) JSON(document []byte) (clean []byte, changed bool) {
	done, key := 0, ""
	for at := 0; ; {
		start, end := nextString(document, at)
		if end < 0 {
			break
		}
		text := unquote(document[start:end])
		redacted := r.Text(text)
		if string(bytes.TrimSpace(document[at:start])) == ":" && r.isSecretField(key, text) {
			redacted = Mark
		}
		if redacted != text {
			quoted, _ := json.Marshal(redacted) // a string always encodes
			clean = append(append(clean, document[done:start]...), quoted...)
			done = end
		}
		at, key = end, text
	}
	if done == 0 {
		return document, false
	}
	return append(clean, document[done:]...), true
}

func (r Redactor) isSecretField(name, value string) bool {
	if r.namesSecret(name) {
		return isSecretValue(value) && !secret.IsPath(value) && !r.isFixture(value)
	}
	return name == "secret" && skip(value, 0, isToken) == len(value) && isSecretValue(value) && !secret.IsWords(value)
}

// nextString finds the next string, with its quotes. end is -1 if there is none.
func nextString(document []byte, from int) (start, end int) {
	open := bytes.IndexByte(document[from:], '"')
	if open < 0 {
		return 0, -1
	}
	for i := from + open + 1; i < len(document); i++ {
		switch document[i] {
		case '\\':
			i++
		case '"':
			return from + open, i + 1
		}
	}
	return 0, -1
}

func unquote(literal []byte) string {
	var text string
	if bytes.IndexByte(literal, '\\') < 0 || json.Unmarshal(literal, &text) != nil {
		return string(literal[1 : len(literal)-1])
	}
	return text
}
