package probe

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/qa/store"
)

func TestAToolIsJudgedByItsOutput(t *testing.T) {
	const threw = "{\n  \"status\": \"error\",\n  \"error\": \"boom\"\n}\n"
	invalid := store.ToolTest{Case: store.Invalid}
	expecting := store.ToolTest{Expect: store.Expect{Contains: []string{`say "hi"`, `"n":1`}, Absent: []string{"logged"}}}
	for _, c := range []struct {
		test    store.ToolTest
		out     luaexec.Output
		failure error
		want    string
	}{
		{out: luaexec.Output{Stdout: threw}, want: "the tool threw: boom"},
		{out: luaexec.Output{Stdout: "{ half: 'logged'\n}\n" + threw}, want: "the tool threw: boom"},
		{out: luaexec.Output{Stdout: "{\n  \"status\": \"error\"\n}\n"}, want: "the tool threw: an error without a message"},
		{out: luaexec.Output{Stdout: threw + "undefined\n"}},
		{out: luaexec.Output{Stdout: `{"success": false}`}},
		{test: invalid, out: luaexec.Output{Stdout: threw}},
		{test: invalid, out: luaexec.Output{Stdout: `{"success": false}`}},
		{test: invalid, out: luaexec.Output{Stdout: `{"error": null}`}, want: "the tool accepted an invalid input"},
		{test: invalid, out: luaexec.Output{Stderr: "\n❌ Tool execution failed:\nno execute\n at x"}, want: "the tool could not be run: no execute"},
		{test: invalid, failure: &luaexec.ExitError{Call: "lua test", Code: 1}, want: "the tool could not be run: `lua test` failed (exit 1, error)"},
		{test: expecting, out: luaexec.Output{Stdout: "logged\n{\n  \"a\": \"say \\\"hi\\\"\",\n  \"n\": 1\n}\n"}},
		{test: expecting, out: luaexec.Output{Stdout: `{"n": 1, "a": "logged"}`}, want: `the output lacks "say \"hi\""; the output holds "logged"`},
	} {
		if got := strings.Join(judgeTool(c.test, c.out, c.failure).Problems, "; "); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.out, got, c.want)
		}
	}
}

func TestAFlowIsJudgedByItsExitCodeStepsAndOutput(t *testing.T) {
	out := luaexec.Output{Stdout: `{"data":{"error":{"message":"no stock"},"ledger":{"steps":{
  "pack[0]":{"status":"completed"},"pack[1]":{"status":"completed"},"conditional@1":{"status":"completed"},
  "flag":{"status":"skipped"},"pay":{"status":"failed"}}}}}`}
	test := store.FlowTest{ID: "t", Workflow: "w", Reaches: []string{"pack", "flag"}, Avoids: []string{"pay"}, Expect: store.Expect{Contains: []string{"paid"}}}
	want := store.Result{ID: "t", Name: "w", Error: "no stock", Reached: []string{"pack", "pay"}, Problems: []string{
		"the exit code is 4, not 0: no stock", "it did not reach flag", "it reached pay, which it must avoid", `the output lacks "paid"`,
	}}
	if diff := cmp.Diff(want, judgeFlow(test, out, &luaexec.ExitError{Code: 4})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := judgeFlow(store.FlowTest{ExitCode: 1}, luaexec.Output{}, &luaexec.ExitError{Code: 1}); len(got.Problems) == 0 {
		t.Error("a project that does not compile passed for a workflow that is meant to fail")
	}
}

func TestAStepToAvoidMustExist(t *testing.T) {
	agent := Agent{lua: luaexec.Runner{Dir: t.TempDir()}}
	manifest := `{"primitives":[{"kind":"agent","name":"a"},
		{"kind":"workflow","name":"refund","graph":{"definition":{"graph":[{"type":"step","id":"pay"}]}}}]}`
	if err := host.WriteFile(agent.lua.Dir+"/dist-v2/manifest.json", []byte(manifest), host.Private); err != nil {
		t.Fatal(err)
	}
	got := agent.unknownSteps(store.FlowTest{Workflow: "refund", Avoids: []string{"pay", "pya"}})
	if diff := cmp.Diff([]string{"the workflow has no step pya to avoid"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
