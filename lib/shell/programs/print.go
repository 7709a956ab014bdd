package programs

import (
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

func echo(p *process) {
	args, end := p.Args, "\n"
	for len(args) > 0 && isOption(args[0]) && strings.Trim(text(args[0]), "-neErl") == "" {
		if strings.Contains(text(args[0]), "n") {
			end = ""
		}
		args = args[1:]
	}
	// zsh and sh decode escapes without -e, and decoding only makes more lines.
	p.Print(func() word { return shell.Concat(shell.Join(args, " ").Edit(unescapeLines), lit(end)) })
}

// unescapeLines decodes escapes, but leaves those that quote for a shell.
func unescapeLines(s string) string {
	return shell.Unescape(strings.NewReplacer(`\\`, `\\`, `\"`, `\\"`, `\'`, `\\'`, `\0`, `\`).Replace(s))
}

func printf(p *process) {
	args := p.Args
	if len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	}
	if len(args) == 0 {
		return
	}
	p.Print(func() word {
		format, values := args[0].Edit(shell.Unescape).Split("%"), args[1:]
		var out []word
		for {
			before := len(values)
			out, values = formatOnce(out, format, values)
			if p.Spend(len(text(args[0]))); len(values) == 0 || len(values) == before {
				return shell.Concat(out...)
			}
		}
	})
}

// formatOnce prints a format, given in pieces cut at each %, and returns the values left.
func formatOnce(out, format, values []word) (printed, left []word) {
	out = append(out, format[0])
	for i := 1; i < len(format); i++ {
		if format[i].Is("") && i+1 < len(format) {
			i++
			out = append(out, lit("%"), format[i])
			continue
		}
		directive := format[i].Prefix()
		width := len(directive) - len(strings.TrimLeft(directive, "-+ #0123456789.*"))
		directive = directive[:min(width+1, len(directive))]
		var value word
		if len(values) > 0 {
			value, values = values[0], values[1:]
		}
		switch {
		case directive == "b":
			value = value.Edit(unescapeLines)
		case directive == "q":
			value = shell.Code([]word{value})
		case strings.ContainsAny(directive, ".*c"):
			value = shell.MadeFrom(value)
		case width > 0:
			value = shell.Concat(value, lit(" "))
		}
		rest, _ := format[i].CutPrefix(directive)
		out = append(out, value, rest)
	}
	return out, values
}

// inputs returns the joined text of files, or of standard input if there are none.
func inputs(p *process, paths []word) func() word {
	if len(paths) == 0 {
		paths = shell.Lits("-")
	}
	texts := make([]func() word, 0, len(paths))
	for _, path := range paths {
		if !path.Is("-") {
			texts = append(texts, p.Open(path))
		} else if p.Input() != nil {
			texts = append(texts, p.Input())
		}
	}
	return func() word {
		parts := make([]word, len(texts))
		for i, text := range texts {
			parts[i] = text()
			p.Spend(len(parts[i].Prefix()))
		}
		return shell.Concat(parts...)
	}
}

func cat(p *process) {
	if p.Prints() {
		_, paths, after := anywhere(p.Args, "")
		p.Print(inputs(p, append(paths, after...)))
	}
}

func tee(p *process) {
	found, paths, after := anywhere(p.Args, "")
	input := inputs(p, nil)
	for _, path := range append(paths, after...) {
		p.Write(path, input, found.has("-a --append"))
	}
	p.Print(input)
}

// filter prints some of its input, or a changed form of it.
func filter(p *process) {
	if !p.Prints() {
		return
	}
	_, operands, after := anywhere(p.Args, "")
	operands, stdin := append(operands, after...), p.Input()
	files := make([]func() word, len(operands))
	for i, operand := range operands {
		files[i] = p.Open(operand) // one that is no file is unknown text
	}
	p.Print(func() word {
		var parts, added []word
		if p.Name == "jq" {
			added = jqStrings(p.Args)
		}
		for _, file := range append(files, stdin) {
			if file != nil {
				parts = append(parts, file())
			}
		}
		return edited(shell.Join(parts, "\n"), added)
	})
}

// edited returns unknown text that is made from some text and from strings that may be put into it.
func edited(original word, added []word) word {
	return shell.MadeFrom(shell.Join(prepend(added, original), "\n"))
}

// jqStrings returns the strings in jq's program, and those that --arg gives it.
func jqStrings(args []word) (found []word) {
	for i, arg := range args {
		if i > 1 && args[i-2].Is("--arg") {
			found = append(found, arg)
		}
		for j, piece := range arg.Split(`"`) {
			if j%2 == 1 {
				found = append(found, piece)
			}
		}
	}
	return found
}

// ls prints the names that it lists, so that a later command can be given them.
func ls(p *process) {
	if !p.Prints() {
		return
	}
	found, paths, _ := anywhere(p.Args, "")
	if slices.ContainsFunc(found, func(o option) bool { return !listed("-1 -d -r -t -v", o.name) }) {
		return
	}
	if len(paths) == 0 {
		paths = shell.Lits(".")
	}
	for _, path := range paths {
		dir, isDir := text(p.Abs(path)), p.IsDir(path) && !found.has("-d")
		p.Print(func() word {
			if isDir {
				names := slices.DeleteFunc(slices.Clone(p.Names(dir)), func(name string) bool { return name[0] == '.' })
				path = shell.MadeFrom(lit(strings.Join(names, "\n")))
			} else if !path.Known() {
				path = shell.MadeFrom(path)
			}
			return shell.Concat(path, lit("\n"))
		})
	}
}

func yes(p *process) {
	p.Print(func() word { return shell.Concat(shell.Join(p.Args, " "), lit("\n")) })
}

func decodeBase64(p *process) {
	found, paths, _ := anywhere(p.Args, "-w")
	if !found.has("-d -D --decode") {
		return
	}
	input := inputs(p, paths)
	p.Print(func() word {
		decoded, err := base64.StdEncoding.DecodeString(text(input()))
		if err != nil {
			return shell.MadeFrom(input())
		}
		return lit(string(decoded))
	})
}

// printPath follows the programs with which scripts find their way about.
func printPath(p *process) {
	if !p.Prints() {
		return
	}
	_, operands, after := anywhere(p.Args, "")
	operands = slices.Concat(operands, after)
	path := shell.Unknown("")
	switch {
	case p.Name == "pwd":
		path = p.Dir()
	case p.Name == "mktemp":
		path = shell.Concat(path, lit(p.Unique()))
	case len(operands) != 1:
	case p.Name == "dirname":
		if _, known := operands[0].Base(); known {
			path = operands[0].Edit(filepath.Dir)
		}
	case p.Name == "basename":
		path = operands[0].Edit(filepath.Base)
	case p.Name == "realpath" || p.Name == "readlink":
		path = p.Abs(operands[0])
	default: // which, and its kin: the name finds the same program
		path = operands[0]
	}
	p.Print(constant(shell.Concat(path, lit("\n"))))
}
