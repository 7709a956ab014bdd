package bench

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
)

// The project has the settings of `lua init`, which load more types than most.
func BenchmarkCheck(b *testing.B) {
	platform, project := fakeplatform.Start(), b.TempDir()
	modules := filepath.Join(need.Tools(b, "npm"), "node_modules")
	defer platform.Close()
	tsconfig, err := os.ReadFile(filepath.Join(modules, "lua-cli", "template", "tsconfig.json"))
	if err := errors.Join(err,
		os.CopyFS(project, os.DirFS(filepath.Join(need.Checkout(b), "test/rig/testdata/project"))),
		os.WriteFile(filepath.Join(project, "tsconfig.json"), tsconfig, 0o600),
		os.Symlink(modules, filepath.Join(project, "node_modules")),
	); err != nil {
		b.Fatal(err)
	}
	bin := filepath.Join(modules, ".bin")
	env := append(signedInTo(b, platform), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	check := process{argv: []string{inRepo(b, "libexec/lua-builder"), "check"}, want: "0 errors, 0 warnings"}
	compile := process{argv: []string{filepath.Join(bin, "lua"), "compile", "--ci"}, want: "Compiled 3"}
	check.dir, check.env, compile.dir, compile.env = project, env, project, env
	t := measure(b, 5, check.named(b, "lua-builder check"), compile.named(b, "lua compile"))
	report(b, t[0], t[1], atMost(1.5))
}
