package e2e

import (
	"strings"
	"testing"

	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

func TestAtTheRootOfARepositoryWithSeveralAgents(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Run("sh", "-c", "mkdir -p agents/shop agents/desk && mv lua.skill.yaml agents/shop").OK()
	r.Write("agents/desk/lua.skill.yaml", "agent: {agentId: desk}\n")
	r.Commit("Start")
	const listed = `This folder holds 2 Lua projects: "agents/desk", "agents/shop".`

	start := r.Command(r.BuilderPath(), "hook", "session-start")
	start.Stdin = strings.NewReader(`{"hook_event_name":"SessionStart"}`)
	wantText(t, "the session's note", r.Finish(start).OK().Stdout, strings.ReplaceAll(listed, `"`, `\"`))
	wantText(t, "a command that needs one", r.Builder("deploy", "history").Stderr, listed)
	wantText(t, "a command for one", r.Builder("-C", "agents/shop", "deploy", "history").OK().Stdout,
		fakeplatform.AgentName)
	if missing := r.Builder("doctor", "--project", "nowhere", "--json"); missing.Exit != 2 ||
		!strings.Contains(missing.Stdout, "no folder") {
		t.Errorf("a folder that is not there gave %+v", missing)
	}

	r.Builder("permissions", "merge").OK()
	wantText(t, "an agent's rules", r.Builder("-C", "agents/desk", "permissions", "diff").OK().Stdout,
		"has all of the plugin's rules")
	if report := r.Builder("doctor").Stdout; !strings.Contains(report, listed) || strings.Contains(report, "lua init") {
		t.Errorf("the doctor said:\n%s", report)
	}
}
