package vm

import (
	"errors"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/compile"
)

// Raise raises an error with any value.
func Raise(value lua.LValue) { raise(lua.ApiErrorRun, value) }

// overflow is the type of an error that leaves no room to run its handler.
const overflow = lua.ApiErrorError

func raise(kind lua.ApiErrorType, value lua.LValue) {
	// Without a trace, gopher-lua would spend seconds on one of a deep stack.
	panic(&lua.ApiError{Type: kind, Object: value, StackTrace: "none"})
}

// Fail raises an error at the line that made the call.
func (c Call) Fail(format string, args ...any) {
	Raise(lua.LString(c.Caller(1).Position() + fmt.Sprintf(format, args...)))
}

// Check raises a Go error, if there is one.
func (c Call) Check(err error) {
	if err != nil {
		c.Fail("%v", err)
	}
}

// BadArg raises the error for an argument, and names the function as its caller did.
func (c Call) BadArg(i int, problem string) {
	callee := compile.Operand{Name: "?"}
	if site := c.Caller(1).Site; site.Action == compile.Calling && site.Operands[0].Kind != "" {
		callee = site.Operands[0]
	}
	if callee.Kind == "method" {
		if i--; i == 0 {
			c.Fail("calling '%s' on bad self (%s)", callee.Name, problem)
		}
	}
	c.Fail("bad argument #%d to '%s' (%s)", i, callee.Name, problem)
}

// operandError raises the error for an operator's operand, by its index from 0.
func (c Call) operandError(action compile.Action, i int, value lua.LValue) {
	var operand compile.Operand
	if site := c.Caller(1).Site; site.Action == action && i >= 0 && i < len(site.Operands) {
		operand = site.Operands[i]
	}
	c.Fail("attempt to %s %s", action, operand.Describe(value))
}

// enter calls the first argument with the others. It is the first frame of
// every protected call, since gopher-lua resets the thread's Panic before that.
func enter(c Call) int {
	c.l.Panic = raiseOverflow
	if callee := c.Arg(1); callee.Type() != lua.LTFunction {
		c.Prepend(c.callHandler(callee, -1))
	}
	c.l.Call(c.Count()-1, lua.MultRet)
	return c.Count()
}

var entryFunction = hidden(enter)

// Protect calls the first argument with the others, and leaves its results in
// their place. If that raises an error, it returns the error's value as a
// handler has changed it; otherwise it returns a Go nil. The handler may be nil.
func (c Call) Protect(handler lua.LValue) (failure lua.LValue) {
	first := entryFunction
	if handler != nil {
		first = hidden(func(c Call) int {
			defer func() { // The Lua stack is still as the error left it.
				if raised := recover(); raised != nil {
					if err, ok := raised.(*lua.ApiError); ok && err.Type != overflow {
						failure = c.handle(handler, err.Object)
					}
					panic(raised)
				}
			}()
			return enter(c)
		})
	}
	c.l.Insert(first, 1)
	switch err, failed := errors.AsType[*lua.ApiError](c.l.PCall(c.l.GetTop()-1, lua.MultRet, nil)); {
	case !failed, failure != nil:
		return failure
	case handler != nil:
		return c.handle(handler, err.Object)
	default:
		return err.Object
	}
}

func (c Call) handle(handler, failure lua.LValue) lua.LValue {
	c.Return(entryFunction, handler, failure)
	if c.l.PCall(2, 1, nil) != nil {
		return lua.LString("error in error handling")
	}
	return c.pop()
}

// Drop takes an argument out of the list, and returns it.
func (c Call) Drop(i int) lua.LValue {
	value := c.Any(i)
	c.l.Remove(i)
	return value
}

// Prepend puts a value before the arguments, and returns the number of all.
func (c Call) Prepend(value lua.LValue) int {
	c.l.Insert(value, 1)
	return c.Count()
}

// raiseOverflow raises the only errors that gopher-lua still finds itself: a full stack of calls or of values.
func raiseOverflow(l *lua.LState) {
	raise(overflow, lua.LString(Call{l}.Caller(1).Position()+"stack overflow"))
}
