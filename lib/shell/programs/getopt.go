package programs

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

// getopt prints known arguments as util-linux's program does: quoted, and with the options first.
func getopt(p *process) {
	p.Print(func() word {
		if words, ok := normalized(p.Args); ok {
			return shell.Concat(shell.Code(words), lit("\n"))
		}
		return shell.MadeFrom(shell.Join(p.Args, " "))
	})
}

// normalized fails for any less usual call, and where getopt would.
func normalized(args []word) (words []word, ok bool) {
	const letters, names = "-o --options", "-l --long --longoptions"
	const usual = letters + " " + names + " -n --name"
	own, given := leading(args, usual)
	short, long := text(shell.Concat(own.all(letters)...)), text(shell.Join(own.all(names), ","))
	if !own.has(letters) || !shell.Concat(args...).Known() || strings.ContainsAny(short, "+-") ||
		strings.Contains(short+long, "::") || slices.ContainsFunc(own, func(o option) bool {
		return !listed(usual, o.name)
	}) {
		return nil, false
	}
	var switches, valued string
	note := func(name string, takesValue bool) {
		if takesValue {
			valued += " " + name
		} else {
			switches += " " + name
		}
	}
	for _, letter := range strings.ReplaceAll(short, ":", "") {
		note("-"+string(letter), strings.Contains(short, string(letter)+":"))
	}
	for name := range strings.SplitSeq(long, ",") {
		note("--"+strings.Trim(name, ": "), strings.HasSuffix(name, ":"))
	}
	found, operands, after := anywhere(given, valued)
	for _, o := range found {
		switch words = append(words, lit(o.name)); {
		case listed(valued, o.name):
			words = append(words, o.value)
		case !listed(switches, o.name):
			return nil, false
		}
	}
	return slices.Concat(words, shell.Lits("--"), operands, after), true
}
