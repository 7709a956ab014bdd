package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"lua-agent-builder/lib/text"
)

// bounds limit the size of one result.
type bounds struct {
	room    int // for its lists, in bytes of JSON
	persona int // in bytes, each of which JSON may write as six
	entries int // of a window of logs
}

var (
	// forModel keeps a result under 64 KB, to spare the model's context.
	forModel   = bounds{room: 56 << 10, persona: 8 << 10, entries: 500}
	forScripts = bounds{room: 8 << 20, persona: 1 << 20, entries: 5000}
)

// remarks are the fields that every result has.
type remarks struct {
	Partial       bool   `json:"partial" jsonschema:"Whether anything is missing or cut."`
	PartialReason string `json:"partialReason,omitempty" jsonschema:"What is missing, and how to get it."`
	Note          string `json:"note,omitempty" jsonschema:"A warning about the project's settings."`
}

func (r *remarks) setNote(note string) { r.Note = note }

// lacks marks the result as partial, and adds a reason.
func (r *remarks) lacks(format string, args ...any) {
	r.Partial = true
	r.PartialReason = strings.TrimSpace(r.PartialReason + " " + fmt.Sprintf(format, args...))
}

// encode writes compact JSON. Escaping for HTML would only cost tokens.
func encode[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // results hold only types that encode
	}
	return bytes.TrimSpace(out.Bytes())
}

// fitting returns as many of the first items as fit in room bytes. It is never
// nil, so that no list is null.
func fitting[T any](items []T, room int) []T {
	kept := []T{}
	for _, item := range items {
		if room -= len(encode(item)) + len(","); room < 0 {
			break
		}
		kept = append(kept, item)
	}
	return kept
}

// fitText cuts text to a number of bytes, and marks the cut.
func fitText(s string, room int) string {
	if len(s) <= room {
		return s
	}
	return text.Cut(s, room) + "…"
}

// orNull makes "nothing is live" an explicit null.
func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return new(text.Clip(s, LongestText))
}
