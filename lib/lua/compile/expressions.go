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
		f.pushSeveral(e, 1)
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

func (f *function) pushCopy(register int) { f.emit(lua.OP_MOVE, f.reserve(1), register, 0) }

// register returns a register with the value: a local's own, or a fresh one.
func (f *function) register(e syntax.Expr) int {
	if f.isOwnLocal(e) && !f.isLate(e) {
		return f.registers[e.(*syntax.Local).Variable]
	}
	return f.push(e)
}

// operand is like register, but may name a constant instead.
func (f *function) operand(e syntax.Expr) int {
	if value := literal(e); value != nil && f.constant(value) < constantBit {
		return constantBit + f.constant(value)
	}
	return f.register(e)
}

// operands computes the two sides of an instruction.
func (f *function) operands(e *syntax.Binary) (left, right int) {
	if f.isLate(e.Left) {
		right = f.operand(e.Right)
		return f.operand(e.Left), right
	}
	return f.operand(e.Left), f.operand(e.Right)
}

func isSeveral(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Call, *syntax.Vararg:
		return true
	}
	return false
}

// pushSeveral computes a number of the values of a call or of "...".
func (f *function) pushSeveral(e syntax.Expr, want int) {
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
		if i == len(list)-1 && isSeveral(e) {
			f.pushSeveral(e, all)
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
		if i == len(list)-1 && isSeveral(e) {
			f.pushSeveral(e, max(want-i, 0))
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

// invoke calls the function in a register with what lies above it.
func (f *function) invoke(op, callee int, open bool, want int) {
	width := f.free - callee
	if open {
		width = 0
	}
	f.emit(op, callee, width, want+1)
	f.free = callee
}

func (f *function) call(e *syntax.Call, op, want int) {
	callee := f.named(e.Callee, f.free)
	if e.Method == "" {
		f.push(e.Callee)
	} else {
		object := f.register(e.Callee)
		f.reserve(callee.Register + 2 - f.free)
		name := f.operand(&syntax.String{Value: e.Method})
		f.attempt(e.Line, Indexing, f.named(e.Callee, object))
		f.emit(lua.OP_SELF, callee.Register, object, name)
		f.free, callee.Kind, callee.Name = callee.Register+2, "method", e.Method
	}
	open := f.pushAll(e.Arguments) == all
	f.attempt(e.Line, Calling, callee)
	f.invoke(op, callee.Register, open, want)
}

func isName(key syntax.Expr) bool {
	_, ok := key.(*syntax.String)
	return ok
}

func (f *function) index(e *syntax.Index) {
	if !isName(e.Key) {
		f.operate(e.Line, Get, Indexing, e.Object, e.Key)
		return
	}
	target := f.free
	object, key := f.register(e.Object), f.operand(e.Key)
	f.attempt(e.Line, Indexing, f.named(e.Object, object))
	f.emit(lua.OP_GETTABLEKS, target, object, key)
}
