package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lua-agent-builder/lib/shell/parse"
	"lua-agent-builder/lib/text"
)

// A skim follows statements in time that grows only with their length, for
// when following them exactly is too much work. It decides no condition, takes
// a loop's body once, and follows a function for all of its calls at once. A
// variable keeps every value that it is given. A first pass gathers those
// values, and a second reports the commands, as guesses.
type skim struct {
	gathering bool
	calls     []*skimmedCall
}

// A skimmedCall stands for all the calls of a function.
type skimmedCall struct {
	name     string
	function *function
	params   []value
	// scope is that of the last call with new arguments.
	scope scope
	// pending is set until it has been followed with all of params, and runs counts how often it was.
	pending bool
	runs    int
	// output gathers what it prints, if anything reads that.
	output *sink
}

// skimValues takes the place of MaxValues in a skim.
const skimValues = 6

// topLevel follows a script exactly for as long as that is cheap, and skims the rest.
func (w *walker) topLevel(script *script) status {
	if script.skimming { // it runs itself, and the skim in hand takes every branch
		w.printUnknown()
		return unsure
	}
	if script.costlyRuns >= maxCostlyRuns && !w.matters(script) {
		w.salvageSource(script.Stmts)
		return unsure
	}
	result := success
	for i, stmt := range script.Stmts {
		if w.halt != running {
			break
		}
		if !w.topStatement(script, stmt, &result) {
			script.skimming, script.costlyRuns = true, script.costlyRuns+1
			defer func() { script.skimming = false }()
			w.skimOrSalvage(script.Stmts[i:])
			return unsure
		}
	}
	return result
}

// topStatement follows a statement exactly, and reports whether its steps were enough. It gets more
// in a text that matters, which is asked only once the plain steps are spent.
func (w *walker) topStatement(script *script, stmt *syntax.Stmt, result *status) bool {
	left := w.granted - w.ownSteps
	withCare := func() int {
		if !w.matters(script) {
			return 0
		}
		from, to := int(stmt.Pos().Offset()), int(parse.End(stmt).Offset()) // its length earns it more
		return min(w.exactSteps(script), 2*exactStepsWithCare+from/2+left) + (to-from)/2
	}
	steps := min(exactSteps, exactSteps*3/2+left)
	if steps <= 0 {
		steps = withCare()
	}
	return steps > 0 && w.exactly(steps, func() {
		w.attempt.atMost = withCare
		*result = w.statement(stmt)
	})
}

// skimOrSalvage skims statements of the source in hand, unless it is long and nothing in it matters.
func (w *walker) skimOrSalvage(stmts []*syntax.Stmt) {
	const long = 4 << 10
	src := w.source
	if src.skimmed = true; len(src.Text) <= long || w.matters(src.script) {
		w.skimming(func() { w.list(stmts) })
		return
	}
	w.salvageSource(stmts)
}

// salvageSource salvages the source in hand, and declares the functions among some of its statements.
func (w *walker) salvageSource(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		if decl, ok := stmt.Cmd.(*syntax.FuncDecl); ok {
			w.declareFunction(decl)
		}
	}
	w.salvageWhole(w.source.name, w.source.Text)
}

func (w *walker) matters(s *script) bool {
	if s.matters == unsure {
		s.matters = statusOf(w.Observer.Cares(s.Text))
	}
	return s.matters == success
}

// exactSteps returns the budget for a statement or a call. Where one was not enough, the next is small.
func (w *walker) exactSteps(s *script) int {
	steps := exactSteps
	if w.matters(s) {
		steps = exactStepsWithCare
	}
	if s.skimmed {
		return steps / 10
	}
	return steps
}

// skimming skims the statements that follow leads to.
func (w *walker) skimming(follow func()) {
	saved, outer, most := w.scope, w.attempt, w.store.most
	defer func() { w.scope, w.attempt, w.skim, w.store.most = saved, outer, nil, most }()
	w.attempt, w.skim, w.store.most = attempt{}, &skim{}, skimValues
	w.guessed, w.alone = true, false
	start := w.scope
	for _, gathering := range [...]bool{true, false} {
		w.scope, w.skim.gathering = start, gathering
		for _, call := range w.skim.calls {
			call.pending, call.runs = true, 0
		}
		w.maybe(func() status {
			follow()
			w.skim.followCalls(w)
			return unsure
		})
	}
}

// note notes a call, and returns what the function has printed by the time that is needed.
func (s *skim) note(w *walker, name string, f *function, args []Word) (printed stream) {
	at := slices.IndexFunc(s.calls, func(call *skimmedCall) bool { return call.function.body == f.body })
	if at < 0 {
		at, s.calls = len(s.calls), append(s.calls, &skimmedCall{name: name, function: f})
	}
	call := s.calls[at]
	isNew := !slices.ContainsFunc(call.params, array(args).same)
	if w.stdout != nil && call.output == nil {
		call.output, isNew = w.newSink(), true
	}
	printed = func() Word { return w.madeFromLines(call.output) }
	if !isNew {
		return printed
	}
	captured := call.scope.captured || w.captured
	call.pending, call.scope, call.params = true, w.scope, append(call.params, array(args))
	call.scope.stdout, call.scope.captured, call.scope.loops = call.output, captured, 0
	if len(call.params) > MaxValues {
		call.params = []value{array([]Word{anyWords(w.store.summary(call.params).first())})}
	}
	return printed
}

// followCalls follows each function that has new arguments, a few times at most, since they may call each other.
func (s *skim) followCalls(w *walker) {
	for i := 0; i < len(s.calls); i++ {
		if call := s.calls[i]; call.pending && call.runs < maxRecursion {
			call.pending, call.runs, w.scope = false, call.runs+1, call.scope
			w.intoOwnFiles(func() { w.inFunction(call.name, call.function, slices.Clone(call.params)...) })
			i = -1
		}
	}
}

// skimLoop takes a loop's body once, with each value that a round may have.
func (w *walker) skimLoop(loop syntax.Command) {
	if strings.Contains(w.source.of(loop), "shift") {
		w.readings(func() status {
			w.shift([]Word{unknownText()})
			return unsure
		})
	}
	switch loop := loop.(type) {
	case *syntax.WhileClause:
		w.list(loop.Cond)
		w.list(loop.Do)
	case *syntax.ForClause:
		w.readings(func() status {
			if iter, ok := loop.Loop.(*syntax.WordIter); ok {
				w.assignAny(iter.Name.Value, w.items(iter))
			} else {
				w.arithmetic(loop.Loop)
			}
			return unsure
		})
		w.list(loop.Do)
	}
}

// skimCase takes each item of a case.
func (w *walker) skimCase(clause *syntax.CaseClause) {
	w.readings(func() status {
		if substitutes(clause.Word) {
			w.word(clause.Word)
		}
		return unsure
	})
	for _, item := range clause.Items {
		w.maybe(func() status { return w.list(item.Stmts) })
	}
}

// skips reports whether a skim can leave out a command: one that only decides
// what runs next or prints to no reader, and in the first pass any program.
func (s *skim) skips(w *walker, call *syntax.CallExpr, redirects []*syntax.Redirect) bool {
	if s == nil || len(call.Args) == 0 {
		return false
	}
	name, opens := call.Args[0].Lit(), false
	for _, r := range redirects {
		opens = opens || r.Op != syntax.DplOut && r.Word.Lit() != "/dev/null"
	}
	switch {
	case opens && !s.gathering, w.store.values[key{functionKey, name}] != nil:
		return false
	case text.Listed("[ test exit return break continue :", name):
	case name == "echo" || name == "printf" && len(call.Args) > 1 && call.Args[1].Lit() != "-v":
		if w.stdout != nil {
			return false
		}
	case !s.gathering || w.captured || name != "" && w.program(name).Role != Inert || name == "printf":
		return false
	}
	written := w.source.of(call)
	assigns := strings.Contains(written, "${") && strings.Contains(written, "=") // as in ${NAME:=value}
	return !assigns && (!strings.ContainsAny(written, "(`") || !substitutes(call))
}

// skimBranches takes the parts of an if or a list one after the other, and reports
// whether it could: a change of folder or of arguments needs its branch.
func (w *walker) skimBranches(cmd syntax.Command) bool {
	if w.skim == nil || w.stdout != nil {
		return false
	}
	written := w.source.of(cmd)
	for _, builtin := range [...]string{"cd ", "pushd ", "set ", "shift"} {
		if strings.Contains(written, builtin) {
			return false
		}
	}
	switch cmd := cmd.(type) {
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			w.list(cmd.Cond)
			w.list(cmd.Then)
		}
	case *syntax.BinaryCmd:
		for _, operand := range flatten(cmd) {
			w.statement(operand.stmt)
		}
	}
	return true
}
