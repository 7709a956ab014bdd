package clients

import (
	"os"
	"strings"
	"testing"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/test/fakeplatform"
)

func TestCodexLoadsThePluginItself(t *testing.T) {
	m := newMachine(t, host.Codex)
	m.Replace("~/.codex/config.toml", "plugins = false", "plugins = true, remote_plugin = false")
	m.Run(m.program, "plugin", "marketplace", "add", m.Plugin).OK()
	m.Run(m.program, "plugin", "add", "lua-agent-builder@lua-agent-builder").OK()
	m.wantThePluginToGuard("--dangerously-bypass-hook-trust")
}

func TestSetupAndTheDoctorSayWhetherCodexTrustsTheHooks(t *testing.T) {
	m := newMachine(t, host.Codex)
	const untrusted = "Codex skips a hook in silence"
	wantText(t, "setup", m.Builder("setup", "codex").OK().Stdout, untrusted)
	wantText(t, "the doctor", m.Builder("doctor").Stdout, untrusted)
	if results, _ := m.unattended([]call{m.shell("bash")}); strings.Contains(results[0], "COMMAND_UNCHECKED") {
		t.Errorf("Codex now runs a hook that is not trusted: %s", results[0])
	}

	m.trustHooks()
	results, _ := m.unattended([]call{m.shell(bareDeploy), m.shell("bash"), m.shell("lua push skill --name greeter")})
	for i, code := range []string{"DEPLOY_DENIED_BARE", "COMMAND_UNCHECKED", "MENU_CONFIRM"} {
		wantText(t, "with trusted hooks, the result", results[i], code)
	}
	if said := m.Builder("setup", "codex").OK().Stdout + m.Builder("doctor").Stdout; strings.Contains(said, untrusted) {
		t.Errorf("the hooks are trusted, but:\n%s", said)
	}
}

// Codex reads its rules at the start. One that is written later is on the disk, but not in force.
func TestCodexRunsNothingWithoutItsDialog(t *testing.T) {
	m := newMachine(t, host.Codex)
	m.stage()
	m.setUp()
	screen := m.attended([]call{m.shell(deploy)}, "-c", `approvals_reviewer="auto_review"`)
	wantText(t, "with a model as reviewer, the result", m.awaitResults(screen, 1)[0], "a model reviews", "own terminal")
	screen.close()

	path := m.Path("~/.codex/rules/lua-agent-builder.rules")
	rule := m.Read(path)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	late := m.shell(deploy)
	late.before = func() { _ = os.WriteFile(path, []byte(rule), 0o600) } // the result shows if that failed
	results := m.awaitResults(m.attended([]call{m.shell(deploy), late}), 2)
	wantText(t, "with no rule, the result", results[0], "prompt rule is missing", "own terminal")
	wantText(t, "with a rule that is not in force, the result", results[1], "Codex showed no dialog", "own terminal")
	m.wantNothingReleased()
}

// Codex shows a hook only the output since the model last looked, and only once the command has ended.
func TestCodexRedactsTheEndOfACommandThatOutlastsItsWait(t *testing.T) {
	m := newMachine(t, host.Codex)
	m.Setenv("LUA_API_KEY", fakeplatform.APIKey)
	m.setUp()
	slow := m.shell("sleep 5; echo late $LUA_API_KEY")
	slow.input["yield_time_ms"] = 250
	results, _ := m.unattended([]call{slow})
	wantText(t, "the result", results[0], "late [REDACTED]")
}

// Codex's later models call their tools from a script.
func TestCodexGuardsTheCallsOfAScript(t *testing.T) {
	m := newMachine(t, host.Codex)
	m.stage()
	m.Setenv("LUA_API_KEY", fakeplatform.APIKey)
	m.setUp()
	scripted := func(command string) call {
		return call{tool: "exec", freeform: "// @exec: {\"yield_time_ms\": 300000}\n" +
			"text(await tools.exec_command(" + encode(m.shell(command).input) + "))"}
	}
	calls := []call{scripted(bareDeploy), scripted("printenv LUA_API_KEY; exit 3")}
	results, everything := m.unattended(calls, "-m", "gpt-6-sol")
	wantText(t, "the deploy", results[0], "DEPLOY_DENIED_BARE")
	if wantText(t, "the failed command", results[1], "[REDACTED]"); strings.Contains(everything, fakeplatform.APIKey) {
		t.Error("the model saw the key")
	}
	m.wantNothingReleased()
}
