package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// lookup returns a parameter's value in this reading.
func (w *walker) lookup(name string) value {
	if name == "" {
		return value{}
	}
	switch name {
	case "@", "*":
		return w.pick(paramsKey)
	case "#":
		return scalar(count(w.params()))
	case "0":
		return w.pick(zeroKey)
	case "?", "$", "!":
		return scalar(unknownText())
	case "PWD":
		return w.pick(dirKey)
	case "BASH_SOURCE":
		if w.source.path.text != "" {
			return scalar(w.source.path)
		}
	}
	if n, err := strconv.Atoi(name); err == nil {
		if params := w.pick(paramsKey); params.state == assigned {
			return element(params.words, n-1)
		}
		return value{}
	}
	v := w.pick(variable(name))
	if v.reference {
		v = w.pick(variable(v.first().text))
	}
	switch {
	case v.state == inherited && namesFolder(name) && w.Getenv(name) != "" && !w.remote:
		return scalar(Lit(w.Getenv(name)))
	case v.state == assigned && !v.exported && v.process != w.process:
		// A child shell has it only if the environment did.
		if i, _ := w.choose(2); i == 1 {
			return value{state: unset}
		}
	}
	return v
}

// namesFolder reports whether a variable is taken from the caller's environment.
func namesFolder(name string) bool {
	switch name {
	case "HOME", "USERPROFILE", "XDG_STATE_HOME", "XDG_CACHE_HOME", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR":
		return true
	}
	return false
}

func (w *walker) params() []Word {
	if params := w.pick(paramsKey); params.state == assigned {
		return params.words
	}
	return []Word{UnknownWords("$@")}
}

// assign gives a variable any one of the values. It stays exported if it was.
func (w *walker) assign(name string, values ...value) {
	isSet := func(v value) bool { return v.state == assigned }
	exported := slices.ContainsFunc(w.store.get(exportAllKey), isSet) || name == "PATH" || name == "HOME" ||
		slices.ContainsFunc(w.store.get(variable(name)), func(v value) bool { return v.exported })
	for i := range values {
		values[i].exported, values[i].process = values[i].exported || exported, w.process
	}
	var kept []value
	if w.skim != nil && name != "IFS" {
		kept = slices.DeleteFunc(slices.Clone(w.store.get(variable(name))), func(v value) bool { return !isSet(v) })
	}
	w.store.set(variable(name), w.store.union(kept, values)...)
}

func (w *walker) setenv(name string, word Word) {
	v := scalar(word)
	v.exported = true
	w.assign(name, v)
}

// assignment returns the value that NAME=..., NAME+=... or NAME[i]=... leaves.
func (w *walker) assignment(a *syntax.Assign) value {
	var old value
	if a.Append || a.Index != nil {
		if old = w.lookup(a.Name.Value); old.state == inherited && a.Array == nil && a.Index == nil {
			old = scalar(unknownText())
		}
		w.spend(len(old.words) * 16)
	}
	v := value{state: assigned, words: slices.Clone(old.words), keys: slices.Clone(old.keys)}
	switch {
	case a.Array != nil:
		for _, e := range a.Array.Elems {
			if e.Index != nil {
				w.setElement(&v, e.Index, w.word(e.Value))
			} else if e.Value != nil {
				v.words = append(v.words, w.fields([]*syntax.Word{e.Value})...)
			}
		}
		if len(v.keys) != len(v.words) {
			v.keys = nil
		}
	case a.Index != nil:
		w.setElement(&v, a.Index, w.word(a.Value))
	case len(v.words) > 0:
		v.words[0] = Concat(v.words[0], w.word(a.Value))
		w.spend(len(v.words[0].text))
	default:
		v.words = []Word{w.word(a.Value)}
	}
	return v
}

func (w *walker) setElement(v *value, index syntax.ArithmExpr, word Word) {
	subscript := hole
	if written, ok := index.(*syntax.Word); ok {
		subscript = w.word(written).text
	} else {
		w.arithmetic(index)
	}
	i, err := strconv.Atoi(subscript)
	if w.dialect == Zsh {
		i--
	}
	switch at := slices.Index(v.keys, subscript); {
	case at >= 0 && subscript != hole:
		v.words[at] = word
	case err == nil && v.keys == nil && 0 <= i && i < len(v.words):
		v.words[i] = word
	case err == nil && v.keys == nil && i == len(v.words):
		v.words = append(v.words, word)
	case len(v.keys) == len(v.words):
		v.keys, v.words = append(v.keys, subscript), append(v.words, word)
	default:
		*v = array([]Word{anyWords(Join(append(v.words, word), " "))})
	}
}

// declare follows export, local, declare and their kin.
func (w *walker) declare(clause *syntax.DeclClause) {
	var options string
	for _, a := range clause.Args {
		switch {
		case a.Name == nil:
			w.declareWords(clause.Variant.Value, &options, w.fields([]*syntax.Word{a.Value}))
		case a.Naked:
			w.declareOne(clause.Variant.Value, options, a.Name.Value, nil)
		default:
			v := w.assignment(a)
			w.declareOne(clause.Variant.Value, options, a.Name.Value, &v)
		}
	}
}

// declareWords declares from arguments that the parser did not see as assignments.
func (w *walker) declareWords(builtin string, options *string, args []Word) {
	for _, arg := range args {
		name, text, assigns := strings.Cut(arg.text, "=")
		switch {
		case strings.HasPrefix(name, "-"):
			*options += name
		case strings.Contains(name, hole):
			w.forgetAssigned(arg.origin)
			w.setenv(anyVariable, arg)
		case assigns:
			v := scalar(Word{text: text, origin: arg.origin})
			w.declareOne(builtin, *options, name, &v)
		default:
			w.declareOne(builtin, *options, name, nil)
		}
	}
}

// anyVariable stands in an Env for variables whose names are not known.
const anyVariable = "*"

func (w *walker) declareOne(builtin, options, name string, v *value) {
	if strings.ContainsAny(options, "fFp") {
		return
	}
	if w.locals != nil && builtin != "export" && builtin != "readonly" && !strings.Contains(options, "g") {
		*w.locals = append(*w.locals, change{variable(name), w.store.get(variable(name))})
		if v == nil {
			v = &value{state: unset}
		}
	}
	exports := builtin == "export" || strings.Contains(options, "x")
	if v == nil {
		if !exports {
			return
		}
		current := w.pick(variable(name))
		v = &current
	}
	v.exported = exports
	v.reference = builtin == "nameref" || builtin != "export" && strings.Contains(options, "n")
	if strings.Contains(options, "i") {
		v.words = []Word{unknownText()}
	}
	w.assign(name, *v)
}

func (w *walker) env() Env {
	env := Env{Cleared: slices.ContainsFunc(w.store.get(clearedKey), func(v value) bool { return v.state == assigned })}
	for k, values := range w.store.values {
		v := values[0]
		if len(values) > 1 {
			if !slices.ContainsFunc(values, func(v value) bool { return v.exported }) && w.Getenv(k.name) == "" {
				continue
			}
			v = w.store.summary(values)
		}
		switch {
		case k.kind != variableKey || v.state == inherited:
		case v.state == unset:
			env.Unset = append(env.Unset, k.name)
		case v.exported || w.Getenv(k.name) != "" && k.name != "OLDPWD":
			if env.Set == nil {
				env.Set = map[string]Word{}
			}
			env.Set[k.name] = v.first()
		}
	}
	slices.Sort(env.Unset)
	return env
}
