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

	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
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

func (s *script) Trace(_ context.Context, _ probe.Thread, turns []store.Turn) probe.Trace {
	return probe.Trace{Turns: turns, CallsKnown: !s.blind}
}

func (s *script) Tool(context.Context, store.ToolTest) (store.Result, error) { return s.result, nil }
func (s *script) Flow(context.Context, store.FlowTest) (store.Result, error) { return s.result, nil }
func (*script) Redact(text string) string                                    { return text }

func replies(texts ...string) (s script) {
	for _, text := range texts {
		s.turns = append(s.turns, store.Turn{Reply: text, LatencyMS: 1500, Redacted: strings.Contains(text, "[REDACTED]")})
	}
	return s
}

func replay(ctx context.Context, s Suite, agent script) Results {
	return Replay(ctx, "s.yaml", s, &agent, store.Sandbox, func(Outcome) {})
}

func TestAssertions(t *testing.T) {
	turn := func(expect string) string {
		return "conversations: [{name: a, turns: [{say: hi, expect: {" + expect + "}}]}]"
	}
	const twoOfThree = "conversations: [{name: a, repeat: 3, pass: 2, turns: [{say: hi, expect: {contains: Hello}}]}]"
	calling := script{turns: []store.Turn{{Reply: "Done", ToolCalls: []store.ToolCall{{Tool: "cancel", Error: "timeout"}}}}}
	blind := script{turns: []store.Turn{{Reply: "Done"}}, blind: true}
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
		{turn("neverCalls: cancel"), blind, "not-run " + errCallsUnknown.Error()},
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
	results := Replay(ctx, "s.yaml", s, &script{}, store.Sandbox, func(Outcome) { stop() })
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
tools: [{name: c, repeat: 2}]`)
		results := replay(t.Context(), s, replies("]]>\x00&"))
		results.Started = time.Date(2026, time.March, 2, 9, 30, 0, 0, time.UTC)
		want := `<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="s.yaml" tests="3" failures="1" errors="1" time="0.000">
  <testsuite name="s.yaml" tests="3" failures="1" errors="1" time="0.000" timestamp="2026-03-02T09:30:00">
    <testcase name="&lt;a&gt;" classname="conversations" file="s.yaml" line="3" time="0.000">
      <failure message="turn 1: the reply lacks &#34;Hello&#34;">turn 1: the reply lacks &#34;Hello&#34;&#xA;user: hi&#xA;agent: ]]&gt; &amp;</failure>
    </testcase>
    <testcase name="b" classname="conversations" file="s.yaml" line="4" time="0.000">
      <error message="not signed in">not signed in</error>
    </testcase>
    <testcase name="c" classname="tools" file="s.yaml" line="5" time="0.000"></testcase>
  </testsuite>
</testsuites>
`
		if diff := cmp.Diff(want, string(results.JUnit())); diff != "" {
			t.Error(diff)
		}
	})
}
