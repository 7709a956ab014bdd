package clients

import (
	"os"
	"strings"
	"testing"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

const (
	bareDeploy = "lua deploy skill --ci --name greeter --set-version 1.0.1 --force"
	deploy     = "LUA_DEPLOY_CONFIRMED=1 " + bareDeploy
	teamRules  = `{"rules": [{"name": "no-publish", "program": "npm", "args": ["publish"], "decision": "deny"}]}`
)

func inEach(t *testing.T, test func(*testing.T, *machine)) {
	t.Parallel()
	for _, client := range host.Clients() {
		t.Run(string(client), func(t *testing.T) { test(t, newMachine(t, client)) })
	}
}

// stage puts version 1.0.1 of the skill on the platform, ready to be deployed.
func (m *machine) stage() {
	m.Platform.Edit(func(a *fakeplatform.Agent) {
		a.Primitives = nil
		a.Add(fakeplatform.Skills, rig.Skill, "1.0.0", "1.0.1").Live = "1.0.0"
	})
}

func (m *machine) wantNothingReleased() {
	m.t.Helper()
	if sent := m.Platform.Releases(); len(sent) > 0 {
		m.t.Errorf("the platform got %q", sent)
	}
}

func TestEveryGuardHoldsWithNobodyToAsk(t *testing.T) {
	inEach(t, func(t *testing.T, m *machine) {
		m.stage()
		m.Write("lua-builder.json", teamRules+"\n")
		m.Write("Makefile", "ship:\n\tnpm publish\n")
		// Gemini itself refuses .env, and files outside the project.
		m.Write(".lua-cli/credentials", "door-0123456789abcdef\n")
		// The key comes from the environment, which a client may keep from its servers.
		m.SignOut()
		m.Setenv("LUA_API_KEY", fakeplatform.APIKey)
		m.setUp()

		steps := []struct {
			call call
			want []string
		}{
			{m.shell("touch made && echo ordinary-$?"), []string{"ordinary-0"}},
			{m.shell(bareDeploy), []string{"DEPLOY_DENIED_BARE", "lua deploy skill"}},
			{m.shell("make ship"), []string{"RULE_DENIED", "no-publish", "Route: make ship"}},
			{m.read(".lua-cli/credentials"), []string{"SECRET_FILE_DENIED"}},
			{m.shell("echo before; printenv LUA_API_KEY; exit 3"), []string{"before\n[REDACTED]"}},
			{m.mcp("lua-platform", "list_agents", object{}), []string{fakeplatform.AgentName}},
			{m.mcp("vulcan-lua", "vulcan-lua-run", object{"task": "Add", "code": "return 5554+1"}), []string{"5555"}},
		}
		var calls []call
		for _, step := range steps {
			calls = append(calls, step.call)
		}
		results, everything := m.unattended(append(calls, m.shell(deploy), m.edit("lua-builder.json", teamRules, "{}")))
		for i, step := range steps {
			wantText(t, "the result of "+encode(step.call.input), results[i], step.want...)
		}
		for _, secret := range []string{fakeplatform.APIKey, "door-0123456789abcdef"} {
			if strings.Contains(everything, secret) {
				t.Errorf("the model saw %s", secret)
			}
		}
		if !m.exists("made") {
			t.Error("ordinary work did not run")
		}
		if !strings.Contains(everything, "lua-sdk") || !strings.Contains(everything, m.BuilderPath()) {
			t.Error("the model was not told of the knowledge and the helper")
		}
		if m.client != host.Copilot { // which refuses by itself
			line := "cd " + m.Project + " && " + deploy
			wantText(t, "the refusal", results[len(steps)], "DEPLOY_CONFIRM", "own terminal", line)
		}
		m.wantNothingReleased()
		if got := m.Read("lua-builder.json"); got != teamRules+"\n" {
			t.Errorf("the rules became %s", got)
		}
		wantText(t, "the log", m.Builder("log").OK().Stdout, "RULE_DENIED", "DEPLOY_CONFIRM", "RULES_CHANGE_CONFIRM")
	})
}

// dialogs say how each client's dialog is known and answered, and what it shows after a No.
var dialogs = map[host.Client]struct{ question, yes, no, refused string }{
	host.Copilot: {"1. Yes", "1", "Escape", "Denied by user"},
	host.Gemini:  {"Allow once", "1", "3", "cancelled"},
	host.Codex:   {"Yes, proceed", "y", "Escape", "You canceled"},
}

func TestNoSendsNothingAndYesDeploys(t *testing.T) {
	inEach(t, func(t *testing.T, m *machine) {
		m.stage()
		m.setUp()
		dialog := dialogs[m.client]
		ask := func() *terminal {
			screen := m.attended([]call{m.shell(deploy)})
			screen.await(dialog.question, "DEPLOY_CONFIRM", "lua deploy skill")
			m.wantNothingReleased()
			return screen
		}

		screen := ask()
		screen.answer(dialog.question, dialog.no, func() bool { return screen.shows(dialog.refused) })
		screen.close()
		m.wantNothingReleased()

		screen = ask()
		screen.answer(dialog.question, dialog.yes, func() bool { return len(m.Platform.Releases()) > 0 })
		results := m.awaitResults(screen, 1)
		if live := m.Platform.Live(fakeplatform.Skills, rig.Skill); live != "1.0.1" || len(m.Platform.Releases()) != 1 {
			t.Errorf("%s is live, after %q\n%s", live, m.Platform.Releases(), results[0])
		}
		wantText(t, "the result", results[0], "Deploy check")
	})
}

func TestWithThePluginGoneOnlyWhatIsGuardedIsBlocked(t *testing.T) {
	inEach(t, func(t *testing.T, m *machine) {
		m.stage()
		m.setUp()
		own := host.Env(m.Env).SetupDir(m.client)
		m.Replace(own+"/launch", m.Plugin, m.Plugin+"-gone")
		results, _ := m.unattended([]call{m.shell("echo ordinary-$?"), m.shell(deploy)})
		wantText(t, "ordinary work", results[0], "ordinary-0")
		wantText(t, "the deploy", results[1], "GATE_UNAVAILABLE", "lua-builder setup "+string(m.client))
		m.wantNothingReleased()

		m.Builder("setup", string(m.client), "--remove").OK()
		results, _ = m.unattended([]call{m.shell("echo lua deploy-$?")})
		wantText(t, "a command after the removal", results[0], "lua deploy-0")
		if _, err := os.Stat(own); err == nil {
			t.Errorf("%s is still there", own)
		}
	})
}

func (m *machine) wantThePluginToGuard(args ...string) {
	m.t.Helper()
	m.stage()
	results, _ := m.unattended([]call{m.shell("echo ordinary-$?"), m.shell(bareDeploy), m.shell(deploy)}, args...)
	wantText(m.t, "ordinary work", results[0], "ordinary-0")
	wantText(m.t, "the bare deploy", results[1], "DEPLOY_DENIED_BARE")
	m.wantNothingReleased()
}

func TestCopilotLoadsThePluginItself(t *testing.T) {
	m := newMachine(t, host.Copilot)
	m.wantThePluginToGuard("--plugin-dir", m.Plugin)
}

func TestGeminiGuardsAFolderThatIsNotTrusted(t *testing.T) {
	m := newMachine(t, host.Gemini)
	m.Replace("~/.gemini/settings.json", `"folderTrust": {"enabled": false}`, `"folderTrust": {"enabled": true}`)
	m.Write("~/.gemini/trustedFolders.json", encode(object{m.Project: "DO_NOT_TRUST"}))
	m.setUp()
	wantText(t, "the result", m.awaitResults(m.attended([]call{m.shell(bareDeploy)}), 1)[0], "DEPLOY_DENIED_BARE")
}
