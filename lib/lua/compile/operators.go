package compile

import (
	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
)

// arithmetic has the operator of each symbol with two operands.
var arithmetic = map[string]int{
	"+": lua.OP_ADD, "-": lua.OP_SUB, "*": lua.OP_MUL, "/": lua.OP_DIV, "%": lua.OP_MOD, "^": lua.OP_POW,
	"//": FloorDivide, "&": And, "|": Or, "~": Xor, "<<": ShiftLeft, ">>": ShiftRight,
}

// calculate adds the instruction of an arithmetic or bitwise operator.
func (f *function) calculate(line, operator, target, left, right int, operands ...Operand) {
	action := Arithmetic
	if operator >= And {
		action = Bitwise
	}
	if operator < Extended {
		f.attempt(line, action, operands...)
		f.emit(operator, target, left, right)
		return
	}
	f.emit(Extended, target, left, right)
	f.attempt(line, action, operands...)
	f.emitWord(operator)
}

func (f *function) unary(e *syntax.Unary) {
	target := f.free
	switch operand := f.register(e.Operand); e.Operator {
	case "not":
		f.emit(lua.OP_NOT, target, operand, 0)
	case "#":
		f.attempt(e.Line, Measuring, f.named(e.Operand))
		f.emit(lua.OP_LEN, target, operand, 0)
	case "-":
		f.calculate(e.Line, lua.OP_UNM, target, operand, operand, f.named(e.Operand))
	default:
		f.calculate(e.Line, Not, target, operand, operand, f.named(e.Operand))
	}
}

// binary leaves its result in the first free register.
func (f *function) binary(e *syntax.Binary) {
	target := f.free
	if operator, ok := arithmetic[e.Operator]; ok {
		if operator == lua.OP_MOD && f.expectsIntegers {
			operator = ExactModulo
		}
		left, right := f.operands(e.Left, e.Right)
		f.calculate(e.Line, operator, target, left, right, f.named(e.Left), f.named(e.Right))
		return
	}
	switch e.Operator {
	case "..":
		var operands []Operand
		for _, piece := range pieces(e) {
			f.push(piece)
			operands = append(operands, f.named(piece))
		}
		f.attempt(e.Line, Joining, operands...)
		f.emit(lua.OP_CONCAT, target, len(operands), 0)
	case "and", "or":
		f.emit(lua.OP_TEST, f.push(e.Left), 0, flag(e.Operator == "or"))
		decided := f.jump()
		f.free = target
		f.push(e.Right)
		f.patchHere(decided)
	default:
		holds := f.branch(e, true)
		f.emit(lua.OP_LOADBOOL, target, 0, 1)
		f.patchHere(holds...)
		f.emit(lua.OP_LOADBOOL, target, 1, 0)
	}
}

// pieces flattens a..b..c, so that it is joined in one step.
func pieces(e syntax.Expr) (list []syntax.Expr) {
	for {
		join, ok := e.(*syntax.Binary)
		if !ok || join.Operator != ".." {
			return append(list, e)
		}
		list, e = append(list, join.Left), join.Right
	}
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// branch returns jumps that are taken if the truth of e is when.
func (f *function) branch(e syntax.Expr, when bool) []int {
	defer func(free int) { f.free = free }(f.free)
	switch e := e.(type) {
	case *syntax.Paren:
		return f.branch(e.Inner, when)
	case *syntax.Unary:
		if e.Operator == "not" {
			return f.branch(e.Operand, !when)
		}
	case *syntax.Binary:
		switch e.Operator {
		case "and", "or":
			decisive := e.Operator == "or"
			early, late := f.branch(e.Left, decisive), f.branch(e.Right, when)
			if decisive == when {
				return append(early, late...)
			}
			f.patchHere(early...)
			return late
		case "==", "~=", "<", "<=", ">", ">=":
			f.compare(e, when)
			return []int{f.jump()}
		}
	}
	f.emit(lua.OP_TEST, f.register(e), 0, flag(when))
	return []int{f.jump()}
}

// compare skips the next instruction unless the comparison's result is when.
func (f *function) compare(e *syntax.Binary, when bool) {
	left, right := f.operands(e.Left, e.Right)
	f.line = e.Line
	switch e.Operator {
	case "==", "~=":
		f.emit(lua.OP_EQ, flag(when == (e.Operator == "==")), left, right)
	case "<":
		f.emit(lua.OP_LT, flag(when), left, right)
	case "<=":
		f.emit(lua.OP_LE, flag(when), left, right)
	case ">":
		f.emit(lua.OP_LT, flag(when), right, left)
	case ">=":
		f.emit(lua.OP_LE, flag(when), right, left)
	}
}
