package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

// Every other test trusts the fake platform, so the real lua-cli vouches for it.
func TestRigPlatformSatisfiesLuaCLI(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.SignInWithSession()
	r.Platform.Log(fakeplatform.Log{Level: "error", Source: "skill", Message: "out of stock"})
	for _, step := range []struct{ line, prints, live string }{
		{"agents --json", fakeplatform.AgentName, "1.0.0"},
		{"push skill --name greeter --force --ci", "1.0.1", "1.0.0"},
		{"chat -e sandbox -m first -t one --ci", "You said: first", "1.0.0"},
		{"version create -m second --ci", "v1", "1.0.0"},
		{"version promote 1", "v1", "1.0.1"},
		{"deploy skill --name greeter --set-version 1.0.0 --force --ci", "1.0.0", "1.0.0"},
		{"version status", "v1.0.1", "1.0.0"}, // the agent version keeps its pin
		{"chat -e production -m second -t two --ci", "You said: second", "1.0.0"},
		{"logs --json", "out of stock", "1.0.0"},
	} {
		if out := r.Lua(strings.Fields(step.line)...).OK().Stdout; !strings.Contains(out, step.prints) {
			t.Errorf("lua %s did not print %q:\n%s", step.line, step.prints, out)
		}
		if live := r.Platform.Live(fakeplatform.Skills, rig.Skill); live != step.live {
			t.Errorf("after lua %s, %s is live, want %s", step.line, live, step.live)
		}
	}
	want := []fakeplatform.Turn{
		{AgentID: fakeplatform.AgentID, Text: "first", Thread: "one", Sandbox: true},
		{AgentID: fakeplatform.AgentID, Text: "second", Thread: "two"},
	}
	if diff := cmp.Diff(want, r.Platform.Turns()); diff != "" {
		t.Errorf("turns (-want +got):\n%s", diff)
	}
}

func TestRigDrivesClaudeCode(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	got := r.Claude(rig.Session{Calls: []rig.Call{
		rig.Bash("touch refused"),
		rig.Subagent("general-purpose",
			rig.Bash("echo accepted"),
			rig.BashFrom(func(previous string) string { return "touch " + strings.Fields(previous)[0] }).Yes(),
		),
	}})
	var asked []string
	for _, call := range got.Dialogs() {
		asked = append(asked, call.Command)
	}
	if diff := cmp.Diff([]string{"touch refused", "touch accepted"}, asked); diff != "" {
		t.Errorf("dialogs (-want +got):\n%s", diff)
	}
	if made := r.Run("ls", "accepted", "refused").Stdout; made != "accepted\n" {
		t.Errorf("the session made %q, want only the accepted file", made)
	}
	if outside := r.Platform.Matching(`^\w+ [^/]`); len(outside) > 0 {
		t.Errorf("the session tried to leave loopback: %v", outside)
	}
}
