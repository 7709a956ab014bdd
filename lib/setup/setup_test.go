package setup_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/setup"
	"lua-agent-builder/test/need"
)

type files = map[string]string

func write(t *testing.T, dir string, contents files) {
	t.Helper()
	for name, content := range contents {
		if err := host.WriteFile(filepath.Join(dir, name), []byte(content), host.Shared); err != nil {
			t.Fatal(err)
		}
	}
}

// read returns every file under a folder.
func read(t *testing.T, dir string) files {
	t.Helper()
	contents := files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		contents[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

// newMachine returns a machine with these files in a client's folder, whose path needs quotes.
func newMachine(t *testing.T, client host.Client, own files) (m setup.Machine, folder string) {
	t.Helper()
	need.Unix(t)
	m = setup.Machine{Environ: host.Env{"HOME=" + filepath.Join(t.TempDir(), `Zoë O'Neil`)}, Plugin: t.TempDir()}
	write(t, m.Plugin, files{
		"hooks/client": "client", "hooks/confirm": "confirm", "hooks/fallback.sh": "fallback",
		"skills/sdk/SKILL.md": "Read ${CLAUDE_PLUGIN_ROOT}/skills/sdk/tool.md, " +
			"run ${CLAUDE_PLUGIN_ROOT}/bin/lua-builder.",
		"skills/sdk/tool.md": "A tool.",
	})
	folder = m.Environ.ClientDir(client)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, folder, own)
	return m, folder
}

func install(t *testing.T, m setup.Machine, client host.Client) setup.Result {
	t.Helper()
	result, err := m.Install(client)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func remove(t *testing.T, m setup.Machine, client host.Client) {
	t.Helper()
	if _, err := m.Remove(client); err != nil {
		t.Fatal(err)
	}
}

const usersHooks = `{
	"hooks": {
		"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}],
		"PostToolUse": []
	}
}`

func TestSetupIsIdempotentAndRemoveRestoresEveryByte(t *testing.T) {
	for _, c := range []struct {
		client host.Client
		own    files
	}{
		{host.Copilot, files{}},
		{host.Copilot, files{"mcp-config.json": `{"mcpServers":{}}`, "hooks/mine.json": "{}"}},
		{host.Copilot, files{"mcp-config.json": "{\r\n  // mine\r\n  \"mcpServers\": {\"db\": {},},\r\n}"}},
		{host.Copilot, files{"mcp-config.json": `{"mcpServers": {"lua-platform": {"command": "mine"}}}`}},
		{host.Copilot, files{"skills/sdk/SKILL.md": "mine"}},
		{host.Gemini, files{}},
		{host.Gemini, files{"settings.json": "{ // mine\n}", "extensions/mine/gemini-extension.json": "{}"}},
		{host.Codex, files{}},
		{host.Codex, files{"hooks.json": usersHooks, "rules/default.rules": "# mine\n",
			"config.toml": "model = 'x' # mine\n"}},
		{host.Codex, files{"config.toml": "[mcp_servers.db]\r\ncommand = \"db\"\r\n\r\n# the end\r\n"}},
		{host.Codex, files{"config.toml": "[mcp_servers.lua-platform]\ncommand = \"mine\"\n"}},
	} {
		m, folder := newMachine(t, c.client, c.own)
		if status, err := m.Status(c.client); status.Installed || err != nil {
			t.Errorf("%+v: before setup, %+v, %v", c, status, err)
		}
		install(t, m, c.client)
		installed := read(t, folder)
		all := strings.Join(slices.Collect(maps.Values(installed)), "\n")
		name := string(c.client)
		for _, part := range []string{name + " before 30", name + " after 120", "vulcan-lua", m.Plugin} {
			if !strings.Contains(all, part) {
				t.Errorf("%+v: nothing holds %q", c, part)
			}
		}
		own := fmt.Sprint(slices.Collect(maps.Values(c.own)))
		if strings.Count(all, "mine") != strings.Count(own, "mine") {
			t.Errorf("%+v: the user's own settings became %q", c, installed)
		}
		again := install(t, m, c.client)
		status, err := m.Status(c.client)
		diff := cmp.Diff(installed, read(t, folder))
		if diff != "" || len(again.Changes) > 0 || status.Outdated || err != nil {
			t.Errorf("%+v: the second time: %+v, %+v, %v\n%s", c, again, status, err, diff)
		}
		for range 2 {
			remove(t, m, c.client)
			if diff := cmp.Diff(c.own, read(t, folder)); diff != "" {
				t.Errorf("%+v: after the removal (-want +got):\n%s", c, diff)
			}
		}
		if entries, _ := os.ReadDir(folder); len(c.own) == 0 && len(entries) > 0 {
			t.Errorf("%+v: %v are left", c, entries)
		}
	}
}

func TestRemoveKeepsWhatWasAddedSince(t *testing.T) {
	m, folder := newMachine(t, host.Codex, files{"config.toml": "model = 'x'\n"})
	install(t, m, host.Codex)
	installed := read(t, folder)
	const approved = "\n[mcp_servers.\"vulcan-lua\".tools.run]\napproval_mode = 'approve'\n"
	const later = "\n[hooks.state.a]\ntrusted_hash = 'b'\n"
	write(t, folder, files{
		"config.toml": installed["config.toml"] + approved + later,
		"hooks.json":  strings.Replace(installed["hooks.json"], `"PreToolUse": [`, `"PreToolUse": [{"hooks": []},`, 1),
	})
	remove(t, m, host.Codex)
	got := read(t, folder)
	got["hooks.json"] = strings.Join(strings.Fields(got["hooks.json"]), "")
	want := files{"config.toml": "model = 'x'\n" + later, "hooks.json": `{"hooks":{"PreToolUse":[{"hooks":[]}]}}`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnUpdateRewritesOnlyOurOwnFiles(t *testing.T) {
	m, folder := newMachine(t, host.Codex, nil)
	install(t, m, host.Codex)
	moved := filepath.Join(t.TempDir(), "moved")
	if err := errors.Join(os.Rename(m.Plugin, moved), os.Remove(moved+"/skills/sdk/tool.md")); err != nil {
		t.Fatal(err)
	}
	m.Plugin = moved
	if status, err := m.Status(host.Codex); !status.Outdated || err != nil {
		t.Errorf("after a move: %+v, %v", status, err)
	}
	var got []string
	for _, change := range install(t, m, host.Codex).Changes {
		got = append(got, change.Action+" "+change.Path)
	}
	want := []string{"write lua-agent-builder/launch", "write skills/sdk/SKILL.md", "delete skills/sdk/tool.md"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	page := "Read " + folder + "/skills/sdk/tool.md, run " + moved + "/bin/lua-builder."
	if got := read(t, folder)["skills/sdk/SKILL.md"]; got != page {
		t.Errorf("the knowledge says %q", got)
	}
}

func TestAFileThatCannotBeEditedChangesNothing(t *testing.T) {
	for _, c := range []struct {
		client              host.Client
		name, content, says string
	}{
		{host.Copilot, "mcp-config.json", "{\n\"mcpServers\": {\"key\": sk-secret}}",
			"mcp-config.json:2: it is not valid JSON"},
		{host.Copilot, "mcp-config.json", "[]", "must hold an object"},
		{host.Copilot, "mcp-config.json", `{"mcpServers": []}`, `"mcpServers" must be written in { }`},
		{host.Codex, "hooks.json", "{\n// mine\n}", "hooks.json:2: Codex reads no hook"},
		{host.Codex, "hooks.json", `{"hooks": {"PreToolUse": {}}}`, `"PreToolUse" must be written in [ ]`},
		{host.Codex, "config.toml", "a = 1\nkey = sk-secret\n", "config.toml:2: it is not a valid"},
		{host.Codex, "lua-agent-builder/README.md", "a clone", "setup did not make"},
		{host.Gemini, "extensions/lua-agent-builder/hooks/hooks.json", "{}", "setup did not make"},
		{host.Codex, "config.toml", "mcp_servers = {db = {command = 'db'}}\n", "a table of its own"},
	} {
		own := files{c.name: c.content}
		m, folder := newMachine(t, c.client, own)
		_, err := m.Install(c.client)
		said := fmt.Sprint(err)
		if fault.CodeOf(err) != setup.Refused || !strings.Contains(said, c.says) || strings.Contains(said, "sk-") {
			t.Errorf("%+v: %v", c, err)
		}
		_, _ = m.Remove(c.client) // refused or not, it must lose nothing
		if diff := cmp.Diff(own, read(t, folder)); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", c, diff)
		}
	}
	if _, err := (setup.Machine{}).Install(host.Codex); fault.CodeOf(err) != fault.NoHome {
		t.Errorf("without a home: %v", err)
	}
}

func TestALinkedFileStaysALink(t *testing.T) {
	m, folder := newMachine(t, host.Codex, nil)
	dotfiles := t.TempDir()
	write(t, dotfiles, files{"codex.toml": "\uFEFFmodel = 'x'\n"})
	if err := os.Symlink(filepath.Join(dotfiles, "codex.toml"), filepath.Join(folder, "config.toml")); err != nil {
		t.Fatal(err)
	}
	install(t, m, host.Codex)
	if got := read(t, dotfiles)["codex.toml"]; !strings.Contains(got, "model = 'x'\n\n[mcp_servers.lua-platform]") {
		t.Errorf("the link's target is %q", got)
	}
}

func TestSetupSaysWhyAClientWouldSkipTheHooks(t *testing.T) {
	for _, c := range []struct {
		client              host.Client
		name, content, says string
	}{
		{host.Copilot, "settings.json", `{"disableAllHooks": true}`, "sets disableAllHooks"},
		{host.Gemini, "settings.json", `{/* off */ "hooksConfig": {"enabled": false}}`, "hooksConfig.enabled"},
		{host.Gemini, "settings.json", `{"hooksConfig": {"disabled": ["lua-agent-builder-before"]}}`,
			"hooksConfig.disabled"},
		{host.Gemini, "settings.json", `{"security": {"allowedExtensions": ["x"]}}`, "allowedExtensions"},
		{host.Gemini, "extensions/extension-enablement.json",
			`{"lua-agent-builder": {"overrides": ["!/*"]}}`, "enable"},
		{host.Codex, "config.toml", "", "skips a hook in silence"},
		{host.Codex, "config.toml", "[features]\nhooks = false\n", "features.hooks"},
		{host.Codex, "config.toml", "[features]\ncodex_hooks = false\n", "features.codex_hooks"},
		{host.Codex, "config.toml", "[features]\ncodex_hooks = false\nhooks = true\n", "skips a hook in silence"},
		{host.Codex, "work/.codex/config.toml", "features.hooks = false", "work/.codex/config.toml sets"},
		{host.Gemini, "work/.gemini/settings.json", `{"hooksConfig": {"enabled": false}}`, "work/.gemini"},
		{host.Copilot, "work/.github/copilot/settings.local.json", `{"disableAllHooks": true}`, "work/.github"},
	} {
		m, folder := newMachine(t, c.client, files{c.name: c.content})
		m.Projects = []string{filepath.Join(folder, "work")}
		notes := install(t, m, c.client).Notes
		status, err := m.Status(c.client)
		if len(notes) != 1 || !strings.Contains(notes[0], c.says) || status.Obstacle != notes[0] || err != nil {
			t.Errorf("%+v: %q, %+v, %v", c, notes, status, err)
		}
	}
}

// Ours blocks every call once its script is gone, so it must go wherever it stands.
func TestAHookThatTheUserPutBesideOursOutlivesIt(t *testing.T) {
	m, folder := newMachine(t, host.Codex, files{})
	install(t, m, host.Codex)
	const list, mine = `        "hooks": [`, `{"command":"mine"}`
	write(t, folder, files{"hooks.json": strings.ReplaceAll(read(t, folder)["hooks.json"], list, list+mine+",")})
	if again := install(t, m, host.Codex); len(again.Changes) > 0 {
		t.Errorf("the second time: %+v", again)
	}
	remove(t, m, host.Codex)
	got := read(t, folder)["hooks.json"]
	if strings.Count(got, mine) != 4 || strings.Contains(got, "codex") || !json.Valid([]byte(got)) {
		t.Errorf("the removal left:\n%s", got)
	}
}

func TestRemoveKeepsALinkWhoseTargetSetupMade(t *testing.T) {
	m, folder := newMachine(t, host.Codex, files{})
	if err := os.Symlink("mine.toml", filepath.Join(folder, "config.toml")); err != nil {
		t.Fatal(err)
	}
	install(t, m, host.Codex)
	remove(t, m, host.Codex)
	if diff := cmp.Diff(files{"config.toml": "", "mine.toml": ""}, read(t, folder)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
