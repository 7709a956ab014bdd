package worker

import (
	"errors"
	"io"
	"os"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/bridge/files"
	"lua-agent-builder/lib/lua/modules"
	"lua-agent-builder/lib/lua/vm"
)

const byteOrderMark = "\uFEFF"

// textFunctions is vulcan.io: text files in UTF-8, and the functions of io that it shares.
func textFunctions(system *files.System, library *vm.Table) *vm.Table {
	f, lines := fileSystem{system}, library.Field("lines")
	return vm.Funcs{
		"append_text": withEncoding(3, f.appendText),
		"lines":       withEncoding(2, func(c vm.Call) int { return textLines(c, lines) }),
		"popen":       refuse("vulcan.io.popen", noProcesses),
		"read_text":   withEncoding(2, f.readText),
		"write_text":  withEncoding(3, f.write),
	}.Table().SetField("open", library.Field("open")).SetField("tmpfile", library.Field("tmpfile"))
}

// withEncoding refuses another encoding in the options that an argument may give.
func withEncoding(i int, do vm.Func) vm.Func {
	return func(c vm.Call) int {
		encoding := c.Arg(i)
		if options := vm.AsTable(encoding); options != nil {
			encoding = options.Field("encoding")
		}
		if name := strings.ToLower(encoding.String()); encoding != lua.LNil && name != "utf-8" && name != "utf8" {
			c.BadArg(i, "the only encoding is utf-8")
		}
		return do(c)
	}
}

func (f fileSystem) readText(c vm.Call) int {
	return c.ReturnString(modules.WithoutMark(f.read(c)))
}

func (f fileSystem) appendText(c vm.Call) int {
	content := c.String(2)
	file, err := f.Open(c.String(1), os.O_WRONLY|os.O_CREATE|os.O_APPEND)
	c.Check(err)
	_, err = io.WriteString(file, content)
	return done(c, errors.Join(err, file.Close()))
}

// textLines returns the iterator of io.lines, but without a byte order mark or CR.
func textLines(c vm.Call, lines lua.LValue) int {
	next, mark := c.Invoke(lines, lua.LString(c.String(1))), byteOrderMark
	return c.Return(vm.Func(func(c vm.Call) int {
		line, ok := c.Invoke(next).(lua.LString)
		if !ok {
			return 0
		}
		content := strings.TrimSuffix(strings.TrimPrefix(string(line), mark), "\r")
		mark = ""
		return c.ReturnString(content)
	}).Value())
}
