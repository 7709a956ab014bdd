package settings

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Head is the start of a rule: its program, and the first of its Args if it has any.
type Head struct{ Program, First string }

// skim returns the heads of a file's rules, if the file plainly has no problem.
//
// Parse takes a fifth as long as the gate's whole run, and the heads show of nearly
// every command that no rule is about it. So this one pass, which keeps nothing else,
// comes first. It gives up on whatever is unusual, such as a comment or a capital in a key.
func skim(data []byte) (heads []Head, ok bool) {
	s := skimmer{data: data}
	ok = s.object(fileKeys[:], func(key string) bool {
		switch key {
		case "version":
			return s.take('0' + version)
		case "release":
			return s.object(releaseKeys[:], func(string) bool { return s.words(nil) })
		case "rules":
			heads = make([]Head, 0, len(data)/128)
			return s.list('[', ']', func() bool {
				head, ok := s.rule()
				heads = append(heads, head)
				return ok
			})
		}
		_, ok := s.text()
		return ok
	})
	return heads, ok && len(bytes.Trim(data[s.at:], " \t\r\n")) == 0
}

type skimmer struct {
	data []byte
	at   int
	// escaped is set when the last text had an escape, and so does not read as it is written.
	escaped bool
}

func (s *skimmer) rule() (head Head, ok bool) {
	decided := false
	ok = s.object(ruleKeys[:], func(key string) bool {
		switch key {
		case "args":
			return s.words(&head.First)
		case "unless", "hit", "miss":
			return s.words(nil)
		}
		value, ok := s.text()
		switch key {
		case "program":
			head.Program = string(value)
			return ok && !s.escaped && !strings.ContainsFunc(head.Program, isNotInName)
		case "decision":
			decided = string(value) == "ask" || string(value) == "deny"
		}
		return ok
	})
	return head, ok && decided && head.Program != "" && head.Program != head.First
}

func isNotInName(r rune) bool {
	return r <= ' ' || r > '~' || r == '*' || r == '?' || r == '|' || r == ','
}

func (s *skimmer) object(known []string, member func(key string) bool) bool {
	seen, at := uint(0), -1
	return s.list('{', '}', func() bool {
		key, ok := s.text()
		if at++; at == len(known) || known[at] != string(key) { // most come in the manual's order
			at = slices.Index(known, string(key))
		}
		if !ok || at < 0 || seen&(1<<at) != 0 {
			return false
		}
		seen |= 1 << at
		return s.take(':') && member(known[at])
	})
}

// words reads a list of texts, and keeps the first if it is given a place for it.
func (s *skimmer) words(first *string) bool {
	return s.list('[', ']', func() bool {
		word, ok := s.text()
		if first != nil && *first == "" {
			*first, ok = string(word), ok && !s.escaped
		}
		return ok && len(word) > 0 && (first == nil || word[0] < utf8.RuneSelf)
	})
}

func (s *skimmer) list(opener, closer byte, item func() bool) bool {
	if !s.take(opener) {
		return false
	}
	if s.take(closer) {
		return true
	}
	for item() {
		if !s.take(',') {
			return s.take(closer)
		}
	}
	return false
}

func (s *skimmer) text() ([]byte, bool) {
	if s.escaped = false; !s.take('"') {
		return nil, false
	}
	rest := s.data[s.at:]
	for i := 0; i < len(rest); i++ {
		if !endsPlainText[rest[i]] {
			continue
		}
		if rest[i] == '"' {
			s.at += i + 1
			return rest[:i], true
		}
		if rest[i] != '\\' || i+1 == len(rest) || strings.IndexByte(`"\/nt`, rest[i+1]) < 0 {
			break
		}
		s.escaped = true
		i++
	}
	return nil, false
}

// endsPlainText marks the control characters, the quote and the backslash.
var endsPlainText = [256]bool{
	true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true,
	true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true,
	'"': true, '\\': true,
}

// take passes over blanks, and then over c if that is next.
func (s *skimmer) take(c byte) bool {
	for i, next := range s.data[s.at:] {
		if next == c {
			s.at += i + 1
			return true
		}
		if next != ' ' && next != '\n' && next != '\t' && next != '\r' {
			break
		}
	}
	return false
}
