package stdlib

import (
	"cmp"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

// debugLibrary has only what tells a script where it is, and what libraries call to shut other code in.
func debugLibrary(m *vm.Machine) *vm.Table {
	return vm.Funcs{
		"getinfo":      getInfo,
		"gethook":      func(c vm.Call) int { return c.Return(lua.LNil, lua.LString(""), lua.LNumber(0)) },
		"sethook":      setHook,
		"getmetatable": rawMetatable,
		"setmetatable": func(c vm.Call) int { return setRawMetatable(c, m) },
		"traceback":    traceback,
	}.Table()
}

// setHook can only turn hooks off.
func setHook(c vm.Call) int {
	if c.Arg(1).Type() == lua.LTFunction || c.Arg(2).Type() == lua.LTFunction {
		c.Fail("debug.sethook is refused: this Lua has no hooks")
	}
	return 0
}

func rawMetatable(c vm.Call) int {
	if metatable := c.Metatable(c.Any(1)); metatable != nil {
		return c.Return(metatable)
	}
	return c.Return(lua.LNil)
}

func setRawMetatable(c vm.Call, m *vm.Machine) int {
	if metatable := metatableArgument(c); c.Arg(1).Type() == lua.LTString {
		m.Strings = metatable
	} else {
		c.Table(1).Metatable = metatable
	}
	return c.Return(lua.LTrue)
}

func traceback(c vm.Call) int {
	if _, ok := c.Arg(1).(*vm.Coroutine); ok {
		c.Drop(1)
	}
	message, ok := c.ToString(c.Arg(1))
	if ok {
		message += "\n"
	} else if c.Has(1) {
		return c.Return(c.Arg(1))
	}
	return c.ReturnString(message + "stack traceback:" + c.Traceback(c.OptInt(2, 1)))
}

func getInfo(c vm.Call) int {
	var frame vm.Frame
	if frame.Function, _ = c.Arg(1).(*lua.LFunction); frame.Function == nil {
		if frame = c.Caller(c.Int(1)); frame.Function == nil {
			return c.Return(lua.LNil)
		}
	}
	what, source, first, last := "C", "=[C]", -1, -1
	if proto := frame.Function.Proto; proto != nil {
		what, source, first, last = "Lua", "@"+proto.SourceName, proto.LineDefined, proto.LastLineDefined
		if first == 0 {
			what = "main"
		}
	}
	return c.Return(vm.Record().
		SetField("func", frame.Function).
		SetField("what", lua.LString(what)).
		SetField("source", lua.LString(source)).
		SetField("short_src", lua.LString(source[1:])).
		SetField("currentline", lua.LNumber(cmp.Or(frame.Line, -1))).
		SetField("linedefined", lua.LNumber(first)).
		SetField("lastlinedefined", lua.LNumber(last)))
}
