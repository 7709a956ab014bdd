package vm

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/number"
)

// A Call is one call of a Func: its arguments, numbered from 1, and the thread
// that made it. The methods that read an argument raise an error for a bad one.
type Call struct{ l *lua.LState }

// Count returns the number of arguments.
func (c Call) Count() int { return c.l.GetTop() }

// Arg returns an argument, or nil.
func (c Call) Arg(i int) lua.LValue { return c.l.Get(i) }

// Has tells whether an argument is there and is not nil.
func (c Call) Has(i int) bool { return c.Arg(i) != lua.LNil }

// Rest returns a copy of the arguments from one on.
func (c Call) Rest(first int) []lua.LValue {
	values := make([]lua.LValue, max(c.Count()-first+1, 0))
	for i := range values {
		values[i] = c.Arg(first + i)
	}
	return values
}

// Return pushes results, and returns their number.
func (c Call) Return(values ...lua.LValue) int {
	for _, value := range values {
		c.l.Push(value)
	}
	return len(values)
}

// ReturnInt pushes one whole number.
func (c Call) ReturnInt(n int) int { return c.Return(lua.LNumber(n)) }

// ReturnString pushes one string.
func (c Call) ReturnString(s string) int { return c.Return(lua.LString(s)) }

// Reserve makes room for many results in one step.
func (c Call) Reserve(n int) {
	if n > MaxValues {
		c.Fail("too many results (the limit is %d)", MaxValues)
	}
	top := c.Count()
	c.l.SetTop(top + n)
	c.l.SetTop(top)
}

// Fit raises an error if a string of some length would be too long.
func (c Call) Fit(length int) {
	if length > MaxString {
		c.Fail("not enough memory: a string can hold %d MiB at most", MaxString>>20)
	}
}

// Any returns an argument that must be there.
func (c Call) Any(i int) lua.LValue {
	if i > c.Count() {
		c.BadArg(i, "value expected")
	}
	return c.Arg(i)
}

// ToNumber converts a number or a numeral.
func ToNumber(value lua.LValue) (float64, bool) {
	switch value := value.(type) {
	case lua.LNumber:
		return float64(value), true
	case lua.LString:
		return number.Parse(string(value))
	}
	return 0, false
}

// ToString converts a string or a number.
func ToString(value lua.LValue) (string, bool) {
	switch value := value.(type) {
	case lua.LString:
		return string(value), true
	case lua.LNumber:
		return number.Format(float64(value)), true
	}
	return "", false
}

// Number returns an argument as a number.
func (c Call) Number(i int) float64 {
	n, ok := ToNumber(c.Arg(i))
	if !ok {
		c.Expected(i, "number")
	}
	return n
}

// Int returns an argument without its fraction. It stops at ±2^53, so that sums
// of two cannot overflow.
func (c Call) Int(i int) int {
	n := c.Number(i)
	if math.IsNaN(n) {
		c.BadArg(i, "number has no integer representation")
	}
	return int(max(min(n, 1<<53), -1<<53))
}

// OptInt is Int for an argument that may be left out.
func (c Call) OptInt(i, otherwise int) int {
	if c.Has(i) {
		return c.Int(i)
	}
	return otherwise
}

// String returns an argument as a string.
func (c Call) String(i int) string {
	s, ok := ToString(c.Arg(i))
	if !ok {
		c.Expected(i, "string")
	}
	return s
}

// OptString is String for an argument that may be left out.
func (c Call) OptString(i int, otherwise string) string {
	if c.Has(i) {
		return c.String(i)
	}
	return otherwise
}

// Table returns an argument that is a table.
func (c Call) Table(i int) *Table {
	t := AsTable(c.Arg(i))
	if t == nil {
		c.Expected(i, "table")
	}
	return t
}

// Function returns an argument that is a function.
func (c Call) Function(i int) *lua.LFunction {
	function, ok := c.Arg(i).(*lua.LFunction)
	if !ok {
		c.Expected(i, "function")
	}
	return function
}

// Invoke calls a function, and returns its first result.
func (c Call) Invoke(function lua.LValue, arguments ...lua.LValue) lua.LValue {
	c.l.Push(function)
	c.l.Call(c.Return(arguments...), 1)
	result := c.l.Get(-1)
	c.l.Pop(1)
	return result
}

// Forward calls a function, pushes all its results, and returns their number.
func (c Call) Forward(function lua.LValue, arguments ...lua.LValue) int {
	top := c.Count()
	c.l.Push(function)
	c.l.Call(c.Return(arguments...), lua.MultRet)
	return c.Count() - top
}

// Meta returns a field of a value's metatable, or nil.
func (c Call) Meta(value lua.LValue, event string) lua.LValue { return c.l.GetMetaField(value, event) }

// Metatable returns what getmetatable does.
func (c Call) Metatable(value lua.LValue) lua.LValue { return c.l.GetMetatable(value) }

// Less is the operator <.
func (c Call) Less(a, b lua.LValue) bool { return c.l.LessThan(a, b) }

// Text returns what tostring does.
func (c Call) Text(value lua.LValue) string {
	if text, ok := ToString(value); ok {
		return text
	}
	convert := c.Meta(value, "__tostring")
	if convert == lua.LNil {
		return value.String()
	}
	text, ok := ToString(c.Invoke(convert, value))
	if !ok {
		c.Fail("'__tostring' must return a string")
	}
	return text
}

// Expected raises the error for an argument of the wrong type.
func (c Call) Expected(i int, want string) {
	got := "no value"
	if i <= c.Count() {
		got = c.Arg(i).Type().String()
	}
	c.BadArg(i, fmt.Sprintf("%s expected, got %s", want, got))
}
