package bench

import (
	"os"
	"path/filepath"
	"testing"

	"lua-agent-builder/lib/backstop/preload"
)

func BenchmarkPreload(b *testing.B) {
	option, err := preload.Backstop(b.TempDir(), inRepo(b, "libexec/lua-builder"), "a-b-c")
	if err != nil {
		b.Fatal(err)
	}
	empty := filepath.Join(b.TempDir(), "empty.cjs") // shows what Node.js takes to load any file
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		b.Fatal(err)
	}
	argv := []string{onPath(b, "node"), "-e", "0"}
	t := measure(b, 301,
		process{argv: argv, env: []string{"NODE_OPTIONS=" + option}}.named(b, "node -e 0 with the preload"),
		process{argv: argv}.named(b, "node -e 0"),
		process{argv: argv, env: []string{"NODE_OPTIONS=--require " + empty}}.named(b, "with an empty preload"))
	report(b, t[0], t[1], atMost(1.05))
	report(b, t[2], t[1], noTarget)
}
