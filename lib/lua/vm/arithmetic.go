package vm

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/compile"
	"lua-agent-builder/lib/lua/number"
)

var events = [...]string{
	lua.OP_ADD: "__add", lua.OP_SUB: "__sub", lua.OP_MUL: "__mul", lua.OP_DIV: "__div",
	lua.OP_MOD: "__mod", lua.OP_POW: "__pow", lua.OP_UNM: "__unm",
	compile.FloorDivide: "__idiv", compile.ExactModulo: "__mod", compile.And: "__band", compile.Or: "__bor",
	compile.Xor: "__bxor", compile.Not: "__bnot", compile.ShiftLeft: "__shl", compile.ShiftRight: "__shr",
}

// calculate is the arithmetic of Lua 5.1. A unary operator has its operand twice.
func calculate(c Call, i instruction, _ *callFrame) int {
	left, leftOK := c.operand(i.b()).(lua.LNumber)
	right, rightOK := c.operand(i.c()).(lua.LNumber)
	a, b := float64(left), float64(right)
	if !leftOK || !rightOK {
		var ok bool
		if a, b, ok = c.numeralsOrEvent(i, compile.Arithmetic, events[i.opcode()]); !ok {
			return 0
		}
	}
	switch i.opcode() {
	case lua.OP_ADD:
		a += b
	case lua.OP_SUB:
		a -= b
	case lua.OP_MUL:
		a *= b
	case lua.OP_DIV:
		a /= b
	case lua.OP_MOD:
		if math.Abs(a) >= number.MaxWhole/2 { // no error, since libraries probe for this
			c.NoteInexact(a)
			c.NoteInexact(math.Floor(a/b) * b) // which Mod subtracts
		}
		a = number.Mod(a, b)
	case lua.OP_POW:
		a = number.Pow(a, b)
	case lua.OP_UNM:
		a = -a
	}
	c.set(i.a(), c.number(a))
	return 0
}

// numeralsOrEvent returns an instruction's operands as numbers. If one is no
// number or numeral, it has a metamethod finish the instruction, and reports false.
func (c Call) numeralsOrEvent(i instruction, action compile.Action, event string) (a, b float64, ok bool) {
	left, right := c.operand(i.b()), c.operand(i.c())
	a, leftOK := c.ToNumber(left)
	b, rightOK := c.ToNumber(right)
	if leftOK && rightOK {
		return a, b, true
	}
	handler := c.metamethod(event, left, right)
	if IsNil(handler) && leftOK {
		c.operandError(action, 1, right)
	} else if IsNil(handler) {
		c.operandError(action, 0, left)
	}
	c.set(i.a(), c.Invoke(handler, left, right))
	return 0, 0, false
}

// calculateExactly is the operators of Lua 5.3, which has 64-bit integers for them.
func calculateExactly(c Call, i instruction, _ *callFrame) int {
	operator, action := int(c.nextWord()), compile.Bitwise
	if operator < compile.And {
		action = compile.Arithmetic
	}
	a, b, ok := c.numeralsOrEvent(i, action, events[operator])
	switch {
	case !ok:
	case action == compile.Bitwise:
		c.set(i.a(), c.number(c.bitwise(operator, a, b)))
	case operator == compile.FloorDivide:
		c.NeedExact("'//'", a)
		c.NeedExact("'//'", b)
		c.set(i.a(), c.number(math.Floor(a/b)+0)) // an integer is never -0
	default:
		c.NeedExact("'%'", a)
		c.NeedExact("'%'", b)
		c.set(i.a(), c.number(number.ExactMod(a, b)))
	}
	return 0
}

// bitwise refuses an operand that may have been rounded, and a result that would be.
func (c Call) bitwise(operator int, a, b float64) float64 {
	if a != math.Trunc(a) || b != math.Trunc(b) {
		c.Fail("number has no integer representation")
	}
	x, y := int64(a), int64(b)
	switch operator {
	case compile.And:
		x &= y
	case compile.Or:
		x |= y
	case compile.Xor:
		x ^= y
	case compile.Not:
		x = ^x
	case compile.ShiftLeft:
		x = shiftLeft(x, y)
	case compile.ShiftRight:
		x = shiftLeft(x, -y)
	}
	if max(math.Abs(a), math.Abs(b), math.Abs(float64(x))) >= number.MaxWhole {
		c.Fail("bitwise operation is not exact from 2^53 on, since every number is a 64-bit float: " +
			`use require("bigint"), or the bit library, which wraps at 32 bits`)
	}
	return float64(x)
}

func shiftLeft(a, by int64) int64 {
	if by < 0 {
		return int64(uint64(a) >> uint64(-by))
	}
	return a << by
}
