//go:build unix

// Package supervisor runs the shell of each of Claude Code's calls, so that its
// output is redacted before the client sees it.
//
// SessionStart has the client paste one line into the script of every call. That
// line sources hooks/prelude.sh, which asks `supervise-shell wanted` whether there
// is anything to guard. If so, the shell replaces itself with `supervise-shell
// run`, which starts the same script again without that line:
//
//	client ── supervisor ─┬─ shell ── the command
//	                      └─ filter      (shell → pipe → filter → the client's file)
//
// The supervisor ends as the shell ended, once the filter has passed on all that
// was written until then. The filter is a process of its own for two reasons: it
// stays for as long as a `cmd &` child may write, and it can be replaced if it dies.
// A quick call needs neither, so its output waits in the pipe, and the supervisor filters it.
//
// All three stay in the client's process group, which is what the client signals.
package supervisor

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact/output"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/toolcall"
)

// exitYes is how `ping` and `wanted` say yes. No damaged program exits so by chance.
const exitYes = 10

// scriptVariable carries the script. As an argument it would make `pgrep -f` find a command twice.
const scriptVariable = "LUA_BUILDER_SCRIPT"

const noBackstopNotice = "lua-agent-builder: this command runs without the backstop, which could not be installed. " +
	"`lua-builder doctor` says why."

// Main is the body of supervise-shell, and returns its exit status.
func Main(args []string, env host.Env) int {
	j, ok := jobOf(args, env)
	switch {
	case len(args) == 2 && args[0] == filterCommand:
		return filterMain(args[1], env)
	case len(args) == 1 && args[0] == "ping", ok && args[0] == "wanted" && j.wanted():
		return exitYes
	case ok && args[0] == "run":
		return j.run()
	case !ok:
		fmt.Fprintln(os.Stderr, "supervise-shell is started by the plugin's shell prelude, and not by hand")
		return 2
	}
	return 0
}

// A job is one shell call.
type job struct {
	call toolcall.Call
	// env is the shell's environment.
	env host.Env
	// shell is the shell's command line, up to its script.
	shell  []string
	script script
}

// jobOf reads the prelude's arguments: COMMAND PLUGIN SESSION PROJECT SHELL OPTION...
func jobOf(args []string, env host.Env) (job, bool) {
	parsed, ok := parseScript(env.Get(scriptVariable))
	if !ok || len(args) < 6 {
		return job{}, false
	}
	dir, _ := os.Getwd() // a deleted folder is near no project
	return job{
		call: toolcall.Call{
			PluginDir: args[1], Session: args[2], ProjectDir: args[3], Dir: dir, Command: parsed.command,
		},
		env:    without(env, scriptVariable),
		shell:  args[4:],
		script: parsed,
	}, true
}

// without drops a variable. One that stood there twice would mean different things to different programs.
func without(env host.Env, name string) host.Env {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// ownEnv is env with what only hooks are told.
func (j job) ownEnv() host.Env { return j.env.With(secret.StartVariable + "=" + j.call.ProjectDir) }

// wanted reports whether the call has anything to guard, and its shell can be started again.
func (j job) wanted() bool {
	if _, err := exec.LookPath(j.shell[0]); err != nil {
		return false
	}
	if secret.LuaInUse(j.ownEnv(), j.call.Dir) {
		return true
	}
	record, _ := toolcall.Find(j.env, j.call)
	return len(record.Runs) > 0
}

func (j job) run() int {
	catching := make(chan (<-chan os.Signal), 1)
	go func() { catching <- catchSignals() }() // it mostly waits for other threads
	record, _ := toolcall.Find(j.env, j.call)
	nodeOptions, endYes, err := backstop.Begin(j.env, j.call, record)
	if err != nil {
		fmt.Fprintln(os.Stderr, noBackstopNotice)
	}
	filters, err := newFilters(output.Scope(record, j.call.Command), j.ownEnv(), j.call.Dir)
	if err != nil {
		return j.becomeShell(nodeOptions)
	}
	if handlesSignals(j.call.Command) {
		filters.start()
	}
	signals := <-catching
	shell, err := j.startShell(nodeOptions, filters.relays)
	if err != nil {
		return j.becomeShell(nodeOptions)
	}
	if j.needsOwnGroup() {
		go forwardToGroup(signals, shell)
	} else {
		go forwardUnshared(signals, filters.signalled, shell)
	}
	filters.begin()

	status, err := shell.wait()
	endYes()
	filters.drain()
	if err != nil {
		return 1
	}
	return endLike(status)
}

// argv adds to NODE_OPTIONS in the script, so that no start-up file can replace the addition.
func (j job) argv(nodeOptions string) []string {
	return append(slices.Clip(j.shell), j.script.with(nodeOptions))
}

func (j job) startShell(nodeOptions string, relays []relay) (process, error) {
	path, err := exec.LookPath(j.shell[0])
	if err != nil {
		return 0, err
	}
	env := without(j.env, PipesVariable).With(PipesVariable + "=" + inodes(relays))
	return start(path, j.argv(nodeOptions), env, shellAttributes(j.needsOwnGroup()),
		os.Stdin, relays[0].writer, relays[len(relays)-1].writer)
}

// needsOwnGroup reports whether the command signals the group that it takes its
// shell to lead, as `trap 'kill -- -$$' EXIT` does.
func (j job) needsOwnGroup() bool {
	namesGroup := strings.Contains(strings.NewReplacer(`"`, "", "{", "").Replace(j.call.Command), "-$$")
	return namesGroup && syscall.Getpgrp() == os.Getpid()
}

// becomeShell runs the call without a filter, for want of a pipe or a process. Any yes ends here.
func (j job) becomeShell(nodeOptions string) int {
	path, err := exec.LookPath(j.shell[0])
	if err == nil {
		err = syscall.Exec(path, j.argv(nodeOptions), j.env)
	}
	fmt.Fprintf(os.Stderr, "lua-agent-builder: the command did not run, since %s cannot start: %v\n", j.shell[0], err)
	return 126
}

// endLike returns the shell's exit status, or dies of the same signal. Go would
// ignore some signals and print its stacks for others, so sh does the dying.
func endLike(status syscall.WaitStatus) int {
	if !status.Signaled() {
		return status.ExitStatus()
	}
	number := int(status.Signal())
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + strconv.Itoa(number) + " $$"}, nil)
	return 128 + number
}
