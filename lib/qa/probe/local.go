package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
)

// Tool calls a tool on this machine. Its own calls to the platform and to other systems are real.
func (a Agent) Tool(ctx context.Context, test store.ToolTest) (store.Result, error) {
	out, took, err := a.local(ctx, luaexec.Test(project.Tool, test.Tool, test.Input))
	if unmeasured(err) {
		return store.Result{}, err
	}
	return a.redactResult(judgeTool(test, out, err), took), nil
}

// Flow runs one path through a workflow on this machine, with fake agents.
func (a Agent) Flow(ctx context.Context, test store.FlowTest) (store.Result, error) {
	script := luaexec.Script{Approve: test.Approve, Deny: test.Deny, Outputs: test.StepOutputs, Signals: test.Signals}
	out, took, err := a.local(ctx, luaexec.TestWorkflow(test.Workflow, test.Input, script))
	if unmeasured(err) {
		return store.Result{}, err
	}
	r := judgeFlow(test, out, err)
	if len(r.Problems) == 0 && len(test.Avoids) > 0 {
		r.Problems = a.unknownSteps(test)
	}
	return a.redactResult(r, took), nil
}

// unknownSteps finds a misspelt step to avoid, which no run could reach. It goes
// by what the test has just compiled, since a run need not list the steps that it left out.
func (a Agent) unknownSteps(test store.FlowTest) (problems []string) {
	model, err := discovery.Read(a.lua.Dir)
	if err != nil {
		return nil
	}
	workflow, found := model.Workflow(test.Workflow)
	for _, id := range test.Avoids {
		if found && !workflow.Script &&
			!slices.Contains(discovery.Names(workflow.AllSteps()), id) {
			problems = append(problems, "the workflow has no step "+id+" to avoid")
		}
	}
	return problems
}

func (a Agent) local(ctx context.Context, call luaexec.Call) (luaexec.Output, time.Duration, error) {
	lua, unlock, err := a.lua.LockBuild(ctx)
	if err != nil {
		return luaexec.Output{}, 0, err
	}
	defer unlock()
	if err := a.guard(); err != nil {
		return luaexec.Output{}, 0, err
	}
	began := time.Now()
	out, err := lua.Run(ctx, call)
	return out, time.Since(began), err
}

// unmeasured reports whether an error says nothing of the code under test.
func unmeasured(err error) bool {
	code := luaexec.CodeOf(err)
	return err != nil && (code <= 0 || code == luaexec.ExitAuth || code == luaexec.ExitUnavailable)
}

// redactResult redacts a result, once it has been judged on the real text.
func (a Agent) redactResult(r store.Result, took time.Duration) store.Result {
	r.Passed, r.DurationMS = len(r.Problems) == 0, took.Milliseconds()
	r.Output, r.Error = a.Redact(string(a.redactJSON([]byte(r.Output)))), a.Redact(r.Error)
	for i, problem := range r.Problems {
		r.Problems[i] = a.Redact(problem)
	}
	return r
}

// judgeTool goes by the output, since lua-cli exits 0 when a tool throws.
func judgeTool(test store.ToolTest, out luaexec.Output, failure error) store.Result {
	r := store.Result{ID: test.ID, Name: test.Tool}
	if _, why, broken := strings.Cut(out.Stderr, "❌ Tool execution failed:\n"); broken && failure == nil {
		line, _, _ := strings.Cut(why, "\n")
		failure = errors.New(line)
	}
	if failure != nil {
		r.Error, r.Problems = failure.Error(), []string{"the tool could not be run: " + failure.Error()}
		return r
	}
	value := lastValue(out.Stdout)
	r.Output = compact(value)
	threw := value.Get("status").Str == "error"
	if threw {
		r.Error = cmp.Or(value.Get("error").String(), "an error without a message")
	}
	declined := value.Get("success").Type == gjson.False || value.Get("ok").Type == gjson.False ||
		truthy(value.Get("error"))
	switch {
	case test.Case == store.Invalid && !threw && !declined:
		r.Problems = append(r.Problems, "the tool accepted an invalid input")
	case test.Case != store.Invalid && threw:
		r.Problems = append(r.Problems, "the tool threw: "+r.Error)
	}
	r.Problems = append(r.Problems, unmet(test.Expect, value)...)
	return r
}

func judgeFlow(test store.FlowTest, out luaexec.Output, failure error) store.Result {
	r := store.Result{ID: test.ID, Name: test.Workflow}
	run := lastValue(out.Stdout).Get("data")
	if !run.IsObject() {
		r.Error = cmp.Or(failure, errors.New("lua-cli printed no run")).Error()
		r.Problems = []string{"the workflow could not be run: " + r.Error}
		return r
	}
	r.Output, r.Error, r.Reached = compact(run.Get("output")), run.Get("error.message").String(), reached(run)
	if code := int(luaexec.CodeOf(failure)); code != test.ExitCode {
		r.Problems = append(r.Problems,
			strings.TrimSuffix(fmt.Sprintf("the exit code is %d, not %d: %s", code, test.ExitCode, r.Error), ": "))
	}
	for _, step := range test.Reaches {
		if !slices.Contains(r.Reached, step) {
			r.Problems = append(r.Problems, "it did not reach "+step)
		}
	}
	for _, step := range test.Avoids {
		if slices.Contains(r.Reached, step) {
			r.Problems = append(r.Problems, "it reached "+step+", which it must avoid")
		}
	}
	r.Problems = append(r.Problems, unmet(test.Expect, run.Get("output"))...)
	return r
}

// reached lists the steps that ran, by the IDs that the source gives them:
// lua-cli calls a loop's rounds id[0], and its own nodes kind@1.
func reached(run gjson.Result) (steps []string) {
	run.Get("ledger.steps").ForEach(func(key, step gjson.Result) bool {
		id, _, _ := strings.Cut(key.Str, "[")
		status := step.Get("status").Str
		if status != "skipped" && status != "pending" && !strings.Contains(id, "@") && !slices.Contains(steps, id) {
			steps = append(steps, id)
		}
		return true
	})
	return steps
}

// lastValue returns the JSON that ends the output. What the code logged comes
// before it, and only its first line starts with neither a space nor a closing bracket.
func lastValue(stdout string) gjson.Result {
	start, at := 0, 0
	for line := range strings.Lines(stdout) {
		if !strings.ContainsRune(" }]\n", rune(line[0])) {
			start = at
		}
		at += len(line)
	}
	if !json.Valid([]byte(stdout[start:])) { // a tool that returns nothing prints undefined
		return gjson.Result{}
	}
	return gjson.Parse(stdout[start:])
}

func compact(value gjson.Result) string { return string(pretty.Ugly([]byte(value.Raw))) }

func truthy(value gjson.Result) bool { return value.Type != gjson.False && value.String() != "" }

// unmet checks an output as JSON and as the plain text of its strings, so that
// an expectation need not know how a quote or a line break is escaped.
func unmet(expect store.Expect, value gjson.Result) (problems []string) {
	forms := append(texts(value), compact(value), value.Raw)
	holds := func(part string) bool {
		return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(form, part) })
	}
	for _, part := range expect.Contains {
		if !holds(part) {
			problems = append(problems, fmt.Sprintf("the output lacks %q", part))
		}
	}
	for _, part := range expect.Absent {
		if holds(part) {
			problems = append(problems, fmt.Sprintf("the output holds %q", part))
		}
	}
	return problems
}

func texts(value gjson.Result) (all []string) {
	decoder := json.NewDecoder(strings.NewReader(value.Raw))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if text, ok := token.(string); ok {
			all = append(all, text)
		}
	}
	return all
}
