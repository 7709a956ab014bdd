package setup_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/setup"
	"lua-agent-builder/test/need"
)

var update = flag.Bool("update", false, "rewrite hooks/copilot.json and hooks/codex.json")

// Copilot and Codex can also load the plugin itself. They would misread Claude Code's hooks.json.
func TestThePluginsOwnHookFilesAreThoseOfSetup(t *testing.T) {
	for _, client := range []host.Client{host.Copilot, host.Codex} {
		path := filepath.Join(need.Checkout(t), "hooks", string(client)+".json")
		want := setup.Hooks(client, `"${CLAUDE_PLUGIN_ROOT}/hooks/client"`)
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); string(got) != want {
			t.Errorf("%s is out of date (%v): run make generate", path, err)
		}
	}
}
