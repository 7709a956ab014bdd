package probe

import (
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"

	_ "embed"
)

//go:embed watch.mjs
var watchRequests string

// Test runs a tool, a webhook, a job or a processor on this machine. Without stubs, its requests are real.
func (a Agent) Test(ctx context.Context, kind project.Kind, test store.ToolTest) (store.Result, error) {
	return a.local(ctx, luaexec.Test(kind, test.Tool, test.Input), test.Stubs, func(run localRun) store.Result {
		return judgeCall(kind, test, run)
	})
}

// Flow runs one path through a workflow on this machine, with fake agents.
func (a Agent) Flow(ctx context.Context, test store.FlowTest) (store.Result, error) {
	script := luaexec.Script{Approve: test.Approve, Deny: test.Deny, Outputs: test.StepOutputs, Signals: test.Signals}
	return a.local(ctx, luaexec.TestWorkflow(test.Workflow, test.Input, script), test.Stubs,
		func(run localRun) store.Result {
			r := judgeFlow(test, run)
			if len(r.Problems) == 0 && r.NotRun == "" {
				a.checkSteps(test, &r)
			}
			return r
		})
}

// checkSteps finds a misspelt step, which no run could reach or be steered at. It goes by
// what the test has just compiled, since a run need not list the steps that it left out.
func (a Agent) checkSteps(test store.FlowTest, r *store.Result) {
	named := slices.Concat(test.Avoids, test.Approve, test.Deny, slices.Sorted(maps.Keys(test.StepOutputs)))
	if len(named) == 0 {
		return
	}
	model, err := discovery.Read(a.lua.Dir)
	if err != nil {
		r.NotRun = "the workflow's steps cannot be read: " + err.Error()
		return
	}
	workflow, _ := model.Workflow(test.Workflow)
	for _, id := range named {
		if id, _, _ = strings.Cut(id, "["); !workflow.Script &&
			!slices.Contains(discovery.Names(workflow.AllSteps()), id) {
			r.Problems = append(r.Problems, "the workflow has no step "+id)
		}
	}
}

// A localRun is what lua-cli printed, and how it ended.
type localRun struct {
	luaexec.Output
	failure error
}

func (a Agent) local(ctx context.Context, call luaexec.Call, stubs []store.Stub,
	judge func(localRun) store.Result) (store.Result, error) {
	lua, unlock, err := a.lua.LockBuild(ctx)
	if err != nil {
		return store.Result{}, err
	}
	defer unlock()
	if err := a.guard(); err != nil {
		return store.Result{}, err
	}
	if stubs != nil {
		list := make([]luaexec.Stub, len(stubs))
		for i, stub := range stubs {
			list[i] = luaexec.Stub(stub)
		}
		call = call.WithStubs(list)
	}
	watch := " --import=data:text/javascript;base64," + base64.StdEncoding.EncodeToString([]byte(watchRequests))
	lua.Environ = lua.Environ.With("NODE_OPTIONS=" + lua.Environ.Get("NODE_OPTIONS") + watch)
	began := time.Now()
	out, err := lua.Run(ctx, call)
	took, code, isHeld := time.Since(began), luaexec.CodeOf(err), fault.CodeOf(err) == backstop.Held
	if !isHeld && err != nil && (code <= 0 || code == luaexec.ExitAuth || code == luaexec.ExitUnavailable) {
		return store.Result{}, err // it says nothing of the code under test
	}
	r := judge(localRun{out, err})
	if isHeld {
		r = store.Result{ID: r.ID, Name: r.Name, NotRun: err.Error(), Held: true}
	}
	judgeRequests(&r, stubs, out.Requests)
	return a.redactResult(r, took), nil
}

// judgeRequests fails a test for each request that no stub answered, whatever the code made of the refusal.
func judgeRequests(r *store.Result, stubs []store.Stub, requests []luaexec.Request) {
	var unmatched []string
	for _, request := range requests {
		switch line := request.Method + " " + request.URL; {
		case request.Stub != luaexec.Unmatched:
			r.Stubbed = append(r.Stubbed, line)
		case request.Method == http.MethodConnect:
			unmatched = append(unmatched, "a socket to "+request.URL+" was refused, since no stub can answer one")
		default:
			unmatched = append(unmatched, "no stub matches "+line+", so it was not sent")
		}
	}
	for i, stub := range stubs {
		if !slices.ContainsFunc(requests, func(request luaexec.Request) bool { return request.Stub == i }) {
			r.Unused = append(r.Unused, stub.Request)
		}
	}
	if len(unmatched) > 0 {
		r.Problems, r.NotRun = append(slices.Compact(unmatched), r.Problems...), ""
	}
}

// redactResult completes a result, once it has been judged on the real text.
func (a Agent) redactResult(r store.Result, took time.Duration) store.Result {
	r.Passed, r.DurationMS = len(r.Problems) == 0 && r.NotRun == "", took.Milliseconds()
	r.Output, r.Error, r.NotRun = a.Redact(string(a.redactJSON([]byte(r.Output)))), a.Redact(r.Error), a.Redact(
		r.NotRun)
	for i, problem := range r.Problems {
		r.Problems[i] = a.Redact(problem)
	}
	return r
}
