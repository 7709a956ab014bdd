package prompts

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// opening returns the first words of a prompt that the client leaves as they are.
func (p page) opening() string {
	first, _, _ := strings.Cut(strings.TrimSpace(p.body), "\n")
	first, _, _ = strings.Cut(first, "$")
	return first
}

// A name that does not resolve goes to the model as plain text.
func TestEveryCommandResolvesByItsBareName(t *testing.T) {
	var typed []string
	for _, p := range slashCommands(t) {
		typed = append(typed, "/"+p.Name)
	}
	got := rig.New(t).Claude(rig.Session{Prompt: typed[0], FollowUps: typed[1:]})
	for _, p := range slashCommands(t) {
		if !got.Saw("<command-name>/lua-agent-builder:"+p.Name+"</command-name>") || !got.Saw(p.opening()) {
			t.Errorf("/%s did not bring %s to the model", p.Name, p.path)
		}
	}
}

// The client drops a tool whose name it does not know, and says nothing.
func TestEverySubagentGetsTheToolsThatItNames(t *testing.T) {
	var calls []rig.Call
	want := map[string][]string{}
	for _, p := range subagents(t) {
		calls = append(calls, rig.Subagent("lua-agent-builder:"+p.Name))
		// The rig leaves out the remote docs server.
		want[p.Name] = slices.DeleteFunc(list(p.Tools), func(tool string) bool { return strings.Contains(tool, "_lua-docs__") })
		slices.Sort(want[p.Name])
	}
	got := map[string][]string{}
	for _, body := range rig.New(t).Claude(rig.Session{Calls: calls}).Requests {
		var request struct {
			System []struct{ Text string }
			Tools  []struct{ Name string }
		}
		if err := json.Unmarshal([]byte(body), &request); err != nil {
			t.Fatal(err)
		}
		for _, p := range subagents(t) {
			if slices.ContainsFunc(request.System, func(s struct{ Text string }) bool { return strings.Contains(s.Text, p.opening()) }) {
				got[p.Name] = nil
				for _, tool := range request.Tools {
					if tool.Name != "DeferredToolPlaceholder" { // the client adds it to every list
						got[p.Name] = append(got[p.Name], tool.Name)
					}
				}
				slices.Sort(got[p.Name])
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("tools (-want +got):\n%s", diff)
	}
}

// A command's own rules spare its reads a prompt, and do not lift the gate.
func TestACommandPreapprovesOnlyItsOwnWork(t *testing.T) {
	r := rig.New(t)
	r.Install("lua", "echo 3.37.0")
	got := r.Claude(rig.Session{Prompt: "/lua-push all", Calls: []rig.Call{
		rig.Bash("lua push skill --ci --force --name greeter"),
		rig.Bash("lua push all --ci --force"),
		rig.Bash("lua compile --ci"),
	}})
	var asked []string
	for _, call := range got.Dialogs() {
		asked = append(asked, call.Command)
	}
	if diff := cmp.Diff([]string{"lua push all --ci --force", "lua compile --ci"}, asked); diff != "" {
		t.Errorf("dialogs (-want +got):\n%s", diff)
	}
}
