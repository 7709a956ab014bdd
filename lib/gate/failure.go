package gate

import (
	"errors"
	"slices"
	"time"

	"lua-agent-builder/lib/gate/stack"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/files"
	"lua-agent-builder/lib/policy/guards"
	"lua-agent-builder/lib/policy/helper"
	"lua-agent-builder/lib/policy/lua"
	"lua-agent-builder/lib/toolcall"
)

// Failed is the rule for the gate's own failure. No command can cause it.
var Failed = policy.Rule{
	Code: "GATE_FAILED", Decision: toolcall.Deny, Sentence: "%s %s.",
	When: "something guarded by name, and the gate itself failed",
}

// Terms is the one list of what the guards care about. hooks/fallback.sh is generated from it.
func Terms() policy.Terms { return slices.Concat(lua.Terms, files.Terms, guards.Terms, helper.Terms) }

// PathTerms are those that count in a file tool's path.
func PathTerms() policy.Terms {
	return slices.DeleteFunc(Terms(), func(term policy.Term) bool { return !term.InPaths })
}

// The time limits. Together with a preview they stay inside the timeout in hooks.json.
const (
	// inputTime is how long the payload may take to arrive.
	inputTime = 6 * time.Second
	// judgeTime is when an analysis that has not noticed its budget is given up.
	judgeTime = 3 * time.Second
	// tick is the step in which those are counted. Time in which the process stood still is one step.
	tick = 250 * time.Millisecond
	// maxTries is how often a call is judged, if the process stands still each time.
	maxTries = 3
)

// decide reads and judges a call, or else applies the rule for failure.
func (p Process) decide(judge func(policy.Request) Result) (toolcall.Call, Result) {
	input := &watchedInput{from: p.Stdin}
	call, _, err := await(inputTime, func() (toolcall.Call, error) { return input.read(p.Client, p.Environ) })
	var result Result
	// The analysis goes by the clock, so after a pause it has given up on what it could have followed.
	for tries, paused := 0, err == nil; paused && tries < maxTries; tries++ {
		result, paused, err = await(judgeTime, func() (Result, error) { return judge(Request(call, p.Environ)), nil })
	}
	if err == nil {
		return call, result
	}
	const again = "Send it again, as a short call of its own. " +
		"If that fails too, `lua-builder doctor` says what is wrong."
	var f policy.Finding
	switch seen := input.seen(); {
	case seen.tooLarge && (seen.named || !seen.whole):
		f = policy.NotChecked("", "it is larger than 4 MB")
	case seen.named:
		f = Failed.On("the call", "names something that is guarded, and the gate could not check it: "+err.Error()).
			Try(again)
	case !seen.any: // not a deny, which would lock the user out if the client changed its format
		f = policy.NotChecked("", "the gate never saw its text: "+err.Error()).Try(again)
	default:
		return call, Result{}
	}
	return call, Result{Verdict: policy.Of(Request(call, p.Environ).Call, f)}
}

// await returns what work does, unless that crashes or runs past a limit. paused
// says whether the process stood still meanwhile, as under SIGSTOP or on a sleeping laptop.
func await[T any](limit time.Duration, work func() (T, error)) (value T, paused bool, err error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		stack.Grow()
		o := outcome{err: errors.New("it crashed")}
		defer func() {
			_ = recover() // Go would exit 2, which blocks every command
			done <- o
		}()
		o.value, o.err = work()
	}()
	for range limit / tick {
		began := time.Now()
		select {
		case o := <-done:
			return o.value, paused || time.Since(began) > 3*tick, o.err
		case <-time.After(tick):
			paused = paused || time.Since(began) > 3*tick
		}
	}
	return value, paused, errors.New("it ran out of time")
}
