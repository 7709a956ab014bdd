package stdlib

import (
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/number"
	"lua-agent-builder/lib/lua/vm"
)

// A layout reads the format of string.pack, unpack and packsize, as Lua 5.3 does on a 64-bit, little-endian machine.
type layout struct {
	c         vm.Call
	rest      string
	bigEndian bool
	alignment int
}

// A field is one option of a layout. Its kind is i, I, f, c, s, z, or x for one without a value.
type field struct {
	kind          byte
	size, padding int
}

func layoutOf(c vm.Call) *layout { return &layout{c: c, rest: c.String(1), alignment: 1} }

func (l *layout) number(otherwise int) int {
	digits := len(l.rest) - len(strings.TrimLeft(l.rest, "0123456789"))
	n, ok := number.Parse(l.rest[:digits])
	if l.rest = l.rest[digits:]; !ok {
		return otherwise
	}
	return int(min(n, vm.MaxString+1))
}

func (l *layout) integerSize(otherwise int) int {
	size := l.number(otherwise)
	if size < 1 || size > 16 {
		l.c.Fail("integral size (%d) out of limits [1,16]", size)
	}
	return size
}

func (l *layout) option() field {
	letter := l.rest[0]
	l.rest = l.rest[1:]
	if i := strings.IndexByte("bBhHlLjJTfdnxz", letter); i >= 0 {
		return field{kind: "iIiIiIiIIfffxz"[i], size: int("11228888848810"[i] - '0')}
	}
	switch letter {
	case 'i', 'I':
		return field{kind: letter, size: l.integerSize(4)}
	case 's':
		return field{kind: letter, size: l.integerSize(8)}
	case 'c':
		size := l.number(-1)
		if size < 0 {
			l.c.Fail("missing size for format option 'c'")
		}
		return field{kind: letter, size: size}
	case '<', '=', '>':
		l.bigEndian = letter == '>'
	case '!':
		l.alignment = l.integerSize(8)
	case ' ', 'X':
	default:
		l.c.Fail("invalid format option '%c'", letter)
	}
	return field{kind: 'x'}
}

// next returns the field that follows so many bytes.
func (l *layout) next(offset int) field {
	onlyAligns := l.rest[0] == 'X'
	f := l.option()
	aligned := f
	if onlyAligns {
		if l.rest != "" {
			aligned = l.option()
		}
		if aligned.size == 0 || aligned.kind == 'c' {
			l.c.BadArg(1, "invalid next option for option 'X'")
		}
	}
	if unit := min(aligned.size, l.alignment); unit > 1 && aligned.kind != 'c' {
		if unit&(unit-1) != 0 {
			l.c.BadArg(1, "format asks for alignment not power of 2")
		}
		f.padding = -offset & (unit - 1)
	}
	return f
}

// byteOf returns a byte of a number, from the lowest on. Beyond the eighth they repeat its sign, if it has one.
func (f field) byteOf(bits int64, i int) byte {
	if f.kind == 'i' {
		return byte(bits >> (8 * i))
	}
	return byte(uint64(bits) >> (8 * i))
}

func (l *layout) appendBits(out []byte, f field, bits int64) []byte {
	for i := range f.size {
		out = append(out, f.byteOf(bits, i))
	}
	if l.bigEndian {
		slices.Reverse(out[len(out)-f.size:])
	}
	return out
}

func (l *layout) bits(f field, data string) (bits int64) {
	digits := []byte(data)
	if l.bigEndian {
		slices.Reverse(digits)
	}
	for i, digit := range digits {
		if bits |= int64(digit) << (8 * i); digit != f.byteOf(bits, i) {
			l.c.Fail("%d-byte integer does not fit into Lua Integer", len(data))
		}
	}
	if spare := 64 - 8*len(data); f.kind == 'i' && spare > 0 {
		return bits << spare >> spare
	}
	return bits
}

func pack(c vm.Call) int {
	var out []byte
	for l, i := layoutOf(c), 1; l.rest != ""; c.Fit(len(out)) {
		f := l.next(len(out))
		if out = append(out, make([]byte, f.padding)...); f.kind == 'x' {
			out = append(out, make([]byte, f.size)...)
			continue
		}
		i++
		out = l.appendArgument(out, f, i)
	}
	return c.Return(lua.LString(out))
}

func (l *layout) appendArgument(out []byte, f field, i int) []byte {
	c := l.c
	switch f.kind {
	case 'f':
		if f.size == 4 {
			return l.appendBits(out, f, int64(math.Float32bits(float32(c.Number(i)))))
		}
		return l.appendBits(out, f, int64(math.Float64bits(c.Number(i))))
	case 'i', 'I':
		n, span := c.Number(i), math.Ldexp(1, 8*f.size)
		c.NeedExact("string.pack", n)
		switch {
		case !isWhole(lua.LNumber(n)):
			c.BadArg(i, "number has no integer representation")
		case f.kind == 'i' && (n < -span/2 || n >= span/2):
			c.BadArg(i, "integer overflow")
		case f.kind == 'I' && (n < 0 && f.size < 8 || n >= span):
			c.BadArg(i, "unsigned overflow")
		}
		return l.appendBits(out, f, int64(n))
	}
	s := c.String(i)
	switch {
	case f.kind == 'c' && len(s) > f.size:
		c.BadArg(i, "string longer than given size")
	case f.kind == 'c':
		return append(append(out, s...), make([]byte, f.size-len(s))...)
	case f.kind == 's' && f.size < 8 && len(s) >= 1<<(8*f.size):
		c.BadArg(i, "string length does not fit in given size")
	case f.kind == 's':
		return append(l.appendBits(out, f, int64(len(s))), s...)
	case strings.Contains(s, "\x00"):
		c.BadArg(i, "string contains zeros")
	}
	return append(append(out, s...), 0)
}

func packSize(c vm.Call) int {
	size := 0
	for l := layoutOf(c); l.rest != ""; c.Fit(size) {
		f := l.next(size)
		if f.kind == 's' || f.kind == 'z' {
			c.BadArg(1, "variable-length format")
		}
		size += f.padding + f.size
	}
	return c.ReturnInt(size)
}

func unpackString(c vm.Call) int {
	l, data, count := layoutOf(c), c.String(2), 0
	at := max(absolute(c.OptInt(3, 1), data), 1) - 1
	if at > len(data) {
		c.BadArg(3, "initial position out of string")
	}
	take := func(size int) string {
		if size < 0 || size > len(data)-at {
			c.BadArg(2, "data string too short")
		}
		at += size
		return data[at-size : at]
	}
	for l.rest != "" {
		f := l.next(at)
		switch content := take(f.padding + f.size)[f.padding:]; f.kind {
		case 'c':
			count += c.ReturnString(content)
		case 's':
			count += c.ReturnString(take(int(l.bits(f, content))))
		case 'z':
			length := strings.IndexByte(data[at:], 0)
			if length < 0 {
				c.BadArg(2, "unfinished string for format 'z'")
			}
			count += c.ReturnString(take(length + 1)[:length])
		case 'f', 'i', 'I':
			count += c.ReturnNumber(l.readNumber(f, content))
		}
	}
	return count + c.ReturnInt(at+1)
}

func (l *layout) readNumber(f field, content string) float64 {
	switch bits := l.bits(f, content); {
	case f.kind == 'f' && f.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	case f.kind == 'f':
		return math.Float64frombits(uint64(bits))
	case bits > number.MaxWhole || bits < -number.MaxWhole:
		l.c.Fail(`string.unpack of %d would not be exact: numbers are 64-bit floats, which lose digits past 2^53; `+
			`read it in two halves, and join them with require("bigint")`, bits)
		return 0
	default:
		return float64(bits)
	}
}
