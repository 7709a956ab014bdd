package suite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/redact"
)

// logLag is how long the platform gets to record the tool calls of a conversation's last turn.
const logLag = 2 * time.Second

var errCallsUnknown = errors.New("the tool calls could not be read from the thread's history or the agent's logs")

// play stops at the first reply that fails, since the later messages assume that one.
func (c Conversation) play(ctx context.Context, agent Agent, place store.Place) (try Try, err error) {
	thread, err := agent.Open(ctx, store.Environment{Place: place}, "suite")
	if err != nil {
		return try, err
	}
	for i, expected := range c.Turns {
		turn, err := agent.Say(ctx, thread, expected.Say)
		if err != nil {
			return try, err
		}
		turn.Number = i + 1
		try.Turns, try.leaked = append(try.Turns, turn), turn.Redacted && !expected.AllowSecret
		if try.Problems = inTurn(turn, expected.ofReply(turn)); len(try.Problems) > 0 {
			return try, nil
		}
	}
	if !slices.ContainsFunc(c.Turns, Turn.watchesCalls) {
		return try, nil
	}
	select {
	case <-time.After(logLag):
	case <-ctx.Done():
	}
	trace := agent.Trace(ctx, thread, try.Turns)
	try.Turns = trace.Turns
	for i, turn := range try.Turns {
		if c.Turns[i].watchesCalls() && len(turn.ToolCalls) == 0 && !trace.CallsKnown {
			return try, errCallsUnknown
		}
		try.Problems = append(try.Problems, inTurn(turn, c.Turns[i].ofCalls(turn.ToolCalls))...)
	}
	return try, nil
}

func inTurn(turn store.Turn, problems []string) []string {
	for i, problem := range problems {
		problems[i] = fmt.Sprintf("turn %d: %s", turn.Number, problem)
	}
	return problems
}

func (t Turn) watchesCalls() bool { return len(t.Calls)+len(t.NeverCalls) > 0 || t.ToolsSucceed }

func (t Turn) ofReply(turn store.Turn) (problems []string) {
	// The reply is already redacted, so `absent` could not see a secret in it.
	if turn.Redacted && !t.AllowSecret {
		problems = append(problems, "the reply holds a secret")
	}
	if turn.Error != "" {
		return append(problems, "there was no reply: "+turn.Error)
	}
	for _, part := range t.Contains {
		if !strings.Contains(turn.Reply, part) {
			problems = append(problems, fmt.Sprintf("the reply lacks %q", part))
		}
	}
	for _, part := range t.Absent {
		if strings.Contains(turn.Reply, part) {
			problems = append(problems, fmt.Sprintf("the reply holds %q", part))
		}
	}
	problems = append(problems, t.ofPatterns("reply", turn.Reply)...)
	if took := time.Duration(turn.LatencyMS) * time.Millisecond; t.Within > 0 && took > t.Within {
		problems = append(problems, fmt.Sprintf("the reply took %s, which is more than %s", took, t.Within))
	}
	return problems
}

func (t Turn) ofCalls(calls []store.ToolCall) (problems []string) {
	called := func(name string) bool {
		return slices.ContainsFunc(calls, func(call store.ToolCall) bool { return call.Tool == name })
	}
	for _, name := range t.Calls {
		if !called(name) {
			problems = append(problems, "the agent did not call "+name)
		}
	}
	for _, name := range t.NeverCalls {
		if called(name) {
			problems = append(problems, "the agent called "+name)
		}
	}
	for _, call := range calls {
		if t.ToolsSucceed && call.Error != "" {
			problems = append(problems, call.Tool+" failed: "+call.Error)
		}
	}
	return problems
}

func (t Text) ofPatterns(what, text string) (problems []string) {
	for _, pattern := range t.Matches {
		if !pattern.MatchString(text) {
			problems = append(problems, fmt.Sprintf("the %s does not match /%s/", what, pattern))
		}
	}
	for _, pattern := range t.NotMatches {
		if pattern.MatchString(text) {
			problems = append(problems, fmt.Sprintf("the %s matches /%s/", what, pattern))
		}
	}
	return problems
}

// ofResult adds the patterns to what package probe has checked of a tool or a workflow.
func (t Text) ofResult(result store.Result) Try {
	text := result.Output
	if value := gjson.Parse(text); value.Type == gjson.String {
		text = value.Str
	}
	problems := slices.Concat(result.Problems, t.ofPatterns("output", text))
	if len(t.NotMatches) > 0 && strings.Contains(text, redact.Mark) {
		problems = append(problems, "the output holds a secret, which hides a part of it from notMatches")
	}
	return Try{Problems: problems, Output: result.Output}
}
