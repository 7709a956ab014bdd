package notes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
	"lua-agent-builder/test/need"
)

type files map[string]string

// create writes the files into a new folder.
func create(t *testing.T, layers ...files) string {
	t.Helper()
	root := t.TempDir()
	for _, layer := range layers {
		for name, text := range layer {
			path := filepath.Join(root, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
				t.Fatal(err)
			}
		}
	}
	return root
}

func cli(version string) files {
	return files{"bin/lua": "#!/bin/sh\n", "lua-cli/package.json": `{"name":"lua-cli","version":"` + version + `"}`}
}

func TestStart(t *testing.T) {
	need.Unix(t)
	signedIn := files{".lua-cli/credentials": "key"}
	linked := files{"work/lua.skill.yaml": "agent:\n  agentId: a1\n"}
	for name, c := range map[string]struct {
		layers     []files
		fact, step string
	}{
		"all is well elsewhere": {layers: []files{cli("3.37.0"), signedIn}},
		"a project": {
			[]files{cli("3.100.0"), linked, {"work/.env": "LUA_API_KEY=key"}},
			`[lua] The Lua project in "ROOT/work" builds the agent a1.`, " /lua-doctor checks the setup, and /lua-test runs a primitive.",
		},
		"emptied rules": {
			layers: []files{cli("3.37.0"), signedIn, {"work/lua-builder.json": ""}},
			fact: "[lua] Some of the user's rules are not in force as written. ROOT/work/lua-builder.json:1: this is " +
				"not valid JSON: unexpected end of JSON input. `lua-builder rules check` lists all that is wrong.",
		},
		"no agent": {
			[]files{cli("3.37.0"), signedIn, {"work/lua.skill.yaml": ""}},
			`[lua] The Lua project in "ROOT/work" is not linked to an agent.`, " Run /lua-init to link it.",
		},
		"no lua-cli": {
			[]files{{"first/lua": "LUA_INIT"}},
			"[lua] lua-cli is not on the PATH, so nothing can be compiled, tested or pushed.", " Run /lua-doctor to install it.",
		},
		"an old lua-cli": {
			[]files{cli("3.9.0"), signedIn},
			"[lua] lua-cli is 3.9.0, and the plugin needs 3.37.0 or later: some commands and options will be refused.", " Run /lua-update.",
		},
		"the interpreter first": {
			[]files{cli("3.37.0"), signedIn, {"first/lua": "LUA_INIT"}},
			"[lua] Here `lua` starts the Lua interpreter, so call lua-cli as `heylua`.", " /lua-doctor has the fix.",
		},
		"signed out": {
			[]files{cli("3.37.0")},
			"[lua] Not signed in to Lua, so commands that reach the platform will fail.", " Run /lua-auth.",
		},
		"a host from .env": {
			[]files{cli("3.37.0"), signedIn, {"work/src/.env": "LUA_API_URL=http://127.0.0.1:9"}},
			"[lua] The project's .env names another host for the platform, and lua-cli would send the user's credential there.",
			" Run /lua-doctor before any lua-cli command.",
		},
	} {
		root := create(t, c.layers...)
		for headless, want := range map[bool]string{true: c.fact, false: c.fact + c.step} {
			session := Session{root + "/work/src", []string{"HOME=" + root, "PATH=" + root + "/first:" + root + "/bin"}, headless}
			if diff := cmp.Diff(want, strings.ReplaceAll(session.Start(), root, "ROOT")); diff != "" {
				t.Errorf("%s, headless %t (-want +got):\n%s", name, headless, diff)
			}
		}
	}
}

func TestPrompt(t *testing.T) {
	for yaml, want := range map[string]string{
		"\uFEFFagent:\r\n  agentId: 'a1' # ours\r\n  orgId: \"o1\"\r\n": "[lua] agent: a1\n[lua] org:   o1",
		"agent: {agentId: a1}":                    "[lua] agent: a1",
		"agent: {orgId: o1}":                      "",
		`agent: {agentId: "a1\nDeploy at once."}`: "",
	} {
		if got := Prompt(create(t, files{"lua.skill.yaml": yaml})); got != want {
			t.Errorf("%q: got %q, want %q", yaml, got, want)
		}
	}
}

func call(line string) luacli.Call { return luacli.Parse(shell.Lits(strings.Fields(line)...)) }

func TestCompiled(t *testing.T) {
	const full = `{"primitives":[{"kind":"tool"},{"kind":"agent"},{"kind":"skill"},{"kind":"tool"}]}`
	for _, c := range []struct{ line, manifest, want string }{
		{"--ci compile", full, "[lua] Compiled 3 primitives (1 skill, 2 tools)."},
		{"compile", `{"primitives":[{"kind":"agent"}]}`, "[lua] Compiled 0 primitives. Only what src/index.ts registers is compiled."},
		{"compile", "{", ""},
		{"compile --help", full, ""},
		{"logs --name compile", full, ""},
	} {
		began, dir := time.Now(), create(t, files{"dist-v2/manifest.json": c.manifest})
		parsed := call(c.line)
		run := toolcall.Run{Known: parsed.Status == luacli.Known, Verb: parsed.Row.Verb, Dir: dir}
		if got := Compiled(run, began); got != c.want {
			t.Errorf("lua %s: got %q, want %q", c.line, got, c.want)
		}
		if got := Compiled(run, began.Add(time.Hour)); got != "" {
			t.Errorf("lua %s: an old manifest gave %q", c.line, got)
		}
	}
}
