// Package secret knows which values must never be shown, and which files hold
// them. The tiny hooks link it in place of package credential, whose hash of
// the session's name would add Go's crypto module to their start-up.
package secret

import (
	"strings"
)

// A Value is text that does not show when it is printed or encoded.
type Value string

const hidden = "[secret]"

func (Value) String() string { return hidden }

// GoString hides the value from %#v.
func (Value) GoString() string { return hidden }

// MarshalText hides the value from encoders.
func (Value) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// Of returns a key as it was saved or exported, less the blanks around it.
func Of(key string) Value {
	return Value(strings.TrimSpace(strings.TrimPrefix(key, "\uFEFF")))
}

// StoredKey returns the API key in lua-cli's store, if there is one.
func StoredKey(store Store) Value {
	text, _ := ReadFile(store.APIKey) // to lua-cli, unreadable is absent
	return Of(text)
}
