// Package stdlib is Lua's standard library: that of LuaJIT, with the parts of
// later versions that scripts often use. It reaches the world only through a Host.
package stdlib

import (
	"errors"
	"io"
	"strings"
	"syscall"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

// A Host is what the library has of the world.
type Host struct {
	Input io.Reader
	// Output takes all that is printed, to either stream.
	Output io.Writer
	Files  FileSystem
	// Modules are there to be required.
	Modules []Module
	// Exit ends the program, and does not return.
	Exit func(status int)
}

// A FileSystem holds the files that a script may use.
type FileSystem interface {
	// Open takes the flags of os.OpenFile.
	Open(path string, flags int) (File, error)
	// Read returns a file that has no more than limit bytes.
	Read(path string, limit int) (string, error)
	Remove(path string) error
	Rename(from, to string) error
	// CreateTemp creates an empty file, and returns its path.
	CreateTemp() (string, error)
}

// A File is an open file without a buffer.
type File interface {
	io.ReadWriteSeeker
	io.Closer
}

// Open puts the library in a machine's globals.
func Open(m *vm.Machine, host Host) {
	loaded := vm.Record()
	text := stringLibrary()
	m.Strings.SetField("__index", text)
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
		{"debug", debugLibrary(m)},
		{"os", osLibrary(host)},
		{"io", ioLibrary(host)},
		{"package", packageLibrary(m, host, loaded)},
	} {
		m.Globals.SetField(library.name, library.table)
		loaded.SetField(library.name, library.table)
	}
}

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
