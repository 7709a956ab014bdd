package e2e

import (
	"strings"
	"testing"

	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

func TestNotesReachTheModel(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.SignOut()
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
		rig.Bash("cd .. && cd project && lua compile --ci"),
		rig.Bash("lua push skill --name greeter --set-version 0.9.0 --ci --force || true"),
		rig.Bash("echo lua compile; echo lua push --set-version 0.1.0"),
	}})
	for _, note := range []string{"builds the agent " + fakeplatform.AgentID, "Not signed in", "[lua] agent: " + fakeplatform.AgentID} {
		if !strings.Contains(got.Requests[0], note) {
			t.Errorf("the first request lacks %q", note)
		}
	}
	for i, note := range []string{"[lua] Compiled 2 primitives (1 skill, 1 tool).", "[lua] This push sets a 0.x version."} {
		if !strings.Contains(got.Calls[i].Output, note) {
			t.Errorf("%s lacks %q:\n%s", got.Calls[i].Command, note, got.Calls[i].Output)
		}
	}
	if mention := got.Calls[2].Output; strings.Contains(mention, "[lua]") {
		t.Errorf("a mention got a note:\n%s", mention)
	}
	if requests := r.Platform.Requests(); len(requests) > 0 {
		t.Errorf("the platform got %v", requests)
	}
}
