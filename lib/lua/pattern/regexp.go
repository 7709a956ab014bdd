package pattern

import "regexp"

// Absent is the End of a regular expression's group that took no part in the match.
const Absent = Unfinished - 1

// Regexp returns a pattern that matches as a regular expression does.
func Regexp(expression *regexp.Regexp) *Pattern {
	return &Pattern{expression: expression, Captures: expression.NumSubexp()}
}

// regexpMatches holds the first matches after an offset, and counts those that were used.
type regexpMatches struct {
	offset, asked, used int
	found               [][]int
}

// nextRegexpMatch ignores every start but the first. Go cannot go on from the middle of
// a subject, where ^ and \b must see what came before, so it asks for ever more matches.
func (s *Search) nextRegexpMatch(start int) bool {
	m := &s.matches
	if m.used == 0 {
		m.offset = start
	}
	if m.used == len(m.found) && m.used == m.asked {
		m.asked = 16*m.used + 1
		m.found = s.pattern.expression.FindAllStringSubmatchIndex(s.Subject[m.offset:], m.asked)
	}
	if m.used == len(m.found) {
		return false
	}
	match := m.found[m.used]
	m.used++
	s.Whole = Span{m.offset + match[0], m.offset + match[1]}
	for i := range s.Captures {
		if s.Captures[i] = (Span{m.offset + match[2*i+2], m.offset + match[2*i+3]}); match[2*i+2] < 0 {
			s.Captures[i].End = Absent
		}
	}
	return true
}
