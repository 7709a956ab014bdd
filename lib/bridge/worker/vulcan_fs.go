package worker

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"syscall"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/bridge/files"
	"lua-agent-builder/lib/lua/vm"
)

// fileSystem is vulcan.fs. Unlike the io library, it raises its errors.
type fileSystem struct{ *files.System }

func fileFunctions(system *files.System) vm.Funcs {
	f := fileSystem{system}
	return vm.Funcs{
		"copy":   func(c vm.Call) int { return done(c, f.Write(c.String(2), f.read(c))) },
		"exists": func(c vm.Call) int { return c.Return(lua.LBool(f.entry(c) != nil)) },
		"is_dir": func(c vm.Call) int { e := f.entry(c); return c.Return(lua.LBool(e != nil && e.IsDir())) },
		"list":   f.list,
		"mkdir":  func(c vm.Call) int { return done(c, f.Mkdir(c.String(1))) },
		"read":   func(c vm.Call) int { return c.ReturnString(f.read(c)) },
		"remove": func(c vm.Call) int { return done(c, f.RemoveAll(c.String(1))) },
		"rename": func(c vm.Call) int { return done(c, f.Rename(c.String(1), c.String(2))) },
		"stat":   f.stat,
		"write":  f.write,

		"read_bytes":  f.readBytes,
		"write_bytes": f.writeBytes,
	}
}

func done(c vm.Call, err error) int {
	c.Check(err)
	return c.Return(lua.LTrue)
}

func (f fileSystem) read(c vm.Call) string {
	text, err := f.Read(c.String(1), files.MaxRead)
	c.Check(err)
	return text
}

func (f fileSystem) write(c vm.Call) int { return done(c, f.Write(c.String(1), c.String(2))) }

func (f fileSystem) readBytes(c vm.Call) int {
	data := f.read(c)
	c.Fit(base64.StdEncoding.EncodedLen(len(data)))
	return c.ReturnString(base64.StdEncoding.EncodeToString([]byte(data)))
}

func (f fileSystem) writeBytes(c vm.Call) int {
	data, err := base64.StdEncoding.DecodeString(c.String(2))
	if err != nil {
		c.BadArg(2, err.Error())
	}
	return done(c, f.Write(c.String(1), string(data)))
}

func (f fileSystem) list(c vm.Call) int {
	names, err := f.List(c.OptString(1, "."))
	c.Check(err)
	list := vm.List()
	for i, name := range names {
		list.SetAt(i+1, lua.LString(name))
	}
	return c.Return(list)
}

// entry returns nil only if nothing is there: a refusal is no answer, and is raised.
func (f fileSystem) entry(c vm.Call) *files.Entry {
	entry, err := f.Stat(c.String(1))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	c.Check(err)
	return &entry
}

func (f fileSystem) stat(c vm.Call) int {
	entry, kind := f.entry(c), "other"
	switch {
	case entry == nil:
		return c.Return(lua.LNil)
	case entry.IsDir():
		kind = "dir"
	case entry.Mode().IsRegular():
		kind = "file"
	}
	return c.Return(vm.Record().
		SetField("kind", lua.LString(kind)).
		SetField("is_file", lua.LBool(kind == "file")).
		SetField("is_dir", lua.LBool(kind == "dir")).
		SetField("is_symlink", lua.LBool(entry.Link)).
		SetField("readonly", lua.LBool(!entry.Writable)).
		SetField("size", lua.LNumber(entry.Size())).
		SetField("modified_unix_ms", lua.LNumber(entry.ModTime().UnixMilli())))
}
