package suite

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

// An Agent is what a suite is replayed against. See [probe.Agent].
type Agent interface {
	Open(ctx context.Context, e store.Environment, label string) (probe.Thread, error)
	Say(ctx context.Context, thread probe.Thread, text string) (store.Turn, error)
	Trace(ctx context.Context, thread probe.Thread, turns []store.Turn) probe.Trace
	Tool(ctx context.Context, test store.ToolTest) (store.Result, error)
	Flow(ctx context.Context, test store.FlowTest) (store.Result, error)
	Redact(text string) string
}

// Results is how a suite came out.
type Results struct {
	Version     int         `json:"version"`
	Suite       string      `json:"suite"`
	Environment store.Place `json:"environment"`
	Started     time.Time   `json:"started"`
	Entries     []Outcome   `json:"entries"`
}

// An Outcome is how one entry came out: Pass, Fail, or NotRun if too few of its runs could be judged.
type Outcome struct {
	verdict.Entry
	Line       int   `json:"line"`
	DurationMS int64 `json:"durationMs"`
	Runs       []Try `json:"runs"`
}

// A Try is one run of an entry. Its text is redacted.
type Try struct {
	Status   verdict.Status `json:"status"`
	Problems []string       `json:"problems,omitempty"`
	Turns    []store.Turn   `json:"turns,omitempty"`
	Output   string         `json:"output,omitempty"`
	// leaked fails the entry, however many other runs pass.
	leaked bool
}

// Passed reports whether every entry did.
func (r Results) Passed() bool { return r.Count(verdict.Pass) == len(r.Entries) }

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
func Replay(ctx context.Context, name string, s Suite, agent Agent, place store.Place, done func(Outcome)) Results {
	r := Results{Version: formatVersion, Suite: name, Environment: place, Started: time.Now().UTC()}
	run := func(kind string, h Head, fingerprint string, once func() (Try, error)) {
		began := time.Now()
		o := Outcome{Entry: verdict.Entry{Kind: kind, Name: agent.Redact(h.Label), Fingerprint: fingerprint},
			Line: h.Line}
		for range h.Repeat {
			o.Runs = append(o.Runs, attempt(ctx, agent, once))
		}
		o.Status, o.Detail = judge(o.Runs, h.Pass)
		o.DurationMS = time.Since(began).Milliseconds()
		r.Entries = append(r.Entries, o)
		done(o)
	}
	for _, c := range s.Conversations {
		run(verdict.ConversationEntry, c.Head, verdict.Fingerprint(c),
			func() (Try, error) { return c.play(ctx, agent, place) })
	}
	for _, t := range s.Tools {
		run(verdict.ToolEntry, t.Head, verdict.Fingerprint(t), func() (Try, error) {
			result, err := agent.Tool(ctx, t.test())
			return t.ofResult(result), err
		})
	}
	for _, w := range s.Workflows {
		run(verdict.WorkflowEntry, w.Head, verdict.Fingerprint(w), func() (Try, error) {
			result, err := agent.Flow(ctx, w.test())
			return w.ofResult(result), err
		})
	}
	return r
}

// attempt makes one run. An error means that it says nothing of the agent.
func attempt(ctx context.Context, agent Agent, once func() (Try, error)) Try {
	var try Try
	err := ctx.Err()
	if err == nil {
		try, err = once()
	}
	switch {
	case try.leaked:
		try.Status = verdict.Fail
	case ctx.Err() != nil:
		try.Status, try.Problems = verdict.NotRun, []string{"the suite was stopped"}
	case err != nil:
		try.Status, try.Problems = verdict.NotRun, []string{err.Error()}
	case len(try.Problems) > 0:
		try.Status = verdict.Fail
	default:
		try.Status = verdict.Pass
	}
	for i, problem := range try.Problems {
		try.Problems[i] = agent.Redact(problem)
	}
	return try
}

// judge holds the runs against the bar, and explains by the first run that decides.
func judge(runs []Try, bar int) (verdict.Status, string) {
	count := map[verdict.Status]int{}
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
	return status, strings.Join(why, "; ")
}

func (t Tool) test() store.ToolTest {
	test := store.ToolTest{ID: t.Label, Tool: t.Name, Case: store.Valid, Input: t.Input,
		Expect: store.Expect{Contains: t.Contains, Absent: t.Absent}}
	if t.Rejects {
		test.Case = store.Invalid
	}
	return test
}

func (w Workflow) test() store.FlowTest {
	return store.FlowTest{
		ID: w.Label, Workflow: w.Name, Input: w.Input, Approve: w.Approve, Deny: w.Deny, StepOutputs: w.StepOutputs, Signals: w.Signals,
		ExitCode: w.ExitCode, Reaches: w.Reaches, Avoids: w.Avoids, Expect: store.Expect{Contains: w.Contains,
			Absent: w.Absent},
	}
}
