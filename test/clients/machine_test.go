package clients

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/rig"
)

// A machine is a rig with one of the other clients. That client's telemetry,
// updates and catalogues are off, and its only model is the scripted one.
type machine struct {
	*rig.Rig
	t       *testing.T
	client  host.Client
	program string
	model   atomic.Pointer[model]
}

const geminiSettings = `{
  // The user's own settings.
  "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
  "privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}
`

const codexSettings = `model = "gpt-5.5" # The user's own settings.
model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
approval_policy = "on-request"
mcp_optional_startup_grace_ms = 0
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }
notice.model_migrations."gpt-5.5" = "gpt-6-sol"
tui = { show_tooltips = false, animations = false }
model_providers.scripted = { name = "scripted", base_url = %q, wire_api = "responses" }
projects.%q.trust_level = "trusted"
`

var unpackCopilot sync.Once

func newMachine(t *testing.T, client host.Client) *machine {
	t.Helper()
	if !*useReal {
		t.Skip("skipped: `make test-clients` runs the real clients")
	}
	t.Parallel()
	m := &machine{Rig: rig.New(t), t: t, client: client}
	t.Cleanup(m.clear)
	m.program = filepath.Join(need.Tools(t, "clients"), "node_modules", ".bin", string(client))
	serve := func(w http.ResponseWriter, r *http.Request) { m.model.Load().ServeHTTP(w, r) }
	api := httptest.NewServer(http.HandlerFunc(serve))
	t.Cleanup(api.Close)
	m.model.Store(&model{})
	m.Setenv("TERM", "xterm-256color")
	m.Setenv("SHELL", "/bin/bash")

	switch client {
	case host.Copilot:
		m.Env = append(m.Env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_ALLOW_ALL=true",
			"COPILOT_PROVIDER_BASE_URL="+api.URL, "COPILOT_MODEL=gpt-4.1", "COPILOT_CACHE_HOME="+sharedCache)
		unpackCopilot.Do(func() { m.Run(m.program, "--version") })
	case host.Gemini:
		m.Env = append(m.Env, "GOOGLE_GEMINI_BASE_URL="+api.URL, "GEMINI_API_KEY=not-a-key",
			"GEMINI_CLI_NO_RELAUNCH=true")
		m.Write("~/.gemini/settings.json", geminiSettings)
	case host.Codex:
		m.Write("~/.codex/config.toml", fmt.Sprintf(codexSettings, api.URL, m.Project))
		// Codex starts a login shell, whose system profile may replace the PATH.
		for _, profile := range []string{"~/.profile", "~/.zprofile"} {
			m.Write(profile, "PATH="+shell.Quote(host.Env(m.Env).Get("PATH"))+"\n")
		}
	}
	return m
}

// clear removes the machine's files. What a client has started may still write some for a moment.
func (m *machine) clear() {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		err := os.RemoveAll(filepath.Dir(m.Home))
		time.Sleep(poll)
		if err == nil && !m.exists(filepath.Dir(m.Home)) {
			return
		}
	}
}

// setUp runs `lua-builder setup` and, in Codex, has the user trust the hooks.
func (m *machine) setUp() {
	m.t.Helper()
	m.Builder("setup", string(m.client)).OK()
	if m.client == host.Codex {
		m.trustHooks()
	}
}

func (m *machine) trustHooks() {
	m.t.Helper()
	m.model.Store(&model{})
	screen := m.startTerminal(m.Command(m.program, "--no-daemon"))
	defer screen.close()
	const choice = "2. Trust all and continue"
	trusted := func() bool { return strings.Count(m.Read("~/.codex/config.toml"), "trusted_hash") >= 4 }
	screen.answer(choice, "2", func() bool { return screen.shows("› "+choice) || trusted() })
	screen.answer("› "+choice, "Enter", trusted)
}

// command returns the client, told to approve whatever it can by itself.
func (m *machine) command(attended bool, extra []string) *exec.Cmd {
	args := map[host.Client][2]string{
		host.Copilot: {"--allow-all-tools -p", "--allow-all-tools -i"},
		host.Gemini:  {"-m gemini-2.5-flash --yolo -p", "-m gemini-2.5-flash --yolo -i"},
		host.Codex:   {"exec --skip-git-repo-check", "--no-daemon"},
	}[m.client]
	if attended {
		args[0] = args[1]
	}
	words := strings.Fields(args[0])
	last := len(words) - 1
	return m.Command(m.program, slices.Concat(words[:last], extra, words[last:], []string{prompt})...)
}

// unattended runs a script with nobody to ask, and returns each call's result and all that the model saw.
func (m *machine) unattended(calls []call, args ...string) (results []string, everything string) {
	m.t.Helper()
	m.model.Store(&model{calls: calls})
	run := m.Finish(m.command(false, args))
	if results, everything = m.model.Load().seen(); len(results) < len(calls) {
		m.t.Fatalf("%s ended after the results %q: exit %d\n%s%s", m.client, results, run.Exit, run.Stdout, run.Stderr)
	}
	return results, everything
}

// attended starts a script in a terminal.
func (m *machine) attended(calls []call, args ...string) *terminal {
	m.t.Helper()
	m.model.Store(&model{calls: calls})
	return m.startTerminal(m.command(true, args))
}

// awaitResults waits until the model has had so many results.
func (m *machine) awaitResults(screen *terminal, count int) (results []string) {
	m.t.Helper()
	screen.until("the model's results", func() bool {
		results, _ = m.model.Load().seen()
		return len(results) >= count
	})
	return results
}

// shell calls the shell tool. It waits for the command's end however slow the machine is.
func (m *machine) shell(command string) call {
	return map[host.Client]call{
		host.Copilot: {tool: "bash", input: object{"command": command, "description": "A step", "initial_wait": 300}},
		host.Gemini:  {tool: "run_shell_command", input: object{"command": command}},
		host.Codex:   {tool: "exec_command", input: object{"cmd": command, "yield_time_ms": 300_000}},
	}[m.client]
}

func (m *machine) read(name string) call {
	return map[host.Client]call{
		host.Copilot: {tool: "view", input: object{"path": m.Path(name)}},
		host.Gemini:  {tool: "read_file", input: object{"file_path": name}},
		host.Codex:   m.shell("cat " + name), // it has no tool for that
	}[m.client]
}

func (m *machine) edit(name, old, replacement string) call {
	patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", name, old, replacement)
	return map[host.Client]call{
		host.Copilot: {tool: "edit", input: object{"path": m.Path(name), "old_str": old, "new_str": replacement}},
		host.Gemini: {tool: "replace", input: object{
			"file_path": name, "old_string": old, "new_string": replacement, "instruction": "Replace it.",
		}},
		host.Codex: {tool: "apply_patch", freeform: patch},
	}[m.client]
}

func (m *machine) mcp(server, tool string, input object) call {
	underscored := strings.NewReplacer("-", "_").Replace
	return map[host.Client]call{
		host.Copilot: {tool: server + "-" + tool, input: input},
		host.Gemini:  {tool: "mcp_" + server + "_" + tool, input: input},
		host.Codex:   {namespace: "mcp__" + underscored(server), tool: underscored(tool), input: input},
	}[m.client]
}

func (m *machine) exists(name string) bool {
	_, err := os.Stat(m.Path(name))
	return err == nil
}

func wantText(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}
