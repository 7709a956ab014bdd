package bench

import (
	"os"
	"path/filepath"
	"testing"
)

func BenchmarkSessionStart(b *testing.B) {
	node, project := onPath(b, "node"), b.TempDir()
	if err := os.WriteFile(filepath.Join(project, "lua.skill.yaml"), []byte("agent:\n  agentId: a1\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	start := process{
		argv:  []string{inRepo(b, "hooks/launch"), "lua-builder", "hook", "session-start"},
		stdin: `{"hook_event_name":"SessionStart"}`,
		dir:   project,
		env:   []string{"PATH=" + filepath.Dir(inRepo(b, ".tools/npm/node_modules/.bin/lua")) + string(os.PathListSeparator) + os.Getenv("PATH")},
		want:  "Not signed in", // the last thing that it looks at
	}
	t := measure(b, 101, start.named(b, "launcher and session-start"), process{argv: []string{node, "-e", "0"}}.named(b, "node -e 0"))
	report(b, t[0], t[1], atMost(0.5))
}
