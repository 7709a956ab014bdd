package compile

import (
	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
)

// operate calls an operator's function. Its result is in the first free register.
func (f *function) operate(line int, operator string, action Action, arguments ...syntax.Expr) {
	// The first argument is computed where the function will go, so that a
	// chain such as a%b%c or t[i][j] needs no more registers than one link.
	callee := f.free
	first := f.register(arguments[0])
	f.free = callee
	f.reserve(1)
	f.pushCopy(first)
	f.emitWide(lua.OP_LOADK, callee, f.constant(f.operators[operator]))
	operands := []Operand{f.named(arguments[0], callee+1)}
	for _, e := range arguments[1:] {
		operands = append(operands, f.named(e, f.push(e)))
	}
	for i, e := range arguments[:len(arguments)-1] {
		if f.isLate(e) && action != Joining {
			f.emit(lua.OP_MOVE, callee+1+i, f.push(e), 0)
			f.free--
		}
	}
	f.attempt(line, action, operands...)
	f.invoke(lua.OP_CALL, callee, false, 1)
}

func (f *function) unary(e *syntax.Unary) {
	switch target := f.free; e.Operator {
	case "not":
		f.emit(lua.OP_NOT, target, f.register(e.Operand), 0)
	case "-":
		operand := f.register(e.Operand)
		f.attempt(e.Line, Arithmetic, f.named(e.Operand, operand))
		f.emit(lua.OP_UNM, target, operand, 0)
	case "#":
		f.operate(e.Line, "#", Measuring, e.Operand)
	default:
		f.operate(e.Line, Complement, Bitwise, e.Operand)
	}
}

func (f *function) binary(e *syntax.Binary) {
	switch target := f.free; e.Operator {
	case "+", "-":
		op := lua.OP_ADD
		if e.Operator == "-" {
			op = lua.OP_SUB
		}
		left, right := f.operands(e)
		f.attempt(e.Line, Arithmetic, f.named(e.Left, left), f.named(e.Right, right))
		f.emit(op, target, left, right)
	case "*", "/", "%", "^", "//": // the machine's own * and / drop the sign of a zero
		f.operate(e.Line, e.Operator, Arithmetic, e.Left, e.Right)
	case "&", "|", "~", "<<", ">>":
		f.operate(e.Line, e.Operator, Bitwise, e.Left, e.Right)
	case "..":
		f.operate(e.Line, "..", Joining, pieces(e)...)
	case "and", "or":
		f.emit(lua.OP_TEST, f.push(e.Left), 0, flag(e.Operator == "or"))
		decided := f.jump()
		f.free = target
		f.push(e.Right)
		f.land(decided)
	default:
		holds := f.branch(e, true)
		f.emit(lua.OP_LOADBOOL, target, 0, 1)
		f.land(holds...)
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
			f.land(early...)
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
	left, right := f.operands(e)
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
