package compile

import (
	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
)

// batch is how many items of a constructor wait in registers, as in other Luas.
const batch = 50

// table puts a new table in the first free register.
func (f *function) table(e *syntax.Table) {
	target := f.reserve(1)
	// Without a size, the machine would make room for 32 names at the first.
	f.emit(lua.OP_NEWTABLE, target, 0, 1)

	stored, waiting := 0, 0
	flush := func(open bool) {
		f.invoke(lua.OP_CALL, target+1, open, 0)
		stored, waiting = stored+waiting, 0
	}
	for i, field := range e.Fields {
		if field.Key != nil {
			f.keyedField(e.Line, target, field)
			continue
		}
		if waiting == 0 {
			f.pushConstant(f.operators[Fill])
			f.pushCopy(target)
			f.pushConstant(lua.LNumber(stored + 1))
		}
		if i == len(e.Fields)-1 && isSeveral(field.Value) {
			f.pushSeveral(field.Value, all)
			flush(true)
			return
		}
		f.push(field.Value)
		// Deep in a nest of constructors, registers are too scarce to wait in.
		if waiting++; waiting == batch || f.free > maxRegisters/2 {
			flush(false)
		}
	}
	if waiting > 0 {
		flush(false)
	}
}

func (f *function) keyedField(line, table int, field syntax.Field) {
	first := f.free
	if isName(field.Key) {
		f.emit(lua.OP_SETTABLEKS, table, f.operand(field.Key), f.operand(field.Value))
		f.free = first
		return
	}
	f.pushConstant(f.operators[Set])
	f.pushCopy(table)
	f.push(field.Key)
	f.push(field.Value)
	f.line = line
	f.invoke(lua.OP_CALL, first, false, 0)
}
