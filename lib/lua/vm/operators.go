package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/compile"
	"lua-agent-builder/lib/lua/number"
)

// metamethod returns the left operand's handler of an event, or else the right one's, or nil.
func (c Call) metamethod(event string, left, right lua.LValue) lua.LValue {
	if handler := c.Meta(left, event); !IsNil(handler) {
		return handler
	}
	return c.Meta(right, event)
}

func compare(c Call, i instruction, _ *callFrame) int {
	left, right := c.operand(i.b()), c.operand(i.c())
	a, leftOK := left.(lua.LNumber)
	b, rightOK := right.(lua.LNumber)
	var holds bool
	switch numbers := leftOK && rightOK; i.opcode() {
	case lua.OP_EQ:
		holds = numbers && a == b || !numbers && c.equal(left, right)
	case lua.OP_LT:
		holds = numbers && a < b || !numbers && c.Less(left, right)
	default:
		holds = numbers && a <= b || !numbers && c.lessOrEqual(left, right)
	}
	return c.jumpIf(holds == (i.a() != 0))
}

// comparison calls the handler of a comparison. As in Lua 5.1, both operands must
// have the same. Only a userdata, which may be a big number, compares with a number.
func (c Call) comparison(event string, left, right lua.LValue) (holds, ok bool) {
	handler, other := c.Meta(left, event), c.Meta(right, event)
	switch a, b := left.Type(), right.Type(); {
	case a == lua.LTNumber && b == lua.LTUserData:
		handler = other
	case a == lua.LTUserData && b == lua.LTNumber:
	case a != b || handler != other:
		return false, false
	}
	return !IsNil(handler) && lua.LVAsBool(c.Invoke(handler, left, right)), !IsNil(handler)
}

// equal and lessOrEqual are for operands that are not both numbers.
func (c Call) equal(left, right lua.LValue) bool {
	if a, b, ok := both[lua.LString](left, right); ok {
		return a == b
	} else if isSame := left == right; isSame || IsNil(left) || IsNil(right) {
		return isSame
	}
	holds, _ := c.comparison("__eq", left, right)
	return holds
}

// Less is the operator <.
func (c Call) Less(left, right lua.LValue) bool {
	if a, b, ok := both[lua.LNumber](left, right); ok {
		return a < b
	} else if a, b, ok := both[lua.LString](left, right); ok {
		return a < b
	}
	holds, ok := c.comparison("__lt", left, right)
	if !ok {
		c.comparisonError(left, right)
	}
	return holds
}

func (c Call) lessOrEqual(left, right lua.LValue) bool {
	if a, b, ok := both[lua.LString](left, right); ok {
		return a <= b
	} else if holds, ok := c.comparison("__le", left, right); ok {
		return holds
	}
	greater, ok := c.comparison("__lt", right, left)
	if !ok {
		c.comparisonError(left, right)
	}
	return !greater
}

func both[T lua.LNumber | lua.LString](left, right lua.LValue) (a, b T, ok bool) {
	a, leftOK := left.(T)
	b, rightOK := right.(T)
	return a, b, leftOK && rightOK
}

func (c Call) comparisonError(left, right lua.LValue) {
	if left.Type() == right.Type() {
		c.Fail("attempt to compare two %s values", left.Type())
	}
	c.Fail("attempt to compare %s with %s", left.Type(), right.Type())
}

func measure(c Call, i instruction, _ *callFrame) int {
	value := c.operand(i.b())
	if s, ok := value.(lua.LString); ok {
		c.set(i.a(), c.number(float64(len(s))))
	} else if handler := c.Meta(value, "__len"); !IsNil(handler) {
		c.set(i.a(), c.Invoke(handler, value, value))
	} else if t := AsTable(value); t != nil {
		c.set(i.a(), c.number(float64(t.Len())))
	} else {
		c.operandError(compile.Measuring, 0, value)
	}
	return 0
}

func isText(value lua.LValue) bool {
	return value.Type() == lua.LTString || value.Type() == lua.LTNumber
}

// concatenate joins the B registers from A on. It works from the right, on as many strings at once as it can.
func concatenate(c Call, i instruction, _ *callFrame) int {
	for count := i.b(); count > 1; {
		pieces, first := c.registers(i.a())[:count], count
		for first > 0 && isText(pieces[first-1]) {
			first--
		}
		if count-first >= 2 {
			pieces[first] = c.Join(pieces[first:], "")
		} else {
			first = count - 2
			c.set(i.a()+first, c.joinObjects(first, pieces[first], pieces[first+1]))
		}
		count = first + 1
	}
	return 0
}

// joinObjects joins an operand and the next by their metamethod.
func (c Call) joinObjects(operand int, left, right lua.LValue) lua.LValue {
	handler := c.metamethod("__concat", left, right)
	if IsNil(handler) && isText(left) {
		c.operandError(compile.Joining, operand+1, right)
	} else if IsNil(handler) {
		c.operandError(compile.Joining, operand, left)
	}
	return c.Invoke(handler, left, right)
}

// Join joins strings and numbers.
func (c Call) Join(pieces []lua.LValue, separator string) lua.LValue {
	var digits [number.MaxLength]byte
	length := len(separator) * max(len(pieces)-1, 0)
	for _, piece := range pieces {
		s, _ := piece.(lua.LString)
		length += len(s)
	}
	c.Fit(length)
	var text strings.Builder
	text.Grow(length + 8)
	for i, piece := range pieces {
		if i > 0 {
			text.WriteString(separator)
		}
		if s, ok := piece.(lua.LString); ok {
			text.WriteString(string(s))
		} else {
			n := float64(piece.(lua.LNumber))
			c.NoteDigits(n)
			text.Write(number.Append(digits[:0], n))
			c.Fit(text.Len())
		}
	}
	c.Fit(text.Len())
	return lua.LString(text.String())
}
