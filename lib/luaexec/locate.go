package luaexec

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
)

// Locate returns the words that start lua-cli. It passes over a Lua interpreter
// of the same name, and over relative folders, which a project could fill.
func Locate(environ host.Env) ([]string, error) {
	for _, dir := range filepath.SplitList(environ.Get("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		for _, name := range [...]string{"lua", "heylua", "lua-ai"} {
			path, err := exec.LookPath(filepath.Join(dir, name))
			if err != nil || isInterpreter(path) {
				continue
			}
			if runtime.GOOS != "windows" || filepath.Ext(path) == ".exe" {
				return []string{path}, nil
			}
			// npm's lua.cmd would hand the arguments to cmd.exe, which obeys & and % in them.
			for _, modules := range [...]string{"node_modules", ".."} {
				entry := filepath.Join(dir, modules, "lua-cli", "dist", "index.js")
				if _, err := os.Stat(entry); err == nil {
					return []string{"node", entry}, nil
				}
			}
		}
	}
	return nil, fault.New(NotInstalled, "lua-cli is not on PATH").Try("Install it with `npm install -g lua-cli`.")
}

// isInterpreter knows every build of Lua and LuaJIT by the variable that it reads at start.
func isInterpreter(path string) bool {
	const maxInterpreter, nodeScript = 4 << 20, "#!/usr/bin/env node"
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	// To search lua-cli's own 2.6 MB would take most of a session's start.
	reader := bufio.NewReader(io.LimitReader(file, maxInterpreter))
	if start, _ := reader.Peek(len(nodeScript)); string(start) == nodeScript {
		return false
	}
	head, _ := io.ReadAll(reader)
	return bytes.Contains(head, []byte("LUA_INIT"))
}
