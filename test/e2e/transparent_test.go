//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/rig"
)

var (
	commandCount = flag.Int("commands", 80, "how many generated commands each shell runs; the client runs a tenth")
	commandSeed  = flag.Uint64("commands-seed", 1, "the seed of those commands")
)

// A generated command is a few steps, each in a frame, and an ending.
var (
	steps = []string{
		`echo out`, `echo err >&2`, `printf 'no newline'`, `echo 1; echo 2 >&2; echo 3; echo 4 >&2`, `seq 3000`,
		`printf '\0\377\376\033[1m\r'`, `head -c 5000 /bin/sh`, `printf api_; sleep 0.01; printf x`,
		`echo "it's" '"!x"' \\`,
		`read -r line; echo "read $line"`, `head -c 5`, `cat`, "cat <<EOF\n$((1 + 1))\nEOF",
		`cd src`, `cd /`, `echo "$0 $# $SHLVL ${PWD##*/} $LINENO"`, `umask; ulimit -n`, `no-such-program`, `false`,
		`trap 'echo left $?' EXIT`, `trap 'echo got TERM' TERM; kill $$`, `trap 'echo got INT' INT; kill -INT 0`,
		`trap '' HUP; kill -HUP 0`, `trap`, `set -e`, `set -u`, `set -o pipefail; yes | head -n 2`,
		`exec 2>/dev/null`, `exec 3>&1; echo three >&3`, `exec 1>&2`, `[ -t 1 ] || echo no terminal`,
		`sleep 0.01 & wait; echo waited $?`, `echo child & wait $!`, `jobs`,
	}
	frames = []string{"%s", "%s", "%s", "{ %s\n}", "if true; then %s\nfi",
		"f() { %s\n}; f", "for i in 1 2; do %s\ndone"}
	endings = []string{
		"", "", "", `exit 3`, `exit 255`, `exec echo replaced`, `exec sh -c 'echo replaced; exit 7'`, `exec >&- 2>&-`,
		`kill $$`, `kill -9 $$`, `kill -USR1 $$`, `kill -SEGV $$`, `kill -PIPE $$`,
		`trap 'kill -- -$$' EXIT`, `echo 'unclosed`,
	}
)

func generateCommands(count int) (commands []string) {
	random := rand.New(rand.NewPCG(*commandSeed, 0))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for i := range count {
		lines := []string{steps[i%len(steps)]}
		for range random.IntN(4) {
			lines = append(lines, fmt.Sprintf(pick(frames), pick(steps)))
		}
		commands = append(commands, strings.Join(append(lines, endings[i%len(endings)]), "\n"))
	}
	return commands
}

// A caller starts a shell as Claude Code does. Unlike the client, it can feed the
// shell input, signal it, and give its output byte for byte.
type caller struct {
	t              *testing.T
	r              *rig.Rig
	shell, prelude string
}

// callers returns one without the plugin, and one with the prelude that its launcher writes.
func callers(t *testing.T, r *rig.Rig, shell string) (without, with caller) {
	start := r.Command(filepath.Join(r.Plugin, "hooks", "launch"), "lua-builder", "hook", "session-start")
	start.Env, start.Stdin = append(start.Env, "CLAUDE_ENV_FILE="+r.Path("~/env.sh")), strings.NewReader("{}")
	r.Finish(start).OK()
	return caller{t, r, shell, ""}, caller{t, r, shell, r.Read("~/env.sh") + ": && "}
}

// A shellEnd is what the client learns of a call.
type shellEnd struct{ Status, Output, Dir string }

// run calls during, if it is set, with the process's id and a reader of the output so far.
func (c caller) run(command string, during func(pid int, output func() string)) (end shellEnd, output func() string) {
	c.t.Helper()
	dir := c.t.TempDir()
	out, err := os.OpenFile(dir+"/out", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		c.t.Fatal(err)
	}
	defer out.Close()
	c.r.Write(dir+"/cwd", "")
	cmd := c.r.Command(c.shell, "-c", "true && "+c.prelude+"eval "+shell.Quote(command)+" && pwd -P >| "+dir+"/cwd")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("first\nsecond\n"), out, out
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	output = func() string { return c.r.Read(out.Name()) }
	if during != nil {
		during(cmd.Process.Pid, output)
	}
	_ = cmd.Wait() // the status is the result
	status := strings.TrimSuffix(cmd.ProcessState.String(), " (core dumped)")
	return shellEnd{status, output(), c.r.Read(dir + "/cwd")}, output
}

func (c caller) await(output func() string, want string) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(output(), want); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("%q never came: %q", want, output())
		}
	}
}

func TestGeneratedCommandsBehaveAsWithoutThePlugin(t *testing.T) {
	forEachShell(t, func(t *testing.T, r *rig.Rig, shell string) {
		without, with := callers(t, r, shell)
		if end, _ := with.run(saysIfFiltered, nil); end.Output != "filtered\n" {
			t.Fatalf("the filter does not run: %+v", end)
		}
		for _, command := range generateCommands(*commandCount) {
			command = "ulimit -c 0; " + command
			want, _ := without.run(command, nil)
			got, _ := with.run(command, nil)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s\n(-without +with):\n%s", command, diff)
			}
		}
	})
}

func TestTheClientGetsTheSameResultsAsWithoutThePlugin(t *testing.T) {
	forEachShell(t, func(t *testing.T, r *rig.Rig, _ string) {
		r.Setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1") // so that a timeout ends its command
		r.Write("~/.bashrc", "alias greet='echo hello'\nshout() { echo \"$1!\"; }\n")
		r.Write("~/.zshrc", r.Read("~/.bashrc"))
		r.Write("~/.zprofile", "echo Welcome\n") // no call reads it
		calls := []rig.Call{
			rig.Bash("greet; shout you; cd src").Yes(),
			rig.Bash("basename $PWD; cd ..; kill $$").Yes(),
			rig.Use("Bash", rig.Input{"command": "echo before; sleep 600", "timeout": 3000}).Yes(),
			rig.Bash("(until [ -e go ]; do sleep 0.05; done; echo late && touch wrote) & echo early").Yes(),
			rig.Bash("touch go; until [ -e wrote ]; do sleep 0.05; done; rm go wrote").Yes(),
		}
		for _, command := range generateCommands(*commandCount / 10) {
			// The client keeps some commands' input open.
			calls = append(calls, rig.Bash("exec </dev/null; ulimit -c 0; "+command).Yes())
		}
		session := rig.Session{Allow: []string{"Bash"}, Calls: calls}
		with := r.Claude(session)
		session.Installed = true // and none is
		if diff := cmp.Diff(results(r.Claude(session).Calls), results(with.Calls)); diff != "" {
			t.Errorf("(-without +with):\n%s", diff)
		}
	})
}

func TestALoginShellStaysOne(t *testing.T) {
	forEachShell(t, func(t *testing.T, r *rig.Rig, shell string) {
		for _, profile := range []string{"~/.bash_profile", "~/.zprofile"} {
			r.Write(profile, "greet() { echo hello; }\n")
		}
		_, with := callers(t, r, shell)
		if got := r.Run(shell, "-c", "-l", with.prelude+"greet; "+saysIfFiltered).Stdout; got != "hello\nfiltered\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestSignalsReachTheCommandOnce(t *testing.T) {
	// Under nohup the commands would inherit an ignored SIGHUP, and sleep on. A handled one is not inherited.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	t.Cleanup(func() { signal.Stop(hangups) })
	forEachShell(t, func(t *testing.T, r *rig.Rig, shell string) {
		without, with := callers(t, r, shell)
		const counts = `n=0; trap 'n=$((n + 1))' TERM; echo ready
			until [ $n -gt 0 ]; do sleep 0.05 & wait; done 2>/dev/null
			sleep 0.4; echo "got $n"`
		var calls sync.WaitGroup
		defer calls.Wait()
		for _, tc := range []struct {
			command string
			signal  syscall.Signal
			toGroup bool
		}{
			{counts, syscall.SIGTERM, true},
			{counts, syscall.SIGTERM, false},
			{"echo ready; exec sleep 600", syscall.SIGHUP, false},
			{"echo ready; exec sleep 600", syscall.SIGKILL, true},
		} {
			send := func(pid int, output func() string) {
				with.await(output, "ready")
				if tc.toGroup {
					pid = -pid
				}
				_ = syscall.Kill(pid, tc.signal) // the comparison shows a failure
			}
			calls.Go(func() {
				want, _ := without.run(tc.command, send)
				got, _ := with.run(tc.command, send)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%+v (-without +with):\n%s", tc, diff)
				}
			})
		}
	})
}

// A filter's process, which tells a signal to the group from one to the supervisor, usually starts after 30 ms.
func TestAnEarlySignalIsNeitherLostNorDoubled(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("stop.sh", "kill $PPID\n")
	_, with := callers(t, r, "bash")
	if end, _ := with.run(". ./stop.sh; exec sleep 60", nil); end.Status != "signal: terminated" {
		t.Errorf("a signal to the supervisor alone: %+v", end)
	}
	var calls sync.WaitGroup
	for wait := 26; wait <= 32; wait += 2 {
		calls.Go(func() {
			command := fmt.Sprintf("trap 'echo got' QUIT; sleep 0.0%d; kill -QUIT 0; sleep 0.4", wait)
			if end, _ := with.run(command, nil); end.Output != "got\n" {
				t.Errorf("%s: got %q", command, end.Output)
			}
		})
	}
	calls.Wait()
}

func TestOutputArrivesWhileTheCommandOrItsChildStillRuns(t *testing.T) {
	forEachShell(t, func(t *testing.T, r *rig.Rig, shell string) {
		r.Setenv("LUA_API_KEY", luaKey)
		r.Write("later.txt", "NEW_TOKEN="+otherKey+"\n")
		_, with := callers(t, r, shell)
		const command = `await() { until [ -e $1 ]; do sleep 0.02; done; }
			printf 'Working...'; await seen
			(await ended; cp later.txt .env; sleep 0.2; echo "late $LUA_API_KEY"; cut -d= -f2 .env; echo end) &
			printf done`
		end, output := with.run(command, func(_ int, output func() string) {
			with.await(output, "Working...")
			r.Write("seen", "")
		})
		r.Write("ended", "")
		with.await(output, "end")
		late := "late " + redact.Mark + "\n" + redact.Mark + "\nend\n"
		if end.Output != "Working...done" || output() != end.Output+late {
			t.Errorf("at the call's end: %q; later: %q", end.Output, output())
		}
	})
}

// A quick call's output is filtered by the supervisor, and any other's by a process that starts later.
func TestASecretIsKnownAfterItsFileHasGone(t *testing.T) {
	forEachShell(t, func(t *testing.T, r *rig.Rig, shell string) {
		_, with := callers(t, r, shell)
		for _, wait := range []string{"", "sleep 0.2; ", "sleep 0.2 & "} {
			r.Write(".env", "DB_PASSWORD=q7Zt2vLp9xWm4Rk8\n")
			end, _ := with.run(`. ./.env; rm .env; `+wait+`printf '%s' "$DB_PASSWORD"`, nil)
			if end.Output != redact.Mark {
				t.Errorf("after %q: got %q", wait, end.Output)
			}
		}
	})
}

// On a pipe, Node.js drops what it has not yet written when a program exits.
func TestNodeLosesNoOutputAtItsExit(t *testing.T) {
	t.Parallel()
	_, with := callers(t, rig.New(t), "bash")
	const size = 8 << 20
	end, _ := with.run(fmt.Sprintf(`node -e 'console.log("x".repeat(%d)); process.exit(2)'`, size-1), nil)
	if len(end.Output) != size || end.Status != "exit status 2" {
		t.Errorf("%s after %d of %d bytes", end.Status, len(end.Output), size)
	}
}
