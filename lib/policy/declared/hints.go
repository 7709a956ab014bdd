package declared

import (
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell/reach"
)

// Hints looks for a rule's program or first argument, since either may be in a variable, and for more rules.
func (s *Set) Hints(j *policy.Judgement, place reach.Place) bool {
	base := s.base(j)
	if s.fixed || slices.Contains(place.Names, settings.FileName) && len(s.above(base, place.Path)) > len(base) {
		return true
	}
	if s.hints == nil && len(base) > 0 {
		s.hints = hintsOf(base)
	}
	return s.hints.In(place.Words) || s.hints.In(filepath.Base(place.Path))
}

func hintsOf(sources []*settings.Source) policy.Terms {
	names := []string{".json"} // a wildcard may stand for the file itself
	for _, source := range sources {
		for _, rule := range source.File().Rules {
			names = append(names, nameIn(rule.Program))
			names = append(names, rule.Args[:min(1, len(rule.Args))]...)
		}
		for _, problem := range source.File().Problems {
			for _, program := range problem.Programs {
				names = append(names, nameIn(program))
			}
		}
	}
	var terms policy.Terms
	for _, name := range names {
		for word := range reach.Words(strings.ToLower(name)) {
			terms = append(terms, policy.Term{Text: word, Starts: true, Ends: true})
		}
	}
	return terms
}
