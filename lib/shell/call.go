package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lua-agent-builder/lib/shell/parse"
)

// call follows a simple command.
func (w *walker) call(call *syntax.CallExpr, redirects []*syntax.Redirect) status {
	if w.skim.skips(w, call, redirects) {
		return unsure
	}
	readers := len(w.readers)
	defer w.finish(readers)
	alone := w.alone
	w.alone = false
	// The words come first, so that their substitutions are not under this command.
	args := w.fields(call.Args)
	if w.source.asSaved && slices.ContainsFunc(args, func(arg Word) bool { return arg.Is("\r") }) {
		args = withoutLoneCR(args, w.source.of(call))
	}
	if len(args) == 0 {
		for _, a := range call.Assigns {
			w.assign(a.Name.Value, w.assignment(a))
		}
		w.redirect(redirects, nil)
		if len(call.Args) == 0 && !substitutes(call) {
			return success
		}
		return unsure
	}
	values := make([]value, len(call.Assigns))
	for i, a := range call.Assigns {
		values[i] = w.assignment(a)
	}
	w.redirect(redirects, args)
	if w.top == nil {
		w.top = w.newTop(call, values, args, alone)
	}

	before := make([]change, len(values))
	for i, a := range call.Assigns {
		k := variable(a.Name.Value)
		before[i] = change{k, w.store.get(k)}
		values[i].exported = true
		w.assign(k.name, values[i])
	}
	var result status
	if len(call.Args) > 0 && plain(call.Args[0]) != "" {
		result = w.aliased(args)
	} else {
		result = w.invoke(args)
	}
	w.restore(before)
	return result
}

// withoutLoneCR drops the CR after a line's last blank. It drops all of a
// command that a CR cut off from its continuation, which the clean reading covers.
func withoutLoneCR(args []Word, written string) []Word {
	if strings.Contains(written, `\`+parse.CR) {
		return Lits(":")
	}
	return slices.DeleteFunc(args, func(arg Word) bool { return arg.Is("\r") })
}

func (w *walker) restore(changes []change) {
	for _, c := range slices.Backward(changes) {
		w.store.set(c.key, c.values...)
	}
}

func (w *walker) newTop(call *syntax.CallExpr, values []value, args []Word, alone bool) *Top {
	top := &Top{Args: args, Source: w.source.of(call), Nested: w.nested, Alone: alone && onlyQuoted(call.Args)}
	top.Substitutes = strings.ContainsAny(top.Source, "(`") && substitutes(call)
	if dirs := w.store.get(dirKey); len(dirs) == 1 {
		top.Dir, _ = dirs[0].first().Literal()
	}
	for i, a := range call.Assigns {
		top.Assigns = append(top.Assigns, Concat(Lit(a.Name.Value+"="), values[i].first()))
	}
	return top
}

// onlyQuoted reports whether words need nothing but the removal of quotes, and $HOME.
func onlyQuoted(words []*syntax.Word) bool {
	var literal func(part syntax.WordPart, quoted bool) bool
	literal = func(part syntax.WordPart, quoted bool) bool {
		switch part := part.(type) {
		case *syntax.Lit:
			return quoted || !strings.ContainsAny(part.Value, "*?[{(")
		case *syntax.SglQuoted:
			return true
		case *syntax.DblQuoted:
			return !slices.ContainsFunc(part.Parts, func(p syntax.WordPart) bool { return !literal(p, true) })
		case *syntax.ParamExp:
			size := int(part.End().Offset() - part.Pos().Offset())
			return part.Param != nil && part.Param.Value == "HOME" && (size == len("$HOME") || size == len("${HOME}"))
		}
		return false
	}
	for _, word := range words {
		if slices.ContainsFunc(word.Parts, func(p syntax.WordPart) bool { return !literal(p, false) }) {
			return false
		}
	}
	return true
}

// aliased follows a command whose name may be an alias. Whether a shell
// expands aliases depends on how it was started, so both readings count.
func (w *walker) aliased(args []Word) status {
	name := args[0].text
	alias := w.pick(key{aliasKey, name})
	if alias.state != assigned {
		return w.invoke(args)
	}
	return w.either(func() status { return w.invoke(args) }, func() status {
		saved := w.scope
		w.viaText("alias " + name)
		w.store.set(key{aliasKey, name}, value{})
		result := w.eval(Join([]Word{alias.first(), Code(args[1:])}, " "), source{})
		w.store.set(key{aliasKey, name}, alias)
		w.scope = saved
		return result
	})
}

// invoke follows a function, a builtin or a program.
func (w *walker) invoke(args []Word) status {
	f := w.pick(key{functionKey, args[0].text})
	switch {
	case f.function == nil:
		return w.builtinOrProgram(args)
	case f.process != w.process: // a child shell has it only if it was exported
		return w.either(
			func() status { return w.callFunction(args[0].text, f.function, args[1:]) },
			func() status { return w.builtinOrProgram(args) })
	}
	return w.callFunction(args[0].text, f.function, args[1:])
}

func (w *walker) builtinOrProgram(args []Word) status {
	if len(args) == 0 {
		return success
	}
	if result, ok := w.builtin(args); ok {
		return result
	}
	if w.skim == nil || !w.skim.gathering || w.captured || w.stdout != nil && w.locals != nil {
		w.start(args)
	}
	if w.FilesStay && w.findsFile(args) {
		return success
	}
	return unsure
}

// A function is a shell function's definition.
type function struct {
	body    *syntax.Stmt
	source  *source
	dialect Dialect
	inFile  bool
}

func (w *walker) declareFunction(decl *syntax.FuncDecl) {
	f := &function{decl.Body, w.source, w.dialect, w.inFile}
	names := decl.Names
	if decl.Name != nil {
		names = []*syntax.Lit{decl.Name}
	}
	for _, name := range names {
		if current := w.store.get(key{functionKey, name.Value}); len(current) == 1 && current[0].function != nil &&
			current[0].function.body == f.body {
			continue // a loop has come round to it again
		}
		w.store.set(key{functionKey, name.Value}, value{state: assigned, function: f, process: w.process})
	}
	if len(names) == 0 { // zsh runs an anonymous function at once
		w.callFunction("function", f, []Word{UnknownWords("$@")})
	}
}

func (w *walker) callFunction(name string, f *function, args []Word) status {
	if w.skim != nil {
		w.print(w.skim.note(w, name, f, args))
		return unsure
	}
	result := unsure
	w.intoOwnFiles(func() {
		w.enter(name+"()", args, func(args []Word) { result = w.inFunction(name, f, array(args)) })
	})
	return result
}

// inFunction follows a function whose arguments are any one of params.
func (w *walker) inFunction(name string, f *function, params ...value) (result status) {
	w.descend()
	defer w.ascend()
	saved, jump := w.scope, w.jump
	locals := []change{{paramsKey, w.store.get(paramsKey)}}
	w.viaText(name + "()")
	w.source, w.dialect, w.inFile, w.locals = f.source, f.dialect, w.inFile || f.inFile, &locals
	w.store.set(paramsKey, params...)
	w.jump = noJump
	w.landing(func() { result = w.functionBody(f) })
	if w.jump != noJump {
		result = unsure
	}
	if w.halt != exiting {
		w.halt = running
	}
	w.restore(locals)
	w.scope, w.jump = saved, jump
	return result
}

// functionBody follows a function on the budget of the file that defines it.
func (w *walker) functionBody(f *function) (result status) {
	if f.source == w.owner || !f.source.separate || w.skim != nil {
		return w.statement(f.body)
	}
	w.onBudgetOf(f.source, func() {
		if !w.exactly(w.exactSteps(f.source.script), func() { result = w.statement(f.body) }) {
			w.skimOrSalvage([]*syntax.Stmt{f.body})
			result = unsure
		}
	})
	return result
}
