package shell

import (
	"slices"
	"strconv"
	"strings"
)

// builtin follows a command that acts on the shell itself. Those that are
// programs too, such as echo, are in package programs.
func (w *walker) builtin(args []Word) (result status, ok bool) {
	name, rest := args[0].text, args[1:]
	switch name {
	case ":", "true":
		return success, true
	case "false":
		return failure, true
	case "test":
		return w.testCommand(rest), true
	case "[":
		return w.testCommand(rest[:max(0, len(rest)-1)]), true
	case "cd", "chdir", "pushd", "popd":
		return w.changeFolder(name, operands(rest)), true
	case "exit", "return", "break", "continue":
		return w.leave(name, rest), true
	case "eval":
		return w.evalBuiltin(rest), true
	case "source", ".":
		w.intoOwnFiles(func() { w.load(operands(rest)) })
	case "exec", "command", "builtin", "noglob", "nocorrect", "-":
		return w.precommand(name, rest), true
	case "repeat":
		w.maybe(func() status { return w.invokeAny(rest[min(1, len(rest)):]) })
	case "trap":
		if rest = operands(rest); len(rest) > 1 {
			w.followTrap(rest[0])
			w.traps = append(w.traps, rest[0])
		}
	case "alias", "hash":
		w.defineAliases(name, rest)
	case "unalias", "unset", "unfunction":
		w.forget(name, rest)
	case "export", "local", "declare", "typeset", "readonly":
		w.declareWords(name, new(string), rest)
	case "set":
		w.set(rest)
	case "shift":
		w.shift(rest)
	case "read", "mapfile", "readarray":
		w.read(name, rest)
	case "getopts":
		return w.getopts(rest), true
	case "printf":
		if len(rest) < 2 || !rest[0].Is("-v") {
			return unsure, false
		}
		out := w.newSink()
		w.apart(func() status {
			w.stdout = out
			return w.builtinOrProgram(slices.Concat(args[:1], rest[2:]))
		})
		w.assign(rest[1].text, scalar(out.text()))
	case "emulate":
		if i := slices.IndexFunc(rest, func(arg Word) bool { return arg.Is("-c") }); i >= 0 {
			w.evalBuiltin(rest[i+1:])
		}
	default:
		return unsure, false
	}
	return unsure, true
}

func (w *walker) invokeAny(args []Word) status {
	if len(args) == 0 {
		return success
	}
	return w.invoke(args)
}

// operands drops the leading options of a builtin whose options take no value.
func operands(args []Word) []Word {
	for len(args) > 0 && len(args[0].text) > 1 && args[0].text[0] == '-' {
		if args[0].Is("--") {
			return args[1:]
		}
		args = args[1:]
	}
	return args
}

func (w *walker) evalBuiltin(args []Word) status {
	if len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	}
	saved := w.scope
	defer func() { w.scope = saved }()
	w.viaText("eval")
	return w.eval(Join(args, " "), source{})
}

func (w *walker) precommand(name string, args []Word) status {
	w.descend()
	defer w.ascend()
	for len(args) > 0 && strings.HasPrefix(args[0].text, "-") {
		option := args[0].text
		args = args[1:]
		if name == "command" && strings.ContainsAny(option, "vV") {
			w.start(slices.Concat(Lits("which"), args))
			return unsure
		}
		if name == "exec" && strings.HasSuffix(option, "a") && len(args) > 0 {
			args = args[1:]
		}
	}
	switch {
	case name == "command" || name == "builtin":
		return w.builtinOrProgram(args)
	case name != "exec":
		return w.invokeAny(args)
	case len(args) > 0:
		w.invoke(args) // zsh's exec also takes a function
		if !args[0].splits {
			w.halt = exiting
		}
	}
	return unsure
}

func (w *walker) leave(name string, args []Word) status {
	switch {
	case name == "exit":
		w.halt = exiting
	case name == "return" && len(w.active) > 0:
		w.halt = returning
	case name == "return" || w.loops == 0 || len(args) > 0:
		// Out of place it does nothing, and "break 2" is taken as a possible jump.
		w.jump = min(w.jump, w.store.mark())
	case name == "break":
		w.halt = breaking
	default:
		w.halt = continuing
	}
	if len(args) == 1 && args[0].Known() && name == "return" {
		return statusOf(args[0].Is("0"))
	}
	return unsure
}

func (w *walker) changeFolder(name string, args []Word) status {
	stack := w.pick(dirStackKey).words
	to := unknownText()
	switch {
	case name == "popd" && len(stack) > 0:
		to = stack[len(stack)-1]
		w.store.set(dirStackKey, array(stack[:len(stack)-1]))
	case name == "popd":
		return unsure
	case len(args) == 0 || args[0].Is("-"):
		from := "HOME"
		if len(args) > 0 {
			from = "OLDPWD"
		}
		if v := w.lookup(from); v.state == assigned {
			to = v.first()
		}
	default:
		to = args[0]
	}
	if name == "pushd" {
		w.spend(16 * len(stack))
		w.store.set(dirStackKey, array(append(slices.Clip(stack), w.pick(dirKey).first())))
	}
	return w.chdir(to)
}

func (w *walker) defineAliases(builtin string, args []Word) {
	if builtin == "hash" && len(args) == 3 && args[0].Is("-p") {
		args = []Word{Concat(args[2], Lit("="), Code(args[1:2]))}
	}
	for _, arg := range operands(args) {
		if name, text, ok := strings.Cut(arg.text, "="); ok {
			w.store.set(key{aliasKey, name}, scalar(Word{text: text, origin: arg.origin}))
		}
	}
}

func (w *walker) forget(builtin string, args []Word) {
	kind := variableKey
	if builtin == "unalias" {
		kind = aliasKey
	} else if builtin == "unfunction" || len(args) > 0 && args[0].Is("-f") {
		kind = functionKey
	}
	for _, arg := range operands(args) {
		name, _, element := strings.Cut(arg.text, "[")
		switch function := (key{functionKey, name}); {
		case element:
			w.assign(name, scalar(anyWords(Join(w.lookup(name).words, " "))))
			continue
		case kind == variableKey && len(w.store.values[function]) > 0: // bash falls back to the function
			w.store.set(function, w.store.union(w.store.get(function), asInherited)...)
		}
		w.store.set(key{kind, name}, value{state: unset})
	}
}

func (w *walker) set(args []Word) {
	for ; len(args) > 0; args = args[1:] {
		option := args[0].text
		switch {
		case option == "--":
			w.store.set(paramsKey, array(args[1:]))
			return
		case option == "" || option[0] != '-' && option[0] != '+':
			w.store.set(paramsKey, array(args))
			return
		}
		exports, keeps := strings.Contains(option, "a"), strings.Contains(option, "C")
		if strings.HasSuffix(option, "o") && len(args) > 1 {
			args = args[1:]
			exports, keeps = exports || args[0].Is("allexport"), keeps || args[0].Is("noclobber")
		}
		if keeps && option[0] == '-' {
			w.store.set(noClobberKey, scalar(Word{}))
		} else if keeps {
			w.store.set(noClobberKey, value{})
		}
		if exports && option[0] == '-' {
			w.store.set(exportAllKey, scalar(Word{}))
		} else if exports {
			w.store.set(exportAllKey, value{})
		}
	}
}

func (w *walker) shift(args []Word) {
	params := w.params()
	least, most := 1, 1
	if len(args) > 0 {
		n, err := strconv.Atoi(args[0].text)
		if least, most = n, n; err != nil {
			least, most = 0, len(params)
		}
	}
	if run := slices.IndexFunc(params, Word.Splits); run >= 0 && run < most {
		least, most = min(least, run), min(most, len(params)) // the run may hold any number
	}
	var values []value
	for n := max(least, 0); n <= min(most, len(params), MaxValues); n++ {
		values = append(values, array(params[n:]))
	}
	if len(values) > 0 {
		w.store.set(paramsKey, w.store.union(nil, values)...)
	}
}
