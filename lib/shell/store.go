package shell

import (
	"slices"
	"strings"
)

// A key names one thing that a shell remembers.
type key struct {
	kind keyKind
	name string
}

type keyKind uint8

const (
	variableKey keyKind = iota
	functionKey
	aliasKey
	settingKey
)

var (
	paramsKey    = key{settingKey, "@"}
	zeroKey      = key{settingKey, "0"}
	dirKey       = key{settingKey, "dir"}
	lastDirKey   = key{settingKey, "last known dir"}
	dirStackKey  = key{settingKey, "dir stack"}
	exportAllKey = key{settingKey, "allexport"}
	noClobberKey = key{settingKey, "noclobber"}
	clearedKey   = key{settingKey, "cleared"}
)

func variable(name string) key { return key{variableKey, name} }

// A value is one thing that a key may hold. The zero value is whatever the
// shell inherited: unknown for a variable, and nothing for the other kinds.
type value struct {
	state valueState
	// words holds a scalar as one word, and an array as many.
	words []Word
	// keys holds the subscripts of an associative array.
	keys     []string
	exported bool
	// reference is set when the value names another variable.
	reference bool
	// process is the shell that set it.
	process  int
	function *function
}

type valueState uint8

const (
	inherited valueState = iota
	unset
	assigned
)

func scalar(word Word) value   { return array([]Word{word}) }
func array(words []Word) value { return value{state: assigned, words: words} }

func (v value) first() Word {
	if len(v.words) == 0 {
		return Word{}
	}
	return v.words[0]
}

func (v value) same(other value) bool {
	return v.state == other.state && v.function == other.function && v.exported == other.exported &&
		slices.EqualFunc(v.words, other.words, func(a, b Word) bool { return a.Equal(b) && a.origin == b.origin })
}

// A store maps each key to its possible values. It keeps a trail of changes,
// so that a branch costs what it changes and not what the shell holds.
type store struct {
	values map[key][]value
	trail  []change
	// work is what merging has cost since the budget last took it over, in steps.
	work int
	// most is how many values a key, or readings a command, may have.
	most int
	// matters tells the lines that a summary must keep, however many they are.
	matters func(line string) bool
}

// A change pairs a key with the values that it had, or is to have.
type change struct {
	key    key
	values []value
}

// asInherited is never changed.
var asInherited = []value{{}}

func (s *store) get(k key) []value {
	if values, ok := s.values[k]; ok {
		return values
	}
	return asInherited
}

func (s *store) set(k key, values ...value) {
	s.trail = append(s.trail, change{k, s.get(k)})
	s.values[k] = values
}

func (s *store) mark() int { return len(s.trail) }

// undo goes back to a mark, and returns what the changed keys held until now.
func (s *store) undo(mark int) map[key][]value {
	if mark == len(s.trail) {
		return nil
	}
	reached := map[key][]value{}
	s.work += (len(s.trail) - mark) / 4
	for _, c := range slices.Backward(s.trail[mark:]) {
		if _, seen := reached[c.key]; !seen {
			reached[c.key] = s.values[c.key]
		}
		s.values[c.key] = c.values
	}
	s.trail = s.trail[:mark]
	return reached
}

// weaken makes possible again each value that a key has had since a mark.
func (s *store) weaken(mark int) {
	for _, c := range s.trail[mark:] {
		s.values[c.key] = s.union(s.values[c.key], c.values)
	}
}

// merge sets each key to whatever one of the outcomes left in it.
func (s *store) merge(outcomes []map[key][]value) {
	merged := map[key]bool{}
	for _, outcome := range outcomes {
		s.work += len(outcome)
		for k := range outcome {
			if merged[k] {
				continue
			}
			merged[k] = true
			var values []value
			for _, other := range outcomes {
				reached, changed := other[k]
				if !changed {
					reached = s.get(k)
				}
				values = s.union(values, reached)
			}
			s.set(k, values...)
		}
	}
}

// grownSince returns the keys that may now hold a value that they could not at a mark.
func (s *store) grownSince(mark int) []key {
	var grown []key
	seen := map[key]bool{}
	s.work += (len(s.trail) - mark) / 4
	for _, c := range s.trail[mark:] {
		if !seen[c.key] && slices.ContainsFunc(s.values[c.key],
			func(v value) bool { return !slices.ContainsFunc(c.values, v.same) }) {
			grown = append(grown, c.key)
		}
		seen[c.key] = true
	}
	return grown
}

func (s *store) union(a, b []value) []value {
	all := slices.Clip(a)
	for _, v := range b {
		s.work += 1 + len(all)*(1+len(v.words))/MaxValues
		if !slices.ContainsFunc(all, v.same) {
			all = append(all, v)
		}
	}
	if len(all) > max(s.most, len(a)) {
		return []value{s.summary(all)}
	}
	return all
}

// summary returns one unknown value that stands for many.
func (s *store) summary(values []value) value {
	var texts []string
	seen := map[string]bool{}
	word, merged := unknownText(), value{state: assigned}
	for _, v := range values {
		joined := Join(v.words, " ")
		for _, text := range [...]string{joined.text, joined.origin} {
			for line := range strings.SplitSeq(text, "\n") {
				if strings.Trim(line, hole) != "" && !seen[line] && (len(texts) < 4*s.most || s.matters(line)) {
					texts = append(texts, line)
				}
				seen[line] = true
			}
		}
		word.splits = word.splits || len(v.words) > 1 || joined.splits
		merged.exported = merged.exported || v.exported
		merged.process = max(merged.process, v.process)
	}
	word.origin = strings.Join(texts, "\n")
	s.work += (len(values)+len(seen))/4 + len(word.origin)/bytesPerStep
	merged.words = []Word{word}
	return merged
}
