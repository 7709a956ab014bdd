package programs

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

// copyFile follows cp, mv, ln and install, whose target then runs as the source does.
func copyFile(p *process) {
	found, paths, after := anywhere(p.Args, "-t -m -o -g -S --target-directory --mode")
	paths = append(paths, after...)
	target, intoFolder := found.last("-t --target-directory")
	if !intoFolder {
		if len(paths) < 2 {
			return
		}
		target, paths = paths[len(paths)-1], paths[:len(paths)-1]
		intoFolder = len(paths) > 1 || strings.HasSuffix(target.Suffix(), "/") || p.IsDir(target)
	}
	for _, source := range paths {
		to := target
		if name, _ := source.Base(); intoFolder {
			to = shell.Concat(target, lit("/"+name))
		}
		content, program := p.Open(source), source
		if strings.Contains(text(source), "/") {
			program = p.Abs(source)
		}
		p.Write(to, func() word {
			if text := content(); text.Known() || !text.Origin().Is("") || text.Prefix() != "" {
				if !strings.Contains(program.Suffix(), "/node_modules/") &&
					!strings.HasPrefix(text.Prefix(), "#!/usr/bin/env node") {
					return text
				}
			}
			// A program under another name is still that program.
			return shell.Concat(lit("exec "), shell.Code([]word{program}), lit(` "$@"`))
		}, false)
	}
}

func mkdir(p *process) {
	_, paths, after := anywhere(p.Args, "-m --mode")
	for _, path := range append(paths, after...) {
		p.MakeDir(path)
	}
}

// sed applies substitutions of plain text. Any other script makes unknown text.
func sed(p *process) {
	inPlace := slices.ContainsFunc(p.Args, func(arg word) bool {
		option := arg.Prefix()
		return strings.HasPrefix(option, "--in-place") || strings.HasPrefix(strings.TrimLeft(option, "-Ersn"), "i") &&
			isOption(arg)
	})
	found, paths, after := anywhere(p.Args, "-e -f --expression --file")
	paths = slices.DeleteFunc(append(paths, after...), func(path word) bool { return path.Is("") }) // BSD's -i ''
	scripts := found.all("-e --expression")
	if len(scripts) == 0 && len(paths) > 0 {
		scripts, paths = paths[:1], paths[1:]
	}
	for _, script := range scripts {
		if command, ok := strings.CutPrefix(strings.TrimLeft(text(script), "0123456789$"), "e "); ok {
			p.Shell(shell.Bash, lit(command))
		}
	}
	edited := func(input func() word) func() word {
		return func() word {
			content := input()
			for _, script := range scripts {
				content = substitute(p, script, content)
			}
			return content
		}
	}
	if !inPlace {
		if p.Prints() {
			p.Print(edited(inputs(p, paths)))
		}
		return
	}
	for _, path := range paths {
		p.Write(path, edited(p.Open(path)), false)
	}
}

func substitute(p *process, script, content word) word {
	written := script.Text("\x00")
	if len(written) < 2 || written[0] != 's' {
		// The text of an a, i or c command may be added to the content.
		added := strings.TrimLeft(strings.TrimLeft(written, "0123456789$"), `aic\ `)
		return shell.MadeFrom(shell.Join([]word{content, shell.Marked(added, "\x00")}, "\n"))
	}
	parts := strings.Split(written[2:], written[1:2])
	if len(parts) != 3 {
		return shell.MadeFrom(content)
	}
	old, replacement := parts[0], parts[1]
	if old == ".*" || old == "^" {
		return content.Edit(func(s string) string {
			var out strings.Builder
			for line := range strings.Lines(s) {
				line = strings.TrimSuffix(line, "\n")
				if p.Spend(len(replacement) * len(line)); old == "^" {
					out.WriteString(replacement + line + "\n")
				} else {
					out.WriteString(strings.ReplaceAll(replacement, "&", line) + "\n")
				}
			}
			return out.String()
		})
	}
	plain := strings.Trim(old, "^$")
	if plain == "" || strings.ContainsAny(plain, `.*[\(+?|`) || strings.ContainsAny(replacement, `&\`) {
		return shell.MadeFrom(shell.Join([]word{content, shell.Marked(replacement, "\x00")}, "\n"))
	}
	return content.Edit(func(s string) string {
		var out strings.Builder
		times := 1
		if strings.Contains(parts[2], "g") {
			times = -1
		}
		p.Spend(strings.Count(s, plain) * len(replacement))
		for line := range strings.Lines(s) {
			if old[0] != '^' || strings.HasPrefix(line, plain) {
				line = strings.Replace(line, plain, replacement, times)
			}
			out.WriteString(line)
		}
		return out.String()
	})
}
