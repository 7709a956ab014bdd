package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) list(stmts []*syntax.Stmt) status {
	result := success
	for _, stmt := range stmts {
		if w.halt != running {
			break
		}
		result = w.statement(stmt)
	}
	return result
}

func (w *walker) statement(stmt *syntax.Stmt) status {
	w.step()
	saved := w.scope
	w.line = stmt.Pos().Line()
	_, simple := stmt.Cmd.(*syntax.CallExpr)
	detached := stmt.Background || stmt.Coprocess || stmt.Disown
	w.alone = w.alone && simple && !detached && !stmt.Negated && len(stmt.Redirs) == 0
	start := w.scope
	run := func() status {
		w.scope = start
		result := w.redirected(stmt)
		if w.skim != nil {
			w.halt, result = running, unsure
		}
		return result
	}
	var result status
	if detached {
		w.apart(func() status { return w.readings(run) })
	} else if result = w.readings(run); stmt.Negated {
		result = result.not()
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 && call.Args[0].Lit() == "exec" &&
		w.stdin != nil {
		saved.stdin = w.stdin // exec <file feeds all that follows
	}
	w.scope = saved
	return result
}

// redirected follows a statement's command with its redirections in force.
func (w *walker) redirected(stmt *syntax.Stmt) status {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		return w.call(call, stmt.Redirs)
	}
	readers := w.redirect(stmt.Redirs, nil)
	result := w.compound(stmt.Cmd)
	w.finish(readers)
	return result
}

func (w *walker) compound(cmd syntax.Command) status {
	switch cmd := cmd.(type) {
	case nil:
		w.printInput() // $(<file)
	case *syntax.Block:
		return w.list(cmd.Stmts)
	case *syntax.Subshell:
		w.apart(func() status { return w.list(cmd.Stmts) })
	case *syntax.BinaryCmd:
		if isPipe(cmd.Op) {
			return w.pipeline(flatten(cmd))
		}
		if !w.skimBranches(cmd) {
			return w.andOr(flatten(cmd))
		}
	case *syntax.IfClause:
		if !w.skimBranches(cmd) {
			return w.ifClause(cmd)
		}
	case *syntax.CaseClause:
		if w.skim == nil {
			return w.caseClause(cmd)
		}
		w.skimCase(cmd)
	case *syntax.WhileClause:
		w.loop(cmd, func() { w.whileLoop(cmd) })
	case *syntax.ForClause:
		w.loop(cmd, func() { w.forLoop(cmd) })
	case *syntax.FuncDecl:
		w.declareFunction(cmd)
	case *syntax.DeclClause:
		w.declare(cmd)
	case *syntax.TestClause:
		if w.skim == nil || substitutes(cmd) {
			return w.test(cmd.X)
		}
	case *syntax.ArithmCmd:
		if n, ok := w.calculate(cmd.X); ok {
			return statusOf(n != 0)
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.statement(cmd.Stmt)
		}
	case *syntax.CoprocClause:
		w.apart(func() status { return w.coprocess(cmd) })
	default:
		w.arithmetic(cmd)
	}
	return unsure
}

// coprocess follows "coproc COMMAND", whose first word the parser may have
// taken for the coprocess's name.
func (w *walker) coprocess(cmd *syntax.CoprocClause) status {
	w.stdin = unknownText
	if call, ok := cmd.Stmt.Cmd.(*syntax.CallExpr); ok && cmd.Name != nil {
		named := *cmd.Stmt
		named.Cmd = &syntax.CallExpr{Args: append([]*syntax.Word{cmd.Name}, call.Args...)}
		return w.statement(&named)
	}
	return w.statement(cmd.Stmt)
}

// An operand is a statement of a pipeline or list, with the operator before it.
type operand struct {
	op   syntax.BinCmdOperator
	stmt *syntax.Stmt
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// flatten lists the operands of a chain without recursion, since a long chain
// is a deep tree.
func flatten(cmd *syntax.BinaryCmd) []operand {
	var operands []operand
	for {
		operands = append(operands, operand{cmd.Op, cmd.Y})
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left.Op) != isPipe(cmd.Op) || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			operands = append(operands, operand{stmt: cmd.X})
			slices.Reverse(operands)
			return operands
		}
		cmd = left
	}
}

func (w *walker) pipeline(stages []operand) status {
	last := len(stages) - 1
	for i, stage := range stages[:last] {
		out := w.newSink()
		out.readers = stages[i+1:]
		w.apart(func() status {
			w.stdout = out
			return w.statement(stage.stmt)
		})
		w.stdin = w.once(out.text)
	}
	// The last stage runs in the shell itself under zsh, or bash's lastpipe.
	w.maybe(func() status {
		w.statement(stages[last].stmt)
		w.halt = running
		return unsure
	})
	return unsure
}

// andOr follows a list of && and ||. Each operand sees what those before it
// did, until the operator changes; after the list, any of them may not have run.
func (w *walker) andOr(operands []operand) status {
	result := w.statement(operands[0].stmt)
	for rest := operands[1:]; len(rest) > 0 && w.halt == running; {
		op, n := rest[0].op, 1
		for n < len(rest) && rest[n].op == op {
			n++
		}
		goOn := statusOf(op == syntax.AndStmt)
		run := rest[:n]
		rest = rest[n:]
		for len(run) > 0 && result == goOn && w.halt == running {
			result, run = w.statement(run[0].stmt), run[1:]
		}
		if len(run) == 0 || result != unsure || w.halt != running {
			continue
		}
		if op == syntax.AndStmt && len(run) == 1 && len(rest) == 1 && cannotFail(run[0].stmt) {
			return w.either( // test && a=1 || a=2
				func() status { return w.statement(run[0].stmt) },
				func() status { return w.statement(rest[0].stmt) })
		}
		w.maybe(func() status { return w.untilStopped(run, goOn) })
	}
	return result
}

// untilStopped follows operands of which each runs only if the one before it
// ended with goOn.
func (w *walker) untilStopped(operands []operand, goOn status) status {
	doubt := -1
	for i, operand := range operands {
		result := w.statement(operand.stmt)
		if result == goOn.not() || w.halt != running {
			break
		}
		if result == unsure && doubt < 0 && i < len(operands)-1 {
			doubt = w.store.mark()
		}
	}
	if doubt >= 0 {
		w.store.weaken(doubt)
		if w.halt != running { // it may have stopped before the halt
			w.halt, w.jump = running, min(w.jump, doubt)
		}
	}
	return unsure
}

// cannotFail reports whether a statement only assigns, with no substitution.
func cannotFail(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 0 && len(stmt.Redirs) == 0 && !stmt.Negated && !substitutes(call)
}

func (w *walker) ifClause(clause *syntax.IfClause) status {
	f := w.fork()
	for ; clause != nil && w.halt == running; clause = clause.Else {
		result := w.list(clause.Cond) // an else has none, and so succeeds
		if result == success && f.count == 0 {
			return w.list(clause.Then)
		}
		if f.count == 0 {
			f = w.fork()
		}
		if result != failure {
			f.add(func() status { return w.list(clause.Then) })
		}
		if result == success {
			return f.join()
		}
	}
	if f.count == 0 {
		return success
	}
	w.halt = running
	f.add(func() status { return success })
	return f.join()
}

func (w *walker) caseClause(clause *syntax.CaseClause) status {
	subject := w.word(clause.Word)
	var possible []int
	certain := false
	for i := 0; i < len(clause.Items) && !certain; i++ {
		item, result := clause.Items[i], failure
		for _, pattern := range item.Patterns {
			result = or(result, matches(w.pattern(pattern), subject))
		}
		if result != failure {
			possible = append(possible, i)
		}
		certain = result == success
	}
	if certain && len(possible) == 1 {
		return w.caseItems(clause.Items[possible[0]:])
	}
	f := w.fork()
	for _, i := range possible {
		f.add(func() status { return w.caseItems(clause.Items[i:]) })
	}
	if !certain {
		f.add(func() status { return success })
	}
	return f.join()
}

// caseItems follows the first item, and those that it may fall through to.
func (w *walker) caseItems(items []*syntax.CaseItem) status {
	result := w.list(items[0].Stmts)
	if items[0].Op == syntax.Break {
		return result
	}
	for _, item := range items[1:] {
		if w.halt == running {
			w.maybe(func() status { return w.list(item.Stmts) })
		}
	}
	return unsure
}
