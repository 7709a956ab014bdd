package e2e

import (
	"strings"
	"testing"

	"lua-agent-builder/lib/redact"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

func TestRedactionKeepsPrintedSecretsFromTheModel(t *testing.T) {
	t.Parallel()
	const (
		dotenvKey     = "canary-from-dotenv-81c4"
		deviceSecret  = "canary-from-device-5e07"
		serverKey     = "canary-of-a-server-33b9"
		runLua        = "mcp__plugin_lua-agent-builder_vulcan-lua__vulcan-lua-run"
		signingSecret = "whsec_Y2FuYXJ5LXNpZ25pbmc"
	)
	r := rig.New(t)
	r.Setenv("LUA_API_KEY", fakeplatform.APIKey)
	r.Write(".env", "LUA_API_KEY="+dotenvKey+"\n")
	r.Write(".env.device", "LUA_DEVICE_CREDENTIAL="+deviceSecret+"\n")
	r.Write("notes.txt", "Pasted: "+dotenvKey+"\nDrain: "+signingSecret+"\n")
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		a.Add(fakeplatform.Triggers, "order")
		a.MCPServers = []*fakeplatform.MCPServer{{ID: "m", Name: "crm", Active: true, URL: "https://mcp.example.com/" + serverKey + "/sse"}}
	})
	got := r.Claude(rig.Session{
		Allow: []string{"Bash", "Read", "Grep", runLua},
		Args:  []string{"--tools", "Bash,Read,Grep,Agent"},
		Calls: []rig.Call{
			rig.Bash("printenv"),
			rig.Bash("grep -r LUA_ ."),
			rig.Bash("cat notes.txt >&2"),
			rig.Bash("lua triggers list --ci"),
			rig.Bash("lua mcp list --ci"),
			rig.Use("Read", rig.Input{"file_path": r.Path("notes.txt")}),
			rig.Use("Grep", rig.Input{"pattern": "Pasted", "output_mode": "content"}),
			rig.Use(runLua, rig.Input{"code": `return "canary-from-" .. "dotenv-81c4"`}),
			rig.Subagent("general-purpose", rig.Bash("printenv LUA_API_KEY")),
		},
	})
	for _, call := range got.Calls {
		if call.Tool != "Agent" && (call.Failed || !strings.Contains(strings.Split(call.Output, "lua-agent-builder replaced")[0], redact.Mark)) {
			t.Errorf("nothing was redacted in %+v", call)
		}
	}
	for _, secret := range []string{fakeplatform.APIKey, fakeplatform.TriggerToken, dotenvKey, deviceSecret, serverKey, signingSecret} {
		if got.Saw(secret) {
			t.Errorf("the model saw %s", secret)
		}
	}
}

// If this fails because the model no longer sees the key, the client has begun
// to allow the redaction, and docs/credentials.md is out of date.
func TestRedactionWarnsWhereClaudeCodeDoesNotAllowIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Setenv("LUA_API_KEY", fakeplatform.APIKey)
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{rig.Bash("printenv LUA_API_KEY; exit 3")}})
	if !got.Saw(fakeplatform.APIKey) || !strings.Contains(strings.Join(got.Notices, "\n"), "a failed command printed a secret") {
		t.Errorf("the model got %q, and the user %q", got.Calls[0].Output, got.Notices)
	}
}

func TestRedactionCoversAnOutputThatWasSavedToAFile(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Setenv("LUA_API_KEY", fakeplatform.APIKey)
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
		rig.Bash("printenv LUA_API_KEY; seq 20000; printenv LUA_API_KEY"),
		rig.BashFrom(func(previous string) string {
			_, rest, _ := strings.Cut(previous, "saved to: ")
			path, _, _ := strings.Cut(rest, "\n")
			return "tail -n 2 '" + path + "'"
		}),
	}})
	if got.Saw(fakeplatform.APIKey) || !strings.HasPrefix(got.Calls[1].Output, "20000\n"+redact.Mark) {
		t.Errorf("the model got %.300q, and then %q", got.Calls[0].Output, got.Calls[1].Output)
	}
}
