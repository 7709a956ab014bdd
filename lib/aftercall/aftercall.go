// Package aftercall starts what follows a shell command, if its record calls for that. It
// runs after every command, so it leaves the work itself to lua-builder.
package aftercall

import (
	"slices"
	"time"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/handoff"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// SmokeLimit is how long a smoke check may take. hooks.json allows a little more.
const SmokeLimit = 100 * time.Second

// Smoke returns the report on a command that may have made something live, for the
// model and the user. It is "" if no check was due.
func Smoke(env host.Env, call toolcall.Call, record toolcall.Record) string {
	if !record.GoesLive() && (len(record.Asked) == 0 || len(backstop.Ran(env, call)) == 0) {
		return ""
	}
	report, err := handoff.Judged{Call: call, Record: record}.Report(env, "smoke", SmokeLimit)
	if err != nil {
		return Skipped("it failed or ran out of time", "deploy verify KIND [NAME]")
	}
	return report
}

// Skipped says why there was no check, and which arguments of lua-builder make it.
func Skipped(why, verify string) string {
	return "The deploy check was skipped: " + why + ". Once the command has ended, run `lua-builder " + verify +
		"` in the agent's project."
}

// Compiled returns a note on what a command has built, or "".
func Compiled(env host.Env, call toolcall.Call, record toolcall.Record) string {
	const limit = 5 * time.Second
	compiles := func(run toolcall.Run) bool { return run.Verb == "compile" }
	if call.Background || !slices.ContainsFunc(record.Runs, compiles) {
		return ""
	}
	note, _ := handoff.Judged{Call: call, Record: record}.Report(env, "compile-summary", limit) // it is only a note
	return note
}
