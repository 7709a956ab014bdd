package gate

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/declared"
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
	// analysisTime counts from the hook's start. It is far more than the analysis needs
	// to spend its steps, so that a busy machine gives the same verdict as an idle one.
	analysisTime = 9 * time.Second
	// leastTime is what an analysis still gets when a pause has used that up.
	leastTime = 1500 * time.Millisecond
	// graceTime is how long after its deadline an analysis is given up.
	graceTime = 1500 * time.Millisecond
)

// decide reads and judges a call, or else applies the rule for failure, and gives then the
// outcome once. The work stays on the caller's goroutine, since another would add a tenth to
// a hook's time. So if the work hangs, then is called beside it, and decide may never return.
func (p Process) decide(judge func(policy.Request) Result, then func(toolcall.Call, Result)) {
	var once sync.Once
	var decoded atomic.Pointer[toolcall.Call]
	decoded.Store(&toolcall.Call{})
	input := &watchedInput{from: p.Stdin, terms: sync.OnceValue(func() policy.Terms {
		return append(Terms(), declared.Terms(Request(*decoded.Load(), p.Environ).Dir, p.Environ)...)
	})}
	fail := func(cause string) {
		once.Do(func() { then(*decoded.Load(), p.failure(*decoded.Load(), input.seen(), cause)) })
	}
	start := time.Now()
	clock := startClock(inputTime, func() { fail("it ran out of time") })
	defer func() {
		if clock.stop(); recover() != nil { // Go would exit 2, which blocks every command
			fail("it crashed")
		}
	}()
	call, err := input.read(p.Client, p.Environ)
	if err != nil {
		fail("its input is damaged") // the decoder's message may quote it
		return
	}
	decoded.Store(&call)
	var result Result
	// The analysis goes by the wall clock, so a long pause makes it give up on what it could have followed.
	for range 2 {
		limit := max(analysisTime-time.Since(start), leastTime)
		clock.reset(limit + graceTime)
		request := requestWithin(limit, call, p.Environ)
		if result = judge(request); time.Now().Before(request.Deadline) || !clock.paused() {
			break
		}
	}
	clock.stop()
	once.Do(func() { then(call, result) })
}

// failure is the one rule for a call that could not be judged.
func (p Process) failure(call toolcall.Call, seen sighting, cause string) Result {
	const again = "Send it again, as a short call of its own. " +
		"If that fails too, `lua-builder doctor` says what is wrong."
	var f policy.Finding
	switch {
	case seen.tooLarge && (seen.named || !seen.whole):
		f = policy.NotChecked("", "it is larger than 4 MB")
	case seen.named:
		f = Failed.On("the call", "names something that is guarded, and the gate could not check it: "+cause).Try(again)
	case !seen.any: // not a deny, which would lock the user out if the client changed its format
		f = policy.NotChecked("", "the gate never saw its text: "+cause).Try(again)
	default:
		return Result{}
	}
	return Result{Verdict: policy.Of(Request(call, p.Environ).Call, f)}
}
