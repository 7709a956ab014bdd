package worker

import (
	"cmp"
	"encoding/json"
	"runtime"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

// maxArguments is the size of the largest arguments of vulcan.call, as JSON.
const maxArguments = 1 << 20

func (t *task) vulcanTable(context lua.LValue) *vm.Table {
	// The tables of what is disabled are there, but empty, so that a script can
	// test for vulcan.runtime.lua.exec or vulcan.cache.get and do without.
	places := vm.Funcs{"cwd": func(c vm.Call) int { return c.ReturnString(t.files.Dir) }}.Table().
		SetField("temp_dir", lua.LString(t.files.Scratch)).
		SetField("lua", vm.Record())
	return vm.Funcs{"call": t.callTool}.Table().
		SetField("cache", vm.Record()).
		SetField("context", context).
		SetField("fs", fileFunctions(t.files).Table()).
		SetField("json", vm.Funcs{"decode": t.decodeJSON, "encode": t.encodeJSON}.Table()).
		SetField("os", vm.Funcs{"info": systemInfo}.Table()).
		SetField("path", pathFunctions().Table()).
		SetField("process", vm.Funcs{
			"exec":  refuse("vulcan.process.exec", noProcesses),
			"which": refuse("vulcan.process.which", noProcesses),
		}.Table()).
		SetField("runtime", places)
}

// explainDisabled returns why a script's error came about, if it called one of
// the functions that are left out, and otherwise "".
func explainDisabled(source, failure string) string {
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

func (t *task) encodeJSON(c vm.Call) int {
	document, err := t.codec.Encode(c.Arg(1), vm.MaxString)
	c.Check(err)
	return c.ReturnString(document)
}

func (t *task) decodeJSON(c vm.Call) int {
	value, err := t.codec.Decode(c.String(1))
	c.Check(err)
	return c.Return(value)
}

func (t *task) callTool(c vm.Call) int {
	name, arguments := c.String(1), "{}"
	if c.Has(2) {
		document, err := t.codec.Encode(c.Table(2), maxArguments)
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
	value, err := t.codec.Decode(string(result))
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
