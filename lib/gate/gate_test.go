package gate

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"lua-agent-builder/lib/decisions"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/files"
	"lua-agent-builder/lib/policy/lua"
	"lua-agent-builder/lib/toolcall"
	"lua-agent-builder/test/need"
)

// A fixture is a project whose path holds "lua", which must never count.
type fixture struct {
	t   *testing.T
	dir string
	env map[string]string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, dir: filepath.Join(t.TempDir(), "my lua"), env: map[string]string{"HOME": t.TempDir()}}
	f.write("lua.skill.yaml", "agent: {agentId: a}\n")
	return f
}

func (f *fixture) environ() host.Env { return need.Env(f.env) }

func (f *fixture) write(name, text string) {
	f.t.Helper()
	path := filepath.Join(f.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		f.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) payload(tool string, input hook.ToolInput) string {
	data, _ := json.Marshal(hook.Payload{Event: hook.PreToolUse, Dir: f.dir, Tool: tool, Input: input})
	return string(data)
}

func (f *fixture) bash(command string) string {
	return f.payload("Bash", hook.ToolInput{Command: command})
}

// An answer is a hook's decision and reason, read as the client reads them.
type answer struct{ Decision, Reason string }

// onFakeClock runs a test in a time that a busy machine cannot run down.
func onFakeClock(t *testing.T, test func()) {
	t.Helper()
	synctest.Test(t, func(*testing.T) {
		test()
		time.Sleep(tick) // the gate's own clock ends at its next tick
	})
}

func (f *fixture) run(main func(Process) int, stdin io.Reader) (got answer) {
	f.t.Helper()
	onFakeClock(f.t, func() { got = f.runNow(main, stdin) })
	return got
}

func (f *fixture) runNow(main func(Process) int, stdin io.Reader) answer {
	var stdout, stderr bytes.Buffer
	if main(Process{hook.Claude{}, stdin, &stdout, &stderr, f.environ()}) == 2 {
		return answer{"deny", strings.TrimSpace(stderr.String())}
	}
	var reply struct {
		Output struct{ PermissionDecision, PermissionDecisionReason string } `json:"hookSpecificOutput"`
	}
	if err := json.Unmarshal(stdout.Bytes(), &reply); stdout.Len() > 0 && err != nil || stderr.Len() > 0 {
		f.t.Errorf("stdout %q, stderr %q", &stdout, &stderr)
	}
	return answer{reply.Output.PermissionDecision, reply.Output.PermissionDecisionReason}
}

func guard(p Process) int { return p.Guard() }

func (f *fixture) gate(payload string) answer {
	return f.run(guard, strings.NewReader(payload))
}

func TestABlockNamesTheVerbTheRouteAndTheLineToSend(t *testing.T) {
	f := newFixture(t)
	f.write("package.json", `{"scripts": {"ship": "sh scripts/release.sh"}}`)
	f.write("scripts/release.sh", "set -e\n\nlua version promote 3\n")
	const blocked = "DEPLOY_DENIED_BARE: `lua version promote 3` "
	for command, want := range map[string]string{
		"lua version promote 3 | tail":                "\nTo ask the user, send this:\nLUA_DEPLOY_CONFIRMED=1 lua version promote 3",
		"cd scripts && CI=1 heylua version promote 3": "\ncd scripts && LUA_DEPLOY_CONFIRMED=1 CI=1 heylua version promote 3",
		"npx lua-cli version promote 3":               "\nLUA_DEPLOY_CONFIRMED=1 npx lua-cli version promote 3",
		"f() { lua version promote $1; }; f 3":        "\nLUA_DEPLOY_CONFIRMED=1 lua version promote 3",
		"echo 'lua version promote 3' | sh":           "\nLUA_DEPLOY_CONFIRMED=1 lua version promote 3",
		"npm run ship": "\nRoute: npm run ship -> scripts/release.sh:3 -> lua version promote 3\n" +
			"To ask the user, send this:\nLUA_DEPLOY_CONFIRMED=1 npm run ship",
	} {
		got := f.gate(f.bash(command))
		if got.Decision != "deny" || !strings.HasPrefix(got.Reason, blocked) || !strings.HasSuffix(got.Reason, want) {
			t.Errorf("%s: got %s\n%s", command, got.Decision, got.Reason)
		}
		line := got.Reason[strings.LastIndexByte(got.Reason, '\n')+1:]
		if v := Judge(policy.Request{Call: toolcall.Call{Command: line, Dir: f.dir}, Environ: f.environ()}); !v.Has(lua.DeployConfirm) || v.Decision != toolcall.Ask {
			t.Errorf("%s: the line to send, %s, gets %v", command, line, v.Decision)
		}
	}
}

func TestTheDialogAppearsWithoutAPreview(t *testing.T) {
	f := newFixture(t)
	input := hook.ToolInput{Command: toolcall.Prefix + " lua deploy skill --name refunds --set-version 1.0.2", Background: true}
	got := f.runNow(guard, strings.NewReader(f.payload("Bash", input)))
	for _, want := range []string{`the skill "refunds" (version 1.0.2)`, "The preview is missing", "deploy verify"} {
		if got.Decision != "ask" || !strings.Contains(got.Reason, want) {
			t.Errorf("no %q in %+v", want, got)
		}
	}
}

func TestHeadlessDeniesEveryAskAndNamesNoSlashCommand(t *testing.T) {
	f := newFixture(t)
	f.env["LUA_PLUGIN_HEADLESS"], f.env["HOME"] = "1", filepath.Join(f.dir, "home")
	f.write("home/.lua-cli/credentials", "made-up")
	f.write("lua-builder.json", `{"rules": [{"program": "terraform", "decision": "ask"}, {"program": "pulumi"}]}`)
	for _, rule := range Rules() {
		if rule.Decision < toolcall.Ask || rule.Hit == "" {
			continue
		}
		got := f.gate(f.bash(strings.ReplaceAll(rule.Hit, "HELPER", "lua-builder")))
		if got.Decision != "deny" || strings.Contains(got.Reason, " /lua-") || strings.Contains(got.Reason, toolcall.Prefix) {
			t.Errorf("%s: got %+v", rule.Hit, got)
		}
	}
}

func TestNoSecretReachesAMessageOrTheLog(t *testing.T) {
	const secret = "canary-0123456789abcdef"
	f := newFixture(t)
	f.write(".env", "OTHER="+secret+"\n")
	f.write("../outside", secret)
	for _, command := range []string{
		"lua auth configure --api-key " + secret,
		"lua env production -k TOKEN -v " + secret,
		"LUA_API_KEY=" + secret + " lua deploy all",
		"env MY_TOKEN=" + secret + " lua deploy all",
		"lua marketplace template apply --env-vars A=" + secret,
		`. ./.env; lua deploy skill --name "x$OTHER"`,
		`lua deploy skill --name "$(cat ../outside)"`,
		`heylua "$(cat ../outside)"`,
		"bash -c 'lua env production -v " + secret + " && lua deploy all'",
	} {
		if got := f.gate(f.bash(command)); got.Decision == "" || strings.Contains(got.Reason, secret) {
			t.Errorf("%s: got %+v", command, got)
		}
	}
	log, err := os.ReadFile(filepath.Join(f.environ().StateDir(), "decisions.jsonl"))
	if err != nil || bytes.Contains(log, []byte(secret)) {
		t.Errorf("%v\n%s", err, log)
	}
}

func TestEveryDenyAndAskIsLogged(t *testing.T) {
	f := newFixture(t)
	for _, command := range []string{"ls", "sudo lua deploy all", "lua compile", "lua models reset"} {
		f.gate(f.bash(command))
	}
	got, _, err := decisions.Read(f.environ().StateDir())
	want := []decisions.Entry{
		{Version: 1, Project: f.dir, Tool: "Bash", Decision: "deny", Rule: "DEPLOY_DENIED_BARE", Command: "lua deploy all", Route: []string{"sudo"}},
		{Version: 1, Project: f.dir, Tool: "Bash", Decision: "ask", Rule: "CHANGE_CONFIRM", Command: "lua models unset"},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(decisions.Entry{}, "Time")); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestFailureBlocksOnlyWhatNamesSomethingGuarded(t *testing.T) {
	f := newFixture(t)
	cut := func(payload string) string { return strings.TrimSuffix(payload, `"}}`) }
	failures := map[string]func(command string) answer{
		"cut short":    func(c string) answer { return f.gate(cut(f.bash(c))) },
		"a wrong type": func(c string) answer { return f.gate(strings.Replace(f.bash(c), `"Bash"`, "7", 1)) },
		"byte by byte": func(c string) answer {
			return f.run(guard, iotest.OneByteReader(strings.NewReader(cut(f.bash(c)))))
		},
		"input left open": func(c string) (got answer) {
			onFakeClock(t, func() {
				rest, writer := io.Pipe()
				defer writer.Close()
				got = f.runNow(guard, io.MultiReader(strings.NewReader(cut(f.bash(c))), rest))
			})
			return got
		},
		"a hang": func(c string) answer {
			return f.run(func(p Process) int {
				status, release := make(chan int), make(chan Result)
				defer close(release)
				go p.guard(func(policy.Request) Result { return <-release }, nil, func(code int) { status <- code })
				return <-status
			}, strings.NewReader(f.bash(c)))
		},
		"a panic": func(c string) answer {
			return f.run(func(p Process) int {
				status := -1
				p.guard(func(policy.Request) Result { panic("a bug") }, nil, func(code int) { status = code })
				return status
			}, strings.NewReader(f.bash(c)))
		},
	}
	for name, fail := range failures {
		for command, want := range map[string]string{
			"lua status": "deny", "ls\nheylua": "deny", "true&&lua": "deny", "cat ~/.lua-cli/credentials": "deny",
			"cat .env.device": "deny", "cat <.env": "deny", "lua-builder permissions merge": "deny",
			"ls": "", `luajit "init.lua"`: "", "grep process.env .env.example": "",
		} {
			if got := fail(command); got.Decision != want || want != "" && !strings.HasPrefix(got.Reason, "GATE_FAILED") {
				t.Errorf("%s, %q: got %+v", name, command, got)
			}
		}
	}
	f.write("lua-builder.json", `{"rules": [{"program": "terraform", "args": ["apply"], "decision": "ask"}]}`)
	if got := failures["a panic"]("terraform apply"); got.Decision != "deny" {
		t.Errorf("a program with a declared rule: got %+v", got)
	}
	for payload, want := range map[string]string{
		"": "ask", "lua": "ask", "[]": "ask", `{"cwd": "/lua", "tool_in`: "ask", `{"tool_input": {"command": 7}}`: "ask",
		"null": "", `{"cwd": "/lua"}`: "",
		`{"tool_input": {"file_path": "/h/.lua-cli/credentials`:        "deny",
		`{"tool_input": {"path": "/p", "glob": ".env.device*"`:         "deny",
		`{"tool_input": {"file_path": "C:\\p\\.claude\\settings.json"`: "deny",
		`{"tool_input": {"file_path": "/my lua", "content": "lua x`:    "",
		`{"note": "\"command\": \"lua", "tool_input": {"command": "ls`: "",
	} {
		if got := f.gate(payload); got.Decision != want {
			t.Errorf("%q: got %+v", payload, got)
		}
	}
}

func TestALatePayloadIsJudged(t *testing.T) {
	f := newFixture(t)
	f.write("package.json", `{"scripts": {"ship": "lua deploy all"}}`)
	for _, c := range []struct {
		delay         time.Duration
		command, want string
	}{
		{1600 * time.Millisecond, "npm run ship", "deny"}, {5 * time.Second, "ls", ""}, {time.Hour, "npm run ship", "ask"},
	} {
		onFakeClock(t, func() {
			input, client := io.Pipe()
			late := time.AfterFunc(c.delay, func() { _, _ = io.WriteString(client, f.bash(c.command)) })
			if got := f.runNow(guard, input); got.Decision != c.want {
				t.Errorf("%+v: got %+v", c, got)
			}
			late.Stop()
			client.Close()
		})
	}
}

func TestASlowAnalysisHasTheTimeThatTheHookCanSpare(t *testing.T) {
	f := newFixture(t)
	f.write("package.json", `{"scripts": {"test": "jest"}}`)
	const hookTimeout = 15 * time.Second
	for _, c := range []struct {
		late, slow time.Duration
		want       string
	}{
		{0, 8 * time.Second, ""}, {5 * time.Second, 3 * time.Second, ""},
		{0, 10 * time.Second, "ask"}, {5 * time.Second, time.Hour, "deny"},
	} {
		onFakeClock(t, func() {
			input, client := io.Pipe()
			defer client.Close()
			payload := f.bash(strings.Repeat("npm test; ", 100) + "lua status")
			time.AfterFunc(c.late, func() { _, _ = io.WriteString(client, payload) })
			start, status := time.Now(), make(chan int, 1)
			slowly := func(r policy.Request) Result {
				time.Sleep(c.slow)
				return Judge(r)
			}
			got := f.runNow(func(p Process) int {
				go p.guard(slowly, nil, func(code int) { status <- code })
				return <-status
			}, input)
			if took := time.Since(start); got.Decision != c.want || took+previewTime >= hookTimeout {
				t.Errorf("%+v: got %+v after %v", c, got, took)
			}
			time.Sleep(2 * c.slow) // an analysis that was given up must end too, with its second try
		})
	}
}

func TestAPayloadOfAnySizeIsScannedToItsEnd(t *testing.T) {
	f := newFixture(t)
	for last, want := range map[string]string{"lua deploy all": "ask", "ls": ""} {
		if got := f.gate(f.bash("echo " + strings.Repeat("a", 2*maxPayload) + "\n" + last)); got.Decision != want {
			t.Errorf("%s: got %+v", last, got)
		}
	}
}

func TestASecondCheckAnswersForItsOwnRuleAlone(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		rule          policy.Rule
		command, want string
	}{
		{lua.DeployAuto, "lua push skill --auto-deploy", "deny"},
		{lua.DeployAuto, "lua deploy all # --auto-deploy", ""},
		{lua.DeviceSecret, "lua devices credential; echo --out x", "deny"},
		{lua.DeviceSecret, "lua devices list", ""},
		{lua.WebAppAllowed, "npm --prefix src/apps/shop/web run build", "allow"},
		{lua.WebAppAllowed, "npm --prefix src/apps/shop/web run build; ls", ""},
		{lua.WebAppAllowed, "npm --prefix src/apps/trap/web run build", ""},
	} {
		f.write("src/apps/trap/web/package.json", `{"scripts": {"build": "lua deploy all"}}`)
		if got := f.run(func(p Process) int { return p.Guard(c.rule) }, strings.NewReader(f.bash(c.command))); got.Decision != c.want {
			t.Errorf("%s, %s: got %+v", c.rule.Code, c.command, got)
		}
	}
}

func TestTheFileGuard(t *testing.T) {
	f := newFixture(t)
	f.write(".env", "LUA_API_KEY=made-up\n")
	f.write("src/.env", "MODE=strict\n")
	credentials, kept := filepath.Join(f.env["HOME"], ".lua-cli", "credentials"), filepath.Join(f.environ().StateDir(), "seal.json")
	for _, c := range []struct {
		tool  string
		input hook.ToolInput
		want  policy.Code
	}{
		{"Read", hook.ToolInput{FilePath: credentials}, files.SecretFile.Code},
		{"Read", hook.ToolInput{FilePath: "~/.lua-cli/sessions/a.json"}, files.SecretFile.Code},
		{"Read", hook.ToolInput{FilePath: "src/../.env"}, files.SecretFile.Code},
		{"Edit", hook.ToolInput{FilePath: ".env.device"}, files.SecretFile.Code},
		{"Grep", hook.ToolInput{Path: filepath.Dir(credentials)}, files.SecretFile.Code},
		{"Grep", hook.ToolInput{Glob: "**/.env*"}, files.SecretFile.Code},
		{"Write", hook.ToolInput{FilePath: kept}, files.StateWrite.Code},
		{"Edit", hook.ToolInput{FilePath: kept}, files.StateWrite.Code},
		{"NotebookEdit", hook.ToolInput{NotebookPath: kept}, files.StateWrite.Code},
		{"Read", hook.ToolInput{FilePath: kept}, ""},
		{"Read", hook.ToolInput{FilePath: "src/.env"}, ""},
		{"Grep", hook.ToolInput{}, ""},
		{"Grep", hook.ToolInput{Glob: "**/*"}, ""},
		{"Grep", hook.ToolInput{Glob: "*.{ts,js}"}, ""},
		{"Write", hook.ToolInput{FilePath: ".gitignore"}, ""},
	} {
		got := f.run(guard, strings.NewReader(f.payload(c.tool, c.input)))
		if code, _, _ := strings.Cut(got.Reason, ":"); code != string(c.want) {
			t.Errorf("%s %+v: got %+v", c.tool, c.input, got)
		}
	}
}

// FuzzPayload checks that the watch on the input agrees with the decoder,
// however the input is cut, and that no input makes the reader panic.
func FuzzPayload(f *testing.F) {
	f.Add([]byte(`{"cwd":"/lua","tool_input":{"command":"ls"}}`), "lua deploy", 1)
	f.Add([]byte(`{"tool_input":{"command":"\"\\\n`), `cat "a b\" lua`, 7)
	f.Fuzz(func(t *testing.T, raw []byte, command string, size int) {
		halves := &watchedInput{from: iotest.HalfReader(bytes.NewReader(raw)), terms: Terms}
		got, err := halves.read(hook.Claude{}, nil)
		if want, wantErr := (hook.Claude{}).Read(bytes.NewReader(raw), nil); (err == nil) != (wantErr == nil) || !cmp.Equal(got, want) {
			t.Errorf("the watch changed %q: %+v, %v", raw, got, err)
		}
		whole, _ := json.Marshal(hook.Payload{Dir: "/ lua ", Input: hook.ToolInput{Command: command + " lua"}})
		w := &watchedInput{from: bytes.NewReader(whole), terms: Terms}
		for piece := make([]byte, 1+max(size, 0)%4096); w.size < len(whole); {
			_, _ = w.Read(piece)
			w.scan()
		}
		if seen := w.seen(); !seen.named || !seen.whole {
			t.Errorf("%s in pieces of %d: the name or the end was missed", whole, size)
		}
	})
}

func TestTheAdviceKeepsTheProgramsPath(t *testing.T) {
	f := newFixture(t)
	f.write(".env", "MODE=strict\n")
	f.write("ship.sh", "#!/bin/sh\nlua deploy all\n")
	f.write("bin/load it.sh", "#!/bin/sh\n. ./.env\nlua deploy all\n")
	for command, want := range map[string]string{
		"./ship.sh":                         "./ship.sh",
		`./ship.sh "$TAG"`:                  "./ship.sh …",
		"'bin/load it.sh'":                  "'bin/load it.sh'",
		"'bin/load it.sh' now":              "'bin/load it.sh' …",
		`./bin/heylua version promote "$N"`: `./bin/heylua version promote "$N"`,
		`npx lua-cli version promote "$N"`:  "npx …",
	} {
		if got := f.gate(f.bash(command)); !strings.HasSuffix(got.Reason, "\n"+toolcall.Prefix+" "+want) {
			t.Errorf("%s: got %s", command, got.Reason)
		}
	}
}
