package vm

import (
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/compile"
	"lua-agent-builder/lib/lua/number"
)

func operators() compile.Operators {
	operators := compile.Operators{}
	for name, f := range (Funcs{
		compile.Get:    func(c Call) int { return c.Return(c.Index(c.Arg(1), c.Arg(2))) },
		compile.Set:    func(c Call) int { c.assign(c.Arg(1), c.Arg(2), c.Arg(3)); return 0 },
		compile.Fill:   func(c Call) int { c.Table(1).Fill(c.Int(2), c.Rest(3)); return 0 },
		compile.Bounds: bounds,
		"#":            func(c Call) int { return c.Return(c.length(c.Arg(1))) },
		"..":           join,

		"*":  arithmetic("__mul", func(a, b float64) float64 { return a * b }),
		"/":  arithmetic("__div", func(a, b float64) float64 { return a / b }),
		"%":  arithmetic("__mod", number.Mod),
		"^":  arithmetic("__pow", number.Pow),
		"//": arithmetic("__idiv", func(a, b float64) float64 { return math.Floor(a / b) }),

		compile.Complement: bitwise("__bnot", func(a, _ int64) int64 { return ^a }),
		"&":                bitwise("__band", func(a, b int64) int64 { return a & b }),
		"|":                bitwise("__bor", func(a, b int64) int64 { return a | b }),
		"~":                bitwise("__bxor", func(a, b int64) int64 { return a ^ b }),
		"<<":               bitwise("__shl", shiftLeft),
		">>":               bitwise("__shr", func(a, b int64) int64 { return shiftLeft(a, -b) }),
	}) {
		operators[name] = hidden(f)
	}
	return operators
}

// stringArithmetic returns the metatable of strings. It takes arithmetic on
// numerals away from gopher-lua, which reads "010" as 8.
func stringArithmetic() *Table {
	meta := Record()
	define := func(event string, compute func(a, b float64) float64) {
		meta.SetField(event, hidden(arithmetic(event, compute)))
	}
	define("__add", func(a, b float64) float64 { return a + b })
	define("__sub", func(a, b float64) float64 { return a - b })
	define("__unm", func(a, _ float64) float64 { return -a })
	return meta
}

// metamethod returns the first handler of an event that the operands have.
func (c Call) metamethod(event string, operands ...lua.LValue) (lua.LValue, bool) {
	for _, operand := range operands {
		handler := c.Meta(operand, event)
		if function, ok := handler.(*lua.LFunction); handler != lua.LNil && (!ok || function.Env != hiddenMark) {
			return handler, true
		}
	}
	return nil, false
}

// numeric makes an operator of one or two operands that works on numbers, and
// leaves other values to a metamethod.
func numeric(action compile.Action, event string, compute func(c Call, a, b float64) float64) Func {
	return func(c Call) int {
		left, right := c.Arg(1), c.Arg(c.Count())
		a, leftOK := ToNumber(left)
		b, rightOK := ToNumber(right)
		if leftOK && rightOK {
			return c.Return(lua.LNumber(compute(c, a, b)))
		}
		handler, ok := c.metamethod(event, left, right)
		if !ok && leftOK {
			c.blame(action, 1, right)
		} else if !ok {
			c.blame(action, 0, left)
		}
		return c.Return(c.Invoke(handler, left, right))
	}
}

func arithmetic(event string, compute func(a, b float64) float64) Func {
	return numeric(compile.Arithmetic, event, func(_ Call, a, b float64) float64 { return compute(a, b) })
}

// bitwise computes in 64 bits, as Lua 5.3 does, but our numbers are floats. So
// it refuses an operand that may have been rounded, and a result that would be.
func bitwise(event string, compute func(a, b int64) int64) Func {
	return numeric(compile.Bitwise, event, func(c Call, a, b float64) float64 {
		if a != math.Trunc(a) || b != math.Trunc(b) {
			c.Fail("number has no integer representation")
		}
		result := float64(compute(int64(a), int64(b)))
		if max(math.Abs(a), math.Abs(b), math.Abs(result)) >= 1<<53 {
			c.Fail("bitwise operation is not exact from 2^53 on, since every number is a 64-bit float: use the bit library, which wraps at 32 bits")
		}
		return result
	})
}

func shiftLeft(a, by int64) int64 {
	if by < 0 {
		return int64(uint64(a) >> uint64(-by))
	}
	return a << by
}

func bounds(c Call) int {
	for i, name := range [...]string{"initial value", "limit", "step"} {
		if _, plain := c.Arg(i + 1).(lua.LNumber); !plain {
			n, ok := ToNumber(c.Arg(i + 1))
			if !ok {
				c.Fail("'for' %s must be a number", name)
			}
			c.l.Replace(i+1, lua.LNumber(n))
		}
	}
	return 3
}

func (c Call) length(value lua.LValue) lua.LValue {
	if s, ok := value.(lua.LString); ok {
		return lua.LNumber(len(s))
	}
	t := AsTable(value)
	if t == nil || t.Metatable != lua.LNil {
		if handler, ok := c.metamethod("__len", value); ok {
			return c.Invoke(handler, value, value)
		}
	}
	if t == nil {
		c.blame(compile.Measuring, 0, value)
	}
	return lua.LNumber(t.Len())
}

// join is a..b..c. It works from the right, on as many strings at once as it can.
func join(c Call) int {
	var few [8]string
	for last := c.Count(); last > 1; {
		pieces, length := few[:0], 0
		for len(pieces) < last {
			piece, ok := ToString(c.Arg(last - len(pieces)))
			if !ok {
				break
			}
			pieces, length = append(pieces, piece), length+len(piece)
		}
		if len(pieces) < 2 {
			last--
			c.l.Replace(last, c.joinObjects(last))
			continue
		}
		c.Fit(length)
		slices.Reverse(pieces)
		last -= len(pieces) - 1
		c.l.Replace(last, lua.LString(strings.Join(pieces, "")))
	}
	return c.Return(c.Arg(1))
}

// joinObjects joins an argument and the next by their metamethod.
func (c Call) joinObjects(i int) lua.LValue {
	handler, ok := c.metamethod("__concat", c.Arg(i), c.Arg(i+1))
	if !ok {
		if _, isText := ToString(c.Arg(i)); isText {
			i++
		}
		c.blame(compile.Joining, i-1, c.Arg(i))
	}
	return c.Invoke(handler, c.Arg(i), c.Arg(i+1))
}
