package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

// inClient is one Bash call in a running session of the real client, from the
// model's reply to its next request. The session first makes the call proof, whose
// result must hold want. finish lets it run to its end.
func inClient(name string, r *rig.Rig, s rig.Session, rounds int, proof, want string) (_ subject, finish func()) {
	turn, times := make(chan struct{}), make(chan time.Duration, rounds+1)
	var start time.Time
	var unproven error
	s.Allow, s.Calls = []string{"Bash"}, []rig.Call{rig.Bash(proof).Then(func(o rig.Outcome) {
		if !strings.Contains(o.Result, want) {
			unproven = fmt.Errorf("%s gave %q, without %q", proof, o.Result, want)
		}
	})}
	for range rounds + 1 {
		s.Calls = append(s.Calls, rig.BashFrom(func(string) string {
			<-turn
			start = time.Now()
			return "ls src && wc -l lua.skill.yaml"
		}).Then(func(rig.Outcome) { times <- time.Since(start) }))
	}
	var session sync.WaitGroup
	session.Go(func() { r.Claude(s) })
	once := func() (time.Duration, error) {
		time.Sleep(30 * time.Millisecond) // lets the other sessions fall idle
		turn <- struct{}{}
		took := <-times
		return took, unproven
	}
	return subject{name, once}, func() { close(turn); session.Wait() }
}

// peerRig is a machine on which cc-safety-net is the only hook.
func peerRig(b *testing.B) *rig.Rig {
	b.Helper()
	program := inRepo(b, ".tools/npm/node_modules/.bin/cc-safety-net")
	hook := shell.Line(onPath(b, "node"), program, "hook", "--claude-code")
	settings, err := json.Marshal(rig.Input{"hooks": rig.Input{"PreToolUse": []rig.Input{
		{"matcher": "Bash", "hooks": []rig.Input{{"type": "command", "command": hook}}},
	}}})
	if err != nil {
		b.Fatal(err)
	}
	r := rig.New(b)
	r.Write("~/.claude/settings.json", string(settings))
	return r
}

func BenchmarkFilterAndHooksInTheClient(b *testing.B) {
	b.Cleanup(rig.Unstage)
	executables, _ := filepath.Glob(filepath.Join(rig.New(b).Plugin, "libexec", "*"))
	for _, path := range executables {
		copyInPlace(b, path)
	}
	for _, name := range []string{"bash", "zsh"} {
		added := addedInClient(b, onPath(b, name))
		report(b, timing{"added by all hooks and the filter, in " + name, added[0]},
			timing{"added by cc-safety-net 2.4.5", added[1]}, atMost(0.2))
	}
}

// addedInClient returns what we and the peer add to a call. Sessions of the client
// differ by a millisecond among themselves, so it takes the mean of several.
func addedInClient(b *testing.B, shellPath string) (added [2]time.Duration) {
	const rounds, sessions = 41, 3
	var subjects []subject
	for range sessions {
		for _, side := range []struct {
			name        string
			rig         *rig.Rig
			proof, want string
		}{
			{"no plugin", rig.New(b), "echo ran", "ran"},
			{"ours", rig.New(b), "printenv K NO_SUCH", redact.Mark},
			{"the peer", peerRig(b), "git reset --hard", "BLOCKED"},
		} {
			side.rig.Setenv("SHELL", shellPath)
			side.rig.Setenv("K", fakeplatform.APIKey)
			session := rig.Session{Installed: side.name != "ours", Timed: true}
			s, finish := inClient(side.name, side.rig, session, rounds, side.proof, side.want)
			defer finish()
			subjects = append(subjects, s)
		}
	}
	for t := range slices.Chunk(measure(b, rounds, subjects...), 3) {
		added[0] += (t[1].median - t[0].median) / sessions
		added[1] += (t[2].median - t[0].median) / sessions
	}
	return added
}

func BenchmarkFilterThroughput(b *testing.B) {
	const megabytes = 100
	bash, dir := onPath(b, "bash"), b.TempDir()
	envFile := filepath.Join(dir, "env.sh")
	env := []string{"CLAUDE_ENV_FILE=" + envFile, "LUA_API_KEY=" + fakeplatform.APIKey}
	argv := []string{inRepo(b, "hooks/launch"), "lua-builder", "hook", "session-start"}
	start := process{argv: argv, stdin: "{}", env: env}
	measure(b, 1, start.named(b, "session start"))
	prelude, err := os.ReadFile(envFile)
	if err != nil {
		b.Fatal(err)
	}
	const code = "\tconst total = items.reduce((sum, item) => sum + item.price * item.quantity, 0);\n"
	const log = "10:11:12 \x1b[32mINFO\x1b[0m request_id=9f8e7d6c5b4a3928 GET https://shop.test/orders?page=2 200\n"
	for _, sample := range []struct{ name, line, before string }{
		{"source code", code, ""},
		{"coloured logs", log, ""},
		{"coloured logs of lua-cli", log, ": lua logs; "}, // those words widen the redaction
	} {
		path := filepath.Join(dir, "sample")
		text := strings.Repeat(sample.line, megabytes*1e6/len(sample.line)) + fakeplatform.APIKey
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
		command := sample.before + "cat " + shell.Quote(path)
		script := string(prelude) + ": && eval " + shell.Quote(command) + " && pwd -P >| /dev/null"
		filtered := process{argv: []string{bash, "-c", script}, env: env, want: redact.Mark}
		t := measure(b, 5, filtered.named(b, fmt.Sprintf("%d MB of %s, filtered", megabytes, sample.name)))
		report(b, t[0], timing{"100 MB/s", megabytes * time.Second / 100}, atMost(1))
	}
}
