package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
)

// declare binds variables to the registers that hold their first values.
func (f *function) declare(variables []*syntax.Variable, first int) {
	for i, variable := range variables {
		f.registers[variable] = first + i
		if variable.Shared() {
			f.emit(NewBox, first+i, 0, 0)
		}
	}
}

// upvalue returns the index of a variable of an enclosing function.
func (f *function) upvalue(variable *syntax.Variable) int {
	if !slices.Contains(f.upvalues, variable) {
		f.upvalues = append(f.upvalues, variable)
		f.limit("upvalues", len(f.upvalues), maxUpvalues)
	}
	return slices.Index(f.upvalues, variable)
}

// holder returns a register with the variable's value, or with its box.
func (f *function) holder(variable *syntax.Variable) int {
	register, own := f.registers[variable]
	if !own {
		register = f.reserve(1)
		f.emit(lua.OP_GETUPVAL, register, f.upvalue(variable), 0)
	}
	return register
}

// read puts a variable's value in the first free register.
func (f *function) read(variable *syntax.Variable) {
	target := f.free
	if holder := f.holder(variable); variable.Shared() {
		f.emit(GetBox, target, holder, 0)
	} else if holder != target {
		f.emit(lua.OP_MOVE, target, holder, 0)
	}
}

// write stores a register in a variable.
func (f *function) write(variable *syntax.Variable, value int) {
	if holder := f.holder(variable); variable.Shared() {
		f.emit(SetBox, holder, value, 0)
	} else {
		f.emit(lua.OP_MOVE, holder, value, 0)
	}
}

// closure puts a new function in the first free register.
func (f *function) closure(source *syntax.Function) {
	inner := newFunction(f.proto.SourceName, f.expectsIntegers)
	f.limit("inner functions", len(f.proto.FunctionPrototypes), maxWide)
	f.emitWide(lua.OP_CLOSURE, f.free, len(f.proto.FunctionPrototypes))
	f.proto.FunctionPrototypes = append(f.proto.FunctionPrototypes, inner.compile(source))
	for _, variable := range inner.upvalues {
		if register, own := f.registers[variable]; own {
			f.emit(lua.OP_MOVE, 0, register, 0)
		} else {
			f.emit(lua.OP_GETUPVAL, 0, f.upvalue(variable), 0)
		}
	}
	f.emit(lua.OP_CLOSE, 0, 0, 0) // which makes the copies
}

// isOwnLocal tells whether an expression is a local of this very function. Lua
// reads such an operand only when the operation runs, so n + f() sees what f
// did to n.
func (f *function) isOwnLocal(e syntax.Expr) bool {
	local, ok := e.(*syntax.Local)
	if ok {
		_, ok = f.registers[local.Variable]
	}
	return ok
}

// isLate tells whether that delay can be seen, and so needs code of its own.
func (f *function) isLate(e syntax.Expr) bool {
	return f.isOwnLocal(e) && e.(*syntax.Local).Variable.Shared()
}
