package redact

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"lua-agent-builder/lib/text"
)

// throughEscapes finds the secrets that a terminal's colour codes split, or part
// from their labels, and those in a URL whose slashes are escaped. It applies find
// to the text without its escapes, and reports whether there were any.
func throughEscapes(escaped string, find func(string) []span) (spans []span, hadEscapes bool) {
	escapes := findEscapes(escaped)
	if len(escapes) == 0 {
		return find(escaped), false
	}
	var plain strings.Builder
	plain.Grow(len(escaped))
	after, done := make([]int, len(escapes)), 0 // where in plain each escape ends
	for i, e := range escapes {
		plain.WriteString(escaped[done:e.start])
		plain.WriteString(meaning(escaped[e.start:e.end]))
		after[i], done = plain.Len(), e.end
	}
	plain.WriteString(escaped[done:])

	// endOf returns where the byte before a place in plain ends in the escaped text.
	endOf := func(at int) int {
		next := sort.SearchInts(after, at)
		switch {
		case next < len(after) && after[next] == at && escaped[escapes[next].start] != escape:
			return escapes[next].end
		case next > 0:
			return escapes[next-1].end + at - after[next-1]
		}
		return at
	}
	// startOf returns where the byte at a place in plain starts.
	startOf := func(at int) int {
		if last := sort.SearchInts(after, at+1) - 1; last >= 0 {
			return escapes[last].end + at - after[last]
		}
		return at
	}
	spans = find(plain.String())
	for i, s := range spans {
		spans[i] = span{startOf(s.start), endOf(s.end)}
	}
	return spans, true
}

const escape = '\x1b'

// findEscapes returns the colour codes, the slashes that JSON escapes, and the
// slashes and colons that a query escapes, in order.
func findEscapes(escaped string) []span {
	colours := scan(escaped, "\x1b[", func(at int) (span, int) {
		// Other sequences, such as a window's title, hold text that the rules must see.
		end := at + 1 + text.SequenceLength(escaped[at+1:])
		if end == at+1 || !isLetter(escaped[end-1]) || strings.IndexByte(escaped[at:end], '%') >= 0 {
			return span{}, at
		}
		return span{at, end}, end
	})
	inJSON := scan(escaped, `\`, func(at int) (span, int) {
		end := skip(escaped, at, func(b byte) bool { return b == '\\' })
		for _, slash := range [...]string{"/", "u002f", "u002F"} {
			if strings.HasPrefix(escaped[end:], slash) {
				return span{at, end + len(slash)}, end
			}
		}
		return span{}, end
	})
	inQuery := scan(escaped, "%", func(at int) (span, int) {
		switch escaped[at:min(at+3, len(escaped))] {
		case "%2F", "%2f", "%3A", "%3a":
			return span{at, at + 3}, at
		}
		return span{}, at
	})
	if len(inJSON)+len(inQuery) == 0 {
		return colours
	}
	all := slices.Concat(colours, inJSON, inQuery)
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return all
}

func meaning(sequence string) string {
	switch {
	case sequence[0] == escape:
		return ""
	case sequence[1] == '3':
		return ":"
	}
	return "/"
}
