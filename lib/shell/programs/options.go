package programs

import "strings"

// An option is one option of a command line, as "-u" or "--user".
type option struct {
	name  string
	value word
}

type options []option

// leading reads options up to the first operand, as getopt does. valued lists
// those that take a value. An option that is not listed takes none.
func leading(args []word, valued string) (options, []word) {
	var found options
	for len(args) > 0 && isOption(args[0]) {
		if args[0].Is("--") {
			return found, args[1:]
		}
		found, args = found.read(args, valued)
	}
	return found, args
}

// anywhere reads options among the operands, as GNU programs do. It also
// returns what follows "--".
func anywhere(args []word, valued string) (found options, operands, after []word) {
	for len(args) > 0 {
		switch {
		case args[0].Is("--"):
			return found, operands, args[1:]
		case isOption(args[0]):
			found, args = found.read(args, valued)
		default:
			operands, args = append(operands, args[0]), args[1:]
		}
	}
	return found, operands, nil
}

func isOption(arg word) bool { return strings.HasPrefix(arg.Prefix(), "-") && !arg.Is("-") }

// read adds the options of the first argument, and returns the arguments left.
func (found options) read(args []word, valued string) (options, []word) {
	arg, args := args[0], args[1:]
	take := func(name string) (options, []word) {
		if len(args) == 0 {
			return append(found, option{name: name}), nil
		}
		return append(found, option{name, args[0]}), args[1:]
	}
	written := arg.Prefix()
	name, _, hasValue := strings.Cut(written, "=")
	if strings.HasPrefix(name, "--") || len(name) > 2 && listed(valued, name) {
		if hasValue {
			value, _ := arg.CutPrefix(name + "=")
			return append(found, option{name, value}), args
		}
		if listed(valued, name) {
			return take(name)
		}
		return append(found, option{name: name}), args
	}
	for i := 1; i < len(written); i++ {
		name := "-" + written[i:i+1]
		if !listed(valued, name) {
			found = append(found, option{name: name})
			continue
		}
		if value, _ := arg.CutPrefix(written[:i+1]); !value.Is("") {
			return append(found, option{name, value}), args
		}
		return take(name)
	}
	return found, args
}

// has reports whether one of the listed options is there.
func (found options) has(names string) bool {
	_, ok := found.last(names)
	return ok
}

// last returns the last value of any of the listed options.
func (found options) last(names string) (word, bool) {
	if values := found.all(names); len(values) > 0 {
		return values[len(values)-1], true
	}
	return word{}, false
}

func (found options) all(names string) []word {
	var values []word
	for _, o := range found {
		if listed(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// assignment splits NAME=VALUE.
func assignment(arg word) (name string, value word, ok bool) {
	name, _, ok = strings.Cut(arg.Prefix(), "=")
	if !ok || name == "" || strings.ContainsAny(name, " /") || name[0] == '-' {
		return "", word{}, false
	}
	value, _ = arg.CutPrefix(name + "=")
	return name, value, true
}

// setenvs applies the leading NAME=VALUE arguments, and returns the others.
func setenvs(p *process, args []word) []word {
	for ; len(args) > 0; args = args[1:] {
		name, value, ok := assignment(args[0])
		if !ok {
			break
		}
		p.Setenv(name, value)
	}
	return args
}
