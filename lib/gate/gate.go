// Package gate is the body of the guarding hooks: it reads a payload, has the
// policy judge it, and answers in time whatever goes wrong.
//
// Failure has two sides. A crash or a hang must not let a deploy through, and
// must not lock the user out of ls. So on any failure of its own the gate
// blocks a command whose text names lua-cli, and is silent on all others.
package gate

import (
	"errors"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"lua-agent-builder/lib/gate/stack"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/redact"
)

// The time limits. Together with a preview they stay well inside the timeout in hooks.json.
const (
	// inputTime is how long the payload may take to arrive.
	inputTime = 1500 * time.Millisecond
	// analysisTime is the analysis's own budget. Spending it is an ask.
	analysisTime = 1500 * time.Millisecond
	// judgeTime is when an analysis that has not noticed its budget is given up.
	judgeTime = 3 * time.Second
)

// A Process is everything that a hook takes from the one that it runs in.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Environ        host.Env
}

// Own returns the running process.
func Own() Process { return Process{os.Stdin, os.Stdout, os.Stderr, os.Environ()} }

// ConfirmDeploy enforces every rule on a shell command, and returns the exit status.
func (p Process) ConfirmDeploy() int {
	payload, verdict := p.judge(JudgeCommand)
	reply := p.conclude(payload, verdict)
	if verdict.Decision == hook.Ask {
		if verdict.Has(policy.DeployConfirm) {
			reply.Reason += "\n" + p.preview(payload)
		} else if slices.ContainsFunc(verdict.Invocations, GoesLive) {
			p.preview(payload) // it also notes the starting folder, for the smoke check
		}
		if reply.Context = reminderToVerify(payload, verdict); reply.Context != "" {
			reply.Reason += "\n" + reply.Context
		}
	}
	return reply.Write(hook.PreToolUse, p.Stdout, p.Stderr)
}

// Belt answers for some rules alone, as a second belt behind ConfirmDeploy. It
// never asks, because the dialog shows one reason and that must be the gate's.
func (p Process) Belt(codes ...policy.Code) int {
	payload, verdict := p.judge(JudgeCommand)
	own := verdict.Only(append(codes, policy.GateFailed)...)
	if own.Decision < verdict.Decision && own.Decision != hook.Deny {
		return 0
	}
	return hook.Reply{Decision: own.Decision, Reason: p.cleaned(payload, own).Reason()}.Write(hook.PreToolUse, p.Stdout, p.Stderr)
}

// GuardFiles enforces the rules for the tools that take a path.
func (p Process) GuardFiles() int {
	payload, verdict := p.judge(policy.JudgeFile)
	return p.conclude(payload, verdict).Write(hook.PreToolUse, p.Stdout, p.Stderr)
}

// JudgeCommand has the policy judge the command in a payload.
func JudgeCommand(payload hook.Payload, env host.Env) policy.Verdict {
	return policy.Judge(Request(payload, env))
}

// Request returns a payload's command as the policy takes it, with the gate's time budget.
func Request(payload hook.Payload, env host.Env) policy.Request {
	const large, memory = 64 << 10, 170 << 20
	if len(payload.Input.Command) > large {
		// Nearly all that an analysis allocates lives to its end.
		debug.SetMemoryLimit(memory)
		debug.SetGCPercent(-1)
	}
	if payload.Dir == "" {
		payload.Dir, _ = os.Getwd() // without one, only absolute paths are followed
	}
	return policy.Request{
		Command: payload.Input.Command, PowerShell: payload.Tool == "PowerShell",
		Dir: payload.Dir, Environ: env, Deadline: time.Now().Add(analysisTime),
	}
}

type outcome struct {
	payload hook.Payload
	verdict policy.Verdict
	err     error
}

// judge reads and judges a payload, or else applies the rule for failure.
func (p Process) judge(decide func(hook.Payload, host.Env) policy.Verdict) (hook.Payload, policy.Verdict) {
	input := &watchedInput{from: p.Stdin}
	timeout := time.NewTimer(inputTime)
	defer timeout.Stop()
	done := make(chan outcome, 1)
	go func() {
		stack.Grow()
		var o outcome
		defer func() {
			if recover() != nil { // Go would exit 2, which blocks every command
				o.err = errors.New("it crashed")
			}
			done <- o
		}()
		if o.payload, o.err = input.payload(); o.err == nil {
			timeout.Reset(judgeTime)
			o.verdict = decide(o.payload, p.Environ)
		}
	}()

	var o outcome
	select {
	case o = <-done:
	case <-timeout.C:
		o.err = errors.New("it ran out of time")
	}
	switch {
	case o.err == nil:
		return o.payload, o.verdict
	case input.tooLarge.Load() && (input.namesCLI() || !input.ended()):
		return o.payload, policy.Of(policy.Unchecked("it is larger than 4 MB"), p.Environ)
	case input.namesCLI():
		return o.payload, policy.Of(policy.Finding{
			Code: policy.GateFailed, Subject: "the command", Why: "names lua-cli, and the gate could not check it: " + o.err.Error(),
			Instead: "Send the lua-cli call again as a short command of its own. If that fails too, `lua-builder doctor` says what is wrong.",
		}, p.Environ)
	}
	return o.payload, policy.Verdict{}
}

// conclude logs a verdict and returns its reply.
func (p Process) conclude(payload hook.Payload, verdict policy.Verdict) hook.Reply {
	verdict = p.cleaned(payload, verdict)
	p.record(payload, verdict)
	return hook.Reply{Decision: verdict.Decision, Reason: verdict.Reason()}
}

func (p Process) cleaned(payload hook.Payload, verdict policy.Verdict) policy.Verdict {
	if verdict.Decision < hook.Ask {
		return verdict // nothing is repeated, so no credential need be looked up
	}
	return verdict.Cleaned(redact.New(p.Environ, payload.Dir).Text)
}
