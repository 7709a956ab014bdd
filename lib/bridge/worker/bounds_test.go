package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/bridge"
	"lua-agent-builder/test/need"
)

// secret is valid Lua, so that the functions that load code would show it too.
const secret = `return "canary"`

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// checkRefused tries each way to read a path, which must all give the reason.
func checkRefused(t *testing.T, r runner, path, reason string) {
	t.Helper()
	ways := []string{
		"io.open(p)", "io.open(p, 'rb')", "io.lines(p)", "io.input(p)", "dofile(p)", "loadfile(p)", "require('x')",
		"vulcan.io.read_text(p)", "vulcan.io.lines(p)", "vulcan.io.open(p)",
		"vulcan.fs.read(p)", "vulcan.fs.read_bytes(p)", "vulcan.fs.copy(p, os.tmpname())",
	}
	code := fmt.Sprintf("local p = [[%s]] package.path = p\n", path)
	for _, way := range ways {
		code += fmt.Sprintf("local _, a, b = pcall(function() return %s end) print((tostring(a or b):gsub('\\n', ' ')))\n", way)
	}
	answers := strings.Split(strings.TrimSpace(r.printed(t, code)), "\n")
	entry := r.Run(t.Context(), bridge.Client{}, bridge.Request{File: path, TimeoutMS: longTimeout})
	ways, answers = append(ways, "file"), append(answers, string(entry.Status)+" "+entry.Error.Text)
	for i, answer := range answers {
		if !strings.Contains(answer, path+": refused: "+reason) || ways[i] == "file" && entry.Status != bridge.Invalid {
			t.Errorf("%s of %s gave %q, want a refusal: %s", ways[i], path, answer, reason)
		}
	}
}

func TestSecretsAreRefusedByEveryWayAndPath(t *testing.T) {
	need.Unix(t)
	r := newRunner(t, map[string]string{
		".env": secret, ".git/config": secret, "sub/.npmrc": secret, "PROD.ENV": secret, "app.env.bak": secret, ".linked": secret,
		"settings.txt": "LUA_API_KEY=canary", "../outside.txt": secret, "../project-2/near.txt": secret, "key.txt": secret, "plain.txt": "plain",
	})
	in := func(name string) string { return filepath.Join(r.Dir, name) }
	r.Environ = append(r.Environ, "DOTENV_CONFIG_PATH=settings.txt")
	must(t, os.Symlink(".env", in("soft")), os.Symlink(".git", in("repo")), os.Symlink("..", in("up")), os.Symlink("plain.txt", in(".alias")),
		os.Symlink(in("../outside.txt"), in("out")), os.Link(in(".linked"), in("hard")), exec.Command("mkfifo", in("pipe")).Run(),
		os.Mkdir(in("../.lua-cli"), 0o700), os.Symlink(in("key.txt"), in("../.lua-cli/credentials")))

	for reason, paths := range map[string][]string{
		"a task reads no dotfile":        {".env", in(".env"), "sub/../.env", ".git/config", "sub/.npmrc", "PROD.ENV", "app.env.bak", "soft", "repo/config", ".alias", ".absent"},
		"it is outside":                  {"../outside.txt", in("../project-2/near.txt"), "out", "up/outside.txt", "../absent"},
		"it is lua-cli's stored API key": {"key.txt"},
		"it is an env file that holds":   {"settings.txt"},
		"it has a hard link":             {"hard"},
		"it is not a regular file":       {"pipe"},
	} {
		for _, path := range paths {
			checkRefused(t, r, path, reason)
		}
	}
	gives(t, r, map[string]string{
		`return table.concat(vulcan.fs.list("."), " ")`:                           "hard pipe plain.txt sub",
		`return (pcall(vulcan.fs.exists, ".env")), (pcall(vulcan.fs.list, "up"))`: "false\tfalse",
	})
}

func TestOrdinaryFilesAreReadByAnyPath(t *testing.T) {
	need.Unix(t)
	r := newRunner(t, map[string]string{"../.work/real/data/environment.txt": "ok"})
	folder := filepath.Join(r.Dir, "../.work/real")
	r.Dir = filepath.Join(r.Dir, "link") // the folder may itself be a link, and lie in a dot folder
	must(t, os.Symlink(folder, r.Dir), os.Symlink(filepath.Join(folder, "data"), filepath.Join(folder, "absolute")))
	for _, path := range []string{"./data/../data/environment.txt", "absolute/environment.txt", r.Dir + "/data/environment.txt", folder + "/data/environment.txt"} {
		gives(t, r, map[string]string{fmt.Sprintf("return vulcan.fs.read(%q)", path): "ok"})
	}
}

func TestNoFileIsReadFromHomeOrAbove(t *testing.T) {
	r := newRunner(t, map[string]string{"notes.txt": secret})
	path := filepath.Join(r.Dir, "notes.txt")
	for range 2 {
		r.Dir = filepath.Dir(r.Dir)
		checkRefused(t, r, path, "started in the home folder or above it")
		gives(t, r, map[string]string{`local f = io.tmpfile() f:write("scratch") f:seek("set") return f:read()`: "scratch"})
	}
}

func TestOnlyTheScratchFolderIsWritten(t *testing.T) {
	r := newRunner(t, map[string]string{"kept.txt": "kept"})
	for _, way := range []string{
		`assert(io.open("new.txt", "w"))`, `assert(io.open("kept.txt", "a"))`, `assert(io.open("kept.txt", "r+"))`, `io.output("kept.txt")`,
		`assert(os.remove("kept.txt"))`, `assert(os.rename("kept.txt", os.tmpname()))`, `assert(os.rename(os.tmpname(), "kept.txt"))`,
		`vulcan.fs.write("new.txt", "")`, `vulcan.fs.mkdir("new")`, `vulcan.fs.remove(".")`, `vulcan.fs.copy("kept.txt", "new.txt")`,
		`vulcan.io.write_text("kept.txt", "")`, `vulcan.io.append_text("kept.txt", "x")`,
		`vulcan.fs.write(vulcan.runtime.temp_dir .. "/../escaped.txt", "")`,
	} {
		if got := r.code(t, way).Error.Text; !strings.Contains(got, "refused: a task writes only in its scratch folder") {
			t.Errorf("%s gave %q", way, got)
		}
	}
	gives(t, r, map[string]string{
		`return table.concat(vulcan.fs.list(".")), vulcan.fs.read("kept.txt")`: "kept.txt\tkept",
		`local f = io.tmpfile() f:seek("set", 2^40) f:write("x")`:              "code:1: refused: a task writes 256 MiB at most",
	})
	scratch := strings.TrimSpace(r.printed(t, `os.tmpname() print(vulcan.runtime.temp_dir)`))
	if _, err := os.Stat(scratch); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the scratch folder %s outlived its task: %v", scratch, err)
	}
}

func TestNoProcessesNetworkOrEnvironment(t *testing.T) {
	const noProcesses = " is refused: a task starts no processes; run the command with a shell tool, and pass its output in args or in a file"
	gives(t, newRunner(t, nil), map[string]string{
		`os.execute("echo")`:          "code:1: os.execute" + noProcesses,
		`io.popen("echo")`:            "code:1: io.popen" + noProcesses,
		`vulcan.io.popen("echo")`:     "code:1: vulcan.io.popen" + noProcesses,
		`vulcan.process.exec("echo")`: "code:1: vulcan.process.exec" + noProcesses,
		`package.loadlib("c", "*")`:   "code:1: package.loadlib is refused: a task loads no native code",
		`return os.getenv("HOME")`:    "nil",

		`return (pcall(require, "ffi")), (pcall(require, "socket"))`: "false\tfalse",
	})
}

func TestACredentialInAnOrdinaryFileIsRedacted(t *testing.T) {
	const key = "k3y-0f-the-us3r-0123456789"
	r := newRunner(t, map[string]string{"debug.log": "sent " + key, "../.lua-cli/credentials": key})
	got := r.code(t, `local text = vulcan.fs.read("debug.log") print(text) return text, {text}`).Markdown()
	if strings.Contains(got, key) || strings.Count(got, "sent [REDACTED]") != 3 {
		t.Error(got)
	}
}

func TestCallsAreBudgetedAndCannotRecurse(t *testing.T) {
	r, calls := newRunner(t, nil), 0
	r.Tools = func(_ context.Context, name string, arguments json.RawMessage) (json.RawMessage, error) {
		calls++
		return fmt.Appendf(nil, `{"name": %q, "arguments": %s, "partialReason": "Half is missing."}`, name, arguments), nil
	}
	gives(t, r, map[string]string{
		`return vulcan.json.encode(vulcan.call("a", {n = 1}).arguments), vulcan.json.encode(vulcan.call("b", {}).arguments)`: "{\"n\":1}\t{}",
		`vulcan.call("a", "text")`: "code:1: bad argument #2 to 'call' (table expected, got string)",
		`vulcan.call("a", {1})`:    "code:1: bad argument #2 to 'call' (a table of named arguments expected, got a list)",

		`vulcan.call("vulcan-lua-run", {code = "return 1"})`: "code:1: vulcan.call is refused: vulcan-lua-run cannot call itself; use load or dofile",
	})
	calls = 0
	got := r.code(t, `for _ = 1, 500 do pcall(vulcan.call, "a") end vulcan.call("a")`)
	want := bridge.Result{
		Error: bridge.Text{Text: "code:1: vulcan.call is refused: the budget of 100 calls is spent; ask for more in each call"},
		Notes: []string{"A result of a was partial. Half is missing."},
	}
	if diff := cmp.Diff(want, got.Result); diff != "" || calls != bridge.MaxCalls {
		t.Errorf("after %d calls (-want +got):\n%s", calls, diff)
	}
}
