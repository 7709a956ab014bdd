package policy

import (
	"iter"
	"math/bits"
	"strings"
)

// A Term is text that names something guarded. It is all there is to go by where a call
// cannot be followed: past a limit, when the gate fails, and in sh before the gate is built.
type Term struct {
	// Text is in lower case, and matches any. Its / also matches a backslash.
	Text string
	// Starts and Ends say on which sides a word must end. A word may end in .cmd or the like, but not in /.
	Starts, Ends bool
	// InPaths is set when it also counts in the path that a file tool is given.
	InPaths bool
}

// Terms is a list of them.
type Terms []Term

// In reports whether text has one of the terms.
func (terms Terms) In(text string) bool {
	for range terms.Find(text) {
		return true
	}
	return false
}

// Find yields each use of a term, with the start of the text after it in lower case.
func (terms Terms) Find(text string) iter.Seq2[Term, string] {
	return func(yield func(Term, string) bool) {
		// One pass over the text finds all: a term's bit is set for its first byte and for its second.
		var first, second [32]uint64
		var anySecond uint64
		for i, term := range terms {
			first[slot(term.Text[0])] |= 1 << (i % 64)
			if len(term.Text) > 1 && term.Text[1] != '/' {
				second[slot(term.Text[1])] |= 1 << (i % 64)
			} else {
				anySecond |= 1 << (i % 64)
			}
		}
		for i := range second {
			second[i] |= anySecond
		}
		for at := 0; at < len(text); at++ {
			for at+1 < len(text) && first[slot(text[at])]&second[slot(text[at+1])] == 0 {
				at++
			}
			candidates := first[slot(text[at])] & second[slot(text[min(at+1, len(text)-1)])]
			for ; candidates != 0; candidates &= candidates - 1 {
				for i := bits.TrailingZeros64(candidates); i < len(terms); i += 64 {
					if after, found := terms[i].at(text, at); found && !yield(terms[i], after) {
						return
					}
				}
			}
		}
	}
}

// slot is the same for both cases of a letter.
func slot(b byte) byte { return b % 32 }

// at reports whether the term is at a place in some text, and returns the start of what follows it.
func (term Term) at(text string, at int) (after string, found bool) {
	const enough = 256
	end := at + len(term.Text)
	if end > len(text) {
		return "", false
	}
	for i := range len(term.Text) {
		if b := text[at+i]; lower(b) != term.Text[i] && (b != '\\' || term.Text[i] != '/') {
			return "", false
		}
	}
	if term.Starts && !startsWord(text[:at]) {
		return "", false
	}
	after = strings.ToLower(text[end:min(len(text), end+enough)])
	return after, !term.Ends || endsWord(after)
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// startsWord reports whether a word may start after some text, as it does in ${X:-lua} and after an escaped line end.
func startsWord(before string) bool {
	for _, lead := range [...]string{":-", `\n`, `\r`, `\t`} {
		if strings.HasSuffix(before, lead) {
			return true
		}
	}
	return before == "" || !isNameByte(lower(before[len(before)-1])) && before[len(before)-1] != '.'
}

func endsWord(after string) bool {
	for _, ending := range [...]string{".cmd", ".bat", ".exe", ".ps1", "."} {
		after = strings.TrimPrefix(after, ending)
	}
	return after == "" || !isNameByte(after[0]) && after[0] != '/' && after[0] != '.'
}

func isNameByte(b byte) bool {
	return b == '_' || b == '-' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z'
}
