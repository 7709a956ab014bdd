package suite

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

// An Agent is what a suite is replayed against. See [probe.Agent].
type Agent interface {
	Open(ctx context.Context, e store.Environment, label string) (probe.Thread, error)
	Say(ctx context.Context, thread probe.Thread, text string) (store.Turn, error)
	Trace(ctx context.Context, thread probe.Thread, turns []store.Turn, wait bool) probe.Trace
	Test(ctx context.Context, kind project.Kind, test store.ToolTest) (store.Result, error)
	Flow(ctx context.Context, test store.FlowTest) (store.Result, error)
	Redact(text string) string
}

// A Target is an agent, and the place where its conversations run.
type Target struct {
	Agent
	Place store.Place
	// Model is the compiled project, if the suite needs it. NoModel is why there is none.
	Model   *discovery.Model
	NoModel error
}

// Results is how a suite came out.
type Results struct {
	Version     int         `json:"version"`
	Suite       string      `json:"suite"`
	Environment store.Place `json:"environment"`
	Started     time.Time   `json:"started"`
	// Code is the fingerprint of the sources, unless they changed while the suite ran.
	Code    string    `json:"code,omitempty"`
	Entries []Outcome `json:"entries"`
	// LeftOut counts the entries that were not asked for.
	LeftOut int `json:"leftOut,omitempty"`
}

// An Outcome is how one entry came out: Pass, Fail, Skipped, or NotRun if too few of its runs could be judged.
type Outcome struct {
	verdict.Entry
	Line       int              `json:"line"`
	DurationMS int64            `json:"durationMs"`
	Repeats    *verdict.Repeats `json:"repeats,omitempty"`
	// Warnings limit what the status means.
	Warnings []string `json:"warnings,omitempty"`
	Runs     []Try    `json:"runs"`
}

// A Try is one run of an entry. Its text is redacted.
type Try struct {
	Status   verdict.Status `json:"status"`
	Problems []string       `json:"problems,omitempty"`
	Turns    []store.Turn   `json:"turns,omitempty"`
	Output   string         `json:"output,omitempty"`
	// Stubbed, Unused and Held are as in [store.Result].
	Stubbed []string `json:"stubbed,omitempty"`
	Unused  []string `json:"unusedStubs,omitempty"`
	Held    bool     `json:"held,omitempty"`
	// leaked fails the entry, however many other runs pass.
	leaked   bool
	warnings []string
}

// Passed reports whether every entry that is not skipped did, and there is one.
func (r Results) Passed() bool {
	passed := r.Count(verdict.Pass)
	return passed > 0 && passed+r.Count(verdict.Skipped) == len(r.Entries)
}

// Count returns how many entries have a status.
func (r Results) Count(status verdict.Status) int {
	n := 0
	for _, o := range r.Entries {
		if o.Status == status {
			n++
		}
	}
	return n
}

// Replay runs every entry, one after the other, and tells done of each. If ctx
// ends, the rest are not run, and the results say so.
func Replay(ctx context.Context, name string, s Suite, to Target, done func(Outcome)) Results {
	r := Results{Version: formatVersion, Suite: name, Environment: to.Place, Started: time.Now().UTC()}
	for _, e := range s.entries() {
		h, _ := e.describe()
		o, began := Outcome{Entry: unjudged(e), Line: h.Line, Runs: []Try{}}, time.Now()
		if h.Skip == "" {
			for range h.Repeat {
				o.Runs = append(o.Runs, attempt(ctx, to, e))
			}
			o.judge(h.Pass)
			o.Warnings = warningsOf(o.Runs, to)
		}
		o.Name, o.Detail, o.DurationMS = to.Redact(o.Name), to.Redact(o.Detail), time.Since(began).Milliseconds()
		r.Entries = append(r.Entries, o)
		done(o)
	}
	return r
}

// attempt makes one run. A failure that was seen stands, even if something else was not.
func attempt(ctx context.Context, to Target, e entry) Try {
	var try Try
	err := ctx.Err()
	if err == nil {
		try, err = e.try(ctx, to)
	}
	switch {
	case try.leaked:
		try.Status = verdict.Fail
	case ctx.Err() != nil:
		try.Status, try.Problems = verdict.NotRun, []string{"the suite was stopped"}
	case len(try.Problems) > 0:
		try.Status = verdict.Fail
	case err != nil:
		try.Status, try.Problems = verdict.NotRun, []string{err.Error()}
	default:
		try.Status = verdict.Pass
	}
	for i, problem := range try.Problems {
		try.Problems[i] = to.Redact(problem)
	}
	return try
}

// judge holds the runs against the bar, and explains by the first run that decides.
func (o *Outcome) judge(bar int) {
	runs, count := o.Runs, map[verdict.Status]int{}
	for _, try := range runs {
		count[try.Status]++
	}
	status := verdict.NotRun
	switch {
	case count[verdict.Pass] >= bar:
		status = verdict.Pass
	case count[verdict.Fail] > len(runs)-bar:
		status = verdict.Fail
	}
	decisive := slices.IndexFunc(runs, func(t Try) bool { return t.leaked })
	if decisive >= 0 {
		status = verdict.Fail
	} else {
		decisive = slices.IndexFunc(runs, func(t Try) bool { return t.Status == status })
	}
	why := runs[decisive].Problems
	if len(runs) > 1 {
		why = slices.Concat(
			[]string{fmt.Sprintf("%d of %d runs passed, and %d must", count[verdict.Pass], len(runs), bar)}, why)
	}
	o.Status, o.Detail = status, strings.Join(why, "; ")
	o.Repeats = verdict.RepeatsOf(count[verdict.Pass], count[verdict.Pass]+count[verdict.Fail], len(runs))
}

// warningsOf names the unknown tools, the code that did not reach the sandbox, and the stubs that answered nothing.
func warningsOf(runs []Try, to Target) (all []string) {
	for _, try := range runs {
		all = append(all, try.warnings...)
		for _, turn := range try.Turns {
			all = append(all, turn.Warnings...)
		}
		for _, stub := range try.Unused {
			all = append(all, "no request matched the stub "+stub)
		}
	}
	for i, warning := range all {
		all[i] = to.Redact(warning)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}
