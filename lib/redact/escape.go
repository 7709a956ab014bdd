package redact

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// throughEscapes finds the secrets that a terminal's colour codes split, or part
// from their labels, and those in a URL whose slashes are escaped. It applies find
// to the text without its escapes.
func throughEscapes(escaped string, escapes []span, find func(string) []span) []span {
	if len(escapes) == 0 {
		return find(escaped)
	}
	var plain strings.Builder
	plain.Grow(len(escaped))
	done := 0
	for _, e := range escapes {
		plain.WriteString(escaped[done:e.start])
		plain.WriteString(meaning(escaped[e.start:e.end]))
		done = e.end
	}
	plain.WriteString(escaped[done:])
	spans := find(plain.String())
	if len(spans) == 0 {
		return nil
	}

	after, dropped := make([]int, len(escapes)), 0 // where in plain each escape ends
	for i, e := range escapes {
		dropped += e.end - e.start - len(meaning(escaped[e.start:e.end]))
		after[i] = e.end - dropped
	}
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
	for i, s := range spans {
		spans[i] = span{startOf(s.start), endOf(s.end)}
	}
	return spans
}

// mayHideValue reports whether a secret may be lost with the escapes: if one is
// part of it, or is all that parts it from what follows.
func mayHideValue(text string, escapes []span) bool {
	for i := 0; i < len(escapes); i++ {
		start := escapes[i].start
		for ; ; i++ {
			e := escapes[i]
			if isColour := text[e.start] == escape && (text[e.end-1] == 'm' || text[e.end-1] == 'K'); !isColour {
				return true
			}
			if i+1 == len(escapes) || escapes[i+1].start > e.end {
				break
			}
		}
		end := escapes[i].end
		goesOn := end < len(text) && (isAddress(text[end]) || text[end] == '(' || text[end] == '[')
		if goesOn && start >= shortest && skip(text[:start], start-shortest, isToken) == start {
			return true
		}
	}
	return false
}

const escape = '\x1b'

// findEscapes returns the colour codes, the slashes that JSON escapes, and the
// slashes and colons that a query escapes, in order.
func findEscapes(escaped string) []span {
	colours := findColours(escaped)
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

// findColours leaves other sequences, such as a window's title, which hold text that the rules must see.
func findColours(escaped string) []span {
	colours := make([]span, 0, strings.Count(escaped, string(escape)))
	for at := 0; len(colours) < cap(colours); {
		next := strings.IndexByte(escaped[at:], escape)
		if next < 0 {
			break
		}
		start := at + next
		if at = start + 1; !strings.HasPrefix(escaped[at:], "[") {
			continue
		}
		end := skip(escaped, at+1, func(b byte) bool { return ' ' <= b && b <= '?' && b != '%' })
		if end < len(escaped) && isLetter(escaped[end]) {
			at = end + 1
			colours = append(colours, span{start, at})
		}
	}
	return colours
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
