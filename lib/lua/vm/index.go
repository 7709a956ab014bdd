package vm

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/compile"
)

// maxLinks bounds a chain of __index or __newindex tables, as in other Luas.
const maxLinks = 100

func newTable(c Call, i instruction, _ *callFrame) int {
	c.set(i.a(), NewTable(i.b(), i.c()))
	return 0
}

// setList stores a constructor's items, from the index in the next word on.
func setList(c Call, i instruction, _ *callFrame) int {
	count := i.b() - 1
	if count < 0 {
		count = c.Count() - i.a() - 1
	}
	c.operand(i.a()).(*Table).fill(int(c.nextWord()), c.registers(i.a() + 1)[:count])
	return 0
}

func getTable(c Call, i instruction, _ *callFrame) int {
	c.set(i.a(), c.Index(c.operand(i.b()), c.operand(i.c())))
	return 0
}

func setTable(c Call, i instruction, _ *callFrame) int {
	c.assign(c.operand(i.a()), c.operand(i.b()), c.operand(i.c()))
	return 0
}

func getMethod(c Call, i instruction, _ *callFrame) int {
	object := c.operand(i.b())
	c.set(i.a(), c.Index(object, c.operand(i.c())))
	c.set(i.a()+1, object)
	return 0
}

func getGlobal(c Call, i instruction, _ *callFrame) int {
	function := c.running()
	c.set(i.a(), c.Index(Environment(function), function.Proto.Constants[i.bx()]))
	return 0
}

func setGlobal(c Call, i instruction, _ *callFrame) int {
	function := c.running()
	c.assign(Environment(function), function.Proto.Constants[i.bx()], c.operand(i.a()))
	return 0
}

// Environment returns the globals of a function that is written in Lua.
func Environment(function *lua.LFunction) *Table { return function.Env.Metatable.(*Table) }

// SetEnvironment replaces them. The machine hands a table of its own from each
// function to its closures, and never looks into it, so that carries ours.
func SetEnvironment(function *lua.LFunction, globals *Table) {
	function.Env = &lua.LTable{Metatable: globals}
}

// Index returns object[key].
func (c Call) Index(object, key lua.LValue) lua.LValue {
	for link := range maxLinks {
		t := AsTable(object)
		if t != nil {
			if value := t.Get(key); t.Metatable == nil || !IsNil(value) {
				return value
			}
		}
		handler := c.Meta(object, "__index")
		switch _, isFunction := handler.(*lua.LFunction); {
		case isFunction:
			return c.Invoke(handler, object, key)
		case !IsNil(handler):
			object = handler
		case t != nil:
			return lua.LNil
		default:
			c.operandError(compile.Indexing, -link, object)
		}
	}
	c.Fail("loop in gettable")
	return nil
}

func (c Call) assign(object, key, value lua.LValue) {
	for link := range maxLinks {
		t, handler := AsTable(object), lua.LNil
		if t == nil || t.Metatable != nil && IsNil(t.Get(key)) {
			handler = c.Meta(object, "__newindex")
		}
		switch {
		case IsNil(handler) && t != nil:
			c.RawSet(t, key, value)
			return
		case IsNil(handler):
			c.operandError(compile.Indexing, -link, object)
		case handler.Type() == lua.LTFunction:
			c.Invoke(handler, object, key, value)
			return
		}
		object = handler
	}
	c.Fail("loop in settable")
}

// RawSet sets t[key] without metamethods.
func (c Call) RawSet(t *Table, key, value lua.LValue) {
	switch key := key.(type) {
	case lua.LString:
	case lua.LNumber:
		if math.IsNaN(float64(key)) {
			c.Fail("table index is NaN")
		}
	case *lua.LNilType:
		c.Fail("table index is nil")
	default:
		if IsBigNumber(key) {
			c.Note(keyNote)
		}
	}
	t.Set(key, value)
}
