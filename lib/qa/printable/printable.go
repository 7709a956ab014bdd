// Package printable makes an agent's text safe to set in a line of other text.
package printable

import (
	"strings"
	"unicode"
)

// Line joins text into one line. It drops what XML forbids, and what would
// steer a terminal or reverse the text around it.
func Line(text string) string {
	// Persian words and many emoji need the joiners.
	blank := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) && !unicode.Is(unicode.Join_Control, r) }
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
