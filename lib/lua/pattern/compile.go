// Package pattern matches Lua's string patterns.
//
// A pattern is compiled to a list of steps, each character class to a set of
// bytes. Matching backtracks as Lua's does, so it finds the same matches, but it
// recurses only once for each step: the length of the subject costs no stack.
package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	maxCaptures = 32
	// maxRepeats bounds the depth of recursion.
	maxRepeats = 1000
)

type kind uint8

const (
	single   kind = iota // one byte of a set
	optional             // ?
	greedy               // *; a + is a single and a greedy
	lazy                 // -
	opening              // (
	closing              // )
	position             // ()
	balanced             // %bxy
	frontier             // %f[set]
	again                // %1
	atEnd                // $
	// malformed stands for the rest of a faulty pattern. As in Lua, the fault
	// is raised only by a match that gets so far.
	malformed
)

type step struct {
	kind        kind
	open, close byte
	capture     int
	set         *set
}

// A Pattern is a compiled pattern.
type Pattern struct {
	steps []step
	// Anchored tells whether the pattern matches only where the search starts.
	Anchored bool
	// Captures is the number of captures.
	Captures int
	// first holds the bytes that a match can start with, if that is known.
	first *set
	fault error
	// expression stands for all of that in a pattern that Regexp made.
	expression *expression
}

// IsPlain tells whether a pattern has no special character.
func IsPlain(text string) bool { return !strings.ContainsAny(text, "^$*+?.([%-") }

// Compile compiles a pattern. A leading ^ is an anchor only if anchors is set.
func Compile(text string, anchors bool) *Pattern {
	c := compiler{Pattern: &Pattern{}, rest: text}
	if anchors {
		c.rest, c.Anchored = strings.CutPrefix(text, "^")
	}
	for c.rest != "" && c.fault == nil {
		c.fault = c.step()
	}
	if c.fault != nil {
		c.steps = append(c.steps, step{kind: malformed})
	}
	for _, s := range c.steps {
		if s.kind == single || s.kind == frontier && !s.set[0] {
			c.first = s.set
		}
		if s.kind != opening && s.kind != position {
			break
		}
	}
	return c.Pattern
}

type compiler struct {
	*Pattern
	rest     string
	unclosed []int
	repeats  int
}

func (c *compiler) skip(prefix string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, prefix)
	return found
}

func (c *compiler) step() (err error) {
	var s step
	switch rest := c.rest; {
	case c.skip("("):
		s = step{kind: position, capture: c.Captures}
		if !c.skip(")") {
			s.kind, c.unclosed = opening, append(c.unclosed, c.Captures)
		}
		if c.Captures++; c.Captures > maxCaptures {
			return errors.New("too many captures")
		}
	case c.skip(")"):
		last := len(c.unclosed) - 1
		if last < 0 {
			return errors.New("invalid pattern capture")
		}
		s, c.unclosed = step{kind: closing, capture: c.unclosed[last]}, c.unclosed[:last]
	case rest == "$":
		s.kind, c.rest = atEnd, ""
	case c.skip("%b"):
		if len(c.rest) < 2 {
			return errors.New("unbalanced pattern")
		}
		s, c.rest = step{kind: balanced, open: c.rest[0], close: c.rest[1]}, c.rest[2:]
	case c.skip("%f"):
		if !c.skip("[") {
			return errors.New("missing '[' after '%f' in pattern")
		}
		s.kind = frontier
		if s.set, err = c.bracket(); err != nil {
			return err
		}
	case len(rest) > 1 && rest[0] == '%' && '0' <= rest[1] && rest[1] <= '9':
		s, c.rest = step{kind: again, capture: int(rest[1]) - '1'}, rest[2:]
		if s.capture < 0 || s.capture >= c.Captures || slices.Contains(c.unclosed, s.capture) {
			return errors.New("invalid capture index")
		}
	default:
		return c.repetition()
	}
	c.steps = append(c.steps, s)
	return nil
}

func (c *compiler) repetition() error {
	class, err := c.class()
	if err != nil {
		return err
	}
	s := step{set: class}
	switch {
	case c.skip("+"):
		c.steps = append(c.steps, s)
		s.kind = greedy
	case c.skip("*"):
		s.kind = greedy
	case c.skip("-"):
		s.kind = lazy
	case c.skip("?"):
		s.kind = optional
	}
	if s.kind != single {
		if c.repeats++; c.repeats > maxRepeats {
			return fmt.Errorf("pattern too complex (the limit is %d repetitions)", maxRepeats)
		}
	}
	c.steps = append(c.steps, s)
	return nil
}
