package recipes

import (
	"cmp"
	"runtime"
	"strconv"
	"strings"

	"lua-agent-builder/lib/shell/document"
)

type node = document.Node

func scalar(text string) *node { return &node{Text: text} }

// A template is text in the language of Go's text/template, as task uses it.
// That package cannot take unknown values, and is too large for a hook.
type template struct {
	*reading
	variables map[string]*node
	dot       *node
	rest      string
	out       strings.Builder
	depth     int
}

// render returns a text with its actions carried out.
func (r *reading) render(text string, variables map[string]*node) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	t := template{reading: r, variables: variables, rest: text}
	for t.rest != "" {
		t.block(true)
	}
	return t.out.String()
}

// block reads up to an else or an end, and returns that action. It prints only if it is active.
func (t *template) block(active bool) (closing string) {
	if t.depth++; t.depth > maxNesting {
		t.out.WriteString(Unknown)
		t.rest = ""
	}
	defer func() { t.depth-- }()
	for t.rest != "" {
		text, action, found := strings.Cut(t.rest, "{{")
		action, t.rest, _ = strings.Cut(action, "}}")
		if rest, trims := strings.CutPrefix(action, "- "); trims {
			text, action = strings.TrimRight(text, " \t\r\n"), rest
		}
		if rest, trims := strings.CutSuffix(action, " -"); trims {
			t.rest, action = strings.TrimLeft(t.rest, " \t\r\n"), rest
		}
		if t.Spend(len(text)); active {
			t.out.WriteString(text)
		}
		switch keyword, rest := firstWord(action); {
		case !found, strings.HasPrefix(keyword, "/*"):
		case keyword == "else" || keyword == "end":
			return strings.TrimSpace(action)
		case keyword == "if" || keyword == "with":
			t.conditional(keyword, rest, active)
		case keyword == "range":
			t.loop(rest, active)
		case !active:
		case strings.HasPrefix(keyword, "$") && (strings.HasPrefix(rest, ":=") || strings.HasPrefix(rest, "=")):
			t.variables[keyword] = t.evaluate(strings.TrimLeft(rest, ":="))
		default:
			printed := t.text(t.evaluate(action))
			t.Spend(len(printed))
			t.out.WriteString(printed)
		}
	}
	return ""
}

func (t *template) conditional(keyword, condition string, active bool) {
	dot := t.dot
	for {
		holds := active
		if active && condition != "" {
			value := t.evaluate(condition)
			if holds = t.isTrue(value, condition); holds && keyword == "with" {
				t.dot = value
			}
		}
		closing, isElse := strings.CutPrefix(t.block(holds), "else")
		if t.dot = dot; !isElse {
			return
		}
		keyword, condition = firstWord(closing)
		active = active && !holds
	}
}

func (t *template) loop(header string, active bool) {
	names, list, declares := strings.Cut(header, ":=")
	if !declares {
		names, list = "", header
	}
	var items []*node
	if active {
		value := t.evaluate(list)
		if items = value.Items; value.Kind == document.Scalar && value.Text != "" {
			items = []*node{scalar(Unknown)}
		}
	}
	body, dot := t.rest, t.dot
	for _, item := range items {
		t.dot, t.variables[strings.TrimSpace(names[strings.IndexByte(names, ',')+1:])] = item, item
		t.block(true)
		t.rest = body
	}
	if t.dot = dot; t.block(false) == "else" {
		t.block(active && len(items) == 0)
	}
}

// no is the value false, as against the text "false", which is true.
var no = &node{Text: "false"}

func truth(holds bool) *node {
	if holds {
		return scalar("true")
	}
	return no
}

func (t *template) isTrue(value *node, question string) bool {
	if value.Text == Unknown || value.Text == "false" && value != no { // YAML's false and "false" look alike here
		return t.decide(question)
	}
	return value != no && (value.Text != "" || len(value.Items) > 0)
}

func (t *template) text(value *node) string {
	if value.Kind != document.Scalar {
		return t.transform("", strings.Join(value.Strings(), " "), "", "")
	}
	return value.Text
}

func (t *template) evaluate(pipeline string) *node {
	s := scanner{rest: pipeline, open: 1}
	return t.pipeline(&s)
}

func (t *template) pipeline(s *scanner) *node {
	var piped []*node
	for {
		start, name := s.rest, ""
		if s.skip(); s.rest != "" && 'A' <= s.rest[0] && isNameRune(rune(s.rest[0])) {
			name = s.name()
		}
		var args []*node
		for !s.failed && !s.sees("|") && !s.sees(")") && s.rest != "" {
			args = append(args, t.operand(s))
		}
		value := scalar(Unknown)
		if name != "" {
			value = t.function(name, append(args, piped...), start[:len(start)-len(s.rest)])
		} else if len(args) == 1 {
			value = args[0]
		}
		if piped = []*node{value}; !s.take("|") {
			return value
		}
	}
}

func (t *template) operand(s *scanner) *node {
	if s.nesting++; s.nesting > maxNesting {
		s.failed = true
	}
	defer func() { s.nesting-- }()
	switch {
	case s.take("("):
		value := t.pipeline(s)
		s.expect(")")
		return value
	case s.sees(`"`), s.sees("`"):
		return scalar(s.quoted())
	}
	end := strings.IndexAny(s.rest+" ", " \t\n|()")
	word := s.rest[:end]
	s.rest, s.failed = s.rest[end:], s.failed || word == ""
	if _, err := strconv.Atoi(word); err == nil {
		return scalar(word)
	}
	path := strings.Split(strings.TrimSuffix(word, "."), ".")
	value := t.dot
	switch {
	case path[0] == "$" || path[0] == "" && t.dot == nil:
		if path = path[1:]; len(path) == 0 {
			return scalar(Unknown)
		}
		value = t.variable(path[0])
	case strings.HasPrefix(word, "$"):
		value = t.variables[path[0]]
	case path[0] != "":
		return t.function(word, nil, word)
	}
	return cmp.Or(value.Get(path[1:]...), scalar(Unknown))
}

func (t *template) variable(name string) *node {
	if value := t.variables[name]; value != nil {
		return value
	}
	if value, ok := t.Getenv(name); ok {
		return scalar(value)
	}
	return scalar(Unknown)
}

func (t *template) function(name string, args []*node, question string) *node {
	switch name {
	case "true", "false":
		return truth(name == "true")
	case "OS":
		return scalar(runtime.GOOS)
	case "exeExt":
		return scalar("")
	case "list":
		return &node{Kind: document.List, Items: args}
	}
	if len(args) == 0 {
		return scalar(Unknown)
	}
	first, last := args[0], args[len(args)-1]
	switch name {
	case "default":
		if last.Text == "false" || t.isTrue(last, question) {
			return last
		}
		return first
	case "and", "or", "coalesce":
		for i, arg := range args[:len(args)-1] {
			if t.isTrue(arg, question+strconv.Itoa(i)) != (name == "and") {
				return arg
			}
		}
		return last
	case "not", "empty":
		return truth(!t.isTrue(first, question))
	case "eq", "ne":
		same := false
		for _, other := range args[1:] {
			same = same || t.equal(first.Text, other.Text, question+other.Text)
		}
		return truth(same == (name == "eq"))
	case "ternary":
		if len(args) == 3 && !t.isTrue(last, question) {
			return args[1]
		}
		return first
	case "index", "get":
		if at, err := strconv.Atoi(last.Text); err == nil && first.Is(document.List) && 0 <= at &&
			at < len(first.Items) {
			return first.Items[at]
		}
		return cmp.Or(first.Get(last.Text), scalar(Unknown))
	case "join":
		t.Spend(len(last.Items) * len(first.Text))
		return scalar(strings.Join(last.Strings(), first.Text))
	case "splitList":
		return listOf(strings.Split(last.Text, cmp.Or(first.Text, " ")))
	case "printf":
		format := strings.ReplaceAll(first.Text, "%v", "%s")
		for _, arg := range args[1:] {
			format = strings.Replace(format, "%s", t.text(arg), 1)
		}
		return scalar(format)
	case "env":
		return t.variable(first.Text)
	case "toSlash", "fromSlash", "toString":
		return last
	}
	return scalar(t.transform(name, t.text(last), first.Text, args[min(1, len(args)-1)].Text))
}

func listOf(texts []string) *node {
	list := &node{Kind: document.List}
	for _, text := range texts {
		list.Items = append(list.Items, scalar(text))
	}
	return list
}
