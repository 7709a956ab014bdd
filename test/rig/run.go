package rig

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// hangTime only ends a hang. It is far above what a busy machine needs.
const hangTime = 10 * time.Minute

// A Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	Exit           int

	t    T
	line string
}

// OK fails the test unless the program exited with 0.
func (r Result) OK() Result {
	r.t.Helper()
	if r.Exit != 0 {
		r.t.Fatalf("%s: exit %d\n%s%s", r.line, r.Exit, r.Stdout, r.Stderr)
	}
	return r
}

// Lua runs the real lua-cli, as from the user's own terminal.
func (r *Rig) Lua(args ...string) Result {
	r.t.Helper()
	return r.Run("lua", args...)
}

// Builder runs the plugin's lua-builder.
func (r *Rig) Builder(args ...string) Result {
	r.t.Helper()
	return r.Run(r.BuilderPath(), args...)
}

// BuilderPath is ${CLAUDE_PLUGIN_ROOT}/bin/lua-builder, as the model sees it.
func (r *Rig) BuilderPath() string { return filepath.Join(r.Plugin, "bin", "lua-builder") }

// Run runs any program in the project, with no input.
func (r *Rig) Run(program string, args ...string) Result {
	r.t.Helper()
	return r.Finish(r.Command(program, args...))
}

// Command prepares a program for a test that must set its input or its folder.
func (r *Rig) Command(program string, args ...string) *exec.Cmd {
	if installed, err := exec.LookPath(filepath.Join(r.bin, program)); err == nil {
		program = installed
	}
	ctx, cancel := context.WithTimeout(context.Background(), hangTime)
	r.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.Project, slices.Clone(r.Env), time.Minute
	return cmd
}

// Finish runs a prepared program to its end.
func (r *Rig) Finish(cmd *exec.Cmd) Result {
	r.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		r.must(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), r.t, cmd.String()}
}
