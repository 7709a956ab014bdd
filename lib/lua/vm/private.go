package vm

import (
	"math"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// This file has every use of unsafe and of gopher-lua's private parts. Each type
// here repeats the first fields of one of its own. A test compares the layouts,
// so an upgrade that changes them cannot pass.

type state struct {
	G       *lua.Global
	Parent  *lua.LState
	Env     *lua.LTable
	Panic   func(*lua.LState)
	Dead    bool
	Options lua.Options

	stop         int32
	reg          *registry
	stack        interface{ Sp() int }
	alloc        *allocator
	currentFrame *callFrame
}

// A registry holds the registers of all frames. Those from top on hold nothing.
type registry struct {
	array []lua.LValue
	top   int
}

type allocator struct {
	size  int
	fptrs []float64
}

type callFrame struct {
	Idx       int
	Fn        *lua.LFunction
	Parent    *callFrame
	Pc        int
	Base      int
	LocalBase int
}

// A handler executes one instruction. It returns 1 if the machine's loop must end.
type handler func(c Call, i instruction, base *callFrame) int

// handlers is what the machine's loop dispatches on. A Call is passed as its one pointer is.
//
//go:linkname handlers github.com/yuin/gopher-lua.jumpTable
var handlers [lua.OP_NOP + 1]handler

func (c Call) state() *state { return (*state)(unsafe.Pointer(c.l)) }

// Count returns the number of arguments.
func (c Call) Count() int {
	s := c.state()
	return s.reg.top - s.currentFrame.LocalBase
}

// Arg returns an argument, or nil.
func (c Call) Arg(i int) lua.LValue {
	s := c.state()
	if at := s.currentFrame.LocalBase + i - 1; at < s.reg.top {
		return s.reg.array[at]
	}
	return lua.LNil
}

func (c Call) push(value lua.LValue) {
	if r := c.state().reg; r.top < len(r.array) {
		r.array[r.top] = value
		r.top++
		return
	}
	c.l.Push(value)
}

func (c Call) pop() lua.LValue {
	r := c.state().reg
	r.top--
	value := r.array[r.top]
	r.array[r.top] = nil
	return value
}

// registers returns the running function's registers, from one on.
func (c Call) registers(first int) []lua.LValue {
	s := c.state()
	return s.reg.array[s.currentFrame.LocalBase+first:]
}

// operand returns a register or a constant.
func (c Call) operand(x int) lua.LValue {
	s := c.state()
	if x >= constantBit {
		return s.currentFrame.Fn.Proto.Constants[x-constantBit]
	}
	return s.reg.array[s.currentFrame.LocalBase+x]
}

func (c Call) set(register int, value lua.LValue) {
	s := c.state()
	r, at := s.reg, s.currentFrame.LocalBase+register
	r.array[at] = value
	r.top = max(r.top, at+1)
}

func (c Call) running() *lua.LFunction { return c.state().currentFrame.Fn }

// nextWord consumes the word of code after the running instruction.
func (c Call) nextWord() instruction {
	f := c.state().currentFrame
	f.Pc++
	return instruction(f.Fn.Proto.Code[f.Pc-1])
}

func (c Call) jump(distance int) { c.state().currentFrame.Pc += distance }

// stack yields each running function with the index of its instruction, the nearest first.
func (c Call) stack(yield func(function *lua.LFunction, pc int) bool) {
	for f := c.state().currentFrame; f != nil && yield(f.Fn, max(f.Pc-1, 0)); {
		f = f.Parent
	}
}

// smallNumbers holds each index as a float, once a machine has been made.
var smallNumbers [1024]float64

// number returns n as a value. Go would allocate for each; this does for every 16.
func (c Call) number(n float64) lua.LValue {
	var cell *float64
	if i := uint(int(n)); i < uint(len(smallNumbers)) && math.Float64bits(smallNumbers[i]) == math.Float64bits(n) {
		cell = &smallNumbers[i]
	} else {
		a := c.state().alloc
		if len(a.fptrs) == cap(a.fptrs) {
			a.fptrs = make([]float64, 0, a.size/2) // one live number keeps its whole page
		}
		a.fptrs = append(a.fptrs, n)
		cell = &a.fptrs[len(a.fptrs)-1]
	}
	value := lua.LValue(lua.LNumber(0))
	(*[2]unsafe.Pointer)(unsafe.Pointer(&value))[1] = unsafe.Pointer(cell) // an interface is a type and a pointer
	return value
}
