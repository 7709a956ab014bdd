package qa

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/pretty"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// A test's result is final. So a command that is repeated does only what is left,
// and a failure cannot be replaced by a luckier try. One that was not run is tried again.

// timeoutCounts is how long a test must have had for its timeout to be its own fault.
const timeoutCounts = time.Minute

// A Batch is where the tool or the flow tests stand.
type Batch struct {
	Results []store.Result `json:"results"`
	// Skipped lists the tests that the plan leaves out.
	Skipped []string `json:"skipped,omitempty"`
	// Remaining lists the tests that there was no time for.
	Remaining []string `json:"remaining"`

	longest time.Duration
}

// OK reports whether every test has run and passed.
func (b Batch) OK() bool {
	return len(b.Remaining) == 0 && !slices.ContainsFunc(b.Results, func(r store.Result) bool { return !r.Passed })
}

// A job is one tool or flow test.
type job struct {
	id, name string
	// inputs is all that the test is given, its main input first.
	inputs []string
	store.Local
	run func(context.Context, probe.Agent) (store.Result, error)
}

// Tests says which of a plan's tests to run. In a flow test the agents are fakes, but the code is real.
type Tests struct{ Tools, Flows bool }

// RunTests runs the tests that are left, until ctx has no time for another.
func (r *Run) RunTests(ctx context.Context, which Tests) (Batch, error) {
	t, err := r.admit(ctx)
	var tools, flows []job
	for _, test := range t.plan.ToolTests {
		run := func(ctx context.Context, a probe.Agent) (store.Result, error) { return a.Test(ctx, project.Tool, test) }
		tools = append(tools, job{test.ID, test.Tool, []string{string(test.Input)}, test.Local, run})
	}
	for _, test := range t.plan.FlowTests {
		run := func(ctx context.Context, a probe.Agent) (store.Result, error) { return a.Flow(ctx, test) }
		flows = append(flows, job{test.ID, test.Workflow, plan.FlowInputs(test), test.Local, run})
	}
	batch := Batch{Results: []store.Result{}, Remaining: []string{}}
	if err == nil && which.Tools {
		err = t.runJobs(ctx, fromToolTest, t.ToolResults(), tools, &batch)
	}
	if err == nil && which.Flows {
		err = t.runJobs(ctx, fromFlowTest, t.FlowResults(), flows, &batch)
	}
	return batch, err
}

func (r admittedRun) runJobs(ctx context.Context, source string, file store.ResultsFile, jobs []job,
	batch *Batch) error {
	unlock, err := r.Lock(ctx, source)
	if err != nil {
		return err
	}
	defer unlock()
	saved, err := file.LoadOrZero()
	if err != nil {
		return err
	}
	// Those that could not be run before go last, or they might use up the time of every call.
	tried := func(j job) int {
		return min(0, slices.IndexFunc(saved.Results, func(r store.Result) bool { return r.ID == j.id }))
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return tried(a) - tried(b) })
	for _, j := range jobs {
		if j.Skip != "" {
			batch.Skipped = append(batch.Skipped, j.id)
			continue
		}
		isOwn := func(done store.Result) bool { return done.ID == j.id }
		if at := slices.IndexFunc(saved.Results, isOwn); at >= 0 && saved.Results[at].NotRun == "" {
			continue
		}
		// Cutting a test short would leave its effects half made.
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < 2*batch.longest {
			batch.Remaining = append(batch.Remaining, j.id)
			continue
		}
		began := time.Now()
		result, err := r.runJob(ctx, source, j)
		batch.longest = max(batch.longest, time.Since(began))
		if errors.Is(err, luaexec.ErrTimeout) {
			batch.Remaining = append(batch.Remaining, j.id)
			continue
		} else if err != nil {
			return err
		}
		saved.Results = append(slices.DeleteFunc(saved.Results, isOwn), result)
		if err := file.Save(saved); err != nil {
			return err
		}
	}
	batch.Results = append(batch.Results, saved.Results...)
	return nil
}

// runJob writes the ledger's row before the spawn, so that no end of the process can lose it.
func (r admittedRun) runJob(ctx context.Context, source string, j job) (store.Result, error) {
	r.caller.Progress("Running " + j.id)
	mayWrite := j.Stubs == nil && slices.Contains(r.model.Writers(), j.name)
	var began time.Time
	result, err := j.run(ctx, r.agent.Guarded(func() error {
		began = time.Now()
		if err := r.recheck("the test "+j.id, j.inputs...); err != nil || !mayWrite {
			return err
		}
		detail := r.agent.Redact(describeCall(j.name, string(pretty.Ugly([]byte(j.inputs[0])))))
		return r.addEffects(ctx, store.Effect{At: time.Now(), Source: source, Run: j.id, Kind: j.name, Detail: detail,
			Expected: true, Cleanup: undoByHand})
	}))
	if took := time.Since(began); errors.Is(err, luaexec.ErrTimeout) && took >= timeoutCounts {
		return store.Result{ID: j.id, Name: j.name, Error: err.Error(), Problems: []string{err.Error()},
			DurationMS: took.Milliseconds()}, nil
	}
	return result, err
}
