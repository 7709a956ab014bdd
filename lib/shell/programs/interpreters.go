package programs

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/spawns"
)

// An interpreterKind says how an interpreter is given its program.
type interpreterKind struct {
	names    string
	language spawns.Language
	// code lists the options whose value is the program, and files those whose
	// value is a file of it. valued lists the others that take a value.
	code, files, valued string
	// idle lists the options with which nothing runs.
	idle string
	// suffixes may be left out of a file's name.
	suffixes string
	// endings are those of the files that a path which is not known may name.
	endings string
}

var interpreters = [...]interpreterKind{
	{
		names: "node nodejs tsx ts-node zx deno vite-node", language: spawns.JavaScript,
		code: "-e -p -pe --eval --print", files: "-r --require --import", idle: "-c -v -h --check --version --help",
		valued: "-C --loader --experimental-loader --input-type --env-file --conditions --run --tsconfig " +
			"--project --title",
		suffixes: ".js .mjs .cjs .ts /index.js", endings: ".js .mjs .cjs .ts",
	},
	{
		names: "python py pypy", language: spawns.Python,
		code: "-c", valued: "-W -X -m", idle: "-V -h --version --help", endings: ".py",
	},
	{names: "perl", language: spawns.Perl, code: "-e -E", valued: "-I -M -m -F", idle: "-c -v -h"},
	{names: "ruby", language: spawns.Ruby, code: "-e", valued: "-I -r -C", idle: "-c -h --version"},
	{names: "php", language: spawns.Perl, code: "-r", files: "-f", valued: "-d -c", idle: "-l -v -h"},
	{names: "lua luajit", language: spawns.Lua, code: "-e", valued: "-l -j"},
	{names: "awk gawk mawk nawk", language: spawns.Awk, code: "-e --source", files: "-f --file", valued: "-F -v",
		idle: "--version"},
}

func language(name string) *interpreterKind {
	name = strings.TrimRight(name, "0123456789.") // python3.12
	for i := range interpreters {
		if listed(interpreters[i].names, name) {
			return &interpreters[i]
		}
	}
	return nil
}

// interpreter follows the commands that a program in another language spawns.
func interpreter(p *process) {
	kind := language(p.Name)
	found, args := kind.options(p)
	if found.has(kind.idle) {
		return
	}
	if script, ok := found.last("--run"); ok {
		if m, ok := nearestManifest(p); ok {
			m.run(p, "node", script, args, false)
		}
		return
	}
	code, files := found.all(kind.code), found.all(kind.files)
	module, isModule := found.last("-m")
	switch {
	case kind.language == spawns.Python && isModule:
		files = append(files, module.Edit(func(s string) string { return strings.ReplaceAll(s, ".", "/") + ".py" }))
	case len(code) > 0, len(files) > 0 && kind.language != spawns.JavaScript:
	case kind.language == spawns.Awk && len(args) > 0:
		code, args = args[:1], args[1:]
	case len(args) > 0 && !args[0].Is("-"):
		if kind.language == spawns.JavaScript && p.Report(args...) {
			return
		}
		if strings.Contains(args[0].Suffix(), "node_modules/.bin/") {
			p.Start(args...)
			return
		}
		files, args = append(files, args[0]), args[1:]
	case p.Input() != nil:
		code, args = []word{p.Input()()}, args[min(1, len(args)):]
	}

	for _, setting := range found.all("-v") { // awk's variables
		if name, value, ok := assignment(setting); ok && kind.language == spawns.Awk {
			code = prepend(code, lit(name+"="+strconv.Quote(text(value))))
		}
	}
	if len(code) > 0 {
		inline := shell.Join(code, "\n")
		kind.follow(p, shell.File{Name: p.Name, Text: inline, Fresh: true}, args)
	}
	for _, path := range files {
		p.Candidates(path, kind.endings, func(candidate word) {
			if file, ok := p.Read(candidate); ok {
				kind.follow(p, file, args)
			}
		})
		for _, suffix := range slices.Concat([]string{""}, strings.Fields(kind.suffixes)) {
			if file, ok := p.Read(shell.Concat(path, lit(suffix))); ok {
				kind.follow(p, file, args)
				break
			}
		}
	}
}

func (kind *interpreterKind) options(p *process) (options, []word) {
	valued := kind.code + " " + kind.files + " " + kind.valued
	args := p.Args
	if listed("deno tsx", p.Name) && len(args) > 0 {
		switch text(args[0]) {
		case "eval":
			args = prepend(args[1:], lit("-e"))
		case "task": // it falls back on package.json
			args = prepend(args[1:], lit("--run"))
		case "run", "watch":
			args = args[1:]
		}
	}
	if kind.language != spawns.Python {
		return leading(args, valued)
	}
	var found options // Python's options end at -c and -m
	for len(args) > 0 && isOption(args[0]) && !found.has("-c -m") {
		found, args = found.read(args, valued)
	}
	return found, args
}

func (kind *interpreterKind) follow(p *process, file shell.File, args []word) {
	if !file.Fresh && strings.Contains(file.Path, "node_modules") {
		return // a library's bundle is too large to say anything
	}
	source := shell.Join([]word{file.Text, file.Text.Origin()}, "\n").Text("\x00")
	if kind.language == spawns.JavaScript || kind.language == spawns.Python || kind.language == spawns.Lua {
		source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source) // each ends a line
	}
	if len(source) > shell.MaxText {
		p.Gap(file.Name+" is larger than 4 MB", source)
		return
	}
	p.Once(file.Path+" "+p.Name, args, func(args []word) {
		p.From(file)
		program := spawns.Scan(kind.language, source, args, p.Spend)
		for _, spawn := range program.Spawns {
			p.Within(func() { startSpawn(p, file, spawn) })
		}
		input := inputs(p, nil)
		if kind.language == spawns.Awk || kind.language == spawns.Perl {
			input = inputs(p, args)
		}
		texts := sync.OnceValue(program.Strings)
		p.Print(func() word { return shell.MadeFrom(shell.Join(append(slices.Clip(texts()), input()), "\n")) })
		for _, use := range program.Files {
			if p.Uses(use); use.Kind == shell.Writes && use.Path.Known() {
				before := p.Open(use.Path) // it may only be edited
				p.Write(use.Path, func() word { return edited(before(), texts()) }, false)
			}
		}
	})
}

func startSpawn(p *process, file shell.File, spawn spawns.Spawn) {
	if file.Path == "" || file.Name == "" {
		p.Via(file.Name)
	} else {
		p.Via(file.Name + ":" + strconv.Itoa(spawn.Line))
	}
	if !spawn.Dir.Is("") {
		p.Chdir(spawn.Dir)
	}
	if p.SetInput(nil); !spawn.Input.Is("") {
		p.SetInput(constant(spawn.Input))
	}
	if spawn.Args != nil {
		p.Start(spawn.Args...)
	} else {
		p.Shell(shell.Bash, spawn.Code)
	}
}
