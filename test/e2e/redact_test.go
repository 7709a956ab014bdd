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
	r.Plugin = withoutFilter(t, r) // the hook must do it alone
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
			rig.Bash("printenv LUA_API_KEY; seq 20000; printenv LUA_API_KEY"),
			rig.BashFrom(func(previous string) string { return "tail -n 2 '" + savedFile(previous) + "'" }),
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
