package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/lib/redact"
)

// An assertion passes, fails, or cannot be judged because its evidence was not
// seen. A function here returns the failures, and an error for the third case.

// try stops at the first reply that fails, since the later messages assume that one.
func (c Conversation) try(ctx context.Context, to Target) (try Try, err error) {
	if to.Model == nil && c.needsModel() {
		return try, fmt.Errorf("the project's tools are not known: %w", to.NoModel)
	}
	thread, err := to.Open(ctx, store.Environment{Place: to.Place}, "suite")
	for i := 0; err == nil && i < len(c.Turns) && len(try.Problems) == 0; i++ {
		err = c.Turns[i].take(ctx, to, thread, i+1, &try)
	}
	if err != nil || len(try.Problems) > 0 || !slices.ContainsFunc(c.Turns, Turn.watchesCalls) {
		return try, err
	}
	trace := to.Trace(ctx, thread, try.Turns, true)
	try.Turns = trace.Turns
	for i, turn := range try.Turns {
		expected := c.Turns[turn.Number-1]
		ofCalls, unseenCalls := expected.ofCalls(turn.ToolCalls, trace.CallsUnknown)
		ofClaims, unseenResults := expected.ofClaims(to.Model, try.Turns[:i+1], trace.CallsUnknown)
		warnings, unseenNames := expected.ofNames(to.Model, turn.ToolCalls)
		try.Problems = append(try.Problems, inTurn(turn.Number, append(ofCalls, ofClaims...))...)
		try.warnings = append(try.warnings, warnings...)
		if unseen := cmp.Or(unseenCalls, unseenResults, unseenNames); unseen != nil && err == nil {
			err = fmt.Errorf("turn %d: %w", turn.Number, unseen)
		}
	}
	return try, err
}

// take plays one turn of a conversation, and adds to the try what came of it.
func (t Turn) take(ctx context.Context, to Target, thread probe.Thread, number int, try *Try) error {
	if t.Tool != nil {
		local, err := t.Tool.try(ctx, to)
		try.Problems, try.Output, try.Held = inTurn(number, local.Problems), local.Output, local.Held
		try.Stubbed, try.Unused = append(try.Stubbed, local.Stubbed...), append(try.Unused, local.Unused...)
		return err
	}
	turn, err := to.Say(ctx, thread, t.Say)
	if err != nil {
		return err
	}
	if turn.Number = number; turn.Error == probe.EmptyReply && slices.ContainsFunc(t.Calls, Call.isWanted) {
		turn.Error = "" // to call the tool may be all that the agent has to do
	}
	try.Turns, try.leaked = append(try.Turns, turn), turn.Redacted && !t.AllowSecret
	if err := store.NotUploaded(turn); err != nil && !try.leaked {
		return err
	}
	try.Problems = inTurn(number, t.ofReply(turn))
	if turn.Redacted && len(t.Absent)+len(t.NotMatches) > 0 {
		return fmt.Errorf("turn %d: the reply holds a secret, which hides a part of it from absent and notMatches",
			number)
	}
	return nil
}

func inTurn(number int, problems []string) []string {
	for i, problem := range problems {
		problems[i] = fmt.Sprintf("turn %d: %s", number, problem)
	}
	return problems
}

func (t Turn) watchesCalls() bool {
	return len(t.Calls)+len(t.NeverCalls) > 0 || t.ToolsSucceed || t.Backed
}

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

func (t Turn) ofClaims(model *discovery.Model, turns []store.Turn, callsUnknown string) (problems []string, err error) {
	if !t.Backed {
		return nil, nil
	}
	for _, claim := range verdict.UnbackedClaims(model, turns) {
		if claim.Turn == turns[len(turns)-1].Number {
			problems = append(problems, claim.Reason)
		}
	}
	for _, turn := range turns {
		if i := slices.IndexFunc(turn.ToolCalls, func(c store.ToolCall) bool { return c.NoResult }); i >= 0 {
			callsUnknown = cmp.Or(callsUnknown, "the result of "+turn.ToolCalls[i].Tool+" was not seen")
		}
	}
	if len(problems) > 0 && callsUnknown != "" {
		return nil, errors.New("a claim cannot be checked, since " + callsUnknown)
	}
	return problems, nil
}

func (t Tool) try(ctx context.Context, to Target) (Try, error) {
	test := store.ToolTest{ID: t.Label, Tool: t.Name, Case: store.Valid, Input: t.Input}
	test.Expect, test.Stubs = store.Expect{Contains: t.Contains, Absent: t.Absent, JSON: t.JSON}, t.Stubs
	if t.Rejects {
		test.Case = store.Invalid
	}
	return t.ofResult(to.Test(ctx, t.kind(), test))
}

func (w Workflow) try(ctx context.Context, to Target) (Try, error) {
	return w.ofResult(to.Flow(ctx, w.test()))
}

func (w Workflow) test() store.FlowTest {
	return store.FlowTest{
		ID: w.Label, Workflow: w.Name, Input: w.Input, Approve: w.Approve, Deny: w.Deny,
		StepOutputs: w.StepOutputs, Signals: w.Signals, ExitCode: w.ExitCode, Reaches: w.Reaches, Avoids: w.Avoids,
		Expect: store.Expect{Contains: w.Contains, Absent: w.Absent, JSON: w.JSON}, Local: store.Local{Stubs: w.Stubs},
	}
}

// ofResult adds the patterns to what package probe has checked of a local run.
func (t Text) ofResult(result store.Result, err error) (Try, error) {
	try := Try{Output: result.Output, Stubbed: result.Stubbed, Unused: result.Unused, Held: result.Held}
	if err != nil {
		return try, err
	} else if result.NotRun != "" {
		return try, errors.New(result.NotRun)
	}
	output := result.Output
	if value := gjson.Parse(output); value.Type == gjson.String {
		output = value.Str
	}
	try.Problems = slices.Concat(result.Problems, t.ofPatterns("output", output))
	if len(t.NotMatches) > 0 && strings.Contains(output, redact.Mark) {
		try.Problems = append(try.Problems, "the output holds a secret, which hides a part of it from notMatches")
	}
	return try, nil
}
