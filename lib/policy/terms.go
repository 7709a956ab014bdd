package policy

import (
	"iter"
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

// Find yields each use of a term, with the text after it in lower case.
func (terms Terms) Find(text string) iter.Seq2[Term, string] {
	return func(yield func(Term, string) bool) {
		text := strings.ToLower(text)
		for _, term := range terms {
			head, _, _ := strings.Cut(term.Text, "/")
			for at := 0; ; at++ {
				i := strings.Index(text[at:], head)
				if at += i; i < 0 || at+len(term.Text) > len(text) {
					break
				}
				found, after := strings.ReplaceAll(text[at:at+len(term.Text)], `\`, "/"), text[at+len(term.Text):]
				fits := found == term.Text && (!term.Starts || startsWord(text[:at])) && (!term.Ends || endsWord(after))
				if fits && !yield(term, after) {
					return
				}
			}
		}
	}
}

// startsWord reports whether a word may start after some text, as it does in ${X:-lua} and after an escaped line end.
func startsWord(before string) bool {
	for _, lead := range [...]string{":-", `\n`, `\r`, `\t`} {
		if strings.HasSuffix(before, lead) {
			return true
		}
	}
	return before == "" || !isNameByte(before[len(before)-1]) && before[len(before)-1] != '.'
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
