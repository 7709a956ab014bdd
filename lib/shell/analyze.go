package shell

import (
	"slices"
	"time"

	"lua-agent-builder/lib/shell/document"
	"lua-agent-builder/lib/shell/reach"
)

// A Dialect is a shell language.
type Dialect int

// The dialects. Other POSIX shells are read as bash.
const (
	Bash Dialect = iota
	Zsh
)

// Options say where a command line runs, and who is told of what it does.
type Options struct {
	Dir     string
	Dialect Dialect
	// Getenv gives the few variables that name folders. All others are unknown,
	// because the shell's environment need not be the caller's.
	Getenv func(string) string
	// Deadline ends the analysis with a Gap. The zero value is none.
	Deadline time.Time
	// Programs says what a program does, by its name in lower case.
	Programs func(name string) Program
	Observer Observer
	// FilesStay takes a test for a file that is there now to succeed. A command may have removed
	// it by then, so such an analysis can omit what will run.
	FilesStay bool
	// Written, if set, is told at the end of each file that was written. Its text is worked out on demand.
	Written func(path string, text func() Word)
	// YAML reads a YAML file's text. Without it, such a file is only searched.
	YAML document.Reader
	// Costly, if set, is called once if the line turns out to be much work.
	Costly func()
}

// An Observer is told of what may happen, in order. The same thing may be
// reported more than once.
type Observer interface {
	// Command reports whether the observer knows the program itself, so that
	// its file need not be read. The Command is valid only during the call.
	Command(*Command) (known bool)
	File(*Command, FileUse)
	Gap(Gap)
	// Cares reports whether text may matter. Text that cannot be followed is a
	// Gap only if it does.
	Cares(text string) bool
	// MayMatter is wider than Cares: it reports whether a place may take part in anything
	// that matters, together with the others that it was asked about.
	MayMatter(reach.Place) bool
}

// A Role is what a program does with its arguments.
type Role int

// The roles.
const (
	Opaque      Role = iota // not known: it may run them
	Inert                   // it takes them as data
	Wrapper                 // it runs them, and that is reported in turn
	Interpreter             // it runs a program in another language
)

// A Program is what is known of one program.
type Program struct {
	Role Role
	// Follow plays out what the program starts, prints and writes. It may be nil.
	Follow func(*Process)
}

// A Command is one program that may be started.
type Command struct {
	Args []Word
	Role Role
	// Top is the simple command, in the command line's own text, that leads here.
	Top *Top
	// Fed is set when standard input comes from a pipe, a file or a heredoc.
	Fed bool
	// Captured is set when the output goes into a substitution.
	Captured bool
	// Guessed is set when the command was reached through a guess.
	Guessed bool
	// Remote is set when it runs on another machine, or in a container.
	Remote bool
	// InFile is set when it was reached through a file that was there before.
	InFile bool
	// Inline is set when the first step of its route is shell text that the
	// command line holds or writes: a function, an alias, a trap, eval, sh -c,
	// input for a shell, or xargs. A script, a recipe and a launcher are not.
	Inline bool

	walker *walker
}

// A Top is a simple command as the command line wrote it, after expansion.
type Top struct {
	// Assigns are its leading assignments, each as NAME=VALUE.
	Assigns []Word
	Args    []Word
	// Source is its text, without redirections.
	Source string
	// Dir is the folder in which it starts, or "" if that is not known.
	Dir string
	// Nested is set when it stands inside a substitution.
	Nested bool
	// Substitutes is set when its own words hold one.
	Substitutes bool
	// Alone is set when it is the whole command line, with no redirection and
	// no expansion but that of a tilde or $HOME.
	Alone bool
}

// Dir returns the folder that the command runs in. If that is not certain, it
// returns the last folder that was.
func (c *Command) Dir() (dir string, certain bool) {
	dir, certain = c.walker.dir()
	return dir, certain && !c.Remote
}

// Route returns the steps from the command line to the command, such as
// "npm run ship" and "scripts/release.sh:12". None holds an option's value.
func (c *Command) Route() []string { return c.walker.steps() }

// Env returns how the command line has changed the command's environment.
func (c *Command) Env() Env { return c.walker.env() }

// Env is a set of changes to an environment.
type Env struct {
	// Cleared is set when nothing is inherited, as after env -i.
	Cleared bool
	Set     map[string]Word
	Unset   []string
}

// A FileUse is a file that is opened other than as a program's argument.
type FileUse struct {
	Path Word
	Kind UseKind
}

// A UseKind is what a file is opened for.
type UseKind int

// The uses.
const (
	Reads UseKind = iota
	Writes
	Loads // by source
	// Consulted is a file that the analysis itself has read, and whose text may
	// now be in any word.
	Consulted
	// Replaces follows a Writes that drops what the file held.
	Replaces
)

// A Gap is text that may matter and could not be followed.
type Gap struct {
	// Why completes "it could not be checked because ...".
	Why string
	// Text is what could not be followed. It is "" if that was never read.
	Text  string
	Route []string
}

// Analyze reports all that a command line may do.
func Analyze(command string, options Options) {
	w := &walker{
		Options: options, command: command, store: store{values: map[key][]value{}}, realFiles: newRealFiles(),
		programs: map[string]Program{}, scripts: map[scriptKey]*script{},
		named: map[string]bool{}, leads: map[string]bool{}, assigned: map[string]map[string]bool{},
		tooCostly: map[string]bool{}, salvaged: map[string]salvaged{}, quiet: quiet{until: quietSteps},
	}
	w.branch, w.jump, w.dialect = &branch{}, noJump, options.Dialect
	w.store.set(dirKey, scalar(Lit(options.Dir)))
	w.store.set(lastDirKey, scalar(Lit(options.Dir)))
	w.share, w.store.most, w.store.matters = share{allowed: maxSteps}, MaxValues, w.mayLeadOn
	reached := w.catching(endsAnalysis, func() {
		w.code(Lit(command), source{separate: true})
		w.runTraps(0)
		w.reportWritten()
	})
	if reached == nil {
		return
	}
	w.report(reached, command)
	if w.stepsTaken, w.lookedAt = maxSteps-extraSteps, 0; !w.Deadline.IsZero() && time.Until(w.Deadline) < extraTime {
		w.Deadline = time.Now().Add(extraTime)
	}
	if w.catching(endsAnalysis, func() { w.salvage(command) }) != nil {
		w.Observer.Gap(Gap{Why: reached.why})
	}
}

// A walker is one analysis.
type walker struct {
	Options
	command string
	scope
	control
	budget
	store store
	disk  disk
	realFiles
	quiet quiet

	processes int
	programs  map[string]Program
	// scripts holds each text that was parsed.
	scripts map[scriptKey]*script
	// leads holds the answers of mayLeadOn.
	leads map[string]bool
	// assigned holds the answers of assignedIn.
	assigned map[string]map[string]bool
	// tooCostly holds the files that were too much work for a guess.
	tooCostly map[string]bool
	// salvaged holds what came of each salvage, by its inputs.
	salvaged map[string]salvaged
	// named holds what is done only once.
	named        map[string]bool
	namedInOrder []string
}

// A control is where the analysis stands among branches, jumps and calls.
type control struct {
	branch  *branch
	choices *choices
	// halt is how the statement in hand has certainly ended, if it has.
	halt halt
	// jump is the earliest mark at which a break or return may have happened.
	jump    int
	traps   []Word
	readers []reader
	// active holds the functions and scripts that are being followed.
	active []activation
	// salvaging holds the texts that are being salvaged.
	salvaging []string
}

// A scope is what a statement takes over from the one around it.
type scope struct {
	dialect Dialect
	source  *source
	line    uint
	route   *step
	top     *Top
	process int
	loops   int
	// speculations counts the guesses at unknown text that lead here.
	speculations int
	locals       *[]change

	stdin  stream // nil if nothing feeds it
	stdout *sink  // nil if nothing reads it
	// discarded is set when that is because of /dev/null.
	discarded bool

	guessed, remote, inFile, inline, nested, captured, alone bool
}

// A step is a link of a route, which is kept last step first.
type step struct {
	label  string
	before *step
}

// via adds a step to the route, after the line of the file in hand.
func (w *walker) via(label string) {
	w.inline = w.startsInline()
	if here := w.position(); here != "" {
		w.route = &step{here, w.route}
	}
	if label != "" {
		w.route = &step{label, w.route}
	}
	w.line = 0
}

// viaText adds a step that leads into shell text.
func (w *walker) viaText(label string) {
	w.inline = w.inline || w.route == nil && w.position() == ""
	w.via(label)
}

// startsInline reports whether the route's first step is the line's own text.
func (w *walker) startsInline() bool {
	return w.inline || w.route == nil && w.position() != "" && !w.inFile
}

func (w *walker) steps() []string {
	var steps []string
	if here := w.position(); here != "" {
		steps = append(steps, here)
	}
	for s := w.route; s != nil; s = s.before {
		steps = append(steps, s.label)
	}
	slices.Reverse(steps)
	return slices.Compact(steps)
}

func (w *walker) describe(args []Word, role Role) *Command {
	return &Command{
		Args: withoutCR(args), Role: role, Top: w.top, Fed: w.stdin != nil, Captured: w.captured,
		Guessed: w.guessed, Remote: w.remote, InFile: w.inFile, Inline: w.startsInline(), walker: w,
	}
}
