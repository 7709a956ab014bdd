// Package vulcan is the table of that name, which a task has beside the standard library.
package vulcan

import (
	"cmp"
	"encoding/json"
	"runtime"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/bridge/files"
	"lua-agent-builder/lib/lua/modules"
	"lua-agent-builder/lib/lua/stdlib"
	"lua-agent-builder/lib/lua/vm"
)

// maxArguments is the size of the largest arguments of vulcan.call, as JSON.
const maxArguments = 1 << 20

// A Host is what the table has of the world.
type Host struct {
	Files *files.System
	JSON  *modules.Codec
	// Context becomes vulcan.context.
	Context lua.LValue
	// Call runs a tool.
	Call func(name string, arguments json.RawMessage) (json.RawMessage, error)
}

// Table returns the table.
func Table(host Host) *vm.Table {
	// The tables of what is disabled are there, but empty, so that a script can
	// test for vulcan.runtime.lua.exec or vulcan.cache.get and do without.
	places := vm.Funcs{"cwd": func(c vm.Call) int { return c.ReturnString(host.Files.Dir) }}.Table().
		SetField("temp_dir", lua.LString(host.Files.Scratch)).
		SetField("lua", vm.Record().Value())
	return vm.Funcs{"call": host.call}.Table().
		SetField("cache", vm.Record().Value()).
		SetField("context", host.Context).
		SetField("fs", fileFunctions(host.Files).Table().Value()).
		SetField("json", vm.Funcs{"decode": host.decode, "encode": host.encode}.Table().Value()).
		SetField("os", vm.Funcs{"info": systemInfo}.Table().Value()).
		SetField("path", pathFunctions().Table().Value()).
		SetField("process", vm.Funcs{
			"exec":  stdlib.Refuse("vulcan.process.exec", stdlib.NoProcesses),
			"which": stdlib.Refuse("vulcan.process.which", stdlib.NoProcesses),
		}.Table().Value()).
		SetField("runtime", places.Value())
}

// ExplainDisabled returns why a script's error came about, if it called one of
// the functions that are left out, and otherwise "".
func ExplainDisabled(source, failure string) string {
	for name, instead := range map[string]string{
		"runtime.log":      "use print",
		"runtime.lua.exec": "use load or dofile",
		"cache.get":        "nothing outlives a task",
		"cache.put":        "nothing outlives a task",
		"cache.delete":     "nothing outlives a task",
	} {
		field := name[strings.LastIndex(name, ".")+1:]
		if strings.Contains(source, "vulcan."+name) && strings.Contains(failure, "field '"+field+"' (a nil value)") {
			return "vulcan." + name + " is disabled inside a task: " + instead
		}
	}
	return ""
}

func (h Host) encode(c vm.Call) int {
	document, err := h.JSON.Encode(c.Arg(1), vm.MaxString)
	c.Check(err)
	return c.ReturnString(document)
}

func (h Host) decode(c vm.Call) int {
	value, err := h.JSON.Decode(c.String(1))
	c.Check(err)
	return c.Return(value)
}

func (h Host) call(c vm.Call) int {
	name, arguments := c.String(1), "{}"
	if c.Has(2) {
		document, err := h.JSON.Encode(c.Table(2).Value(), maxArguments)
		c.Check(err)
		if document != "[]" {
			arguments = document
		}
	}
	if arguments[0] != '{' {
		c.BadArg(2, "a table of named arguments expected, got a list")
	}
	result, err := h.Call(name, json.RawMessage(arguments))
	c.Check(err)
	value, err := h.JSON.Decode(string(result))
	c.Check(err)
	return c.Return(value)
}

// systemInfo uses the names that scripts for other Vulcan hosts expect.
func systemInfo(c vm.Call) int {
	names := map[string]string{"darwin": "macos", "amd64": "x86_64", "arm64": "aarch64"}
	return c.Return(vm.Record().
		SetField("os", lua.LString(cmp.Or(names[runtime.GOOS], runtime.GOOS))).
		SetField("arch", lua.LString(cmp.Or(names[runtime.GOARCH], runtime.GOARCH))).
		Value())
}
