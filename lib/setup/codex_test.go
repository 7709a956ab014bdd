package setup

import (
	"testing"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
)

// Codex keeps the user's trust in a hook under its position.
func TestOurCodexHookIsFoundAtItsPosition(t *testing.T) {
	p := &plan{client: host.Codex, folder: t.TempDir()}
	ours, mine := `{"command": `+quoted("sh "+p.script()+" codex before 30")+"}", `{"command": "mine"}`
	group := func(entries string) string { return `{"hooks": [` + entries + "]}" }
	for groups, want := range map[string]string{
		group(mine):                     "",
		group(ours):                     "0:0",
		group(mine) + "," + group(ours): "1:0",
		group(mine + "," + ours):        "0:1",
	} {
		if got := p.codexHook(gjson.Parse("[" + groups + "]")).position; got != want {
			t.Errorf("%s: at %q, want %q", groups, got, want)
		}
	}
}
