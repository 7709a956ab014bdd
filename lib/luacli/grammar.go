package luacli

import (
	"strings"

	"lua-agent-builder/lib/shell"
)

// A command is a level of lua-cli's parser, with options of its own. The action
// words after it, such as "deploy" in "skills deploy", are plain operands.
type command struct {
	verb string
	// operands is how many words it takes that are not options.
	operands int
	// name and version list the options that name the target, the winner first.
	name, version string
	// options are written "-e,--env=". The last mark is the arity, and an option
	// without one takes no value. later holds those added after [Version].
	options, later string
}

// The arities of options that take values.
const (
	oneValue      = '='
	optionalValue = '?'
	manyValues    = '*'
)

// A spec declares one option.
type spec struct {
	short, long string
	arity       byte
}

func parseSpec(text string) spec {
	var s spec
	if short, long, ok := strings.Cut(text, ","); ok {
		s.short, text = short, long
	}
	s.long = strings.TrimRight(text, "=?*")
	if s.long != text {
		s.arity = text[len(text)-1]
	}
	return s
}

func findCommand(verb string) *command {
	for i := range commands {
		if commands[i].verb == verb {
			return &commands[i]
		}
	}
	return nil
}

// specs returns the command's options by each of their spellings.
func (c *command) specs() map[string]spec {
	specs := map[string]spec{}
	for text := range strings.FieldsSeq(c.options + " " + c.later) {
		s := parseSpec(text)
		specs[s.long] = s
		if s.short != "" {
			specs[s.short] = s
		}
	}
	return specs
}

// An arg is an argument with its place on the line.
type arg struct {
	shell.Word
	at int
}

// An option is one use of an option that the grammar knows.
type option struct {
	long   string
	at     int
	values []shell.Word
}

// takeOptions removes the command's own options from args. Like commander, it
// looks through the whole line up to "--", so a parent's option is taken even
// from between a subcommand's option and that option's value.
func (c *command) takeOptions(args []arg) (taken []option, rest []arg) {
	specs := c.specs()
	rest = make([]arg, 0, len(args))
	for len(args) > 0 && !args[0].Is("--") {
		a := args[0]
		args = args[1:]
		for more := true; more; {
			s, tail, joined := matchOption(specs, a.Word)
			if s.long == "" {
				rest = append(rest, a)
				break
			}
			o := option{long: s.long, at: a.at}
			more = joined && s.arity == 0
			switch {
			case more: // a cluster goes on: -dk
				a.Word = shell.Concat(shell.Lit("-"), afterRepeats(tail, s.short[1:]))
				more = !a.Is("-")
			case joined:
				o.values = []shell.Word{tail}
			default:
				o.values, args = takeValues(s.arity, args)
			}
			taken = append(taken, o)
		}
	}
	return taken, append(rest, args...)
}

// matchOption finds the option that w starts with. In "--env=x" and "-ex" more
// is joined to it, and tail is that part.
func matchOption(specs map[string]spec, w shell.Word) (s spec, tail shell.Word, joined bool) {
	text := w.Prefix()
	if len(text) < 2 || text[0] != '-' {
		return spec{}, w, false
	}
	if s, ok := specs[text]; ok && w.Known() {
		return s, shell.Word{}, false
	}
	if text[1] != '-' {
		tail, _ = w.CutPrefix(text[:2])
		return specs[text[:2]], tail, true
	}
	if name, _, ok := strings.Cut(text, "="); ok && specs[name].arity != 0 {
		tail, _ = w.CutPrefix(name + "=")
		return specs[name], tail, true
	}
	return spec{}, w, false
}

// afterRepeats drops a letter from the start of w as often as it stands there,
// so that a cluster such as -dddd costs one step.
func afterRepeats(w shell.Word, letter string) shell.Word {
	text := w.Prefix()
	w, _ = w.CutPrefix(text[:len(text)-len(strings.TrimLeft(text, letter))])
	return w
}

// takeValues splits off the values of an option. A required value is the next
// word whatever it is, "--help" and "--" included.
func takeValues(arity byte, args []arg) (values []shell.Word, rest []arg) {
	for arity != 0 && len(args) > 0 {
		required := len(values) == 0 && arity != optionalValue
		if !required && isOption(args[0].Word) {
			break
		}
		values, args = append(values, args[0].Word), args[1:]
		if arity != manyValues {
			break
		}
	}
	return values, args
}

// isOption reports whether w is written as an option. "-" and "-5" are not.
func isOption(w shell.Word) bool {
	rest, dashed := strings.CutPrefix(w.Prefix(), "-")
	return dashed && (!w.Known() || rest != "" && !isNumber(rest))
}

// isNumber follows commander's pattern for a number: 5, .5, 1.5, 1e-3.
func isNumber(s string) bool {
	digits := func(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
	s, exponent, scaled := strings.Cut(s, "e")
	if scaled && !digits(strings.TrimPrefix(exponent, "+")) && !digits(strings.TrimPrefix(exponent, "-")) {
		return false
	}
	whole, fraction, pointed := strings.Cut(s, ".")
	if pointed {
		return digits(fraction) && (whole == "" || digits(whole))
	}
	return digits(whole)
}
