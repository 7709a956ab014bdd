package stdlib

import (
	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

type coroutines struct{ *vm.Machine }

func coroutineLibrary(m *vm.Machine) *vm.Table {
	l := coroutines{m}
	return vm.Funcs{
		"create":      func(c vm.Call) int { return c.Return(vm.NewCoroutine(c.Function(1))) },
		"isyieldable": func(c vm.Call) int { return c.Return(lua.LBool(m.Current() != nil)) },
		"resume":      l.resume,
		"running":     l.running,
		"status":      func(c vm.Call) int { return c.ReturnString(string(coroutineOf(c).Status)) },
		"wrap":        l.wrap,
		"yield":       l.yield,
	}.Table()
}

func coroutineOf(c vm.Call) *vm.Coroutine {
	co, ok := c.Arg(1).(*vm.Coroutine)
	if !ok {
		c.BadArg(1, "coroutine expected")
	}
	return co
}

func (l coroutines) resume(c vm.Call) int {
	values, failure := l.Resume(coroutineOf(c), c.Rest(2))
	if failure != nil {
		return c.Return(lua.LFalse, failure)
	}
	return c.Return(lua.LTrue) + c.Return(values...)
}

func (l coroutines) running(c vm.Call) int {
	if co := l.Current(); co != nil {
		return c.Return(co)
	}
	return c.Return(lua.LNil)
}

func (l coroutines) wrap(c vm.Call) int {
	co := vm.NewCoroutine(c.Function(1))
	return c.Return(vm.Func(func(c vm.Call) int {
		values, failure := l.Resume(co, c.Rest(1))
		if text, ok := failure.(lua.LString); ok {
			c.Fail("%s", string(text))
		} else if failure != nil {
			vm.Raise(failure)
		}
		return c.Return(values...)
	}).Value())
}

func (l coroutines) yield(c vm.Call) int {
	if l.Current() == nil {
		c.Fail("attempt to yield from outside a coroutine")
	}
	return c.Return(l.Yield(c.Rest(1))...)
}
