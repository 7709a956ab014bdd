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
	items := 0
	for _, field := range e.Fields {
		items += flag(field.Key == nil)
	}
	const largest = 1<<9 - 1
	f.emit(lua.OP_NEWTABLE, target, min(items, largest), min(len(e.Fields)-items, largest))

	stored, waiting := 0, 0
	flush := func(count int) {
		f.emit(lua.OP_SETLIST, target, count+1, 0)
		f.emitWord(stored + 1)
		stored, waiting, f.free = stored+waiting, 0, target+1
	}
	for i, field := range e.Fields {
		switch {
		case field.Key != nil:
			key, value := f.operands(field.Key, field.Value)
			f.line = e.Line
			f.emit(lua.OP_SETTABLE, target, key, value)
			f.free = target + 1 + waiting
		case i == len(e.Fields)-1 && isMultiple(field.Value):
			f.pushMultiple(field.Value, all)
			flush(all)
		default:
			f.push(field.Value)
			// Deep in a nest of constructors, registers are too scarce to wait in.
			if waiting++; waiting == batch || f.free > maxRegisters/2 {
				flush(waiting)
			}
		}
	}
	if waiting > 0 {
		flush(waiting)
	}
}
