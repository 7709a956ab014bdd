// Package luaexec runs lua-cli for lua-builder, which works unprompted.
//
// Three things keep that safe. A [Call] can only be made by this package, and
// none makes anything live. The process gets an allowlisted environment whose
// hosts are pinned, so a project's .env cannot redirect the credential. And a
// sandbox chat, which uploads all it can see, runs where it sees nothing.
package luaexec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
)

const (
	// maxOutput is the most that one call may print on each stream.
	maxOutput = 16 << 20
	// pipeGrace is how long to wait for the output of a process that has ended.
	pipeGrace = 2 * time.Second
)

// ErrTimeout reports a call that was stopped at its time limit, or at its context's deadline.
var ErrTimeout = errors.New("lua-cli did not finish in time")

// A Runner runs lua-cli in one project.
type Runner struct {
	// Environ is the user's environment, as NAME=VALUE.
	Environ host.Env
	// Dir is the folder that holds lua.skill.yaml.
	Dir string
	// Watch, if set, gets standard output as it arrives, for timing. It is not redacted.
	Watch io.Writer

	locked resource // what this runner holds
}

// Output is what a call printed, without terminal codes or secrets.
type Output struct {
	Stdout, Stderr string
	// Requests are those that a call with stubs did not send, in order.
	Requests []Request
}

// Run makes one call and waits for it. When lua-cli exits with a failure, the
// error is an [*ExitError], and the output is returned as well.
func (r Runner) Run(ctx context.Context, call Call) (Output, error) {
	if call.err != nil {
		return Output{}, call.err
	}
	if len(call.words) == 0 {
		return Output{}, errors.New("the call is empty")
	}
	signIn, err := credential.Find(r.Environ, r.Dir)
	if err != nil && !call.signedOut {
		return Output{}, fault.New(Exited, "%w", &ExitError{call.name(), ExitAuth, err.Error()}).
			Try(credential.SignInHint)
	}
	r, unlock, err := r.lock(ctx, call.uses)
	if err != nil {
		return Output{}, err
	}
	defer unlock()
	if call.exposure == uploaded {
		return r.runScrubbed(ctx, call, signIn)
	}
	environ := environFor(call.exposure, r.Environ, signIn)
	if call.stubs != nil {
		return r.runStubbed(ctx, call, environ, signIn.Endpoints)
	}
	return r.start(ctx, call, r.Dir, environ)
}

func (r Runner) start(ctx context.Context, call Call, dir string, environ host.Env) (Output, error) {
	program, err := Locate(r.Environ)
	if err != nil {
		return Output{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeout(ctx, call.limit)
	defer cancel()

	argv := slices.Concat(program, call.Args())
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	stdout, stderr := &capture{full: stop}, &capture{full: stop}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, environ, stdout, stderr, pipeGrace
	if r.Watch != nil {
		cmd.Stdout = io.MultiWriter(stdout, r.Watch)
	}
	began := time.Now()
	err = runGroup(cmd)

	secrets := redact.New(r.Environ, r.Dir)
	out := Output{Stdout: secrets.Text(asLines(stdout.text.String())),
		Stderr: secrets.Text(asLines(stderr.text.String()))}
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return out, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		took := time.Since(began).Round(time.Second)
		return out, fault.New(TimedOut, "%w: `%s` was stopped after %s", ErrTimeout, call.name(), took)
	case ctx.Err() != nil:
		return out, fmt.Errorf("`%s` was stopped: %w", call.name(), context.Cause(ctx))
	case exited && exit.ExitCode() == backstop.ExitRefused:
		return out, refusalIn(out)
	case exited:
		return out, fault.New(Exited, "%w", &ExitError{call.name(), ExitCode(exit.ExitCode()), complaint(out)})
	}
	return out, fmt.Errorf("cannot start lua-cli: %w", err)
}

// A capture keeps a stream, and stops the call that prints too much.
type capture struct {
	text strings.Builder
	full context.CancelCauseFunc
}

func (c *capture) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > maxOutput {
		err := fmt.Errorf("it printed more than %d MB", maxOutput>>20)
		c.full(err)
		return 0, err
	}
	return c.text.Write(p)
}
