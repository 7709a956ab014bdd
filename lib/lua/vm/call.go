package vm

import (
	"fmt"
	"math"

	"lua-agent-builder/lib/lua/number"

	lua "github.com/yuin/gopher-lua"
)

// A Call is one call of a Func: its arguments, numbered from 1, and the thread
// that made it. The methods that read an argument raise an error for a bad one.
type Call struct{ l *lua.LState }

// Has tells whether an argument is there and is not nil.
func (c Call) Has(i int) bool { return !IsNil(c.Arg(i)) }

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
		c.push(value)
	}
	return len(values)
}

// ReturnInt pushes one whole number.
func (c Call) ReturnInt(n int) int { return c.ReturnNumber(float64(n)) }

// ReturnNumber pushes one number.
func (c Call) ReturnNumber(n float64) int { return c.Return(c.number(n)) }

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

// Number returns an argument as a number.
func (c Call) Number(i int) float64 {
	n, ok := c.ToNumber(c.Arg(i))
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
	if math.Abs(n) > number.MaxWhole {
		return int(math.Copysign(number.MaxWhole, n))
	}
	return int(n)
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
	s, ok := c.ToString(c.Arg(i))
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

// call calls a value, and leaves a number of its results on the stack.
func (c Call) call(results int, callee lua.LValue, arguments ...lua.LValue) {
	count := len(arguments)
	if _, isFunction := callee.(*lua.LFunction); !isFunction {
		count += c.Return(c.callHandler(callee, -1))
	}
	c.push(callee)
	c.Return(arguments...)
	c.l.Call(count, results)
}

// Invoke calls a value, and returns its first result.
func (c Call) Invoke(callee lua.LValue, arguments ...lua.LValue) lua.LValue {
	c.call(1, callee, arguments...)
	return c.pop()
}

// Forward calls a value, pushes all its results, and returns their number.
func (c Call) Forward(callee lua.LValue, arguments ...lua.LValue) int {
	top := c.Count()
	c.call(lua.MultRet, callee, arguments...)
	return c.Count() - top
}

// Expected raises the error for an argument of the wrong type.
func (c Call) Expected(i int, want string) {
	got := "no value"
	if i <= c.Count() {
		got = c.Arg(i).Type().String()
	}
	c.BadArg(i, fmt.Sprintf("%s expected, got %s", want, got))
}
