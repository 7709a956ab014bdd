package programs

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

// find follows -exec and its kin. A path that it finds is unknown, but for the
// ending that -name asks for.
func find(p *process) {
	root, path := lit("."), shell.Unknown("{}")
	if len(p.Args) > 0 && !isOption(p.Args[0]) {
		root = p.Args[0]
	}
	var named []word
	for i := 0; i+1 < len(p.Args); i++ {
		if (p.Args[i].Is("-name") || p.Args[i].Is("-iname")) && (i == 0 || !listed("! -not", text(p.Args[i-1]))) {
			named = append(named, p.Args[i+1])
		}
	}
	if len(named) == 1 {
		name := named[0].Suffix()
		if at := strings.LastIndexAny(name, "*?]"); at >= 0 {
			path = shell.Concat(root, lit("/"), path, lit(name[at+1:]))
		} else {
			path = shell.Concat(root, lit("/"), path, lit("/"+name))
		}
	} else {
		path = shell.Concat(root, lit("/"), path)
	}

	for args := p.Args; len(args) > 0; {
		action := text(args[0])
		if args = args[1:]; !listed("-exec -execdir -ok -okdir", action) {
			continue
		}
		end := slices.IndexFunc(args, func(arg word) bool { return arg.Is(";") || arg.Is("+") })
		if end < 0 {
			end = len(args)
		}
		for _, found := range candidates(p, root, named, path) {
			p.Within(func() {
				p.Via("find " + action)
				if strings.HasSuffix(action, "dir") {
					p.Chdir(shell.Concat(found, lit("/..")))
					found = p.Abs(shell.Concat(lit("./"), found.Edit(lastElement)))
				}
				p.Start(replaced(args[:end], "{}", found)...)
			})
		}
		args = args[end:]
	}
	p.Print(constant(shell.Concat(path, lit("\n"))))
}

func lastElement(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// candidates returns the unknown path, and the matches near the top of the tree.
func candidates(p *process, root word, named []word, unknown word) []word {
	paths := []word{unknown}
	if len(named) != 1 || !root.Known() || !named[0].Known() {
		return paths
	}
	for _, depth := range [...]string{"/", "/*/"} {
		for _, match := range p.Glob(text(root) + depth + text(named[0])) {
			if len(paths) < shell.MaxValues && match.Known() && p.Exists(match) {
				paths = append(paths, match)
			}
		}
	}
	return paths
}

func fd(p *process) {
	at := slices.IndexFunc(p.Args, func(arg word) bool { return listed("-x -X --exec --exec-batch", text(arg)) })
	if at < 0 {
		return
	}
	command, path := p.Args[at+1:], shell.Concat(lit("./"), shell.Unknown("{}"))
	if !strings.Contains(text(shell.Join(command, " ")), "{") {
		command = append(slices.Clip(command), path)
	}
	p.Via("fd")
	p.Start(replaced(command, "{}", path)...)
}
