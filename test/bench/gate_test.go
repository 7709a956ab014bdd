package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
)

const ordinaryCommand = `git status --short && npm test -- --grep "order total" | tail -n 20`

// onCommand is a hook's process, given one Bash call.
func onCommand(b *testing.B, event hook.Event, command string, argv ...string) process {
	b.Helper()
	payload := hook.Payload{Event: event, SessionID: "bench", Dir: b.TempDir(), Tool: "Bash", Input: hook.ToolInput{Command: command}}
	if event == hook.PostToolUse {
		payload.Response = json.RawMessage(`{"stdout":"` + strings.Repeat(`  ok: the order total includes tax\n`, 20) + `","stderr":"","interrupted":false}`)
	}
	stdin, err := json.Marshal(payload)
	if err != nil {
		b.Fatal(err)
	}
	return process{argv: argv, stdin: string(stdin), dir: payload.Dir}
}

// emptyProgram is stripped and copied as `make build` does with the hooks. It keeps Go's default settings.
func emptyProgram(b *testing.B) string {
	b.Helper()
	dir := b.TempDir()
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", dir, "./testdata/empty")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	copyInPlace(b, filepath.Join(dir, "empty"))
	return filepath.Join(dir, "empty")
}

// hookProgram copies a hook anew, so that it is cached as the empty program is.
func hookProgram(b *testing.B, name string) string {
	b.Helper()
	path := inRepo(b, "libexec/"+name)
	copyInPlace(b, path)
	return path
}

// copyInPlace makes the linker's output start as fast as a program that `make build` or an archive has written.
func copyInPlace(b *testing.B, path string) {
	b.Helper()
	linked, err := os.ReadFile(path)
	if err := errors.Join(err, os.Remove(path), os.WriteFile(path, linked, 0o700)); err != nil {
		b.Fatal(err)
	}
}

// withRules is the gate on the ordinary command, in a folder that declares so many
// rules with their examples. Some are about that command's programs.
func withRules(b *testing.B, count int) process {
	b.Helper()
	const rule = `{"name": "%[1]s-%[2]s", "program": "%[1]s", "args": ["%[2]s"], "unless": ["--dry-run"],
     "decision": "deny", "why": "changes what is live", "hit": ["%[1]s %[2]s"], "miss": ["%[1]s --help"]}`
	programs := strings.Fields("git npm terraform kubectl helm aws gcloud docker cargo psql")
	var rules []string
	for i := range count {
		rules = append(rules, fmt.Sprintf(rule, programs[i%len(programs)], fmt.Sprint("verb", i)))
	}
	p := onCommand(b, hook.PreToolUse, ordinaryCommand, inRepo(b, "libexec/confirm-deploy"))
	file := "{\n  \"version\": 1,\n  \"rules\": [\n    " + strings.Join(rules, ",\n    ") + "\n  ]\n}\n"
	if err := os.WriteFile(filepath.Join(p.dir, "lua-builder.json"), []byte(file), 0o600); err != nil {
		b.Fatal(err)
	}
	denied := p // the rules must be in force, or their absence would be timed
	denied.stdin, denied.status, denied.want = strings.Replace(p.stdin, "git status", "git verb0", 1), 2, "RULE_DENIED"
	measure(b, 1, denied.named(b, "a command that a rule denies"))
	return p
}

func BenchmarkGate(b *testing.B) {
	ordinary := func(event hook.Event, name string) subject {
		return onCommand(b, event, ordinaryCommand, hookProgram(b, name)).named(b, name)
	}
	t := measure(b, 1001,
		onCommand(b, hook.PreToolUse, ordinaryCommand, emptyProgram(b)).named(b, "an empty Go program"),
		ordinary(hook.PreToolUse, "confirm-deploy"),
		ordinary(hook.PostToolUse, "post-deploy-smoke"),
		ordinary(hook.PostToolUse, "redact-output"),
		withRules(b, 50).named(b, "confirm-deploy with 50 rules"))
	report(b, t[1], t[0], atMost(1.5))
	report(b, t[2], t[1], atMost(1.2))
	report(b, t[3], t[1], atMost(1.2))
	report(b, t[4], t[0], atMost(1.5))
}

func BenchmarkGateAsRegistered(b *testing.B) {
	ours := []string{inRepo(b, "hooks/launch"), "confirm-deploy"}
	theirs := []string{inRepo(b, ".tools/npm/node_modules/.bin/cc-safety-net"), "hook", "--claude-code"}

	// Each must stop what it exists to stop, or a quick failure would be timed.
	deploy := onCommand(b, hook.PreToolUse, "lua deploy all", ours...)
	deploy.status, deploy.want = 2, "LUA_DEPLOY_CONFIRMED=1"
	reset := onCommand(b, hook.PreToolUse, "git reset --hard", theirs...)
	reset.want = `"deny"`
	measure(b, 1, deploy.named(b, "a deploy"), reset.named(b, "a hard reset"))

	t := measure(b, 101,
		onCommand(b, hook.PreToolUse, ordinaryCommand, ours...).named(b, "launcher and confirm-deploy"),
		onCommand(b, hook.PreToolUse, ordinaryCommand, theirs...).named(b, "cc-safety-net 2.4.5"))
	report(b, t[0], t[1], fasterBy(20))
}

// The slowest lines of real projects are loops that reach nothing guarded, and monorepos.
func BenchmarkGateInProjects(b *testing.B) {
	const configure = `search() { for dir in $PATH /usr/bin /opt; do [ -x "$dir/$1" ] && echo "$dir/$1"; done; }
for v in 1 2 3 4; do for n in cc$v cc-$v gcc; do for p in $PREFIX /usr /opt; do
	found=$(search $n); [ -n "$found" ] && ALL="$ALL $p:$found" && "$found" -v
done; done; done
`
	workspaces := map[string]string{"package.json": `{"workspaces": ["p/*"]}`}
	for i := range 600 {
		workspaces[fmt.Sprintf("p/%d/package.json", i)] = fmt.Sprintf(`{"name": "p%d", "scripts": {"test": "jest"}}`, i)
	}
	in := func(name, command string, files map[string]string) subject {
		p := onCommand(b, hook.PreToolUse, command, inRepo(b, "hooks/launch"), "confirm-deploy")
		for name, text := range files {
			if err := host.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o700); err != nil {
				b.Fatal(err)
			}
		}
		return p.named(b, name)
	}
	t := measure(b, 51,
		in("an ordinary command", ordinaryCommand, nil),
		in("a configure of nested loops", "./configure", map[string]string{"configure": configure}),
		in("one of 600 workspaces", "npm test -w p3", workspaces),
		in("a Taskfile", "task build", map[string]string{"Taskfile.yml": "tasks:\n  build: go build\n"}))
	for _, slow := range t[1:] {
		report(b, slow, t[0], atMost(10))
	}
}

func BenchmarkGateScaling(b *testing.B) {
	for _, shape := range []struct{ name, head, line, tail string }{
		{"a heredoc", "cat > notes.md <<EOF\n", "Run lua deploy for $USER when the tests pass.\n", "EOF\n"},
		{"commands", "", "cp \"src/a file.ts\" build/ && echo copied >> build.log\n", ""},
	} {
		sized := func(kb int) subject {
			// The deploy comes last, so that only a whole analysis can block it.
			command := shape.head + strings.Repeat(shape.line, kb*1000/len(shape.line)) + shape.tail + "lua deploy all"
			p := onCommand(b, hook.PreToolUse, command, inRepo(b, "libexec/confirm-deploy"))
			p.status, p.want = 2, "LUA_DEPLOY_CONFIRMED=1"
			return p.named(b, fmt.Sprintf("%d KB of %s", kb, shape.name))
		}
		t := measure(b, 21, sized(10), sized(100), sized(1000))
		report(b, t[1], t[0], atMost(12))
		report(b, t[2], t[1], atMost(12))
	}
}
