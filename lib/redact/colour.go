package redact

import (
	"sort"
	"strings"
)

// throughColour finds the secrets that a terminal's colour codes split, or part
// from their labels, as `grep --color=always` does.
func throughColour(text string, find func(string) []span) []span {
	codes := scan(text, "\x1b[", func(at int) (span, int) {
		end := skip(text, at+2, func(b byte) bool { return isDigit(b) || b == ';' })
		if end == len(text) || !isLetter(text[end]) {
			return span{}, end
		}
		return span{at, end + 1}, end + 1
	})
	if len(codes) == 0 {
		return nil
	}
	var plain strings.Builder
	cuts, done := make([]int, len(codes)), 0 // where in plain each code stood
	for i, code := range codes {
		plain.WriteString(text[done:code.start])
		cuts[i], done = plain.Len(), code.end
	}
	plain.WriteString(text[done:])

	inText := func(at int) int {
		if last := sort.SearchInts(cuts, at+1) - 1; last >= 0 {
			return codes[last].end + at - cuts[last]
		}
		return at
	}
	spans := find(plain.String())
	for i, s := range spans {
		spans[i] = span{inText(s.start), inText(s.end-1) + 1}
	}
	return spans
}
