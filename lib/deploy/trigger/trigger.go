// Package trigger decides whether a command that has run may have made something
// live, and if so hands it to lua-builder for the smoke check. It runs after every
// shell command, so it links no more than the gate does.
package trigger

import (
	"slices"
	"time"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
)

// Limit is how long a smoke check may take. hooks.json allows a little more.
const Limit = 100 * time.Second

// Smoke is the body of the hook, and returns its exit status. The command has
// already run, so nothing that goes wrong here is a reason to block.
func Smoke(p gate.Process) (status int) {
	defer func() { _ = recover() }() // Go would exit 2, which the client shows as a block
	payload, err := hook.Read(p.Stdin)
	if err != nil {
		return 0
	}
	payload.Dir = takeStart(payload, p.Environ)
	if !slices.ContainsFunc(gate.Calls(payload, p.Environ), gate.GoesLive) {
		return 0
	}
	reply, err := p.Handoff("smoke", payload, Limit)
	if err != nil {
		return Unchecked("it failed or ran out of time", "deploy verify KIND [NAME]").Write(payload.Event, p.Stdout, p.Stderr)
	}
	_, _ = p.Stdout.Write(reply) // there is no one else to tell
	return 0
}

// Unchecked tells the model and the user why there was no check, and which arguments of lua-builder make it.
func Unchecked(why, verify string) hook.Reply {
	text := "The deploy check was skipped: " + why + ". Once the command has ended, run `lua-builder " + verify + "` in the agent's project."
	return hook.Reply{Context: text, Message: text}
}
