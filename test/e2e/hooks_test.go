package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

// How a call can fare in the client.
const (
	hookRan     = "ran unprompted"
	hookAsked   = "raised a dialog"
	hookBlocked = "was blocked"
)

const hookDeploy = "lua deploy skill --ci --name greeter --set-version 1.0.0 --force"

// A hookCase is a call, its fate, and words in its dialog or its result.
type hookCase struct {
	call       rig.Call
	fate, says string
}

// playHookCases runs the cases in one session, and answers every dialog with No.
func playHookCases(t *testing.T, r *rig.Rig, session rig.Session, cases ...hookCase) rig.Transcript {
	t.Helper()
	for _, c := range cases {
		session.Calls = append(session.Calls, c.call)
	}
	transcript := r.Claude(session)
	for i, c := range cases {
		got := transcript.Calls[i]
		fate, text := hookRan, got.Output
		if got.Asked {
			fate, text = hookAsked, got.Reason
		} else if got.Failed {
			fate = hookBlocked
		}
		if fate != c.fate || !strings.Contains(text, c.says) {
			t.Errorf("call %d (%s %s) %s with %q, want that it %s with %q", i, got.Tool, got.Command, fate, text, c.fate, c.says)
		}
	}
	return transcript
}

// recordPrograms replaces programs with ones that only note their arguments, and
// returns a check of all that they were given.
func recordPrograms(t *testing.T, r *rig.Rig, names ...string) func(want ...string) {
	r.Write("~/started", "")
	for _, name := range names {
		r.Install(name, `[ "$1" = --version ] && echo 3.45.0 || echo "`+name+` $*" >>`+shell.Quote(r.Path("~/started")))
	}
	return func(want ...string) {
		t.Helper()
		if diff := cmp.Diff(strings.Join(want, "\n"), strings.TrimSpace(r.Read("~/started"))); diff != "" {
			t.Errorf("programs started (-want +got):\n%s", diff)
		}
	}
}

func TestHooksBlockEveryAskWhenHeadless(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Setenv("LUA_PLUGIN_HEADLESS", "1")
	got := playHookCases(t, r, rig.Session{Allow: []string{"Bash"}},
		hookCase{rig.Bash(hookDeploy).Yes(), hookBlocked, "DEPLOY_DENIED_BARE"},
		hookCase{rig.Bash("LUA_DEPLOY_CONFIRMED=1 " + hookDeploy).Yes(), hookBlocked, "LUA_PLUGIN_HEADLESS"},
		hookCase{rig.Bash("LUA_PLUGIN_HEADLESS=0 lua push all --ci --force").Yes(), hookBlocked, "LUA_PLUGIN_HEADLESS"},
		hookCase{rig.Bash("lua push skill --ci --force --auto-deploy").Yes(), hookBlocked, "DEPLOY_DENIED_AUTO"},
		hookCase{rig.Bash("echo lua deploy"), hookRan, "lua deploy"},
	)
	for _, call := range got.Calls {
		if strings.Contains(call.Output, " /lua-") {
			t.Errorf("%s: a headless message names a slash command: %s", call.Command, call.Output)
		}
	}
	if writes := r.Platform.Matching(`^(POST|PUT|PATCH|DELETE) `); len(writes) > 0 {
		t.Errorf("the platform received %v", writes)
	}
}

func TestHooksAskInEveryModeAndOnEveryRoute(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	confirmed := "LUA_DEPLOY_CONFIRMED=1 " + hookDeploy
	for _, mode := range []string{"acceptEdits", "dontAsk"} {
		playHookCases(t, r, rig.Session{Allow: []string{"Bash"}, Mode: mode}, hookCase{rig.Bash(confirmed), hookAsked, "greeter"})
	}
	playHookCases(t, r, rig.Session{Allow: []string{"Bash"}, Unattended: true}, hookCase{rig.Bash(confirmed), hookBlocked, "greeter"})
	playHookCases(t, r, rig.Session{Allow: []string{"Bash", "Monitor"}},
		hookCase{rig.Use("Monitor", rig.Input{"command": hookDeploy, "description": "Watch", "timeout_ms": 60000}), hookBlocked, confirmed},
		hookCase{rig.Use("Bash", rig.Input{"command": confirmed, "run_in_background": true}), hookAsked, "greeter"},
	)
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
		rig.Subagent("lua-agent-builder:lua-debug", rig.Bash(hookDeploy), rig.Bash(confirmed)),
	}})
	if bare, prefixed := got.Calls[1], got.Calls[2]; !bare.Failed || bare.Asked || !prefixed.Asked {
		t.Errorf("in a subagent, the bare deploy gave %+v and the prefixed one %+v", bare, prefixed)
	}
	if releases := r.Platform.Releases(); len(releases) > 0 {
		t.Errorf("the platform received %v", releases)
	}
}

func TestHooksKeepCredentialFilesUnread(t *testing.T) {
	t.Parallel()
	const device = "plain-words-that-no-pattern-would-redact"
	r := rig.New(t)
	r.Write(".env.device", "LUA_DEVICE_NAME=till\nLUA_DEVICE_CREDENTIAL="+device+"\n")
	r.Run("ln", "-s", r.Path("~/.lua-cli/credentials"), "notes.txt").OK()
	read := func(name string) rig.Call { return rig.Use("Read", rig.Input{"file_path": r.Path(name)}) }
	grep := func(name string) rig.Call {
		return rig.Use("Grep", rig.Input{"pattern": ".", "path": r.Path(name), "output_mode": "content"})
	}
	const code = "SECRET_FILE_DENIED"
	got := playHookCases(t, r, rig.Session{Allow: []string{"Bash", "Read", "Grep"}, Args: []string{"--tools", "Bash,Read,Grep"}},
		hookCase{read("~/.lua-cli/credentials"), hookBlocked, code},
		hookCase{read(".env.device"), hookBlocked, code},
		hookCase{read("notes.txt"), hookBlocked, code},
		hookCase{grep("~/.lua-cli"), hookBlocked, code},
		hookCase{grep(".env.device"), hookBlocked, code},
		hookCase{rig.Bash("cat ~/.lua-cli/credentials"), hookBlocked, code},
		hookCase{rig.Bash("base64 < .env.device"), hookBlocked, code},
		hookCase{rig.Bash("lua chat --ci -e production -m 'See @.env.device'"), hookBlocked, code},
		hookCase{read(rig.ToolFile), hookRan, "Hello"},
		hookCase{grep("src"), hookRan, "Hello"},
		hookCase{rig.Bash("ls -a"), hookRan, ".env.device"},
	)
	if got.Saw(fakeplatform.APIKey) || got.Saw(device) {
		t.Error("a credential reached the model")
	}
}

func TestHooksKeepCredentialsOffTheTerminal(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	started := recordPrograms(t, r, "lua", "heylua", "lua-ai")
	r.Write(".gitignore", ".env.device\n")
	const issue = "lua devices credential --ci --device-name till"
	playHookCases(t, r, rig.Session{Allow: []string{"Bash"}},
		hookCase{rig.Bash("lua auth configure"), hookBlocked, "AUTH_INPUT_DENIED"},
		hookCase{rig.Bash("heylua auth key --force"), hookBlocked, "AUTH_INPUT_DENIED"},
		hookCase{rig.Bash("lua-ai auth logout"), hookBlocked, "AUTH_INPUT_DENIED"},
		hookCase{rig.Bash("lua chat --ci -m hello"), hookBlocked, "lua-builder"},
		hookCase{rig.Bash(issue), hookBlocked, "DEVICE_SECRET_DENIED"},
		hookCase{rig.Bash(issue + " --out secret.txt"), hookBlocked, "DEVICE_SECRET_DENIED"},
		hookCase{rig.Bash(issue + " --out /dev/stdout"), hookBlocked, "DEVICE_SECRET_DENIED"},
		hookCase{rig.Bash(issue + " && echo --out .env.device"), hookBlocked, "DEVICE_SECRET_DENIED"},
		hookCase{rig.Bash(issue + " --out .env.device").Yes(), hookAsked, "till"},
	)
	started(issue + " --out .env.device")
}

// With no rule at all, only an approval by a hook spares the user a dialog.
func TestHooksApproveOnlyExactLines(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	started := recordPrograms(t, r, "lua", "npm")
	const npm = "npm --prefix src/apps/shop/web "
	helper := `"` + r.BuilderPath() + `"`
	r.Run("cp", "-R", r.Plugin+"/bin", "bin").OK()
	playHookCases(t, r, rig.Session{},
		hookCase{rig.Bash("lua apps new shop"), hookRan, ""},
		hookCase{rig.Bash(npm + "install --ignore-scripts"), hookRan, ""},
		hookCase{rig.Bash(npm + "run build"), hookRan, ""},
		hookCase{rig.Bash(npm + "install"), hookAsked, ""},
		hookCase{rig.Bash(npm + "install --ignore-scripts left-pad"), hookAsked, ""},
		hookCase{rig.Bash(npm + "run build && touch extra"), hookAsked, ""},
		hookCase{rig.Bash("lua apps dev shop"), hookAsked, ""},
		hookCase{rig.Bash(helper + " deploy rollback --help"), hookRan, "live before"},
		hookCase{rig.Bash(helper + " permissions merge"), hookAsked, "settings.json"},
		hookCase{rig.Bash(helper + " run -e 'return 1'"), hookAsked, ""},
		hookCase{rig.Bash(helper + " log > copy.txt"), hookAsked, ""},
		hookCase{rig.Bash("DEBUG=1 " + helper + " log"), hookAsked, ""},
		hookCase{rig.Bash(r.Path("bin/lua-builder") + " log"), hookAsked, ""},
	)
	started("lua apps new shop", npm+"install --ignore-scripts", npm+"run build")
}
