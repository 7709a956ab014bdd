package recipes

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// An expression is one of just's. op is "string", "expanded", "format", "backtick", "name",
// "call", "if" or an operator.
type expression struct {
	op, text string
	args     []*expression
}

// A scanner reads the tokens and expressions of a justfile.
type scanner struct {
	rest string
	// open counts the brackets within which a line may end, and nesting the expressions in hand.
	open, nesting int
	failed        bool
}

func (s *scanner) skip() {
	for {
		s.rest = strings.TrimLeft(s.rest, " \t")
		switch {
		case strings.HasPrefix(s.rest, "#"):
			s.rest = strings.TrimLeftFunc(s.rest, func(r rune) bool { return r != '\n' })
		case strings.HasPrefix(s.rest, "\\\n"):
			s.rest = s.rest[2:]
		case s.open > 0 && strings.HasPrefix(s.rest, "\n"):
			s.rest = s.rest[1:]
		default:
			return
		}
	}
}

func (s *scanner) sees(token string) bool {
	s.skip()
	return strings.HasPrefix(s.rest, token)
}

func (s *scanner) take(token string) bool {
	if !s.sees(token) {
		return false
	}
	s.rest = s.rest[len(token):]
	return true
}

func (s *scanner) expect(token string) { s.failed = !s.take(token) || s.failed }

func (s *scanner) atLineEnd() bool { return s.sees("\n") || s.rest == "" }

func isNameRune(r rune) bool {
	return r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func (s *scanner) name() string {
	s.skip()
	name := s.rest[:len(s.rest)-len(strings.TrimLeftFunc(s.rest, isNameRune))]
	s.rest, s.failed = s.rest[len(name):], s.failed || name == ""
	return name
}

// list reads expressions up to a closing bracket. Commas, and the names of arguments, are skipped.
func (s *scanner) list(closing string) (items []*expression) {
	s.open++
	for !s.failed && !s.take(closing) {
		items = append(items, s.expression())
		_ = s.take(",") || s.take("=")
	}
	s.open--
	return items
}

func (s *scanner) expression() *expression {
	return s.binary("||", "&&", "== != =~ !~", "+ /")
}

// binary reads operands that the operators of the first level join. Each later level binds more tightly.
func (s *scanner) binary(levels ...string) *expression {
	if len(levels) == 0 || s.failed {
		return s.value()
	}
	if s.nesting++; s.nesting > 4*maxNesting {
		s.failed = true
	}
	defer func() { s.nesting-- }()
	left := s.binary(levels[1:]...)
	for op := range strings.FieldsSeq(levels[0]) {
		if !s.failed && s.take(op) {
			return &expression{op: op, args: []*expression{left, s.binary(levels...)}}
		}
	}
	return left
}

func (s *scanner) value() *expression {
	switch {
	case s.failed, s.sees("/"): // as in / "tmp"
		return &expression{op: "string"}
	case s.take("("):
		return s.only(s.list(")"))
	case s.sees(`"`), s.sees("'"):
		return &expression{op: "string", text: s.quoted()}
	case s.sees("`"):
		return &expression{op: "backtick", text: s.quoted()}
	}
	name := s.name()
	switch quoted := strings.HasPrefix(s.rest, `"`) || strings.HasPrefix(s.rest, "'"); {
	case name == "x" && quoted:
		return &expression{op: "expanded", text: s.quoted()}
	case name == "f" && quoted:
		return &expression{op: "format", text: s.quoted()}
	case name == "if":
		return s.conditional()
	case strings.HasPrefix(s.rest, "("):
		s.rest = s.rest[1:]
		return &expression{op: "call", text: name, args: s.list(")")}
	}
	return &expression{op: "name", text: name}
}

func (s *scanner) only(items []*expression) *expression {
	if len(items) != 1 {
		s.failed = true
		return &expression{op: "string"}
	}
	return items[0]
}

func (s *scanner) conditional() *expression {
	start := s.rest
	condition := s.expression()
	e := &expression{op: "if", text: start[:len(start)-len(s.rest)]}
	s.expect("{")
	then := s.only(s.list("}"))
	s.open++
	s.expect("else")
	if s.open--; s.take("{") {
		e.args = []*expression{condition, then, s.only(s.list("}"))}
	} else {
		e.args = []*expression{condition, then, s.expression()}
	}
	return e
}

// quoted reads a string or a backtick, between single or triple marks.
func (s *scanner) quoted() string {
	mark := s.rest[:1]
	if triple := strings.Repeat(mark, 3); strings.HasPrefix(s.rest, triple) {
		mark = triple
	}
	var text strings.Builder
	for s.rest = s.rest[len(mark):]; !strings.HasPrefix(s.rest, mark); s.rest = s.rest[1:] {
		switch {
		case s.rest == "":
			s.failed = true
			return ""
		case mark[0] != '"' || s.rest[0] != '\\' || len(s.rest) == 1:
			text.WriteByte(s.rest[0])
		default:
			s.rest = s.rest[1:]
			if at := strings.IndexByte(`nrt"\`, s.rest[0]); at >= 0 {
				text.WriteByte("\n\r\t\"\\"[at])
			}
		}
	}
	if s.rest = s.rest[len(mark):]; len(mark) == 3 {
		return strings.TrimLeft(text.String(), "\n \t")
	}
	return text.String()
}

// A justScope gives names their values: a recipe's parameters, and its module's variables.
type justScope struct {
	*justRun
	module *module
	origin
	parameters map[string]string
	// step is what a backtick inherits.
	step Step
}

func (s justScope) evaluate(e *expression) string {
	value := s.compute(e)
	s.Spend(len(value))
	return value
}

func (s justScope) compute(e *expression) string {
	switch e.op {
	case "string":
		return e.text
	case "expanded":
		return expandShell(s, e.text)
	case "format":
		return s.interpolate(e.text)
	case "backtick":
		return s.shell(e.text)
	case "name":
		return s.lookup(e.text)
	case "call":
		return s.function(e)
	case "if":
		if s.holds(e.args[0], e.text) {
			return s.evaluate(e.args[1])
		}
		return s.evaluate(e.args[2])
	case "+":
		return s.evaluate(e.args[0]) + s.evaluate(e.args[1])
	case "/":
		return s.evaluate(e.args[0]) + "/" + s.evaluate(e.args[1])
	case "&&", "||":
		left := s.evaluate(e.args[0])
		if empty := left == "" || left == Unknown && !s.decide(e.args[0].text); empty == (e.op == "||") {
			return s.evaluate(e.args[1])
		}
		return left
	}
	return Unknown
}

func (s justScope) holds(condition *expression, question string) bool {
	if len(condition.args) != 2 {
		return s.decide(question)
	}
	left, right := s.evaluate(condition.args[0]), s.evaluate(condition.args[1])
	if condition.op != "==" && condition.op != "!=" {
		return s.decide(question)
	}
	return s.equal(left, right, question) == (condition.op == "==")
}

func (s justScope) shell(code string, args ...string) string {
	step := s.step
	step.Code, step.Args = code, args
	return s.Output(step)
}

// interpolate replaces each {{expression}} in a text.
func (s justScope) interpolate(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "{{")
		if out.WriteString(before); !found {
			return out.String()
		}
		if rest, escaped := strings.CutPrefix(after, "{{"); escaped {
			out.WriteString("{{")
			text = rest
			continue
		}
		inside := scanner{rest: after, open: 1}
		if e := inside.expression(); inside.take("}}") && !inside.failed {
			out.WriteString(s.evaluate(e))
			text = inside.rest
		} else {
			s.Search(s.path)
			out.WriteString(Unknown)
			_, text, _ = strings.Cut(after, "}}")
		}
	}
}

func (s justScope) function(call *expression) string {
	args := s.evaluateAll(call.args)
	padded := slices.Concat(args, []string{"", "", ""})
	switch name := strings.Replace(call.text, "_directory", "_dir", 1); name {
	case "env", "env_var", "env_var_or_default":
		if value, ok := s.Getenv(padded[0]); ok {
			return value
		} else if len(args) > 1 && !s.decide("$"+padded[0]) {
			return args[1]
		}
		return Unknown
	case "shell":
		return s.shell(padded[0], padded[1:max(1, len(args))]...)
	case "just_executable":
		return "just"
	case "justfile":
		return s.root.path
	case "justfile_dir":
		return filepath.Dir(s.root.path)
	case "source_file":
		return s.path
	case "source_dir":
		return filepath.Dir(s.path)
	case "module_dir":
		return filepath.Dir(s.module.path)
	case "invocation_dir", "invocation_dir_native":
		return s.call.Dir
	case "os":
		return systemName()
	case "os_family":
		if runtime.GOOS == "windows" {
			return "windows"
		}
		return "unix"
	case "require", "which", "clean", "absolute_path", "canonicalize":
		return padded[0]
	case "join":
		return filepath.Join(args...)
	}
	return s.transform(call.text, padded[0], padded[1], padded[2])
}

// transform applies a function that makes text from text.
func (r *reading) transform(name, text, a, b string) string {
	switch name {
	case "quote", "shellQuote", "q", "squote":
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	case "trim":
		return strings.TrimSpace(text)
	case "lowercase", "lower":
		return strings.ToLower(text)
	case "uppercase", "upper":
		return strings.ToUpper(text)
	case "replace":
		if a != "" && !strings.Contains(a, Unknown) {
			r.Spend(strings.Count(text, a) * len(b))
			return strings.ReplaceAll(text, a, b)
		}
	}
	if strings.Trim(text, Unknown) != "" && len(r.lost) < maxNesting {
		r.lost = append(r.lost, text)
	}
	return Unknown
}

// expandShell replaces $NAME, ${NAME} and ${NAME:-default}.
func expandShell(host Host, text string) string {
	return os.Expand(text, func(reference string) string {
		name, fallback, hasFallback := strings.Cut(reference, ":-")
		if value, ok := host.Getenv(name); ok {
			return value
		} else if hasFallback {
			return fallback
		}
		return Unknown
	})
}
