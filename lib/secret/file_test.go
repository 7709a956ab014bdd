//go:build unix

package secret

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/test/need"
)

const assigned = "LUA_API_KEY=api_4f9c2e7a1b8d\n"

// machine lays out a home folder, and a project beside it.
func machine(t *testing.T) (project string, _ host.Env) {
	t.Helper()
	root := t.TempDir()
	project = filepath.Join(root, "project")
	in := func(name string) string { return filepath.Join(project, name) }
	var errs []error
	for name, content := range map[string]string{
		"../dotfiles/lua/credentials":        "key",
		"../dotfiles/lua/auth.json":          "{}",
		"../dotfiles/lua/sessions/a.json":    "{}",
		"../dotfiles/lua/version-check.json": "{}",
		"../home/notes.txt":                  "",

		".env":              "LUA_API_KEY=short\n",
		".env.device":       "",
		".env.local":        "PORT=1\nLUA_API_KEY=\n",
		".env.ci":           "LUA_API_KEY=${CI_KEY}\n",
		".env.old":          "# " + assigned,
		".env.example":      "LUA_API_KEY=your-api-key-here\n",
		".env.sample":       assigned,
		".env.windows":      "\xff\xfe" + strings.Join(strings.Split(assigned, ""), "\x00"),
		".env.huge":         strings.Repeat("#\n", 1<<20),
		".envrc":            "export " + assigned,
		"deploy/PROD.ENV":   "\uFEFFLUA_API_KEY='k'\r\n",
		"door.env":          "LUA_DEVICE_CREDENTIAL=d\n",
		"settings":          "LUA_API_KEY=k\n",
		"README.md":         "Set\n" + assigned,
		"src/credentials":   "",
		"src/config.env.ts": "export const LUA_API_KEY = process.env.LUA_API_KEY;\n",
		"src/keys.env.yml":  "LUA_API_KEY: ${{ secrets.KEY }}\n",
		"deploy/hard.env":   assigned,
	} {
		errs = append(errs, os.MkdirAll(filepath.Dir(in(name)), 0o700), os.WriteFile(in(name), []byte(content), 0o600))
	}
	for name, target := range map[string]string{
		"../home/.lua-cli": "../dotfiles/lua",
		"to-key":           "../home/.lua-cli/credentials",
		"to-link":          "to-key",
		"to-store":         "../home/.lua-cli",
		"to-sessions":      "../home/.lua-cli/sessions",
		"to-env":           ".env",
		"to-future":        ".env.device.new",
		"to-readme":        "README.md",
		"loop":             "loop",
	} {
		errs = append(errs, os.Symlink(target, in(name)))
	}
	for name, target := range map[string]string{"hard-key": "../dotfiles/lua/credentials", "hard-env": "deploy/hard.env"} {
		errs = append(errs, os.Link(in(target), in(name)))
	}
	if err := errors.Join(append(errs, syscall.Mkfifo(in(".env.pipe"), 0o600))...); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"HOME": filepath.Join(root, "home"), "DOTENV_CONFIG_PATH": "settings"}
	return project, need.Env(env)
}

func TestOf(t *testing.T) {
	project, env := machine(t)
	for want, paths := range map[Kind][]string{
		APIKey: {
			"../home/.lua-cli/credentials", env.Get("HOME") + "//.lua-cli/./credentials", "../home/.LUA-CLI/Credentials",
			"../home/.lua-cli/credentials.bak", "/other/user/.lua-cli/credentials", "../dotfiles/lua/credentials",
			"to-key", "to-link", "to-store/credentials", "to-sessions/../credentials", "missing/../to-key", "hard-key",
		},
		Session: {"../home/.lua-cli/sessions/a.json", "../home/.lua-cli/sessions/future.json", "to-sessions/a.json"},
		Tokens:  {"../home/.lua-cli/auth.json", "to-store/auth.json"},
		Device:  {".env.device", "sub/.ENV.Device-2", "to-future", "door.env"},
		EnvFile: {
			".env", "./src/../.env", "missing/../.env", "to-store/../.env", "/proc/self/cwd/.env", "to-env", "hard-env", ".env.old", ".env.sample", ".env.windows", ".env.huge",
			".envrc", "deploy/PROD.ENV", "settings",
		},
		None: {
			"", ".", "missing", "loop", "README.md", "to-readme", "src/credentials", "src/config.env.ts", "src/keys.env.yml",
			".env.local", ".env.ci", ".env.example", ".env.pipe", ".env.missing", "/dev/zero", "a\x00b", strings.Repeat("a/", 5000),
			"../home/.lua-cli", "../home/.lua-cli/version-check.json", "../home/.lua-cli-notes/credentials", "../home/notes.txt",
		},
	} {
		for _, path := range paths {
			if got := KindOf(path, project, env); got != want {
				t.Errorf("%.60q is %v, want %v", path, got, want)
			}
		}
	}
}

func TestIsFolder(t *testing.T) {
	project, env := machine(t)
	for want, paths := range map[bool][]string{
		true: {
			"../home/.lua-cli", "../home/.Lua-Cli/", "../home/.lua-cli/sessions/.", "/other/user/.lua-cli",
			"to-store", "to-store/", "to-sessions", "to-sessions/..", "missing/../to-store", "../dotfiles/lua", "../dotfiles/lua/sessions",
		},
		false: {"", ".", "src", "../home", "../home/.lua-cli/cache", "../home/.lua-cli-notes", "node_modules/lua-cli", "sessions"},
	} {
		for _, path := range paths {
			if got := IsFolder(path, project, env); got != want {
				t.Errorf("IsFolder(%q) = %t", path, got)
			}
		}
	}
}

func TestReadRefusesWhatCouldHangOrSwell(t *testing.T) {
	project, _ := machine(t)
	for name, want := range map[string]string{".env.pipe": "not a regular file", "src": "not a regular file", ".env.huge": "larger than", "missing": "no such file"} {
		if _, err := ReadFile(filepath.Join(project, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestPlausible(t *testing.T) {
	for value, want := range map[string]bool{
		"api_4f9c2e7a1b8d": true, "api_4fyourc2e7a1b8d": true,
		"": false, "abc123": false, "no-digits-in-this": false, "your-key-number-1": false, "api_xxxxxxxx1234": false,
		"api_4f9c2e7a...": false, "getKey(env, 12345)": false, "<key-from-step-2>": false,
	} {
		if got := Plausible(value); got != want {
			t.Errorf("Plausible(%q) = %t", value, got)
		}
	}
}
