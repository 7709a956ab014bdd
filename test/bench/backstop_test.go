package bench

import (
	"testing"

	"lua-agent-builder/lib/backstop/preload"
)

func BenchmarkPreload(b *testing.B) {
	option, err := preload.Backstop(b.TempDir(), inRepo(b, "libexec/lua-builder"), "a-b-c")
	if err != nil {
		b.Fatal(err)
	}
	argv := []string{onPath(b, "node"), "-e", "0"}
	t := measure(b, 301,
		process{argv: argv, env: []string{"NODE_OPTIONS=" + option}}.named(b, "node -e 0 with the preload"),
		process{argv: argv}.named(b, "node -e 0"))
	report(b, t[0], t[1], atMost(1.05))
}
