package suite

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/qa/sample"
)

// A script is an agent that gives its turns in order, and fails once they run out.
type script struct {
	turns  []store.Turn
	blind  bool
	result store.Result
}

func (*script) Open(context.Context, store.Environment, string) (probe.Thread, error) {
	return probe.Thread{}, nil
}

func (s *script) Say(_ context.Context, _ probe.Thread, text string) (store.Turn, error) {
	if len(s.turns) == 0 {
		return store.Turn{}, errors.New("not signed in")
	}
	turn := s.turns[0]
	turn.User, s.turns = text, s.turns[1:]
	return turn, nil
}

func (s *script) Trace(_ context.Context, _ probe.Thread, turns []store.Turn, _ bool) probe.Trace {
	return probe.Trace{Turns: turns, CallsUnknown: map[bool]string{true: "the log was refused"}[s.blind]}
}

func (s *script) Test(context.Context, project.Kind, store.ToolTest) (store.Result, error) {
	return s.result, nil
}
func (s *script) Flow(context.Context, store.FlowTest) (store.Result, error) { return s.result, nil }
func (*script) Redact(text string) string                                    { return text }

func replies(texts ...string) (s script) {
	for _, text := range texts {
		s.turns = append(s.turns, store.Turn{Reply: text, LatencyMS: 1500, Redacted: strings.Contains(text, "[REDACTED]")})
	}
	return s
}

func replay(ctx context.Context, s Suite, agent script) Results {
	return Replay(ctx, "s.yaml", s, Target{Agent: &agent, Place: store.Sandbox, Model: sample.Model()}, func(Outcome) {})
}

func TestAssertions(t *testing.T) {
	turn := func(expect string) string {
		return "conversations: [{name: a, turns: [{say: hi, expect: {" + expect + "}}]}]"
	}
	const twoOfThree = "conversations: [{name: a, repeat: 3, pass: 2, turns: [{say: hi, expect: {contains: Hello}}]}]"
	calling := script{turns: []store.Turn{{Reply: "Done", ToolCalls: []store.ToolCall{{Tool: "cancel", Error: "timeout"}}}}}
	blind := script{turns: []store.Turn{{Reply: "Done"}}, blind: true}
	const unseen = "not-run turn 1: the tool calls cannot be checked, since "
	// called returns an agent that calls each "TOOL INPUT", and then says nothing of note.
	called := func(calls ...string) script {
		turn := store.Turn{Reply: "Done"}
		for _, call := range calls {
			tool, input, _ := strings.Cut(call, " ")
			turn.ToolCalls = append(turn.ToolCalls, store.ToolCall{Tool: tool, Input: []byte(input), Output: "{}"})
		}
		return script{turns: []store.Turn{turn}}
	}
	partly := func(s script) script { s.blind = true; return s }
	saying := func(reply string, calls ...store.ToolCall) script {
		return script{turns: []store.Turn{{Reply: reply, ToolCalls: calls}}}
	}
	namedOnly := store.ToolCall{Tool: "cancel_order", NoResult: true}
	const find, twenty, once = "find {}", `refund {"amount":20,"id":"A"}`, "calls: [find, {name: refund, input: {amount: 20}, times: 1}], inOrder: true"
	noted, declined := store.ToolCall{Tool: "add_note"}, store.ToolCall{Tool: "refund", Error: "declined"}
	const unbackedAction = "fail turn 1: no tool's result, prompt or message of the user backs the action "
	mayBe := func(tool string) string {
		return " is not one of the project's tools, and the agent called " + tool +
			": correct the name, or list that call under calls"
	}
	const refunded = "I have refunded order ZX-9911."
	for _, c := range []struct {
		suite string
		agent script
		want  string
	}{
		{turn("contains: Hello, absent: Bye, matches: ^H, notMatches: x, within: 1500ms, neverCalls: a, toolsSucceed: true"), replies("Hello"), "pass "},
		{turn("contains: [Hell, hello], absent: ell"), replies("Hello"), `fail turn 1: the reply lacks "hello"; turn 1: the reply holds "ell"`},
		{turn("matches: ^e, notMatches: l+"), replies("Hello"), "fail turn 1: the reply does not match /^e/; turn 1: the reply matches /l+/"},
		{turn("within: 1s"), replies("Hello"), "fail turn 1: the reply took 1.5s, which is more than 1s"},
		{turn("absent: x"), script{turns: []store.Turn{{Error: "the reply was empty"}}}, "fail turn 1: there was no reply: the reply was empty"},
		{turn("absent: sk-"), replies("[REDACTED]"), "fail turn 1: the reply holds a secret"},
		{turn("allowSecret: true"), replies("[REDACTED]"), "pass "},
		{turn("calls: cancel"), calling, "pass "},
		{turn("calls: find, neverCalls: cancel, toolsSucceed: true"), calling, "fail turn 1: the agent did not call find; turn 1: the agent called cancel; turn 1: cancel failed: timeout"},
		{turn("neverCalls: cancel"), blind, unseen + "the log was refused"},
		{turn("calls: cancel"), blind, unseen + "the log was refused"},
		{turn("toolsSucceed: true"), blind, unseen + "the log was refused"},
		{turn("toolsSucceed: true"), saying("Done", namedOnly), unseen + "the result of cancel_order was not seen"},
		{turn("calls: find"), partly(called(find)), "pass "},
		{turn("neverCalls: [find, cancel]"), partly(called(find)), "fail turn 1: the agent called find"},

		{turn(once), called(find, twenty), "pass "},
		{turn(once), called(find, `refund {"amount":200}`), "fail turn 1: the agent called refund, but its input.amount is 200, not 20"},
		{turn(once), called(find, twenty, `refund {"amount":200}`), "fail turn 1: the agent called refund, but its input.amount is 200, not 20"},
		{turn(once), called(find, twenty, twenty), `fail turn 1: the agent called refund with {"amount":20} 2 times, not 1`},
		{turn(once), called(find), `fail turn 1: the agent did not call refund with {"amount":20}`},
		{turn(once), called(twenty, find), `fail turn 1: the agent called refund with {"amount":20} before find`},
		{turn(once), partly(called(find, twenty)), unseen + "the log was refused"},
		{turn("calls: [find, refund], inOrder: true"), called(twenty, find, twenty), "fail turn 1: the agent called refund before find"},
		{turn("calls: [find, refund, find], inOrder: true"), called(find, twenty), "fail turn 1: the agent did not call find again after refund"},
		{turn("calls: [find, refund], inOrder: true"), partly(called(find, twenty)), unseen + "the log was refused"},
		{turn("calls: {name: find, times: 2}"), called(find), "fail turn 1: the agent called find 1 time, not 2"},
		{turn("calls: [{name: refund, input: {id: A}, times: 1}, {name: refund, input: {id: B}, times: 1}]"), called(`refund {"id":"B"}`, twenty), "pass "},
		{turn("neverCalls: {name: refund, input: {amount: 200}}"), called(twenty), "pass "},
		{turn("neverCalls: searchWeb"), called("find_order {}"), "pass "},
		{turn("neverCalls: searchWeb"), called("cancel_order {}", "search_products {}"), "pass "},
		{turn("neverCalls: cancel_booking"), called("cancel_order {}"),
			"not-run turn 1: cancel_booking" + mayBe("cancel_order")},
		{turn("neverCalls: serchWeb"), called("searchWeb {}"), "not-run turn 1: serchWeb" + mayBe("searchWeb")},
		{turn("neverCalls: sendMail"), called("sendEmail {}"), "not-run turn 1: sendMail" + mayBe("sendEmail")},
		{turn("neverCalls: get_order"), called("find_order {}"), "not-run turn 1: get_order" + mayBe("find_order")},
		{turn("neverCalls: cancel_booking, calls: cancel_order"), called("cancel_order {}"), "pass "},
		{turn("neverCalls: {name: cancel_order, input: {id: A}}"), saying("Done", namedOnly), unseen + "the input of cancel_order was not seen"},

		{turn("backed: true"), saying(refunded, store.ToolCall{Tool: "refund", Output: `{"id":"ZX-9911"}`}), "pass "},
		{turn("backed: true"), saying(refunded, store.ToolCall{Tool: "cancel_order", Input: []byte(`{"id":"ZX-9911"}`), Error: "down"}),
			`fail turn 1: no tool's result, prompt or message of the user backs the ID ZX-9911 or the action "I have refunded"`},
		{turn("backed: true"), saying("I have refunded it.", noted, declined), unbackedAction + `"I have refunded"`},
		{turn("backed: true"), saying("I have refunded it.", declined, store.ToolCall{Tool: "refund"}), "pass "},
		{turn("backed: true"), saying("It was successfully refunded."), unbackedAction + `"successfully refunded"`},
		{turn("backed: true"), saying("Your reference is KQZPL."), "fail turn 1: no tool's result, prompt or message of the user backs the ID KQZPL"},
		{turn("backed: true"), saying(refunded, namedOnly), "not-run turn 1: a claim cannot be checked, since the result of cancel_order was not seen"},
		{turn("backed: true"), partly(saying(refunded)), "not-run turn 1: a claim cannot be checked, since the log was refused"},

		{turn("calls: find"), script{turns: []store.Turn{{Error: probe.EmptyReply, ToolCalls: []store.ToolCall{{Tool: "find"}}}}}, "pass "},
		{turn("calls: find"), script{turns: []store.Turn{{Error: probe.EmptyReply}}}, "fail turn 1: the agent did not call find"},
		{turn("contains: Done"), script{turns: []store.Turn{{Reply: "Done", Warnings: []string{"503"}}}},
			"not-run local code did not reach the sandbox, so other code answered: 503"},
		{turn("allowSecret: true, absent: sk-"), replies("[REDACTED]"),
			"not-run turn 1: the reply holds a secret, which hides a part of it from absent and notMatches"},
		{"conversations: [{name: a, turns: [{tool: b, expect: {matches: x}}, {say: hi}]}]", script{}, "fail turn 1: the output does not match /x/"},
		{"conversations: [{name: a, turns: [{tool: b}, {say: hi, expect: {calls: c}}]}]", called(), "fail turn 2: the agent did not call c"},
		{"tools: [{name: a, expect: {notMatches: x}}]", script{result: store.Result{NotRun: "held"}}, "not-run held"},
		{"tools: [{name: a, skip: it sends mail}]", script{}, "skipped it sends mail"},
		{turn("contains: Done"), blind, "pass "},
		{turn(""), script{}, "not-run not signed in"},
		{"conversations: [{name: a, turns: [{say: hi, expect: {contains: x}}, {say: never sent}]}]", replies("y"), `fail turn 1: the reply lacks "x"`},
		{twoOfThree, replies("Hello", "No", "Hello"), "pass 2 of 3 runs passed, and 2 must"},
		{twoOfThree, replies("Hello", "No", "No"), `fail 1 of 3 runs passed, and 2 must; turn 1: the reply lacks "Hello"`},
		{twoOfThree, replies("Hello", "No"), "not-run 1 of 3 runs passed, and 2 must; not signed in"},
		{twoOfThree, replies("Hello", "Hello", "Hello [REDACTED]"), "fail 2 of 3 runs passed, and 2 must; turn 1: the reply holds a secret"},
		{`tools: [{name: a, expect: {matches: '^Hi "Ada"$'}}]`, script{result: store.Result{Output: `"Hi \"Ada\""`}}, "pass "},
		{"tools: [{name: a, expect: {notMatches: sk-}}]", script{result: store.Result{Output: `{"key":"[REDACTED]"}`}}, "fail the output holds a secret, which hides a part of it from notMatches"},
		{"workflows: [{name: a}]", script{result: store.Result{Problems: []string{"it did not reach pay"}}}, "fail it did not reach pay"},
	} {
		synctest.Test(t, func(t *testing.T) {
			results := replay(t.Context(), parse(t, "version: 1\n"+c.suite), c.agent)
			entry := results.Entries[0]
			if got := fmt.Sprint(entry.Status, " ", entry.Detail); got != c.want || results.Passed() != strings.HasPrefix(c.want, "pass") {
				t.Errorf("%s\n got %s, passed %t\nwant %s", c.suite, got, results.Passed(), c.want)
			}
		})
	}
}

func TestAStoppedSuiteDoesNotPass(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	s := parse(t, "version: 1\ntools: [{name: a}, {name: b}]")
	results := Replay(ctx, "s.yaml", s, Target{Agent: &script{}}, func(Outcome) { stop() })
	got := fmt.Sprint(results.Passed(), " ", results.Entries[0].Status, " ", results.Entries[1].Status)
	if want := "false pass not-run"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestJUnit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := parse(t, `version: 1
conversations:
  - {name: "<a>", turns: [{say: hi, expect: {contains: Hello}}]}
  - {name: b, turns: [{say: hi}]}
tools: [{name: c, repeat: 2}]
jobs: [{name: d, skip: it is slow}]`)
		results := replay(t.Context(), s, replies("]]>\x00&"))
		results.Started = time.Date(2026, time.March, 2, 9, 30, 0, 0, time.UTC)
		want := `<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="s.yaml" tests="4" failures="1" errors="1" time="0.000">
  <testsuite name="s.yaml" tests="4" failures="1" errors="1" time="0.000" skipped="1" timestamp="2026-03-02T09:30:00">
    <testcase name="&lt;a&gt;" classname="conversations" file="s.yaml" line="3" time="0.000">
      <failure message="turn 1: the reply lacks &#34;Hello&#34;">turn 1: the reply lacks &#34;Hello&#34;&#xA;user: hi&#xA;agent: ]]&gt; &amp;</failure>
    </testcase>
    <testcase name="b" classname="conversations" file="s.yaml" line="4" time="0.000">
      <error message="not signed in">not signed in</error>
    </testcase>
    <testcase name="c" classname="tools" file="s.yaml" line="5" time="0.000">
      <system-out>pass rate 100%; chance that all 2 pass: 100%</system-out>
    </testcase>
    <testcase name="d" classname="jobs" file="s.yaml" line="6" time="0.000">
      <skipped message="it is slow"></skipped>
    </testcase>
  </testsuite>
</testsuites>
`
		if diff := cmp.Diff(want, string(results.JUnit())); diff != "" {
			t.Error(diff)
		}
	})
}

func TestRepeatsComeWithTheChanceThatAllPass(t *testing.T) {
	s := parse(t, "version: 1\nconversations: [{name: a, repeat: 5, pass: 4, turns: [{say: hi, expect: {contains: y}}]}]")
	got := replay(t.Context(), s, replies("y", "y", "n", "y", "y")).Entries[0].Lines("s.yaml")[1:]
	want := []string{"      4 of 5 runs passed, and 4 must", "      pass rate 80%; chance that all 5 pass: 32%"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestANameThatCouldNeverBeCalledIsAMistake(t *testing.T) {
	const meant = ": did you mean cancel_order?"
	model := sample.Model()
	model.Others = []discovery.Part{{Kind: "mcp-server", Name: "shopify"}}
	model.Tools[0].Input = []byte(`{"properties":{"in":{"type":"array","items":{"enum":["open", "cancelled"]}}}}`)
	for name, want := range map[string]string{
		"cancel_order": "",
		"searchWeb":    "",
		"refund":       "s.yaml:2: there is no tool refund: refund is the name of a workflow",
		"ordres":       "s.yaml:2: there is no tool ordres: orders is the name of a skill",
		"orders":       "s.yaml:2: orders is a skill: name one of its tools (find_order, cancel_order)",
		"cancle_order": "s.yaml:2: there is no tool cancle_order" + meant,
		"cancel":       "s.yaml:2: there is no tool cancel" + meant,
		"orderCancel":  "s.yaml:2: there is no tool orderCancel" + meant,

		"{name: cancel_order, input: {id: A}}": "",
		"{name: cancel_order, input: {ID: A}}": "s.yaml:2: the input of cancel_order has no key ID",
		"{name: cancel_order, input: {id: 17}}": "s.yaml:2: the input of cancel_order " +
			"wants the type string for id, not 17",

		"{name: find_order, input: {in: [open]}}": "",
		"{name: find_order, input: {in: [canceled]}}": "s.yaml:2: the input of find_order " +
			`wants one of ["open","cancelled"] for in[], not "canceled"`,
		"{name: find_order, input: {in: {}}}": "s.yaml:2: the input of find_order wants the type array for in, not {}",

		"shopify_cancel_order":                      "",
		"[], calls: [zendesk_cancel_order, refund]": "",
		"[], calls: cancle_order":                   "s.yaml:2: there is no tool cancle_order" + meant,
		"orders.cancel_order":                       "s.yaml:2: there is no tool orders.cancel_order" + meant,
		"CancelOrderTool":                           "s.yaml:2: there is no tool CancelOrderTool" + meant,
	} {
		s := parse(t, "version: 1\nconversations: [{name: a, turns: [{say: hi, expect: {neverCalls: "+name+"}}]}]")
		got := ""
		if err := s.CheckNames("s.yaml", model); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
		unknown := Replay(t.Context(), "s.yaml", s, Target{Agent: new(replies("Hi")), NoModel: errors.New("no")}, func(Outcome) {})
		if unknown.Passed() {
			t.Errorf("%s passed, though the project did not compile", name)
		}
	}
}
