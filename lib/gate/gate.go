// Package gate is the body of the guarding hooks: it reads a call, has the
// policy judge it, keeps a record and a log, and answers in time whatever goes wrong.
//
// Failure has two sides. A crash or a hang must not let a deploy through, and
// must not lock the user out of ls. So on any failure of its own the gate
// blocks a call whose text names something guarded, asks about one whose text it
// never saw, and is silent on all others.
package gate

import (
	"cmp"
	"io"
	"os"
	"time"

	"lua-agent-builder/lib/decisions"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/lua"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/toolcall"
)

// A Client is the wire format of the program that runs the hook.
type Client interface {
	// Read decodes one call. It returns as soon as that ends, though the input stays open.
	Read(input io.Reader, env host.Env) (toolcall.Call, error)
	// Answer sends an answer, and returns the exit status.
	Answer(answer toolcall.Answer, stdout, stderr io.Writer) int
}

// A Process is everything that a hook takes from the one that it runs in.
type Process struct {
	Client         Client
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Environ        host.Env
}

// For returns the running process, as a hook of a client.
func For(client Client) Process { return Process{client, os.Stdin, os.Stdout, os.Stderr, os.Environ()} }

// Guard enforces every rule on a call, and returns the exit status.
func (p Process) Guard() int {
	call, result := p.decide(Judge)
	return p.Client.Answer(p.conclude(call, result), p.Stdout, p.Stderr)
}

// GuardOnly answers for one rule, as a second check beside Guard. It never asks,
// because the dialog shows one reason and that must be Guard's.
func (p Process) GuardOnly(rule policy.Rule) int {
	call, result := p.decide(Judge)
	own := result.Only(rule, Failed)
	if own.Decision < result.Decision && own.Decision != toolcall.Deny {
		return 0
	}
	answer := toolcall.Answer{Decision: own.Decision, Reason: p.cleaned(call, own).Reason()}
	return p.Client.Answer(answer, p.Stdout, p.Stderr)
}

// conclude logs and records a result, and returns its answer.
func (p Process) conclude(call toolcall.Call, result Result) toolcall.Answer {
	result.Verdict = p.cleaned(call, result.Verdict)
	p.log(call, result.Verdict)
	answer := toolcall.Answer{Decision: result.Decision, Reason: result.Reason()}
	record, err := p.record(call, result)
	if result.Decision != toolcall.Ask {
		return answer
	}
	if result.Has(lua.DeployConfirm) {
		answer.Reason += "\n" + p.preview(call, record)
	}
	const verify = "When it has ended, run `lua-builder deploy verify KIND [NAME]`."
	switch {
	case !record.GoesLive():
		return answer
	case call.Background:
		answer.Context = "No smoke check follows a background command. " + verify
	case err != nil:
		answer.Context = "No smoke check follows, because the plugin's state folder cannot be written. " + verify
	default:
		return answer
	}
	answer.Reason += "\n" + answer.Context
	return answer
}

func (p Process) cleaned(call toolcall.Call, verdict policy.Verdict) policy.Verdict {
	if verdict.Decision < toolcall.Ask {
		return verdict // nothing is repeated, so no credential need be looked up
	}
	return verdict.Cleaned(redact.New(p.Environ, call.Dir).Text)
}

// log notes the findings that decided a deny or an ask.
func (p Process) log(call toolcall.Call, verdict policy.Verdict) {
	const maxSteps = 12
	if verdict.Decision < toolcall.Ask {
		return
	}
	var entries []decisions.Entry
	deciding := verdict.Deciding()
	for _, f := range deciding[:min(len(deciding), policy.MaxShown)] {
		entries = append(entries, decisions.Entry{
			Time: time.Now().UTC().Truncate(time.Second), Project: cmp.Or(call.ProjectDir, call.Dir),
			Tool: call.Tool, Decision: verdict.Decision.String(), Rule: string(f.Code), Command: f.Subject,
			Route: f.Route[:min(len(f.Route), maxSteps)],
		})
	}
	_ = decisions.Append(p.Environ.StateDir(), entries...) // a full disk must not change the answer
}
