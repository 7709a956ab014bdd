package vm

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/compile"
)

// maxLinks bounds a chain of __index or __newindex tables, as in other Luas.
const maxLinks = 100

// Index returns object[key].
func (c Call) Index(object, key lua.LValue) lua.LValue {
	for link := range maxLinks {
		t := AsTable(object)
		if t != nil {
			if value := t.Get(key); value != lua.LNil || t.Metatable == lua.LNil {
				return value
			}
		}
		switch handler := c.Meta(object, "__index"); {
		case handler.Type() == lua.LTFunction:
			return c.Invoke(handler, object, key)
		case handler != lua.LNil:
			object = handler
		case t != nil:
			return lua.LNil
		default:
			c.blame(compile.Indexing, -link, object)
		}
	}
	c.Fail("loop in gettable")
	return nil
}

func (c Call) assign(object, key, value lua.LValue) {
	for link := range maxLinks {
		t, handler := AsTable(object), lua.LNil
		if t == nil || t.Metatable != lua.LNil && t.Get(key) == lua.LNil {
			handler = c.Meta(object, "__newindex")
		}
		switch {
		case handler == lua.LNil && t != nil:
			c.RawSet(t, key, value)
			return
		case handler == lua.LNil:
			c.blame(compile.Indexing, -link, object)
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
	case *lua.LNilType:
		c.Fail("table index is nil")
	case lua.LNumber:
		if math.IsNaN(float64(key)) {
			c.Fail("table index is NaN")
		}
	}
	t.Set(key, value)
}
