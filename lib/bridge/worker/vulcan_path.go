package worker

import (
	"path/filepath"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

// pathFunctions work on text alone, and touch no file.
func pathFunctions() vm.Funcs {
	of := func(f func(string) string) vm.Func {
		return func(c vm.Call) int { return c.ReturnString(f(filepath.Clean(c.String(1)))) }
	}
	return vm.Funcs{
		"basename":  of(filepath.Base),
		"dirname":   of(filepath.Dir),
		"extname":   of(extension),
		"normalize": of(filepath.Clean),
		"stem":      of(func(path string) string { return strings.TrimSuffix(filepath.Base(path), extension(path)) }),
		"is_abs":    func(c vm.Call) int { return c.Return(lua.LBool(filepath.IsAbs(c.String(1)))) },
		"join": func(c vm.Call) int {
			parts := make([]string, c.Count())
			for i := range parts {
				parts[i] = c.String(i + 1)
			}
			return c.ReturnString(filepath.Join(parts...))
		},
	}
}

// extension is like filepath.Ext, but the dot that starts a name starts none.
func extension(path string) string { return filepath.Ext(strings.TrimLeft(filepath.Base(path), ".")) }
