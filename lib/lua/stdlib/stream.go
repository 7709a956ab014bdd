package stdlib

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/number"
	"lua-agent-builder/lib/lua/vm"
)

// A stream is a Lua file. The three standard ones have no file.
type stream struct {
	vm.Userdata
	file   File
	reader *bufio.Reader
	writer io.Writer
	closed bool
}

// open returns the stream, unless it has been closed.
func (s *stream) open(c vm.Call) *stream {
	if s.closed {
		c.Fail("attempt to use a closed file")
	}
	return s
}

func (s *stream) close(c vm.Call) int {
	if s.file == nil {
		return outcome(c, errors.New("cannot close standard file"))
	}
	s.closed = true
	return outcome(c, s.file.Close())
}

// unread moves the file to where the script believes it is, before what was read ahead.
func (s *stream) unread() error {
	if s.file == nil || s.reader.Buffered() == 0 {
		return nil
	}
	defer s.reader.Reset(s.file)
	_, err := s.file.Seek(-int64(s.reader.Buffered()), io.SeekCurrent)
	return err
}

func (s *stream) write(c vm.Call, first int) int {
	var text []byte
	for i := first; i <= c.Count(); i++ {
		text = append(text, c.String(i)...)
		c.Fit(len(text))
	}
	if s.writer == nil {
		return outcome(c, syscall.EBADF)
	}
	err := s.unread()
	if err == nil {
		_, err = s.writer.Write(text)
	}
	if errors.As(err, new(syscall.Errno)) {
		return outcome(c, err)
	}
	c.Check(err) // a limit is raised, since few scripts look at what write returns
	return c.Return(s)
}

func (s *stream) seek(c vm.Call) int {
	name := c.OptString(2, "cur")
	whence, offset := slices.Index([]string{"set", "cur", "end"}, name), int64(c.OptInt(3, 0))
	if whence < 0 {
		c.BadArg(2, "invalid option '"+name+"'")
	}
	if s.file == nil {
		return outcome(c, syscall.ESPIPE)
	}
	err := s.unread()
	if err == nil {
		offset, err = s.file.Seek(offset, whence)
	}
	if err != nil {
		return outcome(c, err)
	}
	return c.Return(lua.LNumber(offset))
}

func (s *stream) read(c vm.Call, first int) int {
	count, err := s.readFormats(c, formatsFrom(c, first))
	if err != nil {
		return outcome(c, err)
	}
	return count
}

// lines returns an iterator, for the formats from the second argument on.
func (s *stream) lines(c vm.Call, closeAtEnd bool) int {
	formats := formatsFrom(c, 2)
	return c.Return(vm.Func(func(c vm.Call) int {
		count, err := s.open(c).readFormats(c, formats)
		c.Check(err)
		if c.Arg(c.Count()-count+1) != lua.LNil {
			return count
		}
		if closeAtEnd {
			s.close(c)
		}
		return 0
	}).Value())
}

// A readFormat is one of the letters n, a, l and L, or else a count of bytes.
type readFormat struct {
	letter byte
	count  int
}

func formatsFrom(c vm.Call, first int) (formats []readFormat) {
	for i := first; i <= c.Count(); i++ {
		if c.Arg(i).Type() == lua.LTNumber {
			formats = append(formats, readFormat{count: max(c.Int(i), 0)})
			continue
		}
		name := strings.TrimPrefix(c.String(i), "*")
		if name == "" || !strings.ContainsAny(name[:1], "nalL") {
			c.BadArg(i, "invalid format")
		}
		formats = append(formats, readFormat{letter: name[0]})
	}
	if formats == nil {
		return []readFormat{{letter: 'l'}}
	}
	return formats
}

// readFormats pushes a value for each format, up to the first that is nil.
func (s *stream) readFormats(c vm.Call, formats []readFormat) (count int, err error) {
	if s.reader == nil {
		return 0, syscall.EBADF
	}
	for _, format := range formats {
		value, err := s.readOne(c, format)
		if errors.Is(err, io.EOF) {
			return count + c.Return(lua.LNil), nil
		} else if errors.As(err, new(syscall.Errno)) {
			return count, err
		}
		c.Check(err) // the host's refusal
		count += c.Return(value)
	}
	return count, nil
}

// readOne returns io.EOF if the file does not hold what the format asks for.
func (s *stream) readOne(c vm.Call, format readFormat) (lua.LValue, error) {
	if format.letter == 'a' {
		format.count = vm.MaxString + 1
	} else if _, err := s.reader.Peek(1); err != nil {
		return nil, err
	}
	switch format.letter {
	case 'n':
		return s.readNumber(c)
	case 'l', 'L':
		return s.readLine(c, format.letter == 'L')
	}
	var text strings.Builder
	_, err := io.Copy(&text, io.LimitReader(s.reader, int64(min(format.count, vm.MaxString+1))))
	c.Fit(text.Len())
	return lua.LString(text.String()), err
}

func (s *stream) readLine(c vm.Call, keepEnd bool) (lua.LValue, error) {
	var line strings.Builder
	for {
		piece, err := s.reader.ReadSlice('\n')
		if !keepEnd {
			piece = bytes.TrimSuffix(piece, []byte("\n"))
		}
		line.Write(piece)
		c.Fit(line.Len())
		if errors.Is(err, io.EOF) {
			err = nil // a last line needs no end
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return lua.LString(line.String()), err
		}
	}
}

// readNumber takes the longest numeral that comes next, after any space.
func (s *stream) readNumber(c vm.Call) (lua.LValue, error) {
	const longest = 200
	for {
		ahead, _ := s.reader.Peek(longest) // fewer bytes will do, and none is the end
		if space := len(ahead) - len(bytes.TrimLeft(ahead, number.Space)); space > 0 {
			_, _ = s.reader.Discard(space) // they are in the buffer
			continue
		}
		if end := bytes.IndexAny(ahead, number.Space+",;"); end >= 0 {
			ahead = ahead[:end]
		}
		for ; len(ahead) > 0; ahead = ahead[:len(ahead)-1] {
			if n, ok := c.ToNumber(lua.LString(ahead)); ok {
				_, err := s.reader.Discard(len(ahead))
				return lua.LNumber(n), err
			}
		}
		return nil, io.EOF
	}
}
