package qa

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/pretty"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// A test's result is final. So a command that is repeated does only what is left,
// and a failure cannot be replaced by a luckier try.

// timeoutCounts is how long a test must have had for its timeout to be its own fault.
const timeoutCounts = time.Minute

// A Batch is where the tool or the flow tests stand.
type Batch struct {
	Results []store.Result `json:"results"`
	// Remaining lists the tests that there was no time for.
	Remaining []string `json:"remaining"`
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
	writes bool
	run    func(context.Context, probe.Agent) (store.Result, error)
}

// RunToolTests runs the tool tests that are left, until ctx has no time for another.
func (r *Run) RunToolTests(ctx context.Context) (Batch, error) {
	t, err := r.admit(ctx)
	if err != nil {
		return Batch{}, err
	}
	var jobs []job
	for _, test := range t.plan.ToolTests {
		jobs = append(jobs, job{test.ID, test.Tool, []string{string(test.Input)}, t.model.MayWrite(test.Tool),
			func(ctx context.Context, a probe.Agent) (store.Result, error) { return a.Tool(ctx, test) }})
	}
	return t.runJobs(ctx, fromToolTest, t.ToolResults(), jobs)
}

// RunFlowTests is RunToolTests for the workflows' paths. Their agents are fakes, but their code is real.
func (r *Run) RunFlowTests(ctx context.Context) (Batch, error) {
	t, err := r.admit(ctx)
	if err != nil {
		return Batch{}, err
	}
	var jobs []job
	for _, test := range t.plan.FlowTests {
		workflow, _ := t.model.Workflow(test.Workflow)
		jobs = append(jobs, job{test.ID, test.Workflow, plan.FlowInputs(test), workflow.Effect != discovery.EffectNone,
			func(ctx context.Context, a probe.Agent) (store.Result, error) { return a.Flow(ctx, test) }})
	}
	return t.runJobs(ctx, fromFlowTest, t.FlowResults(), jobs)
}

func (r admittedRun) runJobs(ctx context.Context, source string, file store.ResultsFile, jobs []job) (Batch, error) {
	unlock, err := r.Lock(ctx, source)
	if err != nil {
		return Batch{}, err
	}
	defer unlock()
	saved, err := file.LoadOrZero()
	if err != nil {
		return Batch{}, err
	}
	batch := Batch{append([]store.Result{}, saved.Results...), []string{}}
	var longest time.Duration
	for _, j := range jobs {
		if slices.ContainsFunc(batch.Results, func(done store.Result) bool { return done.ID == j.id }) {
			continue
		}
		// Cutting a test short would leave its effects half made.
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < 2*longest {
			batch.Remaining = append(batch.Remaining, j.id)
			continue
		}
		began := time.Now()
		result, err := r.runJob(ctx, source, j)
		longest = max(longest, time.Since(began))
		if errors.Is(err, luaexec.ErrTimeout) {
			batch.Remaining = append(batch.Remaining, j.id)
			continue
		} else if err != nil {
			return batch, err
		}
		batch.Results = append(batch.Results, result)
		if err := file.Save(store.Results{Results: batch.Results}); err != nil {
			return batch, err
		}
	}
	return batch, nil
}

// runJob writes the ledger's row before the spawn, so that no end of the process can lose it.
func (r admittedRun) runJob(ctx context.Context, source string, j job) (store.Result, error) {
	r.caller.Progress("Running " + j.id)
	var began time.Time
	result, err := j.run(ctx, r.agent.Guarded(func() error {
		began = time.Now()
		if err := r.recheck("the test "+j.id, j.inputs...); err != nil || !j.writes {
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
