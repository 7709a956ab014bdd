package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/qa/sample"
	"lua-agent-builder/test/rig"
)

// judged runs a suite, and checks that the console, the JSON and the JUnit file each have the entries that are wanted.
// Each is written "STATUS LABEL: the start of its detail".
func judged(t *testing.T, r *rig.Rig, suite string, want ...string) gjson.Result {
	t.Helper()
	r.Write("suite.yaml", "version: 1\n"+suite)
	out := r.Builder("qa", "run", "suite.yaml", "--json", "--junit", "qa.xml")
	results, cases := gjson.Parse(out.Stdout), junitCases(t, r.Read("qa.xml"))
	var got []string
	for i, entry := range results.Get("entries").Array() {
		status, name, detail := entry.Get("status").Str, entry.Get("name").Str, entry.Get("detail").Str
		line := strings.ReplaceAll(fmt.Sprintf("%s %s: %s", status, name, detail), r.Platform.URL, "PLATFORM")
		if i < len(want) && strings.HasPrefix(line, want[i]) {
			line = want[i]
		}
		got = append(got, line)
		words := map[string][2]string{"pass": {"PASS ", ""}, "fail": {"FAIL ", ", failure: "},
			"not-run": {"ERROR", ", error: "}, "skipped": {"SKIP ", ", skipped: "}}[status]
		if cases[i] != name+words[1]+detail ||
			!strings.Contains(out.Stderr, words[0]+" "+entry.Get("kind").Str+" "+name) {
			t.Errorf("%s is %q in JUnit, and the console has:\n%s", line, cases[i], out.Stderr)
		}
		place := fmt.Sprintf("suite.yaml:%d: %s", entry.Get("line").Int(), detail)
		if status == "fail" && !strings.Contains(out.Stderr, place) {
			t.Errorf("the console lacks %s:\n%s", place, out.Stderr)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" || out.Exit != 1 {
		t.Errorf("exit %d (-want +got):\n%s\n%s", out.Exit, diff, out.Stderr)
	}
	return results
}

func TestAChatPassesOnlyOnWhatWasSeen(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Platform.Edit(func(a *fakeplatform.Agent) { a.Logging.Delay = 3 * time.Second })
	r.Platform.OnChat(func(turn fakeplatform.Turn) fakeplatform.Reply {
		switch turn.Text {
		case "Refund it":
			return fakeplatform.Reply{Text: "I have refunded order ZX-9911.", Calls: []fakeplatform.ToolCall{
				{Name: rig.Tool, Input: `{"order":"ZX-9911","name":"Bob"}`,
					Result: `{"success":false,"message":"declined"}`},
			}}
		case "Refund twice", "Say nothing":
			pay := fakeplatform.ToolCall{Name: rig.Tool, Input: `{"name":"Ada"}`, Result: `{"id":"RF-1"}`}
			text := map[string]string{"Refund twice": "It is RF-1. I have refunded it."}[turn.Text]
			return fakeplatform.Reply{Text: text, Calls: []fakeplatform.ToolCall{pay, pay, {Name: "add_note"}}}
		case "No logs": // and no upload for the chat after it
			r.Platform.Inject(fakeplatform.Fault{Match: "/logs$", Status: 403})
			r.Platform.Inject(fakeplatform.Fault{Match: "^(POST|PUT) .*/sandbox", Status: 503})
		}
		return fakeplatform.Reply{Text: "Hello"}
	})
	r.Setenv(probe.LogDelayVariable, "5s")
	results := judged(t, r, `conversations:
  - name: late rows
    turns:
      - say: Refund it
        expect: {calls: {name: greet, input: {name: Ada}}, neverCalls: greet, toolsSucceed: true, backed: true}
  - name: count
    turns: [{say: Refund twice, expect: {calls: {name: greet, times: 1}, backed: true}}]
  - name: order, and no reply
    turns: [{say: Say nothing, expect: {calls: [add_note, {name: greet, times: 2}], inOrder: true}}]
  - {name: left for later, skip: it is slow, turns: [{say: Never sent}]}
  - {name: refused logs, turns: [{say: No logs, expect: {neverCalls: greet}}]}
  - {name: no upload, turns: [{say: Hi, expect: {contains: Hello}}]}
`,
		`fail late rows: turn 1: the agent called greet, but its input.name is "Bob", not "Ada"; `+
			"turn 1: the agent called greet; turn 1: greet failed: declined; "+
			"turn 1: no tool's result, prompt or message of the user backs the ID ZX-9911 "+
			`or the action "I have refunded"`,
		"fail count: turn 1: the agent called greet 2 times, not 1; "+
			`turn 1: no tool's result, prompt or message of the user backs the action "I have refunded"`,
		"fail order, and no reply: turn 1: the agent called greet before add_note",
		"skipped left for later: it is slow",
		"not-run refused logs: turn 1: the tool calls cannot be checked, since the agent's log cannot be read",
		"not-run no upload: local code did not reach the sandbox")
	if problems := results.Get("entries.1.runs.0.problems"); len(problems.Array()) != 2 {
		t.Errorf("an ID that a tool returned is not backed: %s", problems)
	}

	chats := len(r.Platform.Turns())
	r.Write("suite.yaml", `version: 1
conversations:
  - {name: a, turns: [{say: Hi, expect: {neverCalls: [gret, greeter, {name: greet, input: {person: Ada}}]}}]}
  - {name: b, turns: [{say: Hi, expect: {neverCalls: {name: greet, input: {name: 17}}}}]}
`)
	out := r.Builder("qa", "run", "suite.yaml", "--junit", "qa.xml")
	for _, mistake := range []string{
		"did you mean greet?", "greeter is a skill", "greet has no key person", "the type string for name, not 17",
	} {
		if !strings.Contains(out.Stderr, mistake) || out.Exit != 2 || len(r.Platform.Turns()) > chats {
			t.Errorf("want a refusal with %q, got %+v", mistake, out)
		}
	}
	if _, err := os.Stat(r.Path("qa.xml")); err == nil {
		t.Error("the earlier run's JUnit file stands for the refused one")
	}
}

// localAgent has a tool that looks up an order or deletes it, and one of each other kind that runs locally.
const localAgent = `import { LuaAgent, LuaSkill, LuaTool, LuaWebhook,
  LuaJob, PreProcessor, PostProcessor, Data } from 'lua-cli';
import { z } from 'zod';
export class Order implements LuaTool {
  name = 'order'; description = 'd'; inputSchema = z.object({});
  async execute(input: any) {
    if (input.cancel) return { ok: true, deleted: await Data.delete('orders', input.cancel) };
    if (input.list) return Data.get(input.list).catch(() => Data.get(input.list)).then(() => 'some', () => 'none');
    if (!input.id) return { error: 'give an id' };
    return Data.getEntry('orders', input.id).catch(() => ({ error: 'no such order' }));
  }
}
export const greeter = new LuaSkill({ name: 'greeter', description: 'd', context: 'c', tools: [new Order()] });
export const payments = new LuaWebhook({ name: 'payments', description: 'd',
  execute: async (e: any) => ({ received: e.body.id }) });
export const nightly = new LuaJob({ name: 'nightly', description: 'd', schedule: { type: 'interval', seconds: 3600 },
  execute: async () => { throw new Error('no report'); } });
export const spam = new PreProcessor({ name: 'spam', description: 'd',
  execute: async (_: any, messages: any) => ({ action: 'block', response: messages[0].text }) });
export const sign = new PostProcessor({ name: 'sign', description: 'd',
  execute: async (_: any, __: any, response: string) => { throw new Error('cannot sign ' + response); } });
export const agent = new LuaAgent({ name: 'a', persona: 'p', skills: [greeter], webhooks: [payments], jobs: [nightly],
  preProcessors: [spam], postProcessors: [sign] });
`

func TestEachKindRunsLocallyAndPassesOnlyOnWhatWasSeen(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("src/index.ts", localAgent)
	r.Platform.Inject(fakeplatform.Fault{Match: "^GET .*/custom-data/orders", Status: 503})
	r.Platform.Inject(fakeplatform.Fault{Match: "^GET .*/flaky", Status: 401, Times: 1})
	r.Platform.Inject(fakeplatform.Fault{Match: "^GET .*/flaky", Status: 200, Body: `{"success":true,"data":{}}`})
	results := judged(t, r, `conversations:
  - {name: a returned error, turns: [{tool: order}, {say: Never sent}]}
tools:
  - name: order
    cases:
      - {label: an outage, input: {id: A-17}, expect: {rejects: true}}
      - label: a stub
        input: {cancel: A-17}
        stubs: [{request: "DELETE */custom-data/orders/*", reply: {success: true, data: {n: 1}}}, {request: POST *}]
        expect: {json: {ok: true}}
      - {label: a hidden outage, input: {list: orders}, expect: {contains: none}}
      - {label: a retry, input: {list: flaky}, expect: {contains: some}}
webhooks: [{name: payments, input: {body: {id: evt_1}}, expect: {json: {received: evt_1}}}]
jobs: [{name: nightly}]
preprocessors: [{name: spam, input: {message: buy}, expect: {json: {action: block, response: buy}}}]
postprocessors: [{name: sign, input: {response: Hi}, expect: {json: Hi}}]
`,
		"fail a returned error: turn 1: the tool returned a failure: give an id",
		"not-run an outage: a GET request to PLATFORM ended in 503",
		"pass a stub: ",
		"not-run a hidden outage: a GET request to PLATFORM ended in 503, and the code went on", "pass a retry: ",
		"pass payments: ", "fail nightly: the job threw: no report", "pass spam: ",
		`fail sign: the postprocessor threw: cannot sign Hi; output is {"status":"error"`)
	got := results.Get("entries.2.runs.0.[stubbed.#,unusedStubs]|@ugly").Raw
	if sent := r.Platform.Matching("^DELETE |/chat/"); len(sent) > 0 || got != `[1,["POST *"]]` {
		t.Errorf("the platform got %v, and the results have %s", sent, got)
	}
}

func TestAHeldTestIsNotRunAndOneYesRunsThePlansTests(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	s := qaScript{r}
	r.Write("src/index.ts", strings.Replace(localAgent, "name = 'order'", "name = 'cancel_order'", 1))
	r.Platform.Inject(fakeplatform.Fault{Match: "^DELETE ", Status: 200, Body: `{"success":true,"data":{}}`})
	plan := sample.Plan(store.Smoke)
	plan.ToolTests[0].Skip, plan.FlowTests[0].Skip = "not in this project", "not in this project"
	plan.ToolTests[1].Input = json.RawMessage(`{"cancel":"A-17"}`)
	planned(t, r, store.Smoke)
	r.Builder("qa", "gate", "environment").OK()
	r.Builder("qa", "plan", "--data", qaJSON(plan)).OK()
	r.Builder("qa", "gate", "plan").OK()

	forReal := rig.Bash("LUA_DEPLOY_CONFIRMED=1 " + s.line("test", "--timeout", "590"))
	session := r.Claude(rig.Session{Calls: []rig.Call{s.call("test"), s.call("status"), forReal.Yes()}})
	got := []string{
		printed(session.Calls[0].Output).Get("[ok,results.0.passed,results.0.held]").Raw,
		printed(session.Calls[1].Output).Get("{tests,held}|@ugly").Raw,
		printed(session.Calls[2].Output).Get("[ok,results.0.passed]").Raw,
		fmt.Sprint(len(session.Dialogs()), " dialog, ", len(r.Platform.Matching("^DELETE ")), " delete"),
	}
	want := []string{"[false,false,true]", `{"held":["cancel_order-valid"]}`, "[true,true]", "1 dialog, 1 delete"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s\n%+v", diff, session.Calls)
	}
}
