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
	"strings"
	"time"

	"lua-agent-builder/lib/decisions"
	_ "lua-agent-builder/lib/gate/startup" // prepares memory for the analysis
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

// Main is a guarding hook's whole life: it does what Guard does, and exits.
func Main(client Client, only ...policy.Rule) {
	Process{client, os.Stdin, os.Stdout, os.Stderr, os.Environ()}.guard(Judge, only, os.Exit)
}

// Guard judges a call, answers, and returns the exit status. If rules are given it
// answers only for those, as a second check beside the hook that enforces them all.
func (p Process) Guard(only ...policy.Rule) int {
	status := make(chan int, 1)
	go p.guard(Judge, only, func(code int) { status <- code })
	return <-status
}

func (p Process) guard(judge func(policy.Request) Result, only []policy.Rule, exit func(status int)) {
	p.decide(judge, func(call toolcall.Call, result Result) {
		// A crash from here on must leave the verdict as it is, and ls unblocked.
		answer := toolcall.Answer{Decision: result.Decision, Reason: "The gate failed to give its reason."}
		defer func() {
			_ = recover()
			exit(p.Client.Answer(answer, p.Stdout, p.Stderr))
		}()
		if len(only) == 0 {
			answer = p.conclude(call, result)
		} else {
			answer = p.second(call, result, only)
		}
	})
}

// second never asks, because the dialog shows one reason and that must be the main hook's.
func (p Process) second(call toolcall.Call, result Result, rules []policy.Rule) toolcall.Answer {
	own := result.Only(append(rules, Failed)...)
	if own.Decision < result.Decision && own.Decision != toolcall.Deny {
		return toolcall.Answer{}
	}
	return toolcall.Answer{Decision: own.Decision, Reason: p.cleaned(call, own).Reason()}
}

// conclude logs and records a result, and returns its answer.
func (p Process) conclude(call toolcall.Call, result Result) toolcall.Answer {
	result.Verdict = p.cleaned(call, result.Verdict)
	Log(p.Environ, call, result.Verdict)
	answer := toolcall.Answer{Decision: result.Decision, Reason: result.Reason()}
	for _, c := range result.Calls {
		answer.Context = cmp.Or(answer.Context, lua.VersionNote(c.Call))
	}
	record, err := p.record(call, result)
	if result.Decision != toolcall.Ask {
		return answer
	}
	if result.Has(lua.DeployConfirm) && !record.AnyVerb {
		answer.Reason += "\n" + p.preview(call, record)
	}
	if err != nil && !record.AnyVerb && toolcall.LeadsWithPrefix(call.Command) {
		answer.Reason += "\nThe plugin's state folder cannot be written, so with a Yes any production verb may run."
	}
	const verify = "When it has ended, run `lua-builder deploy verify KIND [NAME]`."
	var unchecked string
	switch {
	case !record.GoesLive():
		return answer
	case call.Background:
		unchecked = "No smoke check follows a background command. " + verify
	case err != nil:
		unchecked = "No smoke check follows, because the plugin's state folder cannot be written. " + verify
	default:
		return answer
	}
	answer.Reason += "\n" + unchecked
	answer.Context = strings.TrimSpace(answer.Context + "\n" + unchecked)
	return answer
}

func (p Process) cleaned(call toolcall.Call, verdict policy.Verdict) policy.Verdict {
	if verdict.Decision < toolcall.Ask {
		return verdict // nothing is repeated, so no credential need be looked up
	}
	return verdict.Cleaned(redact.New(p.Environ, call.Dir).Text)
}

// Log notes the findings that decided a deny or an ask.
func Log(env host.Env, call toolcall.Call, verdict policy.Verdict) {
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
	_ = decisions.Append(env.StateDir(), entries...) // a full disk must not change the answer
}
