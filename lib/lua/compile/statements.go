package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/syntax"
)

func (f *function) block(body []syntax.Stmt) {
	free := f.free
	f.statements(body)
	f.free = free
}

func (f *function) statements(body []syntax.Stmt) {
	for _, s := range body {
		if declaration, ok := s.(*syntax.Declare); ok {
			f.declaration(declaration)
			continue
		}
		free := f.free
		f.statement(s)
		f.free = free
	}
}

func (f *function) statement(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Call:
		f.call(s, lua.OP_CALL, 0)
	case *syntax.Assign:
		f.assign(s)
	case *syntax.Do:
		f.block(s.Body)
	case *syntax.If:
		f.ifStatement(s)
	case *syntax.Return:
		f.returnStatement(s.Values)
	case *syntax.Break:
		f.breaks = append(f.breaks, f.jump())
	case *syntax.Goto:
		f.gotos[f.jump()] = s.Label
	case *syntax.Label:
		f.labels[s] = f.next()
	default:
		outer := f.breaks
		f.breaks = nil
		f.loop(s)
		f.patchHere(f.breaks...)
		f.breaks = outer
	}
}

func (f *function) declaration(s *syntax.Declare) {
	f.line = s.Line
	switch variable := s.Variables[0]; {
	case !s.Recursive:
		f.declare(s.Variables, f.pushExactly(s.Values, len(s.Variables)))
	case variable.Shared():
		f.declare(s.Variables, f.pushConstant(lua.LNil))
		value := f.push(s.Values[0])
		f.write(variable, value)
		f.free = value
	default:
		// The closure is in its register by the time that it copies its variables.
		f.registers[variable] = f.free
		f.push(s.Values[0])
	}
}

// assign computes the targets' tables and keys, then the values, and then
// stores from right to left, as other Luas do.
func (f *function) assign(s *syntax.Assign) {
	// The register of each table and key. A local that the statement does not
	// assign needs none until the store.
	saved := map[syntax.Expr]int{}
	for _, target := range s.Targets {
		if field, ok := target.(*syntax.Index); ok {
			for _, part := range []syntax.Expr{field.Object, field.Key} {
				if literal(part) == nil && (!f.isOwnLocal(part) || assigns(s, part.(*syntax.Local))) {
					saved[part] = f.push(part)
				}
			}
		}
	}
	if len(s.Targets) == 1 && len(s.Values) == 1 {
		if target := s.Targets[0]; f.isOwnLocal(target) && !f.isLate(target) && endsInItsResult(s.Values[0]) {
			f.push(s.Values[0])
			f.setResult(f.register(target))
			return
		}
		f.store(s.Targets[0], saved, f.register(s.Values[0]))
		return
	}
	first := f.pushExactly(s.Values, len(s.Targets))
	for i, target := range slices.Backward(s.Targets) {
		f.store(target, saved, first+i)
		f.free = first + i
	}
}

// endsInItsResult tells whether only the last instruction of an expression writes its value.
func endsInItsResult(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Index:
		return true
	case *syntax.Binary:
		return e.Operator == "+" || e.Operator == "-" || e.Operator == "*" || e.Operator == "/"
	}
	return false
}

// setResult makes the last instruction write another register, which saves a move.
func (f *function) setResult(register int) {
	last := &f.proto.Code[f.next()-1]
	*last = *last&^(0xff<<18) | uint32(register)<<18
}

func assigns(s *syntax.Assign, local *syntax.Local) bool {
	return slices.ContainsFunc(s.Targets, func(target syntax.Expr) bool {
		other, ok := target.(*syntax.Local)
		return ok && other.Variable == local.Variable
	})
}

func (f *function) store(target syntax.Expr, saved map[syntax.Expr]int, value int) {
	switch target := target.(type) {
	case *syntax.Local:
		f.write(target.Variable, value)
	case *syntax.Global:
		f.line = target.Line
		f.emitWide(lua.OP_SETGLOBAL, value, f.constant(lua.LString(target.Name)))
	case *syntax.Index:
		object, ok := saved[target.Object]
		if !ok {
			object = f.register(target.Object)
		}
		key, ok := saved[target.Key]
		if !ok {
			key = f.operand(target.Key)
		}
		f.attempt(target.Line, Indexing, f.named(target.Object))
		f.emit(lua.OP_SETTABLE, object, key, value)
	}
}

func (f *function) ifStatement(s *syntax.If) {
	var done []int
	for i, branch := range s.Branches {
		otherwise := f.branch(branch.Condition, false)
		f.block(branch.Body)
		if i < len(s.Branches)-1 || s.Else != nil {
			done = append(done, f.jump())
		}
		f.patchHere(otherwise...)
	}
	f.block(s.Else)
	f.patchHere(done...)
}

func (f *function) returnStatement(values []syntax.Expr) {
	if len(values) == 1 {
		if call, ok := values[0].(*syntax.Call); ok {
			f.call(call, lua.OP_TAILCALL, all)
			return
		} else if !isMultiple(values[0]) {
			f.emit(lua.OP_RETURN, f.register(values[0]), 2, 0)
			return
		}
	}
	first := f.free
	f.emit(lua.OP_RETURN, first, f.pushAll(values)+1, 0)
}

func (f *function) loop(s syntax.Stmt) {
	switch start := f.next(); s := s.(type) {
	case *syntax.While:
		finished := f.branch(s.Condition, false)
		f.block(s.Body)
		f.patch(f.jump(), start)
		f.patchHere(finished...)
	case *syntax.Repeat:
		f.statements(s.Body)
		for _, again := range f.branch(s.Condition, false) {
			f.patch(again, start)
		}
	case *syntax.NumericFor:
		f.numericFor(s)
	case *syntax.GenericFor:
		f.genericFor(s)
	}
}

func (f *function) numericFor(s *syntax.NumericFor) {
	base := f.push(s.Start)
	f.push(s.Limit)
	f.push(s.Step)
	f.reserve(1)
	f.line = s.Line
	enter := f.emit(lua.OP_FORPREP, base, 0, 0)
	f.declare([]*syntax.Variable{s.Variable}, base+3)
	f.block(s.Body)
	f.patchHere(enter)
	f.patch(f.emit(lua.OP_FORLOOP, base, 0, 0), enter+1)
}

func (f *function) genericFor(s *syntax.GenericFor) {
	base := f.pushExactly(s.Values, 3)
	enter := f.jump()
	f.declare(s.Variables, f.reserve(len(s.Variables)))
	f.block(s.Body)
	f.patchHere(enter)
	f.line = s.Line
	f.emit(lua.OP_TFORLOOP, base, 0, len(s.Variables))
	f.patch(f.jump(), enter+1)
}
