package pattern

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// Absent is the End of a regular expression's group that took no part in the match.
const Absent = Unfinished - 1

// An expression can be sought from the middle of a subject, which Go's cannot.
type expression struct {
	plain *regexp.Regexp
	// afterOne is there if the expression looks at what came before, as ^ and \b do.
	// It matches one character and then the expression, as its first group.
	afterOne *regexp.Regexp
	// anchored tells whether it has a ^ for the start of the text.
	anchored bool
}

// Regexp returns a pattern that matches as a regular expression does.
func Regexp(source string) (*Pattern, error) {
	plain, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	tree, _ := syntax.Parse(source, syntax.Perl) // as Compile just did
	e := &expression{plain: plain, anchored: has(tree, syntax.OpBeginText)}
	if e.anchored || has(tree, syntax.OpBeginLine, syntax.OpWordBoundary, syntax.OpNoWordBoundary) {
		e.afterOne, err = regexp.Compile("(?s:.)(" + tree.String() + ")")
	}
	return &Pattern{expression: e, Captures: plain.NumSubexp()}, err
}

func has(tree *syntax.Regexp, operators ...syntax.Op) bool {
	return slices.Contains(operators, tree.Op) ||
		slices.ContainsFunc(tree.Sub, func(part *syntax.Regexp) bool { return has(part, operators...) })
}

// nextRegexpMatch heeds only the first start, where ^ matches as in Lua. Later it goes on as
// Go's FindAll does: after the latest match, and with no empty match that touches it.
func (s *Search) nextRegexpMatch(start int) bool {
	if !s.hasMatched {
		s.hasMatched = s.seekRegexp(start, s.pattern.expression.anchored)
		return s.hasMatched
	}
	end := s.Whole.End
	if s.Whole.Start < end {
		if found := s.seekRegexp(end, false); !found || s.Whole.End > end {
			return found
		}
	}
	_, width := utf8.DecodeRuneInString(s.Subject[end:])
	return width > 0 && s.seekRegexp(end+width, false)
}

// seekRegexp finds the first match from an offset on. It may take the text to begin there.
func (s *Search) seekRegexp(start int, beginsText bool) bool {
	e := s.pattern.expression
	sought, skipped := e.plain, 0
	if start > 0 && !beginsText && e.afterOne != nil {
		_, width := utf8.DecodeLastRuneInString(s.Subject[:start])
		sought, skipped, start = e.afterOne, 1, start-width
	}
	match := sought.FindStringSubmatchIndex(s.Subject[start:])
	if match == nil {
		return false
	}
	group := func(i int) Span {
		if from, to := match[2*(i+skipped)], match[2*(i+skipped)+1]; from >= 0 {
			return Span{start + from, start + to}
		}
		return Span{End: Absent}
	}
	s.Whole = group(0)
	for i := range s.Captures {
		s.Captures[i] = group(i + 1)
	}
	return true
}
