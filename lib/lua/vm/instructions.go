package vm

import (
	"sync"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/compile"
)

// An instruction is an opcode with the operands A, B and C, or A and Bx.
type instruction uint32

const constantBit = compile.ConstantBit

func (i instruction) opcode() int   { return int(i >> 26) }
func (i instruction) a() int        { return int(i >> 18 & 0xff) }
func (i instruction) b() int        { return int(i & 0x1ff) }
func (i instruction) c() int        { return int(i >> 9 & 0x1ff) }
func (i instruction) bx() int       { return int(i & 0x3ffff) }
func (i instruction) distance() int { return i.bx() - compile.MaxJump }

// replaceInstructions puts ours in place of each instruction of gopher-lua's that
// looks into a value. Its loop, calls, returns, closures and jumps stay.
var replaceInstructions = sync.OnceFunc(func() {
	for i := range smallNumbers {
		smallNumbers[i] = float64(i)
	}
	for opcode, ours := range map[int]handler{
		lua.OP_ADD: calculate, lua.OP_SUB: calculate, lua.OP_MUL: calculate, lua.OP_DIV: calculate,
		lua.OP_MOD: calculate, lua.OP_POW: calculate, lua.OP_UNM: calculate, compile.Extended: calculateExactly,
		lua.OP_EQ: compare, lua.OP_LT: compare, lua.OP_LE: compare,
		lua.OP_LEN: measure, lua.OP_CONCAT: concatenate,

		lua.OP_NEWTABLE: newTable, lua.OP_SETLIST: setList, lua.OP_SELF: getMethod,
		lua.OP_GETTABLE: getTable, lua.OP_SETTABLE: setTable, lua.OP_GETGLOBAL: getGlobal, lua.OP_SETGLOBAL: setGlobal,
		compile.NewBox: newBox, compile.GetBox: getBox, compile.SetBox: setBox,

		lua.OP_FORPREP: prepareCount, lua.OP_FORLOOP: count, lua.OP_TFORLOOP: iterate,
		compile.CallFunction: handlers[lua.OP_CALL],
		lua.OP_CALL:          callAny(handlers[lua.OP_CALL]), lua.OP_TAILCALL: callAny(handlers[lua.OP_TAILCALL]),
	} {
		handlers[opcode] = ours
	}
})

// jumpIf takes or skips the jump that follows the running instruction.
func (c Call) jumpIf(taken bool) int {
	if jump := c.nextWord(); taken {
		c.jump(jump.distance())
	}
	return 0
}

// A box holds a variable that functions share.
type box struct {
	Userdata
	value lua.LValue
}

func newBox(c Call, i instruction, _ *callFrame) int {
	c.set(i.a(), &box{value: c.operand(i.a())})
	return 0
}

func getBox(c Call, i instruction, _ *callFrame) int {
	c.set(i.a(), c.operand(i.b()).(*box).value)
	return 0
}

func setBox(c Call, i instruction, _ *callFrame) int {
	c.operand(i.a()).(*box).value = c.operand(i.b())
	return 0
}

// callAny lets an instruction that calls a function call what has __call, too.
func callAny(call handler) handler {
	return func(c Call, i instruction, base *callFrame) int {
		callee := c.operand(i.a())
		if _, isFunction := callee.(*lua.LFunction); !isFunction {
			function := c.callHandler(callee, 0)
			if i.b() != 0 { // the callee becomes one more argument
				c.l.SetTop(i.a() + i.b())
				i++
			}
			c.l.Insert(function, i.a()+1)
		}
		return call(c, i, base)
	}
}

// callHandler returns the __call of a value, which is a certain operand of the running instruction.
func (c Call) callHandler(callee lua.LValue, operand int) *lua.LFunction {
	function, ok := c.Meta(callee, "__call").(*lua.LFunction)
	if !ok {
		c.operandError(compile.Calling, operand, callee)
	}
	return function
}

// prepareCount starts a numeric for, whose registers are the counter, the limit, the step and the variable.
func prepareCount(c Call, i instruction, _ *callFrame) int {
	loop := c.registers(i.a())
	for at, name := range [...]string{"initial value", "limit", "step"} {
		if _, isNumber := loop[at].(lua.LNumber); !isNumber {
			n, ok := c.ToNumber(loop[at])
			if !ok {
				c.Fail("'for' %s must be a number", name)
			}
			loop[at] = lua.LNumber(n)
		}
	}
	loop[0] = c.number(float64(loop[0].(lua.LNumber) - loop[2].(lua.LNumber)))
	c.jump(i.distance())
	return 0
}

func count(c Call, i instruction, _ *callFrame) int {
	loop := c.registers(i.a())
	limit, step := loop[1].(lua.LNumber), loop[2].(lua.LNumber)
	if n := loop[0].(lua.LNumber) + step; step > 0 && n <= limit || step <= 0 && n >= limit {
		loop[0] = c.number(float64(n))
		c.set(i.a()+3, loop[0])
		c.jump(i.distance())
	}
	return 0
}

// iterate is a step of a generic for, whose registers are the iterator, its two arguments and the variables.
func iterate(c Call, i instruction, _ *callFrame) int {
	loop := c.registers(i.a())
	iterator, subject, control := loop[0], loop[1], loop[2]
	c.l.SetTop(i.a() + 3)
	c.call(i.c(), iterator, subject, control)
	loop = c.registers(i.a()) // the call may have moved them
	loop[2] = loop[3]
	return c.jumpIf(!IsNil(loop[3]))
}
