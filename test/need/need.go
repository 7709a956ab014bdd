// Package need finds the real programs that some tests run. Without one, a test
// is skipped, unless the environment says that it must be there.
package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"lua-agent-builder/lib/host"
)

// Program returns the path of a program that the system provides, such as zsh.
// .ci/run installs these, and sets LUA_BUILDER_REQUIRE_SYSTEM_TOOLS=1.
func Program(t testing.TB, name string) string {
	t.Helper()
	return find(t, name, "LUA_BUILDER_REQUIRE_SYSTEM_TOOLS", name+" is not on the PATH")
}

// Tool returns the path of a program from test/tools/package.json, such as
// claude. `make test` installs these, and sets LUA_BUILDER_REQUIRE_TOOLS=1.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Checkout(t), ".tools", "npm", "node_modules", ".bin", name)
	return find(t, path, "LUA_BUILDER_REQUIRE_TOOLS", name+" is not in .tools; `make test` installs it")
}

// Tools returns the folder that holds the packages of test/tools/NAME/package.json.
func Tools(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(Checkout(t), ".tools", name)
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		find(t, dir, "LUA_BUILDER_REQUIRE_TOOLS", name+" is not in .tools; `make test` installs it")
	}
	return dir
}

// RunnersPath returns a PATH that leads to the runners of test/tools/runners. Those that
// `make runners` could not install, for want of micromamba, come from the system.
func RunnersPath(t testing.TB) string {
	t.Helper()
	managers := filepath.Join(Tools(t, "runners"), "node_modules", ".bin")
	folders := []string{managers, filepath.Join(Checkout(t), ".tools", "conda", "bin"), os.Getenv("PATH")}
	return strings.Join(folders, string(filepath.ListSeparator))
}

// Unix skips a test that rests on sh, file modes or signals.
func Unix(t testing.TB) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("skipped: this test needs a Unix system")
	}
}

// Checkout returns the root of the source tree.
func Checkout(t testing.TB) string {
	t.Helper()
	for dir := startDir; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".claude-plugin")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatalf("%s is not in a checkout of the plugin", startDir)
		}
	}
}

// startDir is read at once, since a test may change the current folder.
var startDir, _ = os.Getwd()

func find(t testing.TB, program, required, absence string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	switch {
	case err == nil:
	case os.Getenv(required) == "1":
		t.Fatalf("%s, and %s is set", absence, required)
	default:
		t.Skip("skipped: " + absence)
	}
	return path
}

// Env returns an environment of exactly these variables.
func Env(variables map[string]string) host.Env {
	var env host.Env
	for name, value := range variables {
		env = append(env, name+"="+value)
	}
	return env
}
