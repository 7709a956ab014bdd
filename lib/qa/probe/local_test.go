package probe

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/backstop/preload"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/store"
)

func TestAToolIsJudgedByItsOutput(t *testing.T) {
	const (
		threw   = "{\n  \"status\": \"error\",\n  \"error\": \"boom\"\n}\n"
		later   = "{\n  \"success\": false,\n  \"error\": {\"code\": \"error\", \"message\": \"boom\"}\n}\n"
		started = compileMark + "\nunanswered: GET http://early.test 503\n" + startMark + "tool...\n"
		down    = started + "unanswered: GET http://shop.test 503\n"
	)
	valid, invalid := store.ToolTest{}, store.ToolTest{Case: store.Invalid}
	expecting := store.ToolTest{Expect: store.Expect{Contains: []string{`say "hi"`, `"n":1`}, Absent: []string{"logged"}}}
	withJSON := func(want string) store.ToolTest { return store.ToolTest{Expect: store.Expect{JSON: []byte(want)}} }
	for _, c := range []struct {
		test           store.ToolTest
		stdout, stderr string
		exit           luaexec.ExitCode
		want           string
	}{
		{valid, threw, "", 0, "the tool threw: boom"},
		{valid, "{ half: 'logged'\n}\n" + threw, "", 0, "the tool threw: boom"},
		{valid, "{\n  \"status\": \"error\"\n}\n", "", 0, "the tool threw: an error without a message"},
		{valid, threw + "undefined\n", "", 0, ""},
		{valid, `{"error": "no such order"}`, "", 0, "the tool returned a failure: no such order"},
		{valid, `{"success": false}`, "", 0, `the tool returned a failure: {"success":false}`},
		{valid, `{"sent": false, "reason": "bounced"}`, "", 0, "the tool returned a failure: bounced"},
		{valid, `{"ok": true, "error": null}`, down + "answered: GET http://shop.test 503\n", 0, ""},
		{valid, `{"found": []}`, down, 0,
			"not run: a GET request to http://shop.test ended in 503, and the code went on without its answer"},
		{valid, later, started, 1, "the tool threw: boom"},
		{valid, "", "", 0, "not run: the tool could not be run: lua-cli printed no result"},
		{valid, threw + "logged later\n", "", 0, "not run: the tool could not be run: lua-cli printed no result"},

		{invalid, threw, started, 0, ""},
		{invalid, `{"success": false}`, "", 0, ""},
		{invalid, later, started, 1, ""},
		{invalid, later, "", 1, ""},
		{invalid, `{"error": null}`, "", 0, "the tool accepted an invalid input"},
		{invalid, `{"status":"error","error":"Store is not defined"}`, "", 0, "the tool threw: Store is not defined"},
		{invalid, "", "\n❌ Tool execution failed:\nno execute\n at x", 0, "the tool could not be run: no execute"},
		{invalid, "", "", 1, "not run: the tool could not be run: `lua test` failed (exit 1, error)"},
		{invalid, later, compileMark, 1, "not run: the tool could not be run: `lua test` failed (exit 1, error)"},
		{invalid, later, "", 3, "not run: the tool could not be run: `lua test` failed (exit 3, not found)"},
		{invalid, threw, down, 0, "not run: a GET request to http://shop.test ended in 503, so this failure may not be the code's: boom"},
		{invalid, later, down, 1, "not run: a GET request to http://shop.test ended in 503, so this failure may not be the code's: boom"},
		{invalid, `{"error":"fetch failed"}`, "", 0, "not run: a service could not be reached, so this failure may not be the code's: fetch failed"},

		{expecting, "logged\n{\n  \"a\": \"say \\\"hi\\\"\",\n  \"n\": 1\n}\n", "", 0, ""},
		{expecting, `{"n": 1, "a": "logged"}`, "", 0, `the output lacks "say \"hi\""; the output holds "logged"`},
		{expecting, `{"n":1,"a":"say \"hi\" [REDACTED]"}`, "", 0, "the output holds a secret, which hides a part of it from absent"},
		{withJSON(`{"a":{"n":20},"l":[{"x":null}]}`), `{"a":{"n":20.0,"m":1},"l":[{"x":null,"y":2}],"z":0}`, "", 0, ""},
		{withJSON(`{"a":{"n":20}}`), `{"a":{"n":"20"}}`, "", 0, `output.a.n is "20", not 20`},
		{withJSON(`{"a.b":null}`), `{"a":{"b":null}}`, "", 0, "output.a.b is missing"},
		{withJSON(`{"l":[1]}`), `{"l":[1,2]}`, "", 0, "output.l is [1,2], not [1]"},
		{withJSON(`{"ok":true}`), "undefined\n", "", 0, "output is missing"},
		{withJSON(`{"ok":false}`), `{"ok":false}`, "", 0, ""},
	} {
		run := localRun{Output: luaexec.Output{Stdout: c.stdout, Stderr: c.stderr}}
		if c.exit != 0 {
			run.failure = &luaexec.ExitError{Call: "lua test", Code: c.exit}
		}
		if got := outcome(judgeCall(project.Tool, c.test, run)); got != c.want {
			t.Errorf("%+v: got %q, want %q", run, got, c.want)
		}
	}
}

func TestAThrowThatLuaCLISwallowsFailsAPostprocessor(t *testing.T) {
	test := store.ToolTest{Input: []byte(`{"response":"Hi"}`)}
	for _, c := range []struct{ printed, result, want string }{
		{"TypeError: boom\n    at x\n", `"Hi"`, "the postprocessor threw: boom"},
		{"boom\n", `"Hi"`, "the postprocessor threw: boom"},
		{"", `"Hi"`, ""},
		{"Error: handled\n", `{"modifiedResponse":"Hi"}`, ""},
	} {
		stderr := startMark + "postprocessor...\nChannel: web\n" + c.printed +
			"\n✅ PostProcessor execution successful!"
		run := localRun{Output: luaexec.Output{Stdout: c.result, Stderr: stderr}}
		if got := outcome(judgeCall(project.Postprocessor, test, run)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAFlowThatReturnsAFailureMustExpectIt(t *testing.T) {
	run := localRun{Output: luaexec.Output{Stdout: `{"data":{"output":{"error":"declined"}}}`}}
	var got []string
	for _, test := range []store.FlowTest{
		{}, {Deny: []string{"review"}}, {Expect: store.Expect{JSON: []byte(`{"error":"declined"}`)}},
	} {
		got = append(got, outcome(judgeFlow(test, run)))
	}
	if diff := cmp.Diff([]string{"the workflow returned a failure: declined", "", ""}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func outcome(r store.Result) string {
	if r.NotRun != "" {
		return "not run: " + r.NotRun
	}
	return strings.Join(r.Problems, "; ")
}

func TestAFlowIsJudgedByItsExitCodeStepsAndOutput(t *testing.T) {
	out := luaexec.Output{Stdout: `{"data":{"error":{"message":"no stock"},"ledger":{"steps":{
  "pack[0]":{"status":"completed"},"pack[1]":{"status":"completed"},"conditional@1":{"status":"completed"},
  "flag":{"status":"skipped"},"pay":{"status":"failed"}}}}}`}
	test := store.FlowTest{ID: "t", Workflow: "w", Reaches: []string{"pack", "flag"}, Avoids: []string{"pay"}, Expect: store.Expect{Contains: []string{"paid"}}}
	want := store.Result{ID: "t", Name: "w", Error: "no stock", Reached: []string{"pack", "pay"}, Problems: []string{
		"the exit code is 4, not 0: no stock", "it did not reach flag", "it reached pay, which it must avoid", `the output lacks "paid"`,
	}}
	if diff := cmp.Diff(want, judgeFlow(test, localRun{out, &luaexec.ExitError{Code: 4}})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	out.Stderr = "unanswered: POST http://shop.test ECONNREFUSED\n"
	for name, r := range map[string]store.Result{
		"no run, though it is meant to fail": judgeFlow(store.FlowTest{ExitCode: 1}, localRun{failure: &luaexec.ExitError{Code: 1}}),
		"no list of steps":                   judgeFlow(store.FlowTest{Avoids: []string{"pay"}}, localRun{Output: luaexec.Output{Stdout: `{"data":{}}`}}),
		"an outage that the code hides":      judgeFlow(store.FlowTest{}, localRun{Output: out}),
		"the expected exit, by an outage":    judgeFlow(store.FlowTest{ExitCode: 4}, localRun{out, &luaexec.ExitError{Code: 4}}),
	} {
		if r.NotRun == "" {
			t.Errorf("%s was judged: %+v", name, r)
		}
	}
}

func TestAStepToAvoidMustExist(t *testing.T) {
	agent := Agent{lua: luaexec.Runner{Dir: t.TempDir()}}
	manifest := `{"primitives":[{"kind":"agent","name":"a"},
		{"kind":"workflow","name":"refund","graph":{"definition":{"graph":[{"type":"step","id":"pay"}]}}}]}`
	if err := host.WriteFile(agent.lua.Dir+"/dist-v2/manifest.json", []byte(manifest), host.Private); err != nil {
		t.Fatal(err)
	}
	var got store.Result
	agent.checkSteps(store.FlowTest{Workflow: "refund", Avoids: []string{"pay", "pya"}, Deny: []string{"ask"}}, &got)
	if diff := cmp.Diff([]string{"the workflow has no step pya", "the workflow has no step ask"}, got.Problems); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestARequestThatNoStubAnswersFailsThoughTheCodeHidesIt(t *testing.T) {
	request := func(method, url string, stub int) luaexec.Request {
		return luaexec.Request{Request: preload.Request{Method: method, URL: url}, Stub: stub}
	}
	requests := []luaexec.Request{
		request("POST", "https://pay.test/refunds", 1),
		request("PUT", "https://mail.test/", luaexec.Unmatched), request("CONNECT", "db.test:5432", luaexec.Unmatched),
	}
	var got store.Result
	judgeRequests(&got, []store.Stub{{Request: "GET *"}, {Request: "POST *"}}, requests)
	want := store.Result{Stubbed: []string{"POST https://pay.test/refunds"}, Unused: []string{"GET *"}, Problems: []string{
		"no stub matches PUT https://mail.test/, so it was not sent",
		"a socket to db.test:5432 was refused, since no stub can answer one",
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	stubbed := localRun{Output: luaexec.Output{Stderr: "unanswered: POST https://pay.test 503\n", Requests: requests}}
	if stubbed.outage("declined") == "" {
		t.Error("a stub for another request to the service hid its outage")
	}
}
