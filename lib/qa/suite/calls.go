package suite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

func (c Call) isWanted() bool { return c.Times == nil || *c.Times > 0 }

func (c Call) String() string {
	if c.Input == nil {
		return c.Name
	}
	return c.Name + " with " + text.Clip(string(c.Input), 120)
}

// matches returns the places of the calls that fit, and whether one more might, since its input was not seen.
func (c Call) matches(calls []store.ToolCall) (places []int, unsure bool) {
	for i, call := range calls {
		switch {
		case call.Tool != c.Name:
		case c.Input != nil && call.Input == nil:
			unsure = true
		case probe.Difference("input", c.Input, call.Input) == "":
			places = append(places, i)
		}
	}
	return places, unsure
}

// A callCheck judges the calls of one turn.
type callCheck struct {
	calls []store.ToolCall
	// incomplete says why a call may be missing from them, if one may.
	incomplete string
	problems   []string
	unseen     error
}

func (k *callCheck) fail(format string, args ...any) {
	k.problems = append(k.problems, fmt.Sprintf(format, args...))
}

// doubt notes that evidence is missing, if why says so, and reports whether it is.
func (k *callCheck) doubt(why string) bool {
	if why != "" {
		k.unseen = cmp.Or(k.unseen, errors.New("the tool calls cannot be checked, since "+why))
	}
	return why != ""
}

// ofCalls fails on what was seen, but takes nothing for absent that may only be unseen.
func (t Turn) ofCalls(calls []store.ToolCall, incomplete string) (problems []string, unseen error) {
	k := callCheck{calls: calls, incomplete: incomplete}
	for _, want := range t.Calls {
		k.count(want, t.Calls)
	}
	for _, never := range t.NeverCalls {
		never.Times = new(0)
		k.count(never, nil)
	}
	if t.InOrder && len(k.problems) == 0 && !k.doubt(incomplete) {
		k.order(t.Calls)
	}
	if t.ToolsSucceed {
		k.doubt(incomplete)
		for _, call := range calls {
			if call.Error != "" {
				k.fail("%s failed: %s", call.Tool, call.Error)
			} else if call.NoResult {
				k.doubt("the result of " + call.Tool + " was not seen")
			}
		}
	}
	return k.problems, k.unseen
}

func (k *callCheck) count(want Call, listed []Call) {
	found, unsure := want.matches(k.calls)
	missing := k.incomplete
	if unsure {
		missing = "the input of " + want.Name + " was not seen"
	}
	// A call with another input than any that is listed may be the refund of the wrong amount.
	stray := slices.IndexFunc(k.calls, func(call store.ToolCall) bool {
		return call.Tool == want.Name && call.Input != nil && !slices.ContainsFunc(listed, func(c Call) bool {
			return c.Name == call.Tool && probe.Difference("input", c.Input, call.Input) == ""
		})
	})
	switch {
	case !want.isWanted() && len(found) > 0:
		k.fail("the agent called %s", want)
	case want.Times != nil && len(found) > *want.Times:
		k.fail("the agent called %s %s, not %d", want, text.Count(len(found), "time"), *want.Times)
	case want.isWanted() && stray >= 0 && (want.Times != nil || len(found) == 0 && missing == ""):
		difference := probe.Difference("input", want.Input, k.calls[stray].Input)
		k.fail("the agent called %s, but its %s", want.Name, difference)
	case want.Times == nil && len(found) > 0, k.doubt(missing):
	case want.isWanted() && len(found) == 0:
		k.fail("the agent did not call %s", want)
	case len(found) < *want.Times:
		k.fail("the agent called %s %s, not %d", want, text.Count(len(found), "time"), *want.Times)
	}
}

// order takes for each wanted call the first that fits, so an early one is not excused by a later one.
func (k *callCheck) order(wanted []Call) {
	taken, last, before := map[int]bool{}, -1, Call{}
	for _, want := range wanted {
		found, _ := want.matches(k.calls)
		found = slices.DeleteFunc(found, func(at int) bool { return taken[at] })
		switch {
		case !want.isWanted():
			continue
		case len(found) == 0:
			if k.unseen == nil {
				k.fail("the agent did not call %s again after %s", want, before)
			}
			return
		case found[0] < last:
			k.fail("the agent called %s before %s", want, before)
			return
		}
		for _, at := range found[:min(len(found), *cmp.Or(want.Times, new(1)))] {
			taken[at], last, before = true, at, want
		}
	}
}
