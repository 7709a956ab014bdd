package pattern

import "strings"

// A Span is a part of the subject.
type Span struct{ Start, End int }

// The End of a capture that has no text.
const (
	// Position is for what () captured.
	Position = -1 - iota
	// Unfinished is for a ( that the pattern never closes, which is a fault only if the capture is used.
	Unfinished
)

// A Search looks for a pattern in one subject, and holds the latest match.
type Search struct {
	Subject  string
	Whole    Span
	Captures []Span
	// Err is the pattern's fault, once a match has reached it.
	Err     error
	pattern *Pattern
	// hasMatched tells whether Whole is a regular expression's earlier match.
	hasMatched bool
}

// In starts a search.
func (p *Pattern) In(subject string) *Search {
	return &Search{Subject: subject, Captures: make([]Span, p.Captures), pattern: p}
}

// From finds the first match that starts at an offset or, without an anchor, after it.
func (s *Search) From(start int) bool {
	p, subject := s.pattern, s.Subject
	if p.expression != nil {
		return s.nextRegexpMatch(start)
	}
	for ; start <= len(subject); start++ {
		if first := p.first; first != nil && !p.Anchored {
			for start < len(subject) && !first[subject[start]] {
				start++
			}
		}
		if end := s.match(p.steps, start); end >= 0 {
			s.Whole = Span{start, end}
			return s.Err == nil
		}
		if p.Anchored {
			break
		}
	}
	return false
}

// match returns where the steps end if they match at an offset, or else -1.
func (s *Search) match(steps []step, at int) int {
	subject := s.Subject
	for i := range steps {
		switch step := &steps[i]; step.kind {
		case single:
			if at == len(subject) || !step.set[subject[at]] {
				return -1
			}
			at++
		case optional:
			if at < len(subject) && step.set[subject[at]] {
				if end := s.match(steps[i+1:], at+1); end >= 0 {
					return end
				}
			}
		case greedy:
			far := at
			for far < len(subject) && step.set[subject[far]] {
				far++
			}
			for ; far > at; far-- {
				if end := s.match(steps[i+1:], far); end >= 0 {
					return end
				}
			}
		case lazy:
			for ; at < len(subject) && step.set[subject[at]]; at++ {
				if end := s.match(steps[i+1:], at); end >= 0 {
					return end
				}
			}
		case opening:
			s.Captures[step.capture] = Span{at, Unfinished}
		case position:
			s.Captures[step.capture] = Span{at, Position}
		case closing:
			s.Captures[step.capture].End = at
		case malformed:
			s.Err = s.pattern.fault
		default:
			if at = s.special(step, at); at < 0 {
				return -1
			}
		}
	}
	return at
}

// special matches one of the rare steps.
func (s *Search) special(step *step, at int) int {
	switch rest := s.Subject[at:]; step.kind {
	case atEnd:
		if rest == "" {
			return at
		}
	case frontier:
		if !step.set[s.byteAt(at-1)] && step.set[s.byteAt(at)] {
			return at
		}
	case again:
		if span := s.Captures[step.capture]; span.End != Position && strings.HasPrefix(rest, s.Text(span)) {
			return at + span.End - span.Start
		}
	case balanced:
		if rest == "" || rest[0] != step.open {
			break
		}
		for i, depth := 1, 1; i < len(rest); i++ {
			switch rest[i] {
			case step.close:
				if depth--; depth == 0 {
					return at + i + 1
				}
			case step.open:
				depth++
			}
		}
	}
	return -1
}

// byteAt reads the subject as if a zero lay beyond each end.
func (s *Search) byteAt(i int) byte {
	if i < 0 || i >= len(s.Subject) {
		return 0
	}
	return s.Subject[i]
}

// Text returns the part of the subject that a span covers.
func (s *Search) Text(span Span) string { return s.Subject[span.Start:span.End] }
