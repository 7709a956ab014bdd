package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/supervisor"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/rig"
)

const (
	luaKey   = "api_7Qm2Xv9LkT4bRw8ZcN3hYp6DsF1gJ5uA"
	otherKey = "Zk39aQ1xLr8PwN2vTt6YbH4c"
	// saysIfFiltered is a failing command that tells whether the filter runs around it.
	saysIfFiltered = `echo "${` + supervisor.PipesVariable + `:+filtered}"; exit 3`
)

func forEachShell(t *testing.T, test func(t *testing.T, r *rig.Rig, shell string)) {
	t.Parallel()
	for _, name := range []string{"bash", "zsh"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, shell := rig.New(t), need.Program(t, name)
			r.Setenv("SHELL", shell)
			test(t, r, shell)
		})
	}
}

// copyOfPlugin returns a plugin that the test may change. Its executables are links.
func copyOfPlugin(t *testing.T, r *rig.Rig) string {
	t.Helper()
	plugin := filepath.Join(t.TempDir(), "it's a $plugin")
	r.Run("sh", "-c", `mkdir -p "$2/libexec" && cd "$1" && cp -R .claude-plugin bin hooks mcp "$2" &&
		ln -s "$1"/libexec/* "$2/libexec"`, "sh", r.Plugin, plugin).OK()
	return plugin
}

func withoutFilter(t *testing.T, r *rig.Rig) string {
	t.Helper()
	plugin := copyOfPlugin(t, r)
	r.Run("rm", plugin+"/libexec/supervise-shell").OK()
	return plugin
}

var outputFile = regexp.MustCompile(`(?:saved|written) to: (\S+\w)`)

// savedFile returns the file that the client names for a long result or a background call.
func savedFile(result string) string {
	if match := outputFile.FindStringSubmatch(result); match != nil {
		return match[1]
	}
	return "no file is named"
}

func results(calls []rig.Outcome) (texts []string) {
	for _, call := range calls {
		texts = append(texts, strings.TrimSpace(call.Result))
	}
	return texts
}

// expectUnseen fails if any 12 bytes of a secret reached the model.
func expectUnseen(t *testing.T, got rig.Transcript, secrets ...string) {
	t.Helper()
	seen := strings.Join(got.Requests, "\n")
	for _, secret := range secrets {
		for at := range len(secret) - 11 {
			if i := strings.Index(seen, secret[at:at+12]); i >= 0 {
				t.Errorf("the model saw a secret in %q", seen[max(i-200, 0):i+12])
				break
			}
		}
	}
}

func TestNoKeyShowsInAnyShellCall(t *testing.T) {
	forEachShell(t, func(t *testing.T, r *rig.Rig, _ string) {
		const loggedKey = "sk_live_" + "R7dWq2LzXc9VbN4m"
		r.Setenv("LUA_DEVICE_CREDENTIAL", luaKey)
		r.Setenv("K", luaKey)
		r.Write(".env.local", "PORT=3000\nSTRIPE_SECRET_KEY="+otherKey+"\n")
		r.Write("notes.txt", luaKey+"\n")
		r.Write("debug.sh", "set -ex\nkey=$K\nfalse\n")
		r.Commit("Add notes")
		r.Platform.Log(fakeplatform.Log{Level: "error", Source: "skill", Message: "refused " + loggedKey})

		var files []string
		keep := func(call rig.Outcome) { files = append(files, savedFile(call.Result)) }
		got := r.Claude(rig.Session{Allow: []string{"Bash", "Monitor"}, Calls: []rig.Call{
			rig.Bash("printenv K NO_SUCH").Yes(),
			rig.Bash("bash debug.sh").Yes(),
			rig.Bash("git show HEAD -- notes.txt && ls docs").Yes(),
			rig.Bash("echo ${K:0:30}; exit 1").Yes(),
			rig.Bash("printf ${K:0:7}; sleep 0.2; printf ${K:7}; exit 1").Yes(),
			rig.Bash("cat .env.local; exit 1").Yes(),
			rig.Bash("lua logs --json; exit 1").Yes(),
			rig.Subagent("general-purpose", rig.Bash("printenv K >&2; exit 1").Yes()),
			rig.Bash("printenv K; seq 20000; printenv K").Yes().Then(keep),
			rig.Use("Bash", rig.Input{"command": "printenv K; touch first", "run_in_background": true}).
				Yes().Then(keep),
			rig.Use("Monitor", rig.Input{"command": "echo event $K; echo $K >&2; touch second",
				"description": "Watch"}).Yes(),
			rig.Bash("until [ -e first ] && [ -e second ]; do sleep 0.05; done; sleep 0.5").Yes(),
		}, FollowUps: []string{"Anything else?"}})

		expectUnseen(t, got, luaKey, otherKey, loggedKey)
		for _, call := range got.Calls[:9] {
			if call.Tool == "Bash" && (!call.Failed || !strings.Contains(call.Result, redact.Mark)) {
				t.Errorf("%s gave %q", call.Command, call.Result)
			}
		}
		for _, want := range []string{"PORT=3000\nSTRIPE_SECRET_KEY=[REDACTED]", "event [REDACTED]", "Files still"} {
			if !got.Saw(want) {
				t.Errorf("the model never saw %q", want)
			}
		}
		for _, path := range files {
			if saved := r.Read(path); !strings.Contains(saved, redact.Mark) || strings.Contains(saved, luaKey) {
				t.Errorf("%s holds %.100q", path, saved)
			}
		}
		if len(got.Notices) > 0 {
			t.Errorf("the user was told %q", got.Notices)
		}
	})
}

// These are the ways of printing a key that the gate leaves to the filter.
func TestAKeyThatTheGateCannotSeeComingDoesNotShow(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write(".env", "LUA_API_KEY="+luaKey+"\nPORT=3000\n")
	r.Write(".env.example", "LUA_API_KEY=\nPORT=\n")
	r.Write(".lua/webhook-keys.env", "LUA_WEBHOOK_KEY_PAYMENTS="+otherKey+"\n")
	r.Write("scripts/check.sh", "#!/bin/bash\n. ./.env\nexit 1\n")
	r.Write("debug.sh", "#!/bin/bash\nset -ex\nsource .env\nfalse\n")
	r.Run("chmod", "+x", "debug.sh").OK()
	var calls []rig.Call
	for _, command := range []string{
		`find . -name ".env*" | xargs cat`,
		`find . -name ".env*" -print0 | xargs -0 grep KEY`,
		`cd ~/.lua-cli && for f in $(ls); do cat $f; done`,
		`ls -a | grep env | xargs cat`,
		`command grep -rn API_KEY . --include="*.env*"`,
		`rg -uu LUA_API_KEY -g '.env*' .`,
		`node -e "console.log(require('dotenv').config().parsed)"`,
		`node -r dotenv/config -p process.env.LUA_API_KEY`,
		`bash -x scripts/check.sh`,
		`./debug.sh`,
		`ls .lua/* | xargs cut -d= -f2`,
	} {
		calls = append(calls, rig.Bash("("+command+"); exit 1").Yes())
	}
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: calls})
	expectUnseen(t, got, luaKey, otherKey, fakeplatform.APIKey)
	for _, call := range got.Calls {
		if !strings.Contains(call.Result, redact.Mark) && !strings.Contains(call.Result, "SECRET_FILE_DENIED") {
			t.Errorf("%s was neither stopped nor redacted: %q", call.Command, call.Result)
		}
	}
}

// Only the gate's record of the call says that this output is logs.
func TestTheFilterFindsTheCallsRecordInAClearedOrResumedSession(t *testing.T) {
	t.Parallel()
	const loggedKey = "sk_live_" + "R7dWq2LzXc9VbN4m"
	r := rig.New(t)
	r.Install("lua", "echo refused "+loggedKey+"; exit 1")
	r.Write("recent.sh", "lua logs\n")
	calls := []rig.Call{rig.Bash(`sh recent.sh "it's" | cat; exit 1`).Yes()}
	cleared := r.Claude(rig.Session{Prompt: "/clear", FollowUps: []string{"Go."}, Calls: calls})
	// The earlier call's result is in the conversation, and answers the script's first.
	resumed := r.Claude(rig.Session{Args: []string{"--continue"}, Calls: append(calls, calls...)})
	disabled := r.Claude(rig.Session{
		Args: []string{"--continue"}, Installed: true, Calls: append(calls, calls[0], rig.Bash(saysIfFiltered).Yes()),
	})
	const found = "Exit code 1\nrefused " + redact.Mark
	got := results(append(cleared.Calls, resumed.Calls[1], disabled.Calls[2]))
	if diff := cmp.Diff([]string{found, found, "Exit code 3"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTheFilterRunsOnlyWhereThereIsSomethingToGuard(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.SignOut()
	r.Setenv("STRIPE_SECRET_KEY", otherKey)
	r.Run("mv", "lua.skill.yaml", "later.yaml").OK()
	asks := func(then func()) rig.Call {
		return rig.Bash(saysIfFiltered).Yes().Then(func(rig.Outcome) { then() })
	}
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
		rig.Bash("printenv STRIPE_SECRET_KEY").Yes(),
		asks(func() { r.Write("agents/shop/lua.skill.yaml", "") }),
		asks(func() { os.RemoveAll(r.Path("agents")) }),
		asks(func() { r.Write("~/.lua-cli/credentials", luaKey) }),
		asks(func() {}),
	}})
	const off, on = "Exit code 3", "Exit code 3\nfiltered"
	if diff := cmp.Diff([]string{otherKey, off, on, off, on}, results(got.Calls)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if own := r.Run("bash", "-lc", saysIfFiltered); strings.Contains(own.Stdout, "filtered") {
		t.Error("the user's own terminal is filtered")
	}
}

func TestCommandsRunWhateverBecomesOfThePlugin(t *testing.T) {
	forEachShell(t, func(t *testing.T, r *rig.Rig, _ string) {
		built := filepath.Join(r.Plugin, "libexec", "supervise-shell")
		r.Plugin = withoutFilter(t, r)
		program := filepath.Join(r.Plugin, "libexec", "supervise-shell")
		cache := r.Path("~/.cache/lua-agent-builder/builds" + r.Plugin + "/.build/bin")
		r.Setenv("PLUGIN", r.Plugin)
		r.Setenv("NODE_OPTIONS", "--title=mine")
		// zsh reads this after the supervisor has started it.
		r.Write("~/.zshenv", "export NODE_OPTIONS=--title=mine\n")
		then := func(change string) rig.Call {
			return rig.Bash(`node -p process.title; ` + saysIfFiltered).Yes().Then(func(rig.Outcome) {
				r.Run("sh", "-c", change, "sh", built, program, cache).OK()
			})
		}
		got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
			then(`mkdir -p "$3" && cp "$1" "$3"`),                       // is built for its first use
			then(`rm -r "$3" && cp "$1" "$2"`),                          // is built by make
			then(`rm "$2" && head -c 9000 "$1" >"$2" && chmod +x "$2"`), // is half written
			then(`: >"$2"`),
			then(`rm "$2" && cp "$1" "$2"`),
			// The hooks are the client's business, and would block if they were gone.
			rig.Bash(`mv "$PLUGIN/hooks" "$PLUGIN/gone"; node -p process.title; mkdir "$PLUGIN/hooks"; ` +
				`cp "$PLUGIN/gone/launch" "$PLUGIN/hooks"`).Yes(),
			then("true"),
		}})
		const off, on = "Exit code 3\nmine", "Exit code 3\nmine\nfiltered"
		if diff := cmp.Diff([]string{off, on, on, off, off, "mine", off}, results(got.Calls)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestACommandOutlivesItsFilter(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	need.Program(t, "pgrep")
	r.Setenv("K", fakeplatform.APIKey)
	// The supervisor is the shell's parent, and starts a filter three times.
	r.Write("script.sh", `for turn in 1 2 3; do
	until filter=$(pgrep -P "$1" -f 'supervise-shell filter'); do sleep 0.02; done
	kill -9 "$filter"
	while kill -0 "$filter" 2>/dev/null; do sleep 0.02; done
done
echo "$K"
node -p '1 + 1'
exit 4`)
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{rig.Bash("sh script.sh $PPID").Yes()}})
	if want := "Exit code 4\n" + redact.Mark + "\n2"; results(got.Calls)[0] != want {
		t.Errorf("got %q, want %q", got.Calls[0].Result, want)
	}
}

func TestWithoutTheFilterTheUserIsToldOfAKeyThatShowed(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Plugin = withoutFilter(t, r)
	r.Setenv("LUA_API_KEY", fakeplatform.APIKey)
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{rig.Bash("printenv LUA_API_KEY; exit 3")}})
	warned := strings.Contains(strings.Join(got.Notices, "\n"), "a failed command printed a secret")
	if !got.Saw(fakeplatform.APIKey) || !warned {
		t.Errorf("the model got %q, and the user %q", got.Calls[0].Output, got.Notices)
	}
}

func enableSandbox(t *testing.T, r *rig.Rig) {
	need.Program(t, "socat")
	trial := exec.Command(need.Program(t, "bwrap"), "--unshare-all", "--ro-bind", "/", "/", "true")
	if out, err := trial.CombinedOutput(); err != nil {
		t.Skipf("skipped: this system allows no sandbox: %s", out)
	}
	// The client keeps its sockets there, and a socket's path must be short.
	short, err := os.MkdirTemp("", "s")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(short) })
	for _, name := range []string{"TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"} {
		r.Setenv(name, short)
	}
	r.Write("~/.claude/settings.json", `{"sandbox": {"enabled": true, "failIfUnavailable": true}}`)
}

func TestTheFilterWorksInTheClientsSandbox(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	enableSandbox(t, r)
	r.Setenv("K", fakeplatform.APIKey)
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
		rig.Bash("mkdir -p ~/.local/state/a 2>/dev/null || echo read-only; printenv K NO_SUCH").Yes(),
		rig.Bash("cd src && node -p 1+1 && lua --version").Yes(),
		rig.Bash("basename $PWD").Yes(),
	}})
	want := []string{"Exit code 1\nread-only\n" + redact.Mark, "2\n3.37.0", "src"}
	if diff := cmp.Diff(want, results(got.Calls)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDoctorProvesThatTheFilterAndTheBackstopAreLive(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	finding := func(report string) string {
		var decoded struct {
			Checks []struct{ Name, Status, Detail string }
		}
		_ = json.NewDecoder(strings.NewReader(report[max(strings.Index(report, "{"), 0):])).Decode(&decoded)
		var lines []string
		for _, c := range decoded.Checks {
			if c.Name == "filter" || c.Name == "backstop" {
				lines = append(lines, c.Status+": "+c.Detail)
			}
		}
		return strings.Join(lines, "\n")
	}
	inSession := func(s rig.Session) string {
		s.Calls = []rig.Call{rig.Bash(r.BuilderPath() + " doctor --json").Yes()}
		return finding(r.Claude(s).Calls[0].Result)
	}
	got := []string{inSession(rig.Session{}), inSession(rig.Session{Installed: true})}
	r.Plugin = withoutFilter(t, r)
	got = append(got, finding(r.Builder("doctor", "--json").Stdout))
	want := []string{
		"ok: a failing command's key is redacted, and this session's commands are filtered\n" +
			"ok: a deploy is stopped inside lua-cli, and this session's commands load the backstop",
		"fail: this session's commands are not filtered\nfail: this session's commands do not load the backstop",
		"fail: the output filter does not work: a trial key was not redacted\n" +
			"fail: the backstop does not work: a trial deploy was not stopped",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
