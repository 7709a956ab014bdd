package programs

import (
	"path/filepath"
	"slices"
	"strconv"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/recipes"
)

func runMake(p *process) {
	found, operands, after := anywhere(p.Args, "-C -E -f -I -o -W --directory --file --makefile --include-dir --eval")
	if found.has("-v -h --version --help") {
		return
	}
	for _, dir := range found.all("-C --directory") {
		p.Chdir(dir)
	}
	inherited, _ := p.Getenv("MAKEFLAGS")
	call := recipes.MakeCall{
		Dir:    unmarked(p.Dir()),
		DryRun: found.has("-n -q -t --just-print --dry-run --recon --question --touch") || inherited.Is("n"),
		Always: found.has("-B --always-make -W"),
	}
	if call.DryRun {
		p.Setenv("MAKEFLAGS", lit("n"))
	}
	for _, operand := range slices.Concat(operands, after) {
		if name, value, ok := assignment(operand); ok {
			p.Setenv(name, value)
			call.Overrides = append(call.Overrides, unmarked(operand))
		} else if _, err := strconv.Atoi(text(operand)); err != nil || !found.has("-j -l") {
			call.Goals = append(call.Goals, unmarked(operand))
		}
	}
	paths := found.all("-f --file --makefile")
	if len(paths) == 0 {
		paths = []word{firstExisting(p, "GNUmakefile", "makefile", "Makefile")}
	}
	if rules := found.all("-E --eval"); len(rules) > 0 {
		paths = prepend(paths, p.TempFile(shell.Join(rules, "\n")))
	}
	for _, path := range paths {
		if path.Is("-") {
			path = lit("/dev/stdin")
		}
		call.Files = append(call.Files, unmarked(path))
	}
	p.Once("make "+call.Dir, p.Args, func([]word) { recipes.Make(recipeHost{p}, call) })
}

func just(p *process) {
	const valued = "-f -d -s -E --justfile --working-directory --show --shell --shell-arg --dotenv-path " +
		"--dotenv-filename " +
		"--color --command-color --chooser --tempdir --timestamp-format --ceiling --cygpath --alias-style --group --set"
	call := recipes.JustCall{Dir: unmarked(p.Dir()), Overrides: map[string]string{}}
	var found options
	args := p.Args
	for len(args) > 0 && isOption(args[0]) && !found.has("-c --command --") {
		if found, args = found.read(args, valued); len(found) > 0 && found[len(found)-1].name == "--set" &&
			len(args) > 0 {
			call.Overrides[text(found[len(found)-1].value)], args = unmarked(args[0]), args[1:]
		}
	}
	switch {
	case found.has("-n -l -s -h -V -e --dry-run --list --show --summary --dump --help --version --fmt --edit --init " +
		"--json --groups --variables --usage --man --changelog --completions --evaluate"):
		return
	case found.has("-c --command"):
		p.Via("just")
		p.Start(args...)
		return
	case found.has("--choose"):
		args = []word{shell.Unknown("")}
	}
	file, _ := found.last("-f --justfile")
	if home, ok := p.Home(); ok && found.has("-g --global-justfile") {
		file = firstExisting(p, home+"/.config/just/justfile", home+"/justfile", home+"/.justfile")
	}
	dir, _ := found.last("-d --working-directory")
	call.File, call.WorkDir, call.NoDeps = unmarked(file), unmarked(dir), found.has("--no-deps")
	p.Once("just "+call.Dir+call.File, args, func(args []word) {
		call.Args = allUnmarked(args)
		recipes.Just(recipeHost{p}, call)
	})
}

func task(p *process) {
	found, args, after := anywhere(p.Args, "-d -t -o -C -I --dir --taskfile --output --concurrency --interval --sort "+
		"--output-group-begin --output-group-end --completion")
	if found.has("-l -a -h -i --list --list-all --summary --help --version --init --completion --experiments") {
		return
	}
	call := recipes.TaskCall{Dir: unmarked(p.Dir()), Extra: unmarked(shell.Code(after)),
		DryRun: found.has("-n --dry --status")}
	file, named := found.last("-t --taskfile")
	dir, moved := found.last("-d --dir")
	if home, ok := p.Home(); ok && found.has("-g --global") {
		dir, moved = lit(home), true
	}
	if named && p.IsDir(file) {
		dir, moved, named = file, true, false
	}
	if file = p.Abs(file); moved {
		p.Chdir(dir)
	}
	if !named {
		if nearby, ok := nearest(p, recipes.TaskfileNames...); ok {
			p.Chdir(lit(nearby))
		}
		file = p.Abs(firstExisting(p, append(slices.Clip(recipes.TaskfileNames), "Taskfile.yml")...))
	}
	if call.File, call.Root = unmarked(file), unmarked(p.Dir()); !moved {
		call.Root = filepath.Dir(call.File)
	}
	p.Once("task "+call.File, args, func(args []word) {
		call.Args = allUnmarked(args)
		recipes.Task(recipeHost{p}, call)
	})
}
