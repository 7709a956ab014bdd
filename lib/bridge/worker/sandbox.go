package worker

import (
	"crypto/rand"
	"errors"
	"path/filepath"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/bridge/files"
	"lua-agent-builder/lib/lua/modules"
	"lua-agent-builder/lib/lua/stdlib"
	"lua-agent-builder/lib/lua/vm"
)

const noProcesses = "a task starts no processes; " +
	"run the command with a shell tool, and pass its output in args or in a file"

// openLibraries gives a machine its globals. What the standard library lacks on
// purpose is there too, to say why.
func (t *task) openLibraries(c vm.Call, m *vm.Machine) {
	stdlib.Open(m, stdlib.Host{
		Input: noInput{}, Output: t.child, Files: libraryFiles{t.files}, Modules: modules.All(),
		Exit: func(status int) { t.exit(m, status) },
	})
	library := func(name string) *vm.Table { return vm.AsTable(m.Globals.Field(name)) }
	for _, left := range [...]struct{ library, name, why string }{
		{"os", "execute", noProcesses},
		{"io", "popen", noProcesses},
		{"package", "loadlib", "a task loads no native code"},
		{"string", "dump", "a task has no binary chunks; keep the function's source instead"},
	} {
		library(left.library).SetField(left.name, refuse(left.library+"."+left.name, left.why).Value())
	}
	vm.Funcs{"getenv": getEnv}.Into(library("os"))
	m.Globals.SetField("vulcan", t.vulcanTable(decode(c, "the context", t.job.Context), library("io")))
}

// refuse returns a function that raises an error: that it is refused, and why.
func refuse(name, why string) vm.Func {
	return func(c vm.Call) int {
		c.Fail("%s is refused: %s", name, why)
		return 0
	}
}

func getEnv(c vm.Call) int {
	c.String(1)
	c.Note("os.getenv gave nil, since a task has no environment. Pass a value that the script needs in args.")
	return c.Return(lua.LNil)
}

type noInput struct{}

func (noInput) Read([]byte) (int, error) {
	return 0, errors.New("reading is refused: a task has no standard input; pass the data in args or in a file")
}

// libraryFiles is a task's file system in the form that the standard library takes.
type libraryFiles struct{ *files.System }

func (f libraryFiles) Open(path string, flags int) (stdlib.File, error) {
	return f.System.Open(path, flags)
}

func (f libraryFiles) CreateTemp() (string, error) {
	path := filepath.Join(f.Scratch, "lua_"+rand.Text())
	return path, f.Write(path, "")
}
