package stdlib

import (
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

func utf8Library() *vm.Table {
	step := vm.Func(nextCode).Value()
	return vm.Funcs{
		"char":      fromCodes,
		"codepoint": codesOf,
		"codes":     func(c vm.Call) int { return c.Return(step, lua.LString(c.String(1)), lua.LNumber(0)) },
		"len":       countCodes,
		"offset":    offsetOfCode,
	}.Table().SetField("charpattern", lua.LString("[\x00-\x7F\xC2-\xFD][\x80-\xBF]*"))
}

// decode returns the character that text starts with. Its size is 0 if it is invalid.
func decode(text string) (code rune, size int) {
	if code, size = utf8.DecodeRuneInString(text); code == utf8.RuneError && size == 1 {
		return 0, 0
	}
	return code, size
}

func mustDecode(c vm.Call, text string) (code rune, size int) {
	if code, size = decode(text); size == 0 {
		c.Fail("invalid UTF-8 code")
	}
	return code, size
}

func fromCodes(c vm.Call) int {
	var text []byte
	for i := 1; i <= c.Count(); i++ {
		code := c.Int(i)
		if code < 0 || code > utf8.MaxRune || !utf8.ValidRune(rune(code)) {
			c.BadArg(i, "value out of range")
		}
		text = utf8.AppendRune(text, rune(code))
	}
	return c.Return(lua.LString(text))
}

// byteRange returns the offsets that the second and third argument stand for.
func byteRange(c vm.Call, s string, defaultLast int) (start, end int) {
	first, last := absolute(c.OptInt(2, 1), s), absolute(c.OptInt(3, defaultLast), s)
	if first < 1 || first > len(s)+1 {
		c.BadArg(2, "out of bounds")
	}
	if last > len(s) {
		c.BadArg(3, "out of bounds")
	}
	return first - 1, last
}

func codesOf(c vm.Call) int {
	s, count := c.String(1), 0
	at, end := byteRange(c, s, c.OptInt(2, 1))
	c.Reserve(max(end-at, 0))
	for at < end {
		code, size := mustDecode(c, s[at:])
		at, count = at+size, count+c.ReturnInt(int(code))
	}
	return count
}

func countCodes(c vm.Call) int {
	s, count := c.String(1), 0
	for at, end := byteRange(c, s, -1); at < end; count++ {
		_, size := decode(s[at:])
		if size == 0 {
			return c.Return(lua.LNil, lua.LNumber(at+1))
		}
		at += size
	}
	return c.ReturnInt(count)
}

func nextCode(c vm.Call) int {
	s, at := c.String(1), max(c.Int(2), 0)
	if at > 0 && at <= len(s) {
		_, size := mustDecode(c, s[at-1:])
		at += size - 1
	}
	if at >= len(s) {
		return 0
	}
	code, _ := mustDecode(c, s[at:])
	return c.Return(lua.LNumber(at+1), lua.LNumber(code))
}

func offsetOfCode(c vm.Call) int {
	s, n, at := c.String(1), c.Int(2), 0
	if c.Has(3) {
		at = absolute(c.Int(3), s) - 1
	} else if n < 0 {
		at = len(s)
	}
	continues := func() bool { return at < len(s) && !utf8.RuneStart(s[at]) }
	switch {
	case at < 0 || at > len(s):
		c.BadArg(3, "position out of bounds")
	case n != 0 && continues():
		c.Fail("initial position is a continuation byte")
	}
	direction, steps := 1, n-1
	if n <= 0 {
		direction, steps = -1, -n
	}
	for ; ; steps-- {
		for at > 0 && continues() {
			at += direction
		}
		if steps == 0 {
			return c.ReturnInt(at + 1)
		}
		if at += direction; at < 0 || at > len(s) {
			return c.Return(lua.LNil)
		}
	}
}
