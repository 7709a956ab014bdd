package shell

import (
	"slices"
	"strings"
)

// A Process is a program that is being followed. Its methods say what the
// program does in turn. Changes to its folder and environment end with it.
type Process struct {
	// Name is the program's name, as ProgramName gives it.
	Name string
	// Args are its arguments, without the program itself.
	Args []Word

	program Word
	printed bool
	w       *walker
}

// Start starts another program, with the process's input and output.
func (p *Process) Start(args ...Word) {
	p.printed = true
	p.w.startAny(args)
}

// Shell runs code in a new shell. args are its $0, $1 and so on.
func (p *Process) Shell(dialect Dialect, code Word, args ...Word) {
	p.inShell(dialect, args, func() { p.w.eval(code, source{separate: true}) })
}

// Script runs a file in a new shell.
func (p *Process) Script(dialect Dialect, path Word, args ...Word) {
	file, ok := p.w.runnable(path)
	run := func() { p.inShell(dialect, slices.Concat([]Word{path}, args), func() { p.w.followFile(file, path) }) }
	switch {
	case !ok:
		p.Candidates(path, shellEndings, func(candidate Word) { p.Script(dialect, candidate, args...) })
	case p.w.guessed && strings.HasSuffix(file.Path, hole): // any file written under an unknown name
		p.w.speculate(append([]Word{file.Text}, args...), run)
	case !p.w.repeatsGuess(file.Text.text, args):
		run()
	}
}

func (p *Process) inShell(dialect Dialect, args []Word, follow func()) {
	w := p.w
	p.printed = true
	w.apart(func() status {
		w.processes++
		w.process, w.dialect, w.loops = w.processes, dialect, 0
		w.store.set(variable("IFS"), value{})
		w.store.set(noClobberKey, value{})
		w.store.set(zeroKey, scalar(append(slices.Clip(args), Lit("sh"))[0]))
		w.store.set(paramsKey, array(args[min(1, len(args)):]))
		for _, name := range [...]string{"BASH_ENV", "ENV"} {
			if startup := w.store.get(variable(name))[0]; startup.exported &&
				strings.ContainsAny(startup.first().text, "./") {
				w.load(startup.words)
			}
		}
		follow()
		return unsure
	})
}

// Report tells the observer of a program that is run in place, as a script is
// by its interpreter. It returns whether the observer knows the program.
func (p *Process) Report(args ...Word) bool {
	return p.w.Observer.Command(p.w.describe(args, Interpreter))
}

// Uses tells the observer of a file that the process's own code opens.
func (p *Process) Uses(use FileUse) {
	p.w.Observer.File(p.w.describe([]Word{p.program}, Interpreter), use)
}

// Via adds a step to the route of all that the process goes on to do.
func (p *Process) Via(step string) { p.w.via(step) }

// ViaText adds a step that leads into text that the process was given.
func (p *Process) ViaText(step string) { p.w.viaText(step) }

// Within follows one of several things that the process does. Changes to the
// route, folder, environment and input end with it.
func (p *Process) Within(follow func()) {
	p.w.readings(func() status {
		return p.w.apart(func() status {
			follow()
			return unsure
		})
	})
}

// Either returns true and false, each in a reading of its own.
func (p *Process) Either() bool {
	i, _ := p.w.choose(2)
	return i == 0
}

// Guess follows what the process may or may not do.
func (p *Process) Guess(follow func()) {
	printed := p.printed
	p.w.guess(func() { p.Within(follow) })
	p.printed = printed
}

// Once follows something with a name, such as a package's script, unless that
// would only repeat a recursion. It has a budget of its own, past which the
// files that it comes from are searched.
func (p *Process) Once(name string, args []Word, follow func(args []Word)) {
	w := p.w
	if w.step(); w.repeatsGuess(name, args) {
		return
	}
	w.enter(name, args, func(args []Word) {
		var texts []string
		search := func() { w.search(strings.Join(texts, "\n")) }
		w.guessThrough(name+" "+Join(args, " ").text, func() {
			reached := w.separately(share{allowed: maxTextSteps, recipes: &texts},
				func() { p.Within(func() { follow(args) }) })
			if reached != nil {
				w.report(reached, texts...)
				search()
			}
		}, func() {
			if slices.ContainsFunc(texts, w.Observer.Cares) {
				search()
			}
		})
	})
}

// Elsewhere says that the rest happens on another machine or in a container,
// where the project's files are only a guess.
func (p *Process) Elsewhere() { p.w.remote = true }

// From says that the rest comes from a file's text.
func (p *Process) From(file File) {
	p.w.guessed, p.w.inFile = p.w.guessed || file.Guessed, p.w.inFile || !file.Fresh
	if texts := p.w.recipes; texts != nil && !slices.Contains(*texts, file.Text.text) {
		*texts = append(*texts, file.Text.text)
	}
	if p.First("from " + file.Path) { // it may have been read long before, among many
		p.w.grant(stepsPerItem)
	}
	p.w.size = max(p.w.size, len(file.Text.text))
}

// First reports whether this is the first time in the analysis that it is given a name.
func (p *Process) First(name string) bool {
	return p.w.isFirst(name)
}

// MayBeProse reports whether the process comes from a line that is tried by itself, and so may be part of a message.
func (p *Process) MayBeProse() bool { return len(p.w.salvaging) > 0 }

// Output follows what the process starts, and returns what that prints.
func (p *Process) Output(follow func()) Word {
	out, printed := p.w.newSink(), p.printed
	p.Within(func() {
		p.w.stdout, p.w.captured = out, true
		follow()
	})
	p.printed = printed
	return out.text()
}

// Gap reports text that the process may run and that cannot be followed.
func (p *Process) Gap(why, text string) { p.w.gap(why, text) }

// Cares reports whether text may matter to the observer.
func (p *Process) Cares(text string) bool { return p.w.Observer.Cares(text) }

// Spend counts text that the process made against the analysis's limits.
func (p *Process) Spend(bytes int) {
	p.w.step()
	p.w.spend(bytes)
}

// Dir returns the current folder, which may be partly unknown.
func (p *Process) Dir() Word { return p.w.pick(dirKey).first() }

// Abs returns the absolute form of a path.
func (p *Process) Abs(path Word) Word { return Word{text: p.w.place(path)} }

// Chdir changes folder. A program that cannot do so stops, so it is taken to succeed.
func (p *Process) Chdir(dir Word) {
	place := p.Abs(dir)
	if p.w.remote && !p.w.isDir(place.text) {
		place = unknownText()
	}
	p.w.store.set(dirKey, scalar(place))
	if place.Known() {
		p.w.store.set(lastDirKey, scalar(place))
	}
}

// Getenv returns a variable, if the command line set it.
func (p *Process) Getenv(name string) (Word, bool) {
	v := p.w.pick(variable(name))
	return v.first(), v.state == assigned && v.exported
}

// Setenv sets a variable. The name "*" stands for variables that are not known.
func (p *Process) Setenv(name string, value Word) { p.w.setenv(name, value) }

// Unsetenv removes a variable.
func (p *Process) Unsetenv(name string) { p.w.store.set(variable(name), value{state: unset}) }

// Clearenv notes that the environment is no longer inherited.
func (p *Process) Clearenv() { p.w.store.set(clearedKey, scalar(Word{})) }

// Input returns the text of standard input, to be worked out when it is
// called. It is nil if nothing feeds the process.
func (p *Process) Input() func() Word { return p.w.stdin }

// SetInput sets the input of the programs that the process starts.
func (p *Process) SetInput(text func() Word) { p.w.stdin = text }

// Prints reports whether anything reads what the process prints.
func (p *Process) Prints() bool { return p.w.stdout != nil }

// Print adds to the process's output. Without a call, the output is unknown
// text made from the input.
func (p *Process) Print(text func() Word) {
	p.printed = true
	p.w.print(text)
}

// Home returns the user's home folder.
func (p *Process) Home() (string, bool) {
	v := p.w.lookup("HOME")
	home, known := v.first().Literal()
	return home, known && v.state == assigned
}
