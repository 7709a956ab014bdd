package stdlib

import (
	"io"
	"runtime"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/number"
	"lua-agent-builder/lib/lua/vm"
)

func baseLibrary(m *vm.Machine, output io.Writer) *vm.Table {
	nextValue := vm.Func(next).Value()
	return vm.Funcs{
		"assert":         assert,
		"collectgarbage": collectGarbage,
		"error":          raise,
		"getfenv":        getEnvironment(m),
		"getmetatable":   getMetatable,
		"ipairs":         iterator("__ipairs", vm.Func(nextItem).Value(), lua.LNumber(0)),
		"pairs":          iterator("__pairs", nextValue, lua.LNil),
		"pcall":          func(c vm.Call) int { c.Any(1); return protect(c, nil) },
		"print":          printTo(output),
		"rawequal":       func(c vm.Call) int { return c.Return(lua.LBool(c.Any(1) == c.Any(2))) },
		"rawget":         func(c vm.Call) int { return c.Return(c.Table(1).Get(c.Any(2))) },
		"rawlen":         rawLen,
		"rawset":         func(c vm.Call) int { c.RawSet(c.Table(1), c.Any(2), c.Any(3)); return c.Return(c.Arg(1)) },
		"select":         selectArguments,
		"setfenv":        setEnvironment,
		"setmetatable":   setMetatable,
		"tonumber":       toNumber,
		"tostring":       func(c vm.Call) int { return c.ReturnString(c.Text(c.Any(1))) },
		"type":           func(c vm.Call) int { return c.ReturnString(c.Any(1).Type().String()) },
		"unpack":         unpack,
		"xpcall":         func(c vm.Call) int { return protect(c, c.Drop(2)) },
	}.Into(m.Globals).SetField("next", nextValue).SetField("_VERSION", lua.LString("Lua 5.1"))
}

func printTo(output io.Writer) vm.Func {
	return func(c vm.Call) int {
		var line []byte
		for i := 1; i <= c.Count(); i++ {
			if i > 1 {
				line = append(line, '\t')
			}
			line = append(line, c.Text(c.Arg(i))...)
			c.Fit(len(line))
		}
		_, err := output.Write(append(line, '\n'))
		c.Check(err)
		return 0
	}
}

func assert(c vm.Call) int {
	if lua.LVAsBool(c.Any(1)) {
		return c.Count()
	}
	if _, isText := c.ToString(c.Arg(2)); !isText && c.Has(2) {
		vm.Raise(c.Arg(2))
	}
	c.Fail("%s", c.OptString(2, "assertion failed!"))
	return 0
}

func raise(c vm.Call) int {
	value := c.Arg(1)
	if text, ok := c.ToString(value); ok && c.OptInt(2, 1) > 0 {
		value = lua.LString(c.Caller(c.OptInt(2, 1)).Position() + text)
	}
	vm.Raise(value)
	return 0
}

func protect(c vm.Call, handler lua.LValue) int {
	if failure := c.Protect(handler); failure != nil {
		return c.Return(lua.LFalse, failure)
	}
	return c.Prepend(lua.LTrue)
}

// iterator makes pairs or ipairs.
func iterator(event string, step *lua.LFunction, start lua.LValue) vm.Func {
	return func(c vm.Call) int {
		if own := c.Meta(c.Arg(1), event); own != lua.LNil {
			return c.Forward(own, c.Arg(1))
		}
		return c.Return(step, c.Table(1), start)
	}
}

func next(c vm.Call) int {
	key, value, ok := c.Table(1).Next(c.Arg(2))
	if !ok {
		c.Fail("invalid key to 'next'")
	}
	if vm.IsNil(key) {
		return c.Return(key)
	}
	return c.Return(key, value)
}

func nextItem(c vm.Call) int {
	i := c.Int(2) + 1
	if value := c.Table(1).At(i); !vm.IsNil(value) {
		return c.ReturnInt(i) + c.Return(value)
	}
	return 0
}

func rawLen(c vm.Call) int {
	if s, ok := c.Arg(1).(lua.LString); ok {
		return c.ReturnInt(len(s))
	}
	return c.ReturnInt(c.Table(1).Len())
}

func selectArguments(c vm.Call) int {
	count := c.Count() - 1
	if c.Arg(1) == lua.LString("#") {
		return c.ReturnInt(count)
	}
	n := c.Int(1)
	if n < 0 {
		n += count + 1
	}
	if n < 1 {
		c.BadArg(1, "index out of range")
	}
	return max(count-n+1, 0)
}

func getMetatable(c vm.Call) int {
	if shown := c.Meta(c.Any(1), "__metatable"); !vm.IsNil(shown) {
		return c.Return(shown)
	}
	return rawMetatable(c)
}

func metatableArgument(c vm.Call) *vm.Table {
	if c.Count() < 2 || c.Has(2) && vm.AsTable(c.Arg(2)) == nil {
		c.BadArg(2, "nil or table expected")
	}
	return vm.AsTable(c.Arg(2))
}

func setMetatable(c vm.Call) int {
	t, metatable := c.Table(1), metatableArgument(c)
	if c.Meta(t, "__metatable") != lua.LNil {
		c.Fail("cannot change a protected metatable")
	}
	t.Metatable = metatable
	return c.Return(t)
}

func toNumber(c vm.Call) int {
	value := c.Any(1)
	if vm.IsBigNumber(value) {
		value = lua.LString(value.String())
	}
	n, ok := c.ToNumber(value)
	if base := c.OptInt(2, 10); base != 10 {
		if base < 2 || base > 36 {
			c.BadArg(2, "base out of range")
		}
		n, ok = number.ParseBase(c.String(1), base)
		c.NoteInexact(n)
	}
	if !ok {
		return c.Return(lua.LNil)
	}
	return c.ReturnNumber(n)
}

// scopeOf returns the function that the first argument names: itself, or a level.
func scopeOf(c vm.Call) *lua.LFunction {
	if function, ok := c.Arg(1).(*lua.LFunction); ok {
		return function
	}
	level := c.OptInt(1, 1)
	if level == 0 {
		return &lua.LFunction{IsG: true}
	}
	function := c.Caller(level).Function
	if function == nil {
		c.BadArg(1, "invalid level")
	}
	return function
}

func getEnvironment(m *vm.Machine) vm.Func {
	return func(c vm.Call) int {
		if function := scopeOf(c); !function.IsG {
			return c.Return(vm.Environment(function))
		}
		return c.Return(m.Globals)
	}
}

func setEnvironment(c vm.Call) int {
	function, environment := scopeOf(c), c.Table(2)
	if function.IsG {
		c.Fail("'setfenv' cannot change environment of given object")
	}
	vm.SetEnvironment(function, environment)
	return c.Return(function)
}

// collectGarbage cannot tune or stop the collector, which is Go's.
func collectGarbage(c vm.Call) int {
	switch option := c.OptString(1, "collect"); option {
	case "count":
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return c.Return(lua.LNumber(memory.HeapAlloc) / 1024)
	case "collect":
		runtime.GC()
	case "step", "isrunning":
		return c.Return(lua.LTrue)
	case "stop", "restart", "setpause", "setstepmul":
	default:
		c.BadArg(1, "invalid option '"+option+"'")
	}
	return c.ReturnInt(0)
}
