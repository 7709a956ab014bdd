package e2e

import (
	"testing"

	"lua-agent-builder/lib/redact"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

func TestLogsAreRedactedByWhateverRouteTheyAreRead(t *testing.T) {
	t.Parallel()
	const key = "sk_live_" + "51Hq8ZtK3mWc7RvB2xYd9LpN"
	r := rig.New(t)
	r.Write("package.json", `{"scripts": {"logs": "lua logs --ci --type all"}}`)
	r.Platform.Log(fakeplatform.Log{Level: "info", Source: "skill", Message: "charged with " + key})
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{rig.Bash("npm run logs")}})
	if got.Saw(key) {
		t.Error("the model saw the key")
	}
	wantText(t, "what the model read", got.Calls[0].Output, "charged with "+redact.Mark)
}
