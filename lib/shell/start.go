package shell

import (
	"path/filepath"
	"slices"
	"strings"
)

// ProgramName returns the name by which a program is known: its path's last
// element, in lower case, without a Windows extension. It is "" if unknown.
func ProgramName(program Word) string {
	base, _ := program.Base()
	name := strings.ToLower(base)
	for _, extension := range [...]string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// startAny follows the start of a program in each of its readings.
func (w *walker) startAny(args []Word) {
	w.readings(func() status {
		w.start(args)
		return unsure
	})
}

// start follows the start of a program.
func (w *walker) start(args []Word) {
	if len(args) == 0 {
		return
	}
	w.step()
	w.descend()
	defer w.ascend()
	if name, ok := args[0].CutPrefix("="); ok && name.text != "" { // zsh's way to a program's path
		args = slices.Concat([]Word{name}, args[1:])
	}
	name := strings.TrimSuffix(ProgramName(args[0]), "\r")
	program := w.program(name)
	if program.Role != Inert {
		args = withoutCR(args)
	}
	script, isScript := w.scriptAt(args[0], program.Role != Opaque)
	if isScript {
		program = Program{Role: Wrapper, Follow: func(p *Process) { p.execute(script) }}
	}
	w.beforeJudging(args)
	known := w.Observer.Command(w.describe(args, program.Role))
	if known || program.Follow == nil {
		w.printUnknown()
		return
	}
	w.apart(func() status {
		p := Process{Name: name, Args: args[1:], program: args[0], w: w}
		w.intoFiles(func() {
			if !args[0].Known() && !isScript {
				w.guessProgram(args)
			}
			program.Follow(&p)
		})
		if !p.printed {
			w.printUnknown()
		}
		return unsure
	})
}

func (w *walker) program(name string) Program {
	program, known := w.programs[name]
	if !known {
		program = w.Programs(name)
		w.programs[name] = program
	}
	return program
}

// withoutCR drops the CR that a file's line end left on a word. A program that
// does not ignore it fails, so nothing is missed.
func withoutCR(args []Word) []Word {
	if !slices.ContainsFunc(args, func(arg Word) bool { return strings.HasSuffix(arg.text, "\r") }) {
		return args
	}
	args = slices.Clone(args)
	for i := range args {
		args[i].text = strings.TrimSuffix(args[i].text, "\r")
	}
	return args
}

// scriptAt returns the script that a program word names: by its path, or in a
// folder that the command line put on PATH. Installed software is not read,
// unless it is unknown to us and is a small shell script that matters.
func (w *walker) scriptAt(program Word, known bool) (File, bool) {
	paths := []Word{program}
	if !strings.ContainsAny(program.text, `/\`) && program.Known() {
		paths = nil
		if search := w.pick(variable("PATH")); search.state == assigned {
			for _, dir := range search.first().Split(":") {
				if dir.text != hole {
					paths = append(paths, Concat(dir, Lit("/"), program))
				}
			}
		}
	}
	for _, path := range paths {
		file, text, ok := w.locate(path)
		if !ok {
			continue
		}
		installed := !file.Fresh && w.isInstalled(file.Path)
		if installed && (known || !w.isSmall(file.Path)) {
			break
		}
		file.Text = text()
		if installed && (!strings.Contains(firstLine(file.Text.text), "sh") || !w.Observer.Cares(file.Text.text)) {
			break
		}
		return file, file.Text.text != hole || file.Text.origin != ""
	}
	return File{}, false
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimPrefix(text, byteOrderMark), "\n")
	return line
}

// isInstalled reports whether a file belongs to installed software and not to the user.
func (w *walker) isInstalled(path string) bool { return w.isInstalledAt(w.links.Resolved(path)) }

// isInstalledAt takes a path whose links are resolved.
func (w *walker) isInstalledAt(path string) bool {
	path = filepath.ToSlash(path)
	for _, folder := range [...]string{"/node_modules/", "/site-packages/", "venv/bin/"} {
		if strings.Contains(path, folder) {
			return true
		}
	}
	dir, hidden := filepath.ToSlash(w.links.Resolved(w.Dir))+"/", filepath.ToSlash(w.Getenv("HOME"))+"/."
	for _, prefix := range [...]string{"/usr/src/", "/usr/", "/bin/", "/sbin/", "/opt/", "/nix/", "/etc/", hidden} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			top, _, _ := strings.Cut(rest, "/") // a project may lie in /opt/shop
			return !strings.HasPrefix(dir, prefix+top+"/") && dir != prefix
		}
	}
	return false
}

// execute follows a script that is run as a program, through its #! line.
func (p *Process) execute(script File) {
	p.printed = true
	p.w.guessed = p.w.guessed || script.Guessed
	path := p.program
	if !strings.ContainsAny(path.text, `/\`) || script.Guessed {
		path = Word{text: script.Path}
	}
	interpreter := Lits("sh")
	if line, ok := strings.CutPrefix(firstLine(script.Text.text), "#!"); ok && strings.TrimSpace(line) != "" {
		interpreter = Word{text: line}.Fields()
	} else if extension := strings.ToLower(filepath.Ext(script.Path)); extension == ".ps1" {
		interpreter = Lits("pwsh", "-File")
	} else if extension == ".cmd" || extension == ".bat" {
		interpreter = Lits("cmd", "/c")
	}
	if ProgramName(interpreter[0]) == "env" { // it would only lengthen the route
		interpreter = operands(interpreter[1:])
	}
	p.w.enter("#!"+script.Path, p.Args, func(args []Word) {
		p.w.start(slices.Concat(interpreter, []Word{path}, args))
	})
}

// load follows the source builtin.
func (w *walker) load(args []Word) {
	if len(args) == 0 {
		return
	}
	w.Observer.File(w.describe(append(Lits("source"), args...), Wrapper), FileUse{args[0], Loads})
	file, ok := w.runnable(args[0])
	if !ok {
		for _, candidate := range w.candidates(args[0], shellEndings) {
			command := slices.Concat([]Word{candidate}, args[1:])
			w.speculate(command, func() { w.load(command) })
		}
		w.setenv(anyVariable, unknownText())
		return
	}
	params, jump := w.store.get(paramsKey), w.jump
	if len(args) > 1 {
		w.store.set(paramsKey, array(args[1:]))
	}
	w.landing(func() { w.followFile(file, args[0]) })
	if w.jump = jump; w.halt != exiting {
		w.halt = running
	}
	if len(args) > 1 {
		w.store.set(paramsKey, params...)
	}
}

// runnable returns a file that is about to be run. A FIFO or a device cannot
// be read, so the command line's own text decides whether that matters.
func (w *walker) runnable(path Word) (File, bool) {
	file, text, ok := w.locate(path)
	if !ok {
		if w.isSpecial(file.Path) {
			w.gap("it runs "+file.Name+", which is not a regular file", w.command)
		}
		return file, false
	}
	file.Text, w.run[file.Path] = text(), true
	return file, file.Fresh || !w.isInstalled(file.Path) || w.Observer.Cares(file.Text.text)
}

// followFile follows a file's text in the shell in hand.
func (w *walker) followFile(file File, named Word) {
	w.enter(file.Path, w.params(), func([]Word) {
		saved := w.scope
		w.via("")
		w.source = &source{path: named}
		w.guessed, w.inFile = w.guessed || file.Guessed, w.inFile || !file.Fresh
		w.eval(file.Text, source{name: file.Name, separate: true, onDisk: !file.Fresh})
		w.scope = saved
	})
}
