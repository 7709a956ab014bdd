package spawns

import (
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/shell"
)

// A value is a string, as one word, or a list of strings.
type value struct {
	words []shell.Word
	list  bool
	// rows holds the items of a list whose items may be lists.
	rows []value
}

// maxValues is how many values an expression may have. A script may well run a
// hundred different commands through one function.
const maxValues = 256

func one(word shell.Word) []value { return []value{{words: []shell.Word{word}}} }

func unknown() []value { return one(shell.Unknown("")) }

func (v value) text() shell.Word { return shell.Join(v.words, " ") }

// only returns the text of the one value that there is, or else unknown text.
func only(values []value) shell.Word {
	if len(values) != 1 {
		return shell.Unknown("")
	}
	return values[0].text()
}

func concat(a, b value) value { return one(shell.Concat(a.text(), b.text()))[0] }

// extend joins lists. Unknown text in place of a list may be any number of words.
func extend(a, b value) value {
	return value{words: slices.Concat(a.words, b.words), list: true}
}

func plus(a, b value) value {
	if a.list || b.list {
		return extend(spread(a), spread(b))
	}
	return concat(a, b)
}

func spread(v value) value {
	if !v.list && len(v.words) == 1 && v.words[0].Text("") == "" && !v.words[0].Known() {
		return value{words: []shell.Word{shell.UnknownWords("")}, list: true}
	}
	return v
}

func (s *scanner) product(as, bs []value, combine func(a, b value) value) []value {
	var values []value
	for _, a := range as {
		for _, b := range bs {
			v := combine(a, b)
			s.spend(len(v.text().Prefix()) + 16*len(v.words))
			values = append(values, v)
		}
	}
	return limited(values)
}

// limited turns the values past the limit into unknown text made from them.
func limited(values []value) []value {
	if len(values) <= maxValues {
		return values
	}
	var rest []shell.Word
	for _, v := range values[maxValues-1:] {
		rest = append(rest, v.text())
	}
	return append(values[:maxValues-1], one(shell.MadeFrom(shell.Join(rest, "\n")))...)
}

// evaluate returns the values that an expression may have. There is always one.
func (s *scanner) evaluate(e span) []value {
	const maxDepth = 48
	if s.spend(0); e.from >= e.to || s.depth == maxDepth {
		return unknown()
	}
	s.depth++
	defer func() { s.depth-- }()
	if s.is(e.from+1, "=") { // a named argument
		e.from += 2
	}
	if options := s.split(e, "? : || ?? or if else"); len(options) > 1 {
		var values []value
		for _, option := range options {
			if !s.is(option.to, "?") && !s.is(option.from-1, "if") { // not the condition
				values = append(values, s.evaluate(option)...)
			}
		}
		if len(values) > 0 {
			return limited(values)
		}
	}
	var values []value
	for i := e.from; i < e.to; {
		operator := ""
		if t := s.tokens[i]; t.kind == symbol && listed("+ . .. % /", t.text) || s.is(i, "\n") || s.is(i, "await") {
			operator = t.text
			if i++; i == e.to {
				break
			}
		}
		var term []value
		term, i = s.term(i, e.to)
		switch {
		case values == nil:
			values = term
		case operator == "%":
			values = s.product(values, term, func(format, args value) value { return fill(format, args, "%s", "%d") })
		case operator == "/":
			values = s.product(values, term, joinPath)
		default:
			values = s.product(values, term, plus)
		}
	}
	if values == nil {
		return unknown()
	}
	return values
}

func joinPath(a, b value) value {
	return one(shell.Join([]shell.Word{a.text(), b.text()}, "/"))[0]
}

// fill puts arguments in place of a format's marks.
func fill(format, args value, mark, other string) value {
	marks := strings.NewReplacer(other, mark, "%r", "'%s'", "%q", "'%s'", "{!r}", "'{}'")
	pieces := format.text().Edit(marks.Replace).Split(mark)
	filled := pieces[:1:1]
	for n, piece := range pieces[1:] {
		arg := shell.Unknown("")
		if n < len(args.words) {
			arg = args.words[n]
		}
		filled = append(filled, arg, piece)
	}
	return one(shell.Concat(filled...))[0]
}

// term works out one operand with its calls and subscripts, and returns where it ends.
func (s *scanner) term(i, end int) ([]value, int) {
	t, values := s.tokens[i], unknown()
	switch {
	case t.kind == text || t.kind == command:
		values = s.interpolate(t)
	case (s.is(i, "...") || s.is(i, "*")) && i+1 < end:
		values, i = s.term(i+1, end)
		return s.product(values, []value{{list: true}}, plus), i
	case s.is(i, "[") || s.is(i, "("):
		items := s.split(span{i + 1, t.mate}, ",")
		if values = s.list(items); s.is(i, "(") && len(items) == 1 && !s.is(t.mate-1, ",") {
			values = s.evaluate(items[0])
		}
	case t.kind == name && s.is(i+1, "(") && s.language != Awk || s.is(i, "sprintf"):
		return s.postfix(s.method(unknown(), i), s.after(min(i+1, end-1)), end)
	case t.kind == name:
		values = s.variable(t.text)
	}
	return s.postfix(values, s.after(i), end)
}

func (s *scanner) postfix(values []value, i, end int) ([]value, int) {
	for i < end {
		switch {
		case s.is(i, "[") && s.language != Awk:
			values, i = s.subscript(values, span{i + 1, s.tokens[i].mate}), s.after(i)
		case !s.is(i, ".") || s.language == Perl || i+1 == end:
			return values, i
		case s.is(i+2, "("):
			values, i = s.method(values, i+1), s.after(i+2)
		case s.is(i+1, "argv"):
			own := shell.Lits("node", "script")
			if s.language == Python {
				own = own[1:]
			}
			values, i = []value{{words: slices.Concat(own, s.args), list: true}}, i+2
		case listed(quotingMethods, s.tokens[i+1].text):
			values, i = s.quoted(values), i+2
		case s.is(i+1, "execPath"):
			values, i = one(shell.Lit("node")), i+2
		case s.is(i+1, "executable"):
			values, i = one(shell.Lit("python")), i+2
		default:
			values, i = unknown(), i+2
		}
	}
	return values, i
}

func (s *scanner) list(items []span) []value {
	values := []value{{list: true}}
	var rows []value
	for _, item := range items {
		options := s.evaluate(item)
		values, rows = s.product(values, options, extend), append(rows, options...)
	}
	for i := range values {
		values[i].rows = rows
	}
	return values
}

// subscript works out list[n] and list[n:].
func (s *scanner) subscript(values []value, index span) []value {
	n, err := 0, strconv.ErrSyntax
	if index.from < min(index.to, len(s.tokens)) {
		n, err = strconv.Atoi(s.tokens[index.from].text)
	}
	if err != nil || len(values) != 1 || !values[0].list || n > len(values[0].words) ||
		slices.ContainsFunc(values[0].words[:n], shell.Word.Splits) {
		return unknown()
	}
	if rest := values[0].words[n:]; s.is(index.from+1, ":") || s.is(index.from-2, "slice") {
		return []value{{words: rest, list: true}}
	} else if len(rest) > 0 {
		return one(rest[0])
	}
	return one(shell.Word{})
}

// The functions and methods that make words of a shell from text.
const (
	quoters        = "quote escape shellescape shellEscape shellQuote escapeshellarg quotemeta list2cmdline repr"
	quotingMethods = "shellescape shelljoin inspect"
)

func (s *scanner) quoted(values []value) []value {
	return s.product(values, unknown(), func(v, _ value) value { return one(shell.Code(v.words))[0] })
}

// doubleQuoted writes text as JSON does, within which a shell still expands $.
func doubleQuoted(text shell.Word) shell.Word {
	return text.Edit(func(s string) string { return `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(s) + `"` })
}

// method works out the call whose name is at i, on a receiver.
func (s *scanner) method(receiver []value, i int) []value {
	args := s.arguments(i)
	onModule := s.is(i-2, "path") || s.is(i-2, "shlex") || !s.is(i-1, ".")
	switch callee := s.tokens[i].text; {
	case callee == "split":
		if onModule && len(args) > 0 {
			receiver = s.evaluate(args[0])
		}
		return s.product(receiver, unknown(), func(v, _ value) value {
			return value{words: v.text().Edit(strings.NewReplacer(`"`, "", "'", "").Replace).Fields(), list: true}
		})
	case listed(quoters, callee) && len(args) > 0 || callee == "join" && s.is(i-2, "shlex") && len(args) == 1:
		return s.quoted(s.evaluate(args[0]))
	case listed(quotingMethods, callee):
		return s.quoted(receiver)
	case listed("stringify dumps", callee) && len(args) > 0:
		return s.product(s.evaluate(args[0]), unknown(), func(v, _ value) value {
			return one(doubleQuoted(v.text()))[0]
		})
	case listed("join resolve Path", callee) && onModule && len(args) > 0:
		path := s.evaluate(args[0])
		for _, arg := range args[1:] {
			path = s.product(path, s.evaluate(arg), joinPath)
		}
		return path
	case callee == "join" && len(args) == 1:
		return s.product(receiver, s.evaluate(args[0]), func(list, separator value) value {
			if s.language == Python {
				list, separator = separator, list
			}
			return one(shell.Join(list.words, separator.text().Text("")))[0]
		})
	case callee == "format":
		return s.product(receiver, s.list(args), func(format, args value) value {
			return fill(format, args, "{}", "{0}")
		})
	case callee == "sprintf" && len(args) > 0:
		return s.product(s.evaluate(args[0]), s.list(args[1:]), func(format, args value) value {
			return fill(format, args, "%s", "%d")
		})
	case callee == "concat":
		return s.product(receiver, s.list(args), plus)
	case callee == "slice" && len(args) == 1:
		return s.subscript(receiver, args[0])
	case listed("trim strip filter toString", callee):
		return receiver
	case listed("homedir home", callee):
		return one(shell.Lit("~"))
	case listed("str String list expanduser which", callee) && len(args) > 0:
		return s.evaluate(args[0])
	case callee == "expanduser":
		return receiver
	case listed("get getenv", callee) && len(args) == 2: // a variable of the environment, with a default
		return append(unknown(), s.evaluate(args[1])...)
	}
	return unknown()
}

func (s *scanner) variable(name string) []value {
	if name == "@ARGV" || name == "ARGV" {
		return []value{{words: s.args, list: true}}
	}
	if _, err := strconv.Atoi(name); err == nil {
		return one(shell.Lit(name))
	}
	if s.evaluating[name] {
		return unknown()
	}
	s.evaluating[name] = true
	defer delete(s.evaluating, name)
	var values []value
	for _, b := range s.bindings[name] {
		switch b.how {
		case assigned:
			values = append(values, s.evaluate(b.spans[0])...)
		case gathered:
			values = append(values, s.list(b.spans)...)
		case iterated:
			for _, list := range s.evaluate(b.spans[0]) {
				values = append(values, items(list)...)
			}
		case added:
			more := s.list(b.spans)
			values = append(values, s.product(values, more, func(a, b value) value {
				b.list = a.list
				return plus(a, b)
			})...)
		}
		values = limited(values)
	}
	if values == nil {
		return unknown()
	}
	return values
}

func items(list value) []value {
	if !list.list {
		return unknown()
	}
	if list.rows != nil {
		return list.rows
	}
	var values []value
	for _, word := range list.words {
		values = append(values, one(word)...)
	}
	return values
}
