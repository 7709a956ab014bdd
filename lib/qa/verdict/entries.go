package verdict

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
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
	kind := strings.ToUpper(e.Kind[:min(1, len(e.Kind))]) + e.Kind[min(1, len(e.Kind)):]
	switch e.Kind {
	case stressEntry:
		return "Stress test"
	case CardEntry, ConversationEntry:
		return kind + " " + e.Name
	}
	return kind + " test " + e.Name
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

// A Test is a planned tool or flow test, and how it came out.
type Test[T any] struct {
	Plan   T            `json:"plan"`
	Status Status       `json:"status"`
	Result store.Result `json:"result,omitzero"`
	Skip   string       `json:"skip,omitempty"`
}

// Why explains a status other than Pass.
func (t Test[T]) Why() string {
	switch t.Status {
	case Skipped:
		return t.Skip
	case NotRun:
		return strings.TrimSuffix("it was not run: "+t.Result.NotRun, ": ")
	}
	return strings.Join(t.Result.Problems, "; ")
}

func judgeTests[T any](planned []T, file store.File[store.Results], id func(T) (id, skip string)) ([]Test[T], error) {
	found, err := file.LoadOrZero()
	if err != nil {
		return nil, err
	}
	results := map[string]store.Result{}
	for _, result := range found.Results {
		results[result.ID] = result
	}
	tests := make([]Test[T], len(planned))
	for i, plan := range planned {
		id, skip := id(plan)
		result, tried := results[id]
		tests[i] = Test[T]{plan, NotRun, result, skip}
		if skip != "" {
			tests[i].Status = Skipped
		} else if tried && result.NotRun == "" {
			tests[i].Status = passIf(result.Passed)
		}
	}
	return tests, nil
}

func passIf(passed bool) Status {
	if passed {
		return Pass
	}
	return Fail
}

// A Path is a way through a workflow that the tier asks for.
type Path struct {
	Workflow string `json:"workflow"`
	ID       string `json:"id"`
	// CoveredBy is the ID of a test that took the path and passed, if there is one.
	CoveredBy string `json:"coveredBy,omitempty"`
	// Skipped says that none did, since the plan skips its test. That is a caveat, and no blocker.
	Skipped bool `json:"skipped,omitempty"`
}

// coverPaths goes by the steps that a test really ran, not by what the plan calls it.
func (r *Results) coverPaths() []Path {
	passed := map[string][]Test[store.FlowTest]{}
	for _, test := range r.FlowTests {
		if test.Status == Pass {
			passed[test.Plan.Workflow] = append(passed[test.Plan.Workflow], test)
		}
	}
	var paths []Path
	for _, w := range r.Model.Workflows {
		for _, path := range w.Paths {
			if r.Tier == store.Smoke && path.ID != discovery.HappyPath {
				continue
			}
			skips := func(t Test[store.FlowTest]) bool {
				return t.Status == Skipped && t.Plan.Workflow == w.Name && t.Plan.Path == path.ID
			}
			covered := Path{Workflow: w.Name, ID: path.ID}
			if i := slices.IndexFunc(passed[w.Name],
				func(t Test[store.FlowTest]) bool { return takes(t, path) }); i >= 0 {
				covered.CoveredBy = passed[w.Name][i].Plan.ID
			}
			covered.Skipped = covered.CoveredBy == "" && slices.ContainsFunc(r.FlowTests, skips)
			paths = append(paths, covered)
		}
	}
	return paths
}

func takes(test Test[store.FlowTest], path discovery.Path) bool {
	reached := func(step string) bool { return slices.Contains(test.Result.Reached, step) }
	denied := func(step string) bool { return slices.Contains(test.Plan.Deny, step) }
	return !slices.ContainsFunc(path.Reaches,
		func(step string) bool { return !reached(step) || denied(step) != slices.Contains(path.Deny, step) }) &&
		!slices.ContainsFunc(path.Avoids, reached)
}

// Repeats says how steadily something passes. A user gets one try, not the best of several.
type Repeats struct {
	// PassRate is the share of the judged tries that passed.
	PassRate float64 `json:"passRate"`
	// AllPass is the chance, at that rate, that all of so many Tries pass.
	AllPass float64 `json:"allPass"`
	Tries   int     `json:"tries"`
	// Judged is how many of them the rate rests on.
	Judged int `json:"judged"`
}

// RepeatsOf returns nil unless several tries were planned, and one was judged.
func RepeatsOf(passed, judged, planned int) *Repeats {
	if planned < 2 || judged == 0 {
		return nil
	}
	rate := float64(passed) / float64(judged)
	return &Repeats{rate, math.Pow(rate, float64(planned)), planned, judged}
}

func (r Repeats) String() string {
	percent := func(share float64) float64 { return math.Floor(100*share + 1e-9) }
	rate := fmt.Sprintf("pass rate %.0f%%", percent(r.PassRate))
	if r.Judged < r.Tries {
		rate += fmt.Sprintf(" in the %d judged", r.Judged)
	}
	return fmt.Sprintf("%s; chance that all %d pass: %.0f%%", rate, r.Tries, percent(r.AllPass))
}

// Held returns the IDs of the tests that were not run because a write of theirs was held.
func (r *Results) Held() []string { return append(held(r.ToolTests), held(r.FlowTests)...) }

func held[T any](tests []Test[T]) (ids []string) {
	for _, t := range tests {
		if t.Result.Held {
			ids = append(ids, t.Result.ID)
		}
	}
	return ids
}
