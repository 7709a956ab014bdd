package spawns

import "lua-agent-builder/lib/shell"

// A span is a run of tokens.
type span struct{ from, to int }

// A binding is one way in which a name gets a value.
type binding struct {
	how bindingKind
	// spans holds one expression, or a call's arguments if it gathers them.
	spans []span
}

type bindingKind uint8

const (
	assigned bindingKind = iota
	iterated             // each item of the expression
	gathered             // a list of the arguments
	added                // to the name's other values
)

type scanner struct {
	vocabulary
	language Language
	source   string
	tokens   []token
	args     []shell.Word
	spend    func(int)

	bindings map[string][]binding
	// aliases are names for a spawner, patterns for a regular expression and
	// objects for a set of options.
	aliases, patterns, objects map[string]bool
	// definitions marks the tokens that name a function where it is defined.
	definitions map[int]bool
	// evaluating holds the names being worked out, so that a cycle ends.
	evaluating    map[string]bool
	depth         int
	line, counted int
}

func (s *scanner) is(i int, written string) bool {
	return 0 <= i && i < len(s.tokens) && s.tokens[i].kind <= name && s.tokens[i].text == written
}

// after returns the index past a token, or past the brackets that it opens.
func (s *scanner) after(i int) int { return max(i, s.tokens[i].mate) + 1 }

func (s *scanner) endsStatement(i int) bool {
	return s.is(i, ";") || s.is(i, "}") || s.is(i, "\n") && !s.is(i-1, "+") && !s.is(i-1, "=") && !s.is(i-1, ",") &&
		!s.is(i+1, "+") && !s.is(i+1, ".")
}

// expression returns the tokens from i to the end of their statement or brackets.
func (s *scanner) expression(i int) span {
	end := i
	for end < len(s.tokens) && !s.endsStatement(end) && !s.is(end, ")") && !s.is(end, "]") && !s.is(end, ",") {
		s.spend(0)
		end = s.after(end)
	}
	return span{min(i, len(s.tokens)), min(end, len(s.tokens))}
}

// split cuts a span at any of the listed tokens that is outside brackets.
func (s *scanner) split(whole span, separators string) []span {
	var parts []span
	whole.to = min(whole.to, len(s.tokens))
	from := whole.from
	for i := from; i <= whole.to; {
		if i < whole.to && (s.tokens[i].kind > name || !listed(separators, s.tokens[i].text)) {
			i = min(s.after(i), whole.to)
			continue
		}
		for from < i && s.is(from, "\n") {
			from++
		}
		if from < i {
			parts = append(parts, span{from, i})
		}
		i++
		from = i
	}
	return parts
}

// arguments returns those of the call whose name is at i.
func (s *scanner) arguments(i int) []span {
	switch {
	case i+1 == len(s.tokens):
		return nil
	case s.is(i+1, "("):
		return s.split(span{i + 2, s.tokens[i+1].mate}, ",")
	case s.language == Python, s.language == JavaScript && s.tokens[i+1].kind != text:
		return nil
	case s.language == JavaScript || s.language == Lua:
		return []span{{i + 1, i + 2}}
	}
	var args []span // a call without brackets
	for from := i + 1; from < len(s.tokens); {
		arg := s.expression(from)
		if parts := s.split(arg, "or and if unless || && | > do"); len(parts) > 0 {
			args = append(args, parts[0])
		}
		if !s.is(arg.to, ",") {
			break
		}
		from = arg.to + 1
	}
	return args
}

// receiver returns the expression whose method is named at i.
func (s *scanner) receiver(i int) span {
	from := i
	for from > 1 && s.is(from-1, ".") {
		s.spend(0)
		if from = min(from-2, s.tokens[from-2].mate); s.is(from, "(") && from > 0 && s.tokens[from-1].kind == name {
			from--
		}
	}
	return span{from, i - 1}
}

// bind finds what every name may stand for.
func (s *scanner) bind() {
	s.bindings, s.definitions, s.evaluating = map[string][]binding{}, map[int]bool{}, map[string]bool{}
	s.aliases, s.patterns, s.objects = map[string]bool{}, map[string]bool{}, map[string]bool{}
	functions := map[string][]span{}
	for i, t := range s.tokens {
		if t.kind != name {
			continue
		}
		note := func(name string, how bindingKind, value span) {
			s.bindings[name] = append(s.bindings[name], binding{how, []span{value}})
		}
		switch {
		case (s.is(i-1, "def") || s.is(i-1, "function")) && s.is(i+1, "("):
			s.definitions[i], functions[t.text] = true, s.arguments(i)
		case s.is(i+1, "=") && !s.is(i-1, ".") && (s.language != Python || !s.is(i-1, ",") && !s.is(i-1, "(")):
			if parameters, ok := s.functionAt(i + 2); ok {
				functions[t.text] = parameters
			} else {
				s.assign(t.text, s.expression(i+2))
			}
		case s.is(i+1, "+=") || s.is(i+1, ".="):
			note(t.text, added, s.expression(i+2))
		case s.is(i+1, ".") && (s.is(i+2, "push") || s.is(i+2, "append") || s.is(i+2, "extend")):
			s.bindings[t.text] = append(s.bindings[t.text], binding{added, s.arguments(i + 2)})
		case (s.is(i+1, "of") || s.is(i+1, "in")) && (s.is(i-1, "for") || s.is(i-3, "for")):
			if list := s.split(s.expression(i+2), ": if do"); len(list) > 0 {
				note(t.text, iterated, list[0])
			}
		case (t.text == "forEach" || t.text == "map") && s.is(i-1, ".") && s.is(i+1, "(") && i > 1:
			if parameters, ok := s.functionAt(i + 2); ok && len(parameters) > 0 {
				note(s.tokens[parameters[0].from].text, iterated, span{min(i-2, s.tokens[i-2].mate), i - 1})
			}
		case listed(s.spawners, t.text) && (s.is(i+1, "as") || s.is(i+1, ":")) && i+2 < len(s.tokens) &&
			s.tokens[i+2].kind == name:
			s.aliases[s.tokens[i+2].text] = true
		}
	}
	for i, t := range s.tokens {
		if parameters := functions[t.text]; t.kind == name && parameters != nil && !s.definitions[i] && s.is(i+1, "(") {
			s.pass(parameters, s.arguments(i))
		}
	}
}

// functionAt returns the parameters of a function value that starts at i.
func (s *scanner) functionAt(i int) ([]span, bool) {
	if s.is(i, "async") {
		i++
	}
	switch {
	case s.is(i, "function"):
		return s.arguments(i), true
	case s.is(i, "lambda"):
		if head := s.split(s.expression(i+1), ":"); len(head) > 0 {
			return head[:1], true
		}
	case s.is(i, "(") && s.is(s.after(i), "=>"):
		return s.arguments(i - 1), true
	case s.is(i+1, "=>"):
		return []span{{i, i + 1}}, true
	}
	return nil, false
}

func (s *scanner) assign(variable string, value span) {
	if value.from == value.to {
		return
	}
	last := value.to - 1
	if s.is(last, ")") && last > 1 && s.is(s.tokens[last].mate-1, "promisify") {
		last--
	}
	switch {
	case s.tokens[last].kind == name && listed(s.spawners, s.tokens[last].text):
		s.aliases[variable] = true
	case s.tokens[value.from].kind == pattern || s.is(value.from+1, "RegExp"):
		s.patterns[variable] = true
	case s.is(value.from, "{"):
		s.objects[variable] = true
	}
	s.bindings[variable] = append(s.bindings[variable], binding{assigned, []span{value}})
}

// pass binds a function's parameters to one call's arguments.
func (s *scanner) pass(parameters, args []span) {
	if len(parameters) > 0 && s.is(parameters[0].from, "self") {
		parameters = parameters[1:]
	}
	for n, parameter := range parameters {
		s.spend(0)
		if (s.is(parameter.from, "...") || s.is(parameter.from, "*")) && parameter.to > parameter.from+1 {
			name := s.tokens[parameter.from+1].text
			s.bindings[name] = append(s.bindings[name], binding{gathered, args[min(n, len(args)):]})
		} else if n < len(args) {
			name := s.tokens[parameter.from].text
			s.bindings[name] = append(s.bindings[name], binding{assigned, args[n : n+1]})
		}
	}
}
