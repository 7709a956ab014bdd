package stdlib

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"lua-agent-builder/lib/lua/number"
)

// A printSpec is one conversion of C's printf, such as %-8.2f.
type printSpec struct {
	verb                          byte
	left, plus, space, alt, zeros bool
	width                         int
	precision                     int // -1 if there is none
}

// parseSpec reads what follows a %, and returns the rest of the format.
func parseSpec(format string) (s printSpec, rest string, err error) {
	i := 0
flags:
	for ; i < len(format); i++ {
		switch format[i] {
		case '-':
			s.left = true
		case '+':
			s.plus = true
		case ' ':
			s.space = true
		case '#':
			s.alt = true
		case '0':
			s.zeros = true
		default:
			break flags
		}
	}
	digits := func() (n int) {
		for start := i; i < len(format) && i < start+3 && '0' <= format[i] && format[i] <= '9'; i++ {
			n = n*10 + int(format[i]-'0')
		}
		return n
	}
	s.width, s.precision = digits(), -1
	if i < len(format) && format[i] == '.' {
		i++
		s.precision = digits()
	}
	switch {
	case s.width > 99 || s.precision > 99:
		return s, "", errors.New("invalid format (width or precision too long)")
	case i == len(format):
		return s, "", errors.New("invalid option '%" + format + "' to 'format'")
	}
	s.verb = format[i]
	return s, format[i+1:], nil
}

// pad widens what was appended after start. Zeros go after a prefix, if they may.
func (s printSpec) pad(out []byte, start, prefix int, mayZero bool) []byte {
	missing := s.width - (len(out) - start)
	switch {
	case missing <= 0:
		return out
	case s.left:
		return insertFiller(out, len(out), ' ', missing)
	case s.zeros && mayZero:
		return insertFiller(out, start+prefix, '0', missing)
	}
	return insertFiller(out, start, ' ', missing)
}

func insertFiller(out []byte, at int, filler byte, n int) []byte {
	out = append(out, make([]byte, n)...)
	copy(out[at+n:], out[at:])
	for i := range n {
		out[at+i] = filler
	}
	return out
}

func (s printSpec) sign(out []byte, negative bool) []byte {
	switch {
	case negative:
		return append(out, '-')
	case s.plus:
		return append(out, '+')
	case s.space:
		return append(out, ' ')
	}
	return out
}

// upper applies the letter case of the verb to what was appended after start.
func (s printSpec) upper(out []byte, start int) []byte {
	if s.verb < 'a' {
		copy(out[start:], bytes.ToUpper(out[start:]))
	}
	return out
}

// appendText formats for %s and %c.
func (s printSpec) appendText(out []byte, text string) []byte {
	if s.verb == 's' && s.precision >= 0 {
		text = text[:min(s.precision, len(text))]
	}
	return s.pad(append(out, text...), len(out), 0, false)
}

// appendInt formats for %d, %i, %u, %o, %x and %X. It drops a fraction, and
// reports false for a number past 2^53.
func (s printSpec) appendInt(out []byte, n float64) ([]byte, bool) {
	if !(math.Abs(n) <= number.MaxWhole) {
		return out, false
	}
	bits := uint64(int64(n))
	start, base := len(out), 10
	switch s.verb {
	case 'd', 'i':
		if out = s.sign(out, n <= -1); n <= -1 {
			bits = -bits
		}
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; s.alt && bits != 0 {
			out = append(out, "0x"...)
		}
	}
	first := len(out)
	if bits != 0 || s.precision != 0 {
		out = strconv.AppendUint(out, bits, base)
	}
	out = insertFiller(out, first, '0', max(s.precision-(len(out)-first), 0))
	if s.alt && base == 8 && (len(out) == first || out[first] != '0') {
		out = insertFiller(out, first, '0', 1)
	}
	return s.pad(s.upper(out, start), start, first-start, s.precision < 0), true
}

// appendFloat formats for %a, %e, %f, %g and their capitals.
func (s printSpec) appendFloat(out []byte, n float64) []byte {
	start := len(out)
	out = s.sign(out, math.Signbit(n) && !math.IsNaN(n))
	prefix, finite := len(out)-start, false
	switch n = math.Abs(n); {
	case math.IsNaN(n):
		out = append(out, "nan"...)
	case math.IsInf(n, 0):
		out = append(out, "inf"...)
	default:
		if out, finite = s.digits(out, n), true; s.verb|0x20 == 'a' {
			prefix += len("0x")
		}
	}
	return s.pad(s.upper(out, start), start, prefix, finite)
}

func (s printSpec) digits(out []byte, n float64) []byte {
	start, verb, precision := len(out), s.verb|0x20, s.precision
	if precision < 0 && verb != 'a' {
		precision = 6
	}
	switch {
	case verb == 'a':
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(n, 'x', precision, 64), "p")
		out = append(out, mantissa+"p"+exponent[:1]+strings.TrimPrefix(exponent[1:], "0")...)
	case verb == 'g' && s.alt: // which keeps the zeros that Go would drop
		precision = max(precision, 1) - 1
		_, text, _ := strings.Cut(strconv.FormatFloat(n, 'e', precision, 64), "e")
		if exponent, _ := strconv.Atoi(text); exponent >= -4 && exponent <= precision {
			out = strconv.AppendFloat(out, n, 'f', precision-exponent, 64)
		} else {
			out = strconv.AppendFloat(out, n, 'e', precision, 64)
		}
	default:
		out = strconv.AppendFloat(out, n, verb, precision, 64)
	}
	if s.alt && bytes.IndexByte(out[start:], '.') < 0 {
		at := len(out)
		if exponent := bytes.LastIndexAny(out[start:], "ep"); exponent >= 0 {
			at = start + exponent
		}
		out = insertFiller(out, at, '.', 1)
	}
	return out
}

// appendQuoted formats for Lua's %q, as LuaJIT does.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"', c == '\\', c == '\n':
			out = append(out, '\\', c)
		case c < ' ', c == 0x7f:
			code := printSpec{verb: 'd', precision: -1}
			if i+1 < len(text) && '0' <= text[i+1] && text[i+1] <= '9' {
				code.precision = 3
			}
			out, _ = code.appendInt(append(out, '\\'), float64(c))
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
