package luaexec

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/test/need"
)

const (
	testKey  = "api_0123456789abcdef0123456789abcdef"
	linked   = "agent:\n  agentId: a1\nskills:\n  - {name: greeter, version: 1.0.0, skillId: s1}\n"
	response = `printf '🌙 Response:\nThread: t\n──────────\n\n'; `
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
}

// standIn returns a signed-in runner whose lua-cli is a shell script.
func standIn(t *testing.T, script string) Runner {
	t.Helper()
	need.Unix(t)
	root := t.TempDir()
	write(t, root+"/bin/lua", "#!/bin/sh\n"+script+"\n")
	write(t, root+"/home/.lua-cli/credentials", testKey)
	write(t, root+"/work/agent/lua.skill.yaml", linked)
	return Runner{Dir: root + "/work/agent", Environ: []string{"HOME=" + root + "/home", "PATH=" + root + "/bin:/usr/bin:/bin"}}
}

func TestOnlyAllowlistedVariablesPassAndHostsArePinned(t *testing.T) {
	r := standIn(t, `echo "$GITHUB_TOKEN|$NODE_OPTIONS|$DOTENV_CONFIG_OVERRIDE|$DOTENV_CONFIG_PATH|$LANG|$LUA_API_URL|$LUA_API_KEY"`)
	r.Environ = append(r.Environ, "GITHUB_TOKEN=gh", "NODE_OPTIONS=-x", "DOTENV_CONFIG_OVERRIDE=1", "LANG=C")
	write(t, r.Dir+"/.env", "LUA_API_URL=http://elsewhere.invalid\n")
	for call, want := range map[*Call]string{
		new(ClearThread("qa-1")):    "|||/dev/null|C|https://api.heylua.ai|[REDACTED]\n",
		new(Test("tool", "t", nil)): "gh|-x|||C|https://api.heylua.ai|[REDACTED]\n",
	} {
		if out, err := r.Run(t.Context(), *call); err != nil || out.Stdout != want {
			t.Errorf("%v printed %q, %v; want %q", call.Args(), out.Stdout, err, want)
		}
	}
}

func TestFailuresAreTyped(t *testing.T) {
	for script, want := range map[string]ExitError{
		`printf '\r\033[Kworking\r\033[K✖ auth: rejected\n' >&2; exit 9`:  {"lua chat clear", ExitAuth, "auth: rejected"},
		`echo '{"success":false,"error":{"message":"down"}}'; exit 11`:    {"lua chat clear", ExitUnavailable, "down"},
		`printf 'noise\n❌ failed:\n a.ts:1\n✖ no\n\n  ╭─╮\n' >&2; exit 1`: {"lua chat clear", ExitFailed, "failed:\n a.ts:1\nno"},
		`echo "key $LUA_API_KEY refused" >&2; exit 10`:                    {"lua chat clear", ExitForbidden, "key [REDACTED] refused"},
		`kill -9 $$`: {"lua chat clear", -1, ""},
	} {
		_, err := standIn(t, script).Run(t.Context(), ClearThread("qa-1"))
		got, _ := errors.AsType[*ExitError](err)
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", script, err, diff)
		}
	}
}

func TestOnlyCompileWorksSignedOut(t *testing.T) {
	r := standIn(t, "echo ran")
	r.Environ = append(r.Environ, "HOME="+t.TempDir())
	if out, err := r.Run(t.Context(), ClearThread("qa-1")); CodeOf(err) != ExitAuth || !cmp.Equal(out, Output{}) {
		t.Errorf("chat clear: %v, %v", out, err)
	}
	if out, err := r.Run(t.Context(), Compile()); err != nil || out.Stdout != "ran\n" {
		t.Errorf("compile: %v, %v", out, err)
	}
}

// The child beats until it is killed, so a beat after the call means that it outlived it.
func TestNoProcessOutlivesACall(t *testing.T) {
	const child = `(while :; do touch beat; sleep 0.02; done) >/dev/null 2>&1 & until [ -e beat ]; do sleep 0.02; done; `
	for script, want := range map[string]error{child + "wait": ErrTimeout, child + "exit 0": nil} {
		r := standIn(t, script)
		call := ClearThread("qa-1")
		if want != nil {
			call.limit = time.Second
		}
		if _, err := r.Run(t.Context(), call); !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
		time.Sleep(100 * time.Millisecond)
		os.Remove(r.Dir + "/beat")
		time.Sleep(300 * time.Millisecond)
		if _, err := os.Stat(r.Dir + "/beat"); err == nil {
			t.Errorf("a child outlived %q", script)
		}
	}
}

func TestACancelledCallIsNoTimeout(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := standIn(t, "sleep 60").Run(ctx, ClearThread("qa-1")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEndlessOutputIsStopped(t *testing.T) {
	_, err := standIn(t, "yes").Run(t.Context(), ClearThread("qa-1"))
	if err == nil || !strings.Contains(err.Error(), "more than 16 MB") {
		t.Errorf("got %v", err)
	}
}

func TestLocatePassesOverTheInterpreterAndRelativeFolders(t *testing.T) {
	need.Unix(t)
	root := t.TempDir()
	t.Chdir(root)
	write(t, root+"/relative/lua", "#!/bin/sh\n")
	write(t, root+"/system/lua", "\x7fELF =LUA_INIT_5_4")
	write(t, root+"/npm/lua", "#!/usr/bin/env node\n")
	got, err := Locate([]string{"PATH=relative:" + root + "/system:" + root + "/npm"})
	if diff := cmp.Diff([]string{root + "/npm/lua"}, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if _, err := Locate([]string{"PATH=" + root + "/system"}); fault.CodeOf(err) != NotInstalled {
		t.Errorf("with only the interpreter: %v", err)
	}
}
