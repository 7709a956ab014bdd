package text

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Count returns a number with its noun, whose plural must end in s: "1 file", "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Nearest returns the name that a word most likely misspells, if any is close:
// within one edit for every four characters, letter case aside.
func Nearest(word string, names []string) (nearest string, ok bool) {
	typed := []rune(strings.ToLower(word))
	best := max(len(typed)/4, 1) + 1
	for _, name := range names {
		known := []rune(strings.ToLower(name))
		if max(len(known)-len(typed), len(typed)-len(known)) >= best {
			continue
		}
		if edits := distance(typed, known); edits < best {
			best, nearest, ok = edits, name, true
		}
	}
	return nearest, ok
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range b {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

// ContainsAny reports whether a text holds one of the parts.
func ContainsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// Listed reports whether a word is in a list of words that blanks separate. Unlike
// a map, such a list costs a hook nothing at start-up.
func Listed(list, word string) bool {
	if word == "" || strings.ContainsAny(word, " \t\n") {
		return false
	}
	for at := 0; ; at++ {
		i := strings.Index(list[at:], word)
		if at += i; i < 0 {
			return false
		}
		if end := at + len(word); (at == 0 || list[at-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return true
		}
	}
}

// Pattern returns a regular expression that is compiled on first use. One that
// is compiled at package level would slow the start of every command.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
