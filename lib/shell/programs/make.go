package programs

import (
	"slices"
	"strconv"
	"strings"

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
		Dir:    p.Dir().Text(recipes.Unknown),
		DryRun: found.has("-n -q -t --just-print --dry-run --recon --question --touch") || inherited.Is("n"),
	}
	if call.DryRun {
		p.Setenv("MAKEFLAGS", lit("n"))
	}
	for _, operand := range slices.Concat(operands, after) {
		if name, value, ok := assignment(operand); ok {
			p.Setenv(name, value)
			call.Overrides = append(call.Overrides, operand.Text(recipes.Unknown))
		} else if _, err := strconv.Atoi(text(operand)); err != nil || !found.has("-j -l") {
			call.Goals = append(call.Goals, operand.Text(recipes.Unknown))
		}
	}
	paths := found.all("-f --file --makefile")
	if len(paths) == 0 {
		paths = []word{firstExisting(p, "GNUmakefile", "makefile", "Makefile")}
	}
	if rules := found.all("-E --eval"); len(rules) > 0 {
		paths = prepend(paths, lit(p.Unique()))
		p.Write(paths[0], constant(shell.Join(rules, "\n")), false)
	}
	for _, path := range paths {
		if path.Is("-") {
			path = lit("/dev/stdin")
		}
		call.Files = append(call.Files, path.Text(recipes.Unknown))
	}
	p.Once("make "+call.Dir, p.Args, func([]word) { recipes.Make(recipeHost{p}, call) })
}

func just(p *process) {
	found, args := leading(p.Args, "-f -d -s --justfile --working-directory --show --shell --dotenv-path")
	if found.has("-n -l -s -h -V --dry-run --list --show --summary --dump --evaluate --help --version --fmt") {
		return
	}
	path, named := found.last("-f --justfile")
	if !named {
		path = enterNearest(p, "justfile", "Justfile", ".justfile")
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg.Text(recipes.Unknown)
	}
	p.Once("just "+text(p.Dir()), args, func([]word) { recipes.Just(recipeHost{p}, path.Text(recipes.Unknown), words) })
}

func task(p *process) {
	found, args, _ := anywhere(p.Args, "-d -t -o -C --dir --taskfile --output --concurrency")
	if found.has("-n -l -a -h --dry --list --list-all --summary --status --help --version") {
		return
	}
	if dir, ok := found.last("-d --dir"); ok {
		p.Chdir(dir)
	}
	path, named := found.last("-t --taskfile")
	if !named {
		path = enterNearest(p, "Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml")
	}
	var goals []string
	for _, arg := range args {
		if _, _, assigns := assignment(arg); !assigns {
			goals = append(goals, text(arg))
		}
	}
	p.Once("task "+text(p.Dir()), args, func([]word) { recipes.Task(recipeHost{p}, path.Text(recipes.Unknown), goals) })
}

// enterNearest changes to the nearest folder that has one of the files, and returns that file, if there is one.
func enterNearest(p *process, names ...string) word {
	dir, ok := nearest(p, names...)
	if !ok {
		return word{}
	}
	p.Chdir(lit(dir))
	return firstExisting(p, names...)
}

// firstExisting returns the first of the names that is there, or else the last.
func firstExisting(p *process, names ...string) word {
	for _, name := range names[:len(names)-1] {
		if p.Exists(lit(name)) {
			return lit(name)
		}
	}
	return lit(names[len(names)-1])
}

// A recipeHost lets a file of recipes act through a process.
type recipeHost struct{ p *process }

func marked(s string) word { return shell.Marked(s, recipes.Unknown) }

func (h recipeHost) Read(path string) (name, content string, ok bool) {
	file, ok := h.p.Read(marked(path))
	if !ok {
		return "", "", false
	}
	h.p.From(file)
	content = file.Text.Text(recipes.Unknown) + "\n" + file.Text.Origin().Text(recipes.Unknown)
	return file.Name, strings.TrimPrefix(content, "\uFEFF"), true
}

func (h recipeHost) Glob(pattern string) []string {
	var paths []string
	for _, path := range h.p.Glob(pattern) {
		if !path.Known() || h.p.Exists(path) {
			paths = append(paths, path.Text(recipes.Unknown))
		}
	}
	return paths
}

func (h recipeHost) Getenv(name string) (string, bool) {
	value, ok := h.p.Getenv(name)
	return value.Text(recipes.Unknown), ok
}

func (h recipeHost) Spend(bytes int) { h.p.Spend(bytes) }

func (h recipeHost) Run(step recipes.Step) {
	p := h.p
	run := func() {
		for _, label := range step.Route {
			p.Via(strings.ReplaceAll(label, recipes.Unknown, "…"))
		}
		for name, value := range step.Env {
			p.Setenv(name, marked(value))
		}
		args := []word{lit("sh")}
		for _, arg := range step.Args {
			args = append(args, marked(arg))
		}
		p.Shell(shell.Bash, marked(step.Code), args...)
	}
	if step.Guessed {
		p.Guess(run)
	} else {
		p.Within(run)
	}
}
