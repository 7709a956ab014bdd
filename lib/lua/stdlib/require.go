package stdlib

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
	"lua-agent-builder/lib/lua/vm"
	"lua-agent-builder/lib/text"
)

// A Module is one that is built in.
type Module struct {
	Name string
	Open func() *vm.Table
	// Like has parts of the names of other modules for the same job, with spaces
	// between. A dot also matches an end of the name.
	Like string
}

// packages is the state of require.
type packages struct {
	loader
	modules []Module
	// library is the table called package.
	library, loaded *vm.Table
	loading         map[string]bool
}

func packageLibrary(m *vm.Machine, host Host, loaded *vm.Table) *vm.Table {
	p := &packages{loader: loader{m, host.Files}, modules: host.Modules, loaded: loaded, loading: map[string]bool{}}
	// A script's own csv.lua comes before ours.
	loaders := vm.List(vm.Func(p.findPreloaded).Value(), vm.Func(p.findFile).Value(), vm.Func(p.findBuiltIn).Value())
	p.library = vm.Funcs{"seeall": p.seeAll}.Table().
		SetField("loaded", loaded).
		SetField("loaders", loaders).
		SetField("preload", vm.Record()).
		SetField("path", lua.LString("./?.lua;./?/init.lua")).
		SetField("cpath", lua.LString("")).
		SetField("config", lua.LString(string(filepath.Separator)+"\n;\n?\n!\n-"))
	vm.Funcs{
		"load": p.load, "loadstring": p.load, "loadfile": p.loadFile, "dofile": p.doFile,
		"require": p.require, "module": p.module,
	}.Into(m.Globals)
	return p.library
}

func (p *packages) require(c vm.Call) int {
	name := c.String(1)
	if module := p.loaded.Field(name); lua.LVAsBool(module) {
		return c.Return(module)
	}
	if p.loading[name] {
		c.Fail("loop loading module '%s'", name)
	}
	p.loading[name] = true
	defer delete(p.loading, name)
	if module := c.Invoke(p.find(c, name), lua.LString(name)); module != lua.LNil {
		p.loaded.SetField(name, module)
	} else if p.loaded.Field(name) == lua.LNil {
		p.loaded.SetField(name, lua.LTrue)
	}
	return c.Return(p.loaded.Field(name))
}

// find returns the function that makes a module. A loader gives that, or else says where it looked.
func (p *packages) find(c vm.Call, name string) lua.LValue {
	loaders := vm.AsTable(p.library.Field("loaders"))
	if loaders == nil {
		c.Fail("'package.loaders' must be a table")
	}
	var tried strings.Builder
	for _, loader := range loaders.Items() {
		found := c.Invoke(loader, lua.LString(name))
		if found.Type() == lua.LTFunction {
			return found
		}
		places, _ := c.ToString(found)
		tried.WriteString(places)
	}
	c.Fail("module '%s' not found:%s", name, &tried)
	return nil
}

func (p *packages) findPreloaded(c vm.Call) int {
	return c.Return(c.Index(p.library.Field("preload"), c.Arg(1)))
}

func (p *packages) findFile(c vm.Call) int {
	var tried strings.Builder
	templates, _ := c.ToString(p.library.Field("path"))
	for template := range strings.FieldsFuncSeq(templates, func(r rune) bool { return r == ';' }) {
		path := strings.ReplaceAll(template, "?", strings.ReplaceAll(c.String(1), ".", "/"))
		switch source, err := p.files.Read(path, syntax.MaxSource); {
		case errors.Is(err, fs.ErrNotExist):
			fmt.Fprintf(&tried, "\n\tno file '%s'", path)
		case err != nil:
			fmt.Fprintf(&tried, "\n\t%v", err)
		default:
			function, err := p.machine.Load(source, path)
			c.Check(err)
			return c.Return(function)
		}
	}
	return c.ReturnString(tried.String())
}

func (p *packages) findBuiltIn(c vm.Call) int {
	name, names := c.String(1), make([]string, len(p.modules))
	for i, module := range p.modules {
		if names[i] = module.Name; name == module.Name {
			return c.Return(vm.Func(func(c vm.Call) int { return c.Return(module.Open()) }).Value())
		}
	}
	all := "the built-in modules are " + strings.Join(names, ", ")
	if nearest, ok := p.nearest(name, names); ok {
		return c.ReturnString("\n\tthe nearest is '" + nearest + "'; " + all)
	}
	return c.ReturnString("\n\t" + all)
}

// nearest returns the module that a name misspells, or else one for the same job.
func (p *packages) nearest(name string, names []string) (string, bool) {
	if nearest, ok := text.Nearest(name, names); ok {
		return nearest, true
	}
	isPart := func(part string) bool { return strings.Contains("."+strings.ToLower(name)+".", part) }
	for _, module := range p.modules {
		if slices.ContainsFunc(strings.Fields(module.Like), isPart) {
			return module.Name, true
		}
	}
	if isPart("utf8") {
		return "utf8", true
	}
	return "bit", isPart("bit")
}

// module makes the calling chunk's globals a module, as libraries for Lua 5.1 do.
func (p *packages) module(c vm.Call) int {
	name := c.String(1)
	module := vm.AsTable(p.loaded.Field(name))
	if module == nil {
		module = p.machine.Globals
		for part := range strings.SplitSeq(name, ".") {
			if module.Field(part) == lua.LNil {
				module.SetField(part, vm.Record())
			}
			if module = vm.AsTable(module.Field(part)); module == nil {
				c.Fail("name conflict for module '%s'", name)
			}
		}
		p.loaded.SetField(name, module)
	}
	parent := name[:strings.LastIndex(name, ".")+1]
	module.SetField("_M", module).SetField("_NAME", lua.LString(name)).SetField("_PACKAGE", lua.LString(parent))
	caller := c.Caller(1).Function
	if caller == nil || caller.IsG {
		c.Fail("'module' not called from a Lua function")
	}
	vm.SetEnvironment(caller, module)
	for _, option := range c.Rest(2) {
		c.Invoke(option, module)
	}
	return 0
}

func (p *packages) seeAll(c vm.Call) int {
	module := c.Table(1)
	if module.Metatable == nil {
		module.Metatable = vm.Record()
	}
	module.Metatable.SetField("__index", p.machine.Globals)
	return 0
}
