package stdlib

import (
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
	"lua-agent-builder/lib/lua/vm"
)

// A loader holds the functions that turn text into code.
type loader struct {
	machine *vm.Machine
	files   FileSystem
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

func (l loader) load(c vm.Call) int {
	source, isText := c.ToString(c.Arg(1))
	name := source
	if !isText {
		source, name = readPieces(c, c.Function(1)), "=(load)"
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

// readPieces joins the pieces that a reader function returns.
func readPieces(c vm.Call, reader *lua.LFunction) string {
	var source strings.Builder
	for source.Len() <= syntax.MaxSource {
		value := c.Invoke(reader)
		piece, ok := c.ToString(value)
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

func (l loader) file(path string) (*lua.LFunction, error) {
	source, err := l.files.Read(path, syntax.MaxSource)
	if err != nil {
		return nil, fmt.Errorf("cannot open %w", err)
	}
	return l.machine.Load(source, path)
}

func (l loader) loadFile(c vm.Call) int {
	function, err := l.file(c.String(1))
	return compiled(c, function, err, 3)
}

func (l loader) doFile(c vm.Call) int {
	function, err := l.file(c.String(1))
	c.Check(err)
	return c.Forward(function)
}
