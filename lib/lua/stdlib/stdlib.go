// Package stdlib is Lua's standard library: that of LuaJIT, with the parts of
// later versions that scripts often use. It reaches the world only through a Host.
package stdlib

import (
	"errors"
	"io"
	"strings"
	"syscall"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/bridge/files"
	"lua-agent-builder/lib/lua/vm"
)

// A Host is what the library has of the world.
type Host struct {
	// Output takes all that is printed, to either stream.
	Output io.Writer
	Files  *files.System
	// Exit ends the task, and does not return.
	Exit func(status int)
}

// Open puts the library in a machine's globals.
func Open(m *vm.Machine, host Host) {
	loaded := vm.Record()
	text := stringLibrary()
	m.Strings.SetField("__index", text.Value())
	for _, library := range []struct {
		name  string
		table *vm.Table
	}{
		{"_G", baseLibrary(m, host.Output)},
		{"string", text},
		{"table", tableLibrary()},
		{"math", mathLibrary()},
		{"bit", bitLibrary()},
		{"utf8", utf8Library()},
		{"coroutine", coroutineLibrary(m)},
		{"debug", debugLibrary()},
		{"os", osLibrary(host)},
		{"io", ioLibrary(host)},
		{"package", packageLibrary(m, host.Files, loaded)},
	} {
		m.Globals.SetField(library.name, library.table.Value())
		loaded.SetField(library.name, library.table.Value())
	}
}

// Refuse returns a function that raises an error: that it is refused, and why.
func Refuse(name, why string) vm.Func {
	return func(c vm.Call) int {
		c.Fail("%s is refused: %s", name, why)
		return 0
	}
}

// NoProcesses is why a task cannot run a command.
const NoProcesses = "a task starts no processes; run the command with a shell tool, and pass its output in args or in a file"

// outcome returns true, or else what Lua does for a failure of the system: nil,
// a message and a number.
func outcome(c vm.Call, err error) int {
	if err == nil {
		return c.Return(lua.LTrue)
	}
	message, code := err.Error(), syscall.Errno(1) // a refusal is "operation not permitted"
	if errors.As(err, &code) {                     // C starts these with a capital, and Go does not
		cause := code.Error()
		message = strings.TrimSuffix(message, cause) + strings.ToUpper(cause[:1]) + cause[1:]
	}
	return c.Return(lua.LNil, lua.LString(message), lua.LNumber(code))
}
