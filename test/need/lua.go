package need

import (
	"os"
	"os/exec"
	"testing"
)

// LuaLibrary returns the file of a library that the system has for lua5.1, such
// as "pl.List". .ci/run installs these, and sets LUA_BUILDER_REQUIRE_SYSTEM_TOOLS=1.
func LuaLibrary(t testing.TB, name string) string {
	t.Helper()
	const search = `
		for template in (package.path .. ";" .. package.cpath):gmatch("[^;]+") do
			local path = template:gsub("%?", (name:gsub("%.", "/")))
			if io.open(path) then io.write(path) return end
		end
		os.exit(1)`
	path, err := exec.Command(Program(t, "lua5.1"), "-e", "name = '"+name+"'", "-e", search).Output()
	if err != nil && os.Getenv("LUA_BUILDER_REQUIRE_SYSTEM_TOOLS") == "1" {
		t.Fatalf("lua5.1 has no library %s, and LUA_BUILDER_REQUIRE_SYSTEM_TOOLS is set", name)
	} else if err != nil {
		t.Skipf("skipped: lua5.1 has no library %s", name)
	}
	return string(path)
}
