// Package text makes other people's text safe to print, and bounds it. Unsafe
// is what would steer a terminal, reorder the text around it or break XML.
//
// Redact before you clip: half of a secret is no longer recognised.
package text

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

func unsafe(r rune) bool {
	switch r {
	case '\n', '\t':
		return false
	case 0x061C, 0x200E, 0x200F, 0xFFFE, 0xFFFF: // marks of direction, and non-characters
		return true
	}
	isControl := r < ' ' || 0x7F <= r && r <= 0x9F
	return isControl || 0x2028 <= r && r <= 0x202E || 0x2066 <= r && r <= 0x2069
}

// Printable replaces each unsafe character with a visible sign, such as ␛. It
// is for text in which a reader must notice that something was hidden.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !unsafe(r):
			return r
		case r < ' ':
			return '␀' + r
		}
		return utf8.RuneError
	}, s)
}

// Plain drops terminal sequences, such as colours, and each unsafe character.
// It is for what a program printed.
func Plain(s string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(s, "\x1b")
		plain.WriteString(before)
		if !found {
			break
		}
		s = after[sequenceLength(after):]
	}
	return strings.Map(func(r rune) rune {
		if unsafe(r) {
			return -1
		}
		return r
	}, plain.String())
}

// sequenceLength returns how many bytes of s, which follows an ESC, belong to a
// terminal sequence. An unfinished sequence has none.
func sequenceLength(s string) int {
	switch {
	case strings.HasPrefix(s, "["): // parameters, then one final byte
		end := 1
		for end < len(s) && ' ' <= s[end] && s[end] <= '?' {
			end++
		}
		if end < len(s) && '@' <= s[end] && s[end] <= '~' {
			return end + 1
		}
	case strings.HasPrefix(s, "]"): // a title or a link, up to BEL or ESC \
		switch end := strings.IndexAny(s, "\a\x1b"); {
		case end > 0 && s[end] == '\a':
			return end + 1
		case end > 0 && strings.HasPrefix(s[end+1:], `\`):
			return end + 2
		}
	}
	return 0
}

// Line joins text into one line, so that it cannot pose as a line of ours. Each
// run of blank or invisible characters becomes one space.
func Line(s string) string {
	blank := func(r rune) bool {
		isJoiner := r == 0x200C || r == 0x200D // Persian words and many emoji need them
		return r == ' ' || !strconv.IsPrint(r) && !isJoiner
	}
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, "\uFFFD"), blank), " ")
}

// Clip cuts text to at most so many characters, and marks the cut with "…".
func Clip(s string, characters int) string {
	for i := range s {
		if characters--; characters < 0 {
			return s[:i] + "…"
		}
	}
	return s
}

// Brief is Line, then Clip.
func Brief(s string, characters int) string { return Clip(Line(s), characters) }

// Cut returns at most so many bytes of text, and no part of a character.
func Cut(s string, bytes int) string {
	if len(s) <= bytes {
		return s
	}
	end := bytes
	for end > 0 && bytes-end < utf8.UTFMax-1 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}
