// Package trigger starts the smoke check after a command whose record says that it
// may have made something live. It runs after every shell command, so it leaves
// the check itself to lua-builder.
package trigger

import (
	"time"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// Limit is how long a smoke check may take. hooks.json allows a little more.
const Limit = 100 * time.Second

// Check returns the report on a command that has run, for the model and the
// user. It is "" if no check was due.
func Check(env host.Env, call toolcall.Call) string {
	record, _ := toolcall.Find(env, call)
	if record = gate.AsRun(env, call, record); !record.GoesLive() {
		return ""
	}
	report, err := gate.Judged{Call: call, Record: record}.Handoff(env, "smoke", Limit)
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
