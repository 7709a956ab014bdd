package verdict

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
)

// An Entry is the outcome of one card or test, in the form that QA runs and suites share.
type Entry struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
	// Fingerprint identifies what was asked of the agent, since two plans may give one name to different tests.
	Fingerprint string `json:"fingerprint"`
}

// The kinds of entry. A suite has conversations where a QA run has cards.
const (
	CardEntry         = "card"
	ConversationEntry = "conversation"
	ToolEntry         = "tool"
	WorkflowEntry     = "workflow"
	stressEntry       = "stress"
)

// Title names the entry for people.
func (e Entry) Title() string {
	switch e.Kind {
	case CardEntry:
		return "Card " + e.Name
	case ConversationEntry:
		return "Conversation " + e.Name
	case ToolEntry:
		return "Tool test " + e.Name
	case WorkflowEntry:
		return "Workflow test " + e.Name
	}
	return "Stress test"
}

func (e Entry) failing() bool { return e.Status == Fail || e.Status == Partial }

// Fingerprint returns a short digest of a test's definition.
func Fingerprint[T any](definition T) string {
	data, _ := json.Marshal(definition) // it was decoded from a file, so it encodes
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:6])
}

func (r *Results) listEntries() []Entry {
	var entries []Entry
	for _, c := range r.Cards {
		entries = append(entries, Entry{CardEntry, c.ID, c.Status, c.Why, Fingerprint(c.Card)})
	}
	for _, t := range r.ToolTests {
		entries = append(entries, Entry{ToolEntry, t.Plan.ID, t.Status, t.Why(), Fingerprint(t.Plan)})
	}
	for _, t := range r.FlowTests {
		entries = append(entries, Entry{WorkflowEntry, t.Plan.ID, t.Status, t.Why(), Fingerprint(t.Plan)})
	}
	if status, why := r.stressOutcome(); status != NotApplicable {
		entries = append(entries, Entry{stressEntry, stressEntry, status, why, Fingerprint(r.StressPlan)})
	}
	return entries
}

func (r *Results) stressOutcome() (Status, string) {
	switch {
	case r.StressPlan.Mode == "":
		return NotApplicable, ""
	case r.Stress == nil || r.Stress.Sent == 0:
		return NotRun, "it was not run"
	}
	return passIf(r.Stress.Passed), strings.Join(r.Stress.Problems, "; ")
}

// A Comparison sorts the entries of two runs by what became of them.
type Comparison struct {
	Fixed Changes `json:"fixed"`
	// NewlyFailing includes the failures that the earlier run did not test.
	NewlyFailing Changes `json:"newlyFailing"`
	StillFailing Changes `json:"stillFailing"`
	// NotRechecked holds what the later run left out or left unfinished. It is never counted as fixed.
	NotRechecked Changes `json:"notRechecked"`
	// Passing counts the other entries that pass.
	Passing int `json:"passing"`
}

// Changes are the entries of one outcome.
type Changes []Change

// A Change is an entry as the later run has it, or the earlier if the later has none.
type Change struct {
	Entry
	// Before is its status in the earlier run, if it was there.
	Before Status `json:"before,omitempty"`
	// Redefined says that the test itself differs between the runs.
	Redefined bool `json:"redefined,omitempty"`
}

// Compare matches entries by kind and name.
func Compare(before, after []Entry) Comparison {
	key := func(e Entry) string { return e.Kind + " " + e.Name }
	earlier := map[string]Entry{}
	for _, e := range before {
		earlier[key(e)] = e
	}
	c := Comparison{Fixed: Changes{}, NewlyFailing: Changes{}, StillFailing: Changes{}, NotRechecked: Changes{}}
	for _, now := range after {
		was, known := earlier[key(now)]
		delete(earlier, key(now))
		switch change := (Change{now, was.Status, known && was.Fingerprint != now.Fingerprint}); {
		case now.failing() && was.failing():
			c.StillFailing = append(c.StillFailing, change)
		case now.failing():
			c.NewlyFailing = append(c.NewlyFailing, change)
		case now.Status != Pass:
			c.NotRechecked = append(c.NotRechecked, change)
		case was.failing():
			c.Fixed = append(c.Fixed, change)
		default:
			c.Passing++
		}
	}
	for _, was := range before {
		if _, dropped := earlier[key(was)]; dropped {
			gone := Entry{was.Kind, was.Name, NotRun, "the later run does not have it", was.Fingerprint}
			c.NotRechecked = append(c.NotRechecked, Change{Entry: gone, Before: was.Status})
		}
	}
	return c
}

// Lines describes each change for people.
func (changes Changes) Lines() (lines []string) {
	for _, change := range changes {
		line := change.Title()
		if change.Redefined {
			line += " (the test itself changed)"
		}
		lines = append(lines, strings.TrimSuffix(line+": "+change.Detail, ": "))
	}
	return lines
}
