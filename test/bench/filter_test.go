package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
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

func BenchmarkFilterAndHooksInTheClient(b *testing.B) {
	const rounds = 101
	b.Cleanup(rig.Unstage)
	bare, ours, peer := rig.New(b), rig.New(b), rig.New(b)
	ours.Setenv("K", fakeplatform.APIKey)
	program := inRepo(b, ".tools/npm/node_modules/.bin/cc-safety-net")
	hook := shell.Line(onPath(b, "node"), program, "hook", "--claude-code")
	settings, err := json.Marshal(rig.Input{"hooks": rig.Input{"PreToolUse": []rig.Input{
		{"matcher": "Bash", "hooks": []rig.Input{{"type": "command", "command": hook}}},
	}}})
	if err != nil {
		b.Fatal(err)
	}
	peer.Write("~/.claude/settings.json", string(settings))
	withNone, finish := inClient("no plugin", bare, rig.Session{Installed: true}, rounds, "echo ran", "ran")
	defer finish()
	withOurs, finish := inClient("ours", ours, rig.Session{}, rounds, "printenv K NO_SUCH", redact.Mark)
	defer finish()
	withPeer, finish := inClient("the peer", peer, rig.Session{Installed: true}, rounds, "git reset --hard", "BLOCKED")
	defer finish()
	t := measure(b, rounds, withNone, withOurs, withPeer)
	report(b, timing{"added by all hooks and the filter", t[1].median - t[0].median},
		timing{"added by cc-safety-net 2.4.5", t[2].median - t[0].median}, atMost(0.2))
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
