package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parameter adds a $name or ${...}.
func (b *builder) parameter(p *syntax.ParamExp, quoted bool) {
	w := b.w
	w.descend()
	defer w.ascend()
	v, each := w.subject(p)
	if p.Exp != nil && p.Exp.Op >= syntax.AlternateUnset && p.Exp.Op <= syntax.AssignUnsetOrNull {
		var done bool
		if v, done = b.conditional(p, v, quoted); done {
			return
		}
	}
	if v.state == inherited {
		v.words = []Word{{text: hole, splits: each}}
	}
	words := w.transform(p, v.words, each)
	split := !quoted
	if p.Split == syntax.OptOn || p.Flags != nil && strings.ContainsAny(p.Flags.Value, "zfw") {
		split = true
	} else if split && w.dialect == Zsh && slices.ContainsFunc(words, hasBlank) {
		// zsh does not split, but nothing says for certain that it is zsh.
		i, _ := w.choose(2)
		split = i == 0
	}
	if each && !p.Length || len(words) > 1 {
		b.values(words, !split)
	} else {
		b.value(Join(words, " "), !split)
	}
}

func hasBlank(word Word) bool { return strings.ContainsAny(word.text, " \t\n") }

// subject returns the value that an expansion works on, and whether each of
// its words is a field of its own.
func (w *walker) subject(p *syntax.ParamExp) (v value, each bool) {
	if p.Param == nil {
		inner := builder{w: w}
		if p.NestedParam != nil {
			inner.part(p.NestedParam, false)
			inner.endField()
		}
		return array(inner.out), true
	}
	name := p.Param.Value
	v = w.lookup(name)
	index := ""
	if p.Index != nil {
		if word, ok := p.Index.(*syntax.Word); ok {
			index = w.word(word).text
		} else {
			w.arithmetic(p.Index)
			index = hole
		}
	}
	switch all := index == "@" || index == "*"; {
	case p.Names != 0 || p.Excl && all && v.keys == nil:
		return value{}, true
	case p.Excl && all:
		return array(Lits(v.keys...)), true
	case p.Excl && v.state == assigned && v.first().Known():
		return w.lookup(v.first().text), false
	case p.Excl:
		return value{}, false
	case (name == "*" || index == "*") && v.state == assigned && !p.Length && p.Slice == nil:
		return scalar(Join(v.words, " ")), false
	case all || name == "@" || name == "*" || p.Index == nil && w.dialect == Zsh && len(v.words) > 1:
		return v, true
	case v.state != assigned:
		return v, false
	case p.Index == nil:
		return element(v.words, 0), false
	}
	return w.indexed(v, index), false
}

func (w *walker) indexed(v value, index string) value {
	if i := slices.Index(v.keys, index); i >= 0 {
		return element(v.words, i)
	}
	if i, err := strconv.Atoi(index); err == nil && v.keys == nil {
		if i < 0 {
			i += len(v.words)
		} else if w.dialect == Zsh {
			i--
		}
		return element(v.words, i)
	}
	if i, ok := w.choose(max(len(v.words), 1)); ok {
		return element(v.words, i)
	}
	return scalar(common(v.words))
}

// element returns one of some words, of which an unknown run hides the rest.
func element(words []Word, i int) value {
	for at, word := range words {
		if word.splits && at <= i {
			return scalar(MadeFrom(Join(words[at:], " ")))
		}
	}
	if i < 0 || i >= len(words) {
		return value{state: unset}
	}
	return scalar(words[i])
}

// conditional handles ${x:-y} and its kin. It reports whether it added the result.
func (b *builder) conditional(p *syntax.ParamExp, v value, quoted bool) (value, bool) {
	w, op := b.w, p.Exp.Op.String()
	missing := statusOf(v.state == unset)
	if v.state == inherited {
		missing = unsure
	} else if op[0] == ':' {
		missing = isEmpty(Join(v.words, " "))
	}
	kind := op[len(op)-1]
	if kind == '?' {
		w.word(p.Exp.Word)
		return v, false
	}
	if missing == unsure {
		i, ok := w.choose(2)
		if !ok {
			b.value(MadeFrom(Join(append(slices.Clip(v.words), w.word(p.Exp.Word)), "\n")), quoted)
			return v, true
		}
		missing = statusOf(i == 0)
	}
	switch {
	case kind == '+' && missing == success:
		b.add("", quoted)
		return v, true
	case kind != '+' && missing == failure:
		return v, false
	case kind == '=' && p.Param != nil:
		v = scalar(w.word(p.Exp.Word))
		w.assign(p.Param.Value, v)
		return v, false
	}
	b.add("", quoted)
	if p.Exp.Word != nil {
		for _, part := range p.Exp.Word.Parts {
			if lit, ok := part.(*syntax.Lit); ok && !quoted && !strings.ContainsAny(lit.Value, `\~`+holeInCode) {
				b.value(Lit(lit.Value), false) // its blanks split
			} else {
				b.parts([]syntax.WordPart{part}, quoted)
			}
		}
	}
	return v, true
}

// transform applies the operators that turn text into other text.
func (w *walker) transform(p *syntax.ParamExp, words []Word, each bool) []Word {
	edit := func(change func(string) (string, bool)) {
		changed := make([]Word, len(words))
		for i, word := range words {
			text, ok := "", word.Known()
			if ok {
				text, ok = change(word.text)
			}
			if changed[i] = Lit(text); !ok {
				changed[i] = MadeFrom(word)
				changed[i].splits = word.splits
			}
		}
		words = changed
	}
	switch {
	case p.Length || p.Width || p.IsSet:
		if each && p.Length {
			return []Word{count(words)}
		}
		return []Word{unknownText()}
	case p.Slice != nil:
		from, to, ok := w.bounds(p.Slice)
		if each && p.Param != nil && (p.Param.Value == "@" || p.Param.Value == "*") {
			words = append([]Word{w.lookup("0").first()}, words...)
		}
		switch {
		case !each:
			edit(func(s string) (string, bool) { return string(slice([]rune(s), from, to)), ok })
		case ok && count(words).Known():
			words = slice(words, from, to)
		default:
			words = []Word{anyWords(Join(words, " "))}
		}
	case p.Repl != nil:
		old, with := w.pattern(p.Repl.Orig), w.word(p.Repl.With)
		edit(func(s string) (string, bool) { return w.replace(s, old, with, p.Repl.All) })
	case p.Exp != nil && p.Exp.Op > syntax.AssignUnsetOrNull:
		pattern := w.pattern(p.Exp.Word)
		edit(func(s string) (string, bool) { return operate(p.Exp.Op, s, pattern) })
	}
	for _, modifier := range p.Modifiers {
		edit(func(s string) (string, bool) { return w.modify(s, modifier.Value) })
	}
	if p.Flags != nil {
		if flags := p.Flags.Value; len(flags) > 3 && flags[0] == 's' {
			return Join(words, " ").Split(flags[2 : len(flags)-1])
		} else if strings.Trim(flags, "zfw@Q") != "" {
			edit(func(s string) (string, bool) { return w.modify(s, flags) })
		}
	}
	return words
}

func count(words []Word) Word {
	if slices.ContainsFunc(words, Word.Splits) {
		return unknownText()
	}
	return Lit(strconv.Itoa(len(words)))
}

// bounds returns the offset and length of ${x:offset:length}.
func (w *walker) bounds(s *syntax.Slice) (offset, length int, ok bool) {
	ok, length = true, MaxText
	number := func(expr syntax.ArithmExpr, into *int) {
		if expr == nil {
			return
		}
		w.arithmetic(expr)
		n, err := strconv.Atoi(strings.TrimSpace(w.source.of(expr)))
		*into, ok = n, ok && err == nil
	}
	number(s.Offset, &offset)
	number(s.Length, &length)
	return offset, length, ok
}

func slice[T rune | Word](all []T, offset, length int) []T {
	if offset < 0 {
		offset += len(all)
	}
	all = all[max(0, min(offset, len(all))):]
	if length < 0 {
		length += len(all)
	}
	return all[:max(0, min(length, len(all)))]
}

func (w *walker) replace(s string, old, with Word, all bool) (string, bool) {
	if !old.Known() || !with.Known() || old.text == "" || strings.ContainsAny(old.text, "*?[#%") {
		return "", false
	}
	text, n := unescape(old.text, `\/`), 1
	if all {
		n = strings.Count(s, text)
	}
	w.spend(n * len(with.text))
	return strings.Replace(s, text, with.text, n), true
}

// operate applies ${x#y}, ${x%y} and the changes of case.
func operate(op syntax.ParExpOperator, s string, pattern Word) (string, bool) {
	const maxLength = 1024 // trying each cut is quadratic
	switch op {
	case syntax.UpperAll:
		return strings.ToUpper(s), pattern.Is("")
	case syntax.LowerAll:
		return strings.ToLower(s), pattern.Is("")
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		for i := 0; i <= len(s) && len(s) <= maxLength; i++ {
			cut := i
			if op == syntax.RemLargePrefix || op == syntax.RemSmallSuffix {
				cut = len(s) - i
			}
			removed, kept := s[:cut], s[cut:]
			if op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix {
				removed, kept = kept, removed
			}
			if result := matches(pattern, Lit(removed)); result != failure {
				return kept, result == success
			}
		}
		return s, len(s) <= maxLength
	}
	return "", false
}

// modify applies one of zsh's modifiers or flags.
func (w *walker) modify(s, modifier string) (string, bool) {
	switch modifier {
	case "h":
		return path.Dir(s), true
	case "t":
		return path.Base(s), true
	case "r":
		return strings.TrimSuffix(s, path.Ext(s)), true
	case "a", "A", "P":
		place := Word{text: w.place(Lit(s))}
		return place.Literal()
	case "l", "L":
		return strings.ToLower(s), true
	case "u", "U":
		return strings.ToUpper(s), true
	}
	return "", false
}
