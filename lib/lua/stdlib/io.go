package stdlib

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

// streams is the state of the io library.
type streams struct {
	files FileSystem
	// meta is the metatable of every file.
	meta          *vm.Table
	input, output *stream
}

func ioLibrary(host Host) *vm.Table {
	method := func(do func(*stream, vm.Call, int) int) vm.Func {
		return func(c vm.Call) int { return do(streamOf(c), c, 2) }
	}
	l := &streams{files: host.Files, meta: vm.Funcs{
		"close":      func(c vm.Call) int { return streamOf(c).close(c) },
		"flush":      func(c vm.Call) int { streamOf(c); return outcome(c, nil) }, // nothing is buffered
		"setvbuf":    func(c vm.Call) int { streamOf(c); return outcome(c, nil) },
		"lines":      func(c vm.Call) int { return streamOf(c).lines(c, false) },
		"read":       method((*stream).read),
		"seek":       func(c vm.Call) int { return streamOf(c).seek(c) },
		"write":      method((*stream).write),
		"__tostring": describeStream,
	}.Table()}
	l.meta.SetField("__index", l.meta)
	l.input, l.output = l.wrap(&stream{reader: bufio.NewReader(host.Input)}), l.wrap(&stream{writer: host.Output})
	return vm.Funcs{
		"close":   l.close,
		"flush":   func(c vm.Call) int { return outcome(c, nil) },
		"input":   l.choose(&l.input, "r"),
		"lines":   l.lines,
		"open":    l.open,
		"output":  l.choose(&l.output, "w"),
		"read":    func(c vm.Call) int { return l.input.open(c).read(c, 1) },
		"tmpfile": func(c vm.Call) int { return c.Return(l.mustOpen(c, temporary(c, l.files), "w+")) },
		"type":    streamType,
		"write":   func(c vm.Call) int { return l.output.open(c).write(c, 1) },
	}.Table().
		SetField("stdin", l.input).
		SetField("stdout", l.output).
		SetField("stderr", l.wrap(&stream{writer: host.Output}))
}

func (l *streams) wrap(s *stream) *stream {
	s.Metatable = l.meta
	return s
}

func asStream(value lua.LValue) *stream {
	s, _ := value.(*stream)
	return s
}

// streamOf returns the first argument, which is an open file.
func streamOf(c vm.Call) *stream {
	s := asStream(c.Arg(1))
	if s == nil {
		c.Expected(1, "FILE*")
	}
	return s.open(c)
}

func streamType(c vm.Call) int {
	switch s := asStream(c.Any(1)); {
	case s == nil:
		return c.Return(lua.LNil)
	case s.closed:
		return c.ReturnString("closed file")
	}
	return c.ReturnString("file")
}

func describeStream(c vm.Call) int {
	if s := asStream(c.Arg(1)); s != nil && !s.closed {
		return c.ReturnString(fmt.Sprintf("file (%p)", s))
	}
	return c.ReturnString("file (closed)")
}

func (l *streams) openFile(c vm.Call, path, mode string) (*stream, error) {
	flags, known := map[string]int{
		"r": os.O_RDONLY, "w": os.O_WRONLY | os.O_CREATE | os.O_TRUNC, "a": os.O_WRONLY | os.O_CREATE | os.O_APPEND,
		"r+": os.O_RDWR, "w+": os.O_RDWR | os.O_CREATE | os.O_TRUNC, "a+": os.O_RDWR | os.O_CREATE | os.O_APPEND,
	}[strings.NewReplacer("b", "", "t", "").Replace(mode)]
	if !known {
		c.BadArg(2, "invalid mode '"+mode+"'")
	}
	file, err := l.files.Open(path, flags)
	if err != nil {
		return nil, err
	}
	return l.wrap(&stream{file: file, reader: bufio.NewReader(file), writer: file}), nil
}

func (l *streams) mustOpen(c vm.Call, path, mode string) *stream {
	s, err := l.openFile(c, path, mode)
	c.Check(err)
	return s
}

func (l *streams) open(c vm.Call) int {
	s, err := l.openFile(c, c.String(1), c.OptString(2, "r"))
	if err != nil {
		return outcome(c, err)
	}
	return c.Return(s)
}

func (l *streams) close(c vm.Call) int {
	if c.Count() == 0 {
		return l.output.open(c).close(c)
	}
	return streamOf(c).close(c)
}

func (l *streams) lines(c vm.Call) int {
	if !c.Has(1) {
		return l.input.open(c).lines(c, false)
	}
	return l.mustOpen(c, c.String(1), "r").lines(c, true)
}

// choose makes io.input or io.output.
func (l *streams) choose(current **stream, mode string) vm.Func {
	return func(c vm.Call) int {
		if path, ok := c.ToString(c.Arg(1)); ok {
			*current = l.mustOpen(c, path, mode)
		} else if c.Has(1) {
			*current = streamOf(c)
		}
		return c.Return((*current))
	}
}
