package declared

import (
	"slices"

	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell/reach"
)

// Hints reports whether any rules apply. Words cannot rule out a call that they guard, or a change to their file.
func (s *Set) Hints(j *policy.Judgement, place reach.Place) bool {
	return s.fixed || len(s.base(j)) > 0 || slices.Contains(place.Names, settings.FileName)
}
