package compile

import (
	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
)

// literal returns the value of an expression that is written out, or nil.
func literal(e syntax.Expr) lua.LValue {
	switch e := e.(type) {
	case *syntax.Nil:
		return lua.LNil
	case *syntax.Bool:
		return lua.LBool(e.Value)
	case *syntax.Number:
		return lua.LNumber(e.Value)
	case *syntax.String:
		return lua.LString(e.Value)
	}
	return nil
}

// push computes one value into a fresh register, and returns that.
func (f *function) push(e syntax.Expr) int {
	target := f.free
	switch e := e.(type) {
	case *syntax.Paren:
		f.push(e.Inner)
	case *syntax.Local:
		f.read(e.Variable)
	case *syntax.Global:
		f.line = e.Line
		f.emitWide(lua.OP_GETGLOBAL, target, f.constant(lua.LString(e.Name)))
	case *syntax.Index:
		f.index(e)
	case *syntax.Call, *syntax.Vararg:
		f.pushMultiple(e, 1)
	case *syntax.Function:
		f.closure(e)
	case *syntax.Table:
		f.table(e)
	case *syntax.Unary:
		f.unary(e)
	case *syntax.Binary:
		f.binary(e)
	default:
		f.pushConstant(literal(e))
	}
	f.free = target
	return f.reserve(1)
}

func (f *function) pushConstant(value lua.LValue) int {
	target := f.reserve(1)
	f.emitWide(lua.OP_LOADK, target, f.constant(value))
	return target
}

// register returns a register with the value: a local's own, or a fresh one.
func (f *function) register(e syntax.Expr) int {
	if f.isOwnLocal(e) && !f.isLate(e) {
		return f.registers[e.(*syntax.Local).Variable]
	}
	return f.push(e)
}

// operand is like register, but may name a constant instead.
func (f *function) operand(e syntax.Expr) int {
	if value := literal(e); value != nil && f.constant(value) < ConstantBit {
		return ConstantBit + f.constant(value)
	}
	return f.register(e)
}

// operands computes the two sides of an instruction.
func (f *function) operands(first, second syntax.Expr) (left, right int) {
	if f.isLate(first) {
		right = f.operand(second)
		return f.operand(first), right
	}
	return f.operand(first), f.operand(second)
}

func isMultiple(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Call, *syntax.Vararg:
		return true
	}
	return false
}

// pushMultiple computes a number of the values of a call or of "...".
func (f *function) pushMultiple(e syntax.Expr, want int) {
	first := f.free
	if call, ok := e.(*syntax.Call); ok {
		f.call(call, lua.OP_CALL, want)
	} else {
		f.emit(lua.OP_VARARG, first, want+1, 0)
	}
	f.free = first
	f.reserve(max(want, 0))
}

// pushAll computes a list, and returns its length, or all if only the run will tell.
func (f *function) pushAll(list []syntax.Expr) int {
	for i, e := range list {
		if i == len(list)-1 && isMultiple(e) {
			f.pushMultiple(e, all)
			return all
		}
		f.push(e)
	}
	return len(list)
}

// pushExactly computes a list, cut or padded to a length, and returns its first register.
func (f *function) pushExactly(list []syntax.Expr, want int) int {
	first := f.free
	for i, e := range list {
		if i == len(list)-1 && isMultiple(e) {
			f.pushMultiple(e, max(want-i, 0))
		} else {
			f.push(e)
		}
	}
	for f.free < first+want {
		f.pushConstant(lua.LNil)
	}
	f.free = first + want
	return first
}

func (f *function) call(e *syntax.Call, op, want int) {
	base, callee := f.free, f.named(e.Callee)
	if e.Method == "" {
		f.push(e.Callee)
		if local, ok := e.Callee.(*syntax.Local); ok && local.Variable.IsAlwaysFunction() && op == lua.OP_CALL {
			op = CallFunction
		}
	} else {
		object := f.register(e.Callee)
		f.reserve(base + 2 - f.free)
		name := f.operand(&syntax.String{Value: e.Method})
		f.attempt(e.Line, Indexing, callee)
		f.emit(lua.OP_SELF, base, object, name)
		f.free, callee = base+2, Operand{Kind: "method", Name: e.Method}
	}
	width := 0 // up to the last value, wherever that is
	if f.pushAll(e.Arguments) != all {
		width = f.free - base
	}
	f.attempt(e.Line, Calling, callee)
	f.emit(op, base, width, want+1)
	f.free = base
}

func (f *function) index(e *syntax.Index) {
	target := f.free
	object, key := f.operands(e.Object, e.Key)
	f.attempt(e.Line, Indexing, f.named(e.Object))
	f.emit(lua.OP_GETTABLE, target, object, key)
}
