package worker

import (
	"cmp"
	"encoding/json"
	"runtime"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/modules"
	"lua-agent-builder/lib/lua/vm"
)

// maxArguments is the size of the largest arguments of vulcan.call, as JSON.
const maxArguments = 1 << 20

func (t *task) vulcanTable(context lua.LValue, io *vm.Table) *vm.Table {
	// The tables of what is disabled are there, but empty, so that a script can
	// test for vulcan.runtime.lua.exec or vulcan.cache.get and do without.
	places := vm.Funcs{"cwd": func(c vm.Call) int { return c.ReturnString(t.files.Dir) }}.Table().
		SetField("temp_dir", lua.LString(t.files.Scratch)).
		SetField("lua", vm.Record())
	return vm.Funcs{"call": t.callTool}.Table().
		SetField("cache", vm.Record()).
		SetField("context", context).
		SetField("fs", fileFunctions(t.files).Table()).
		SetField("io", textFunctions(t.files, io)).
		SetField("json", modules.JSON()).
		SetField("os", vm.Funcs{"info": systemInfo}.Table()).
		SetField("path", pathFunctions().Table()).
		SetField("process", vm.Funcs{
			"exec":  refuse("vulcan.process.exec", noProcesses),
			"which": refuse("vulcan.process.which", noProcesses),
		}.Table()).
		SetField("runtime", places)
}

// explain returns what may have caused a script's error, if that is particular to a task, and otherwise "".
func explain(source, failure string) string {
	if strings.Contains(failure, "userdata") {
		advice := "if that is a null from JSON, compare it with vulcan.json.null"
		if strings.Contains(source, "bigint") {
			advice += "; if it is a bigint, use tostring(n) or n:tonumber()"
		}
		return advice
	}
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

func (t *task) callTool(c vm.Call) int {
	name, arguments := c.String(1), "{}"
	if c.Has(2) {
		document, err := modules.EncodeJSON(c, c.Table(2), maxArguments)
		c.Check(err)
		if document != "[]" {
			arguments = document
		}
	}
	if arguments[0] != '{' {
		c.BadArg(2, "a table of named arguments expected, got a list")
	}
	result, err := t.call(name, json.RawMessage(arguments))
	c.Check(err)
	value, err := modules.DecodeJSON(c, string(result))
	c.Check(err)
	return c.Return(value)
}

// systemInfo uses the names that scripts for other Vulcan hosts expect.
func systemInfo(c vm.Call) int {
	names := map[string]string{"darwin": "macos", "amd64": "x86_64", "arm64": "aarch64"}
	return c.Return(vm.Record().
		SetField("os", lua.LString(cmp.Or(names[runtime.GOOS], runtime.GOOS))).
		SetField("arch", lua.LString(cmp.Or(names[runtime.GOARCH], runtime.GOARCH))))
}
