package stdlib

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
	"lua-agent-builder/lib/lua/vm"
)

// A loader holds the functions that turn text into code.
type loader struct {
	machine *vm.Machine
	files   FileSystem
	// library is the table called package.
	library, loaded *vm.Table
	loading         map[string]bool
}

func packageLibrary(m *vm.Machine, system FileSystem, loaded *vm.Table) *vm.Table {
	l := &loader{machine: m, files: system, loaded: loaded, loading: map[string]bool{}}
	l.library = vm.Record().
		SetField("loaded", loaded).
		SetField("preload", vm.Record()).
		SetField("path", lua.LString("./?.lua;./?/init.lua")).
		SetField("cpath", lua.LString("")).
		SetField("config", lua.LString(string(filepath.Separator)+"\n;\n?\n!\n-"))
	vm.Funcs{
		"load": l.load, "loadstring": l.load, "loadfile": l.loadFile, "dofile": l.doFile, "require": l.require,
	}.Into(m.Globals)
	return l.library
}

// chunkName returns how messages name a chunk.
func chunkName(name string) string {
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return name[1:]
	}
	const longest = 43
	line, _, _ := strings.Cut(name, "\n")
	if line = line[:min(len(line), longest)]; line != name {
		line += "..."
	}
	return `[string "` + line + `"]`
}

// compiled returns a chunk with the environment that an argument gives, or nil and a message.
func compiled(c vm.Call, function *lua.LFunction, err error, environment int) int {
	if err != nil {
		return c.Return(lua.LNil, lua.LString(err.Error()))
	}
	if c.Has(environment) {
		vm.SetEnvironment(function, c.Table(environment))
	}
	return c.Return(function)
}

func (l *loader) load(c vm.Call) int {
	source, isText := vm.ToString(c.Arg(1))
	name := source
	if !isText {
		source, name = gather(c, c.Function(1)), "=(load)"
	}
	switch {
	case !strings.Contains(c.OptString(3, "t"), "t"):
		return compiled(c, nil, errors.New("attempt to load chunk with wrong mode: only text can be loaded"), 0)
	case len(source) > syntax.MaxSource:
		return compiled(c, nil, fmt.Errorf("chunk is too long (the limit is %d MiB)", syntax.MaxSource>>20), 0)
	}
	function, err := l.machine.Load(source, chunkName(c.OptString(2, name)))
	return compiled(c, function, err, 4)
}

// gather joins the pieces that a reader function returns.
func gather(c vm.Call, reader *lua.LFunction) string {
	var source strings.Builder
	for source.Len() <= syntax.MaxSource {
		value := c.Invoke(reader)
		piece, ok := vm.ToString(value)
		if !ok && value != lua.LNil {
			c.Fail("reader function must return a string")
		}
		if piece == "" {
			break
		}
		source.WriteString(piece)
	}
	return source.String()
}

func (l *loader) file(path string) (*lua.LFunction, error) {
	source, err := l.files.Read(path, syntax.MaxSource)
	if err != nil {
		return nil, fmt.Errorf("cannot open %w", err)
	}
	return l.machine.Load(source, path)
}

func (l *loader) loadFile(c vm.Call) int {
	function, err := l.file(c.String(1))
	return compiled(c, function, err, 3)
}

func (l *loader) doFile(c vm.Call) int {
	function, err := l.file(c.String(1))
	c.Check(err)
	return c.Forward(function)
}

func (l *loader) require(c vm.Call) int {
	name := c.String(1)
	if module := l.loaded.Field(name); lua.LVAsBool(module) {
		return c.Return(module)
	}
	if l.loading[name] {
		c.Fail("loop loading module '%s'", name)
	}
	l.loading[name] = true
	defer delete(l.loading, name)
	if module := c.Invoke(l.find(c, name), lua.LString(name)); module != lua.LNil {
		l.loaded.SetField(name, module)
	} else if l.loaded.Field(name) == lua.LNil {
		l.loaded.SetField(name, lua.LTrue)
	}
	return c.Return(l.loaded.Field(name))
}

// find returns the function that makes a module.
func (l *loader) find(c vm.Call, name string) lua.LValue {
	if preloaded := c.Index(l.library.Field("preload"), lua.LString(name)); preloaded != lua.LNil {
		return preloaded
	}
	var tried strings.Builder
	templates, _ := vm.ToString(l.library.Field("path"))
	for template := range strings.FieldsFuncSeq(templates, func(r rune) bool { return r == ';' }) {
		path := strings.ReplaceAll(template, "?", strings.ReplaceAll(name, ".", "/"))
		switch source, err := l.files.Read(path, syntax.MaxSource); {
		case errors.Is(err, fs.ErrNotExist):
			fmt.Fprintf(&tried, "\n\tno file '%s'", path)
		case err != nil:
			fmt.Fprintf(&tried, "\n\t%v", err)
		default:
			function, err := l.machine.Load(source, path)
			c.Check(err)
			return function
		}
	}
	if strings.Contains(name, "json") {
		tried.WriteString("\n\tfor JSON, use vulcan.json.encode and vulcan.json.decode")
	}
	c.Fail("module '%s' not found:%s", name, &tried)
	return nil
}
