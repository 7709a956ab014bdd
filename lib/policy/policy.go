// Package policy turns what a call may do into a verdict, with its trace. It
// knows no tool and no client: rule sets say what matters.
//
// The engine follows a command once, and shows every set each program and file
// that it may reach. Every rule that fires adds a Finding, and the strictest
// one decides, so the order of sets, rules and commands cannot matter. Stopping
// may over-approximate. Allowing needs an exact, literal match of the whole command.
package policy

import (
	"iter"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/document"
	"lua-agent-builder/lib/shell/programs"
	"lua-agent-builder/lib/shell/reach"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// A Request is a call that a tool is about to make.
type Request struct {
	toolcall.Call
	// Environ is the hook's own environment.
	Environ host.Env
	// Deadline ends the analysis as a spent budget. The zero value is none.
	Deadline time.Time
	// Trace asks for the verdict's Trace.
	Trace bool
	// FilesStay is as in shell.Options. It is for a rule set's second look, and never for a verdict.
	FilesStay bool
	// YAML reads a Taskfile or a compose file, as in shell.Options.
	YAML document.Reader
	// Costly is as in shell.Options.
	Costly func()
}

// A RuleSet guards one thing. A value serves one request, so it may keep state.
type RuleSet interface {
	// Cares returns what text names that the set guards, such as "lua-cli", or "".
	// Such text is an ask where it cannot be followed.
	Cares(j *Judgement, text string) string
	// Hints is wider than Cares: it reports whether a place may help to make a rule fire, together with
	// the others that it was asked about. If none may, a costly line's files are followed no further.
	Hints(j *Judgement, place reach.Place) bool
	// Command judges a program that may start.
	Command(j *Judgement, c *shell.Command) Claim
	// Unclaimed judges the arguments of a program that no set has claimed.
	Unclaimed(j *Judgement, c *shell.Command)
	// Opens judges a file that the shell, or inline code, opens.
	Opens(j *Judgement, c *shell.Command, use shell.FileUse)
	// Wrote judges the text that a command or a tool leaves in a file. To work it out may be slow.
	Wrote(j *Judgement, path string, text func() shell.Word)
	// Access judges the call of a tool that takes a path.
	Access(j *Judgement, access toolcall.FileAccess)
	// End judges a command as a whole, once all of it has been shown.
	End(j *Judgement)
}

// A Claim says how well a rule set knows a program.
type Claim int

// The claims.
const (
	NoClaim   Claim = iota
	Arguments       // it knows what the arguments mean; a script of that name is followed too
	Program         // it knows all that the program does
)

// Silent is a rule set with no rules. A set embeds it for the methods that it does not need.
type Silent struct{}

// Cares names nothing.
func (Silent) Cares(*Judgement, string) string { return "" }

// Hints finds nothing.
func (Silent) Hints(*Judgement, reach.Place) bool { return false }

// Command claims nothing.
func (Silent) Command(*Judgement, *shell.Command) Claim { return NoClaim }

// Unclaimed finds nothing.
func (Silent) Unclaimed(*Judgement, *shell.Command) {}

// Opens finds nothing.
func (Silent) Opens(*Judgement, *shell.Command, shell.FileUse) {}

// Wrote finds nothing.
func (Silent) Wrote(*Judgement, string, func() shell.Word) {}

// Access finds nothing.
func (Silent) Access(*Judgement, toolcall.FileAccess) {}

// End finds nothing.
func (Silent) End(*Judgement) {}

// A Judgement is a request that is being judged.
type Judgement struct {
	Request
	// Private is set once a word may hold text from a file that the model may
	// not read freely. Findings must then repeat no argument.
	Private bool

	host.Resolver

	sets     []RuleSet
	verdict  Verdict
	counts   map[Code]int
	searches map[string]bool
}

// MaxListed bounds each list of a verdict, and for findings each rule's share.
const MaxListed = 200

// Judge decides on a request.
func Judge(r Request, sets ...RuleSet) Verdict {
	j := &Judgement{Request: r, sets: sets}
	for _, access := range r.Files {
		for _, set := range sets {
			set.Access(j, access)
		}
		if access.Kind.Changes() {
			path := j.ChangeAt(j.Dir, shell.Lit(strings.TrimSpace(access.Path))).Path
			j.wrote(path, func() shell.Word { return shell.Lit(access.Result(path)) })
		}
	}
	if r.Command == "" {
		return j.verdict.settled(r.NoDialog)
	}
	command, dialect := r.Command, shell.Bash
	if r.PowerShell {
		command = programs.FromPowerShell(command)
	} else if strings.HasSuffix(r.Environ.Get("SHELL"), "zsh") {
		dialect = shell.Zsh
	}
	shell.Analyze(command, shell.Options{
		Dir: r.Dir, Dialect: dialect, Getenv: r.Environ.Get, Deadline: r.Deadline,
		Programs: programs.Lookup, Observer: observer{j}, Written: j.wrote, FilesStay: r.FilesStay, YAML: r.YAML,
		Costly: r.Costly,
	})
	for _, set := range sets {
		set.End(j)
	}
	return j.verdict.settled(r.NoDialog)
}

func (j *Judgement) wrote(path string, text func() shell.Word) {
	for _, set := range j.sets {
		set.Wrote(j, path, text)
	}
}

// Add notes a finding. Unless it has a route, it gets that of c, which may be nil.
func (j *Judgement) Add(c *shell.Command, f Finding) {
	if j.counts[f.Code] == MaxListed || slices.ContainsFunc(j.verdict.Findings, func(old Finding) bool {
		return old.Code == f.Code && old.Subject == f.Subject && old.Why == f.Why
	}) {
		return
	}
	if j.counts == nil {
		j.counts = map[Code]int{}
	}
	if f.Route == nil && c != nil {
		f.Route = c.Route()
	}
	j.counts[f.Code]++
	j.verdict.Findings = append(j.verdict.Findings, f)
}

// LineHas searches the command line once for each name of a search. A long line has many
// commands, and to search it for each would take quadratic time.
func (j *Judgement) LineHas(name string, search func(line string) bool) bool {
	found, done := j.searches[name]
	if !done {
		if j.searches == nil {
			j.searches = map[string]bool{}
		}
		found = search(j.Command)
		j.searches[name] = found
	}
	return found
}

// Mentions reports whether the command line has some text.
func (j *Judgement) Mentions(text string) bool {
	return j.LineHas(text, func(line string) bool { return strings.Contains(line, text) })
}

// Shown returns a word as a finding may repeat it.
func (j *Judgement) Shown(word shell.Word) string {
	if j.Private {
		return "…"
	}
	return word.String()
}

// Explain adds to the trace how a program was read.
func (j *Judgement) Explain(c *shell.Command, command, reading string) {
	if !j.Trace || len(j.verdict.Trace) == MaxListed {
		return
	}
	step := Step{c.Route(), command, reading}
	if !slices.ContainsFunc(j.verdict.Trace, func(old Step) bool {
		return old.Command == command && old.Reading == reading && slices.Equal(old.Route, step.Route)
	}) {
		j.verdict.Trace = append(j.verdict.Trace, step)
	}
}

// Behind yields each command line that matches among the arguments of an unknown
// program, which may be a wrapper, with the route to it. A find is only a guess.
func (j *Judgement) Behind(c *shell.Command, matches func(argv []shell.Word) bool) iter.Seq2[[]shell.Word, []string] {
	const maxCandidates = 64
	return func(yield func([]shell.Word, []string) bool) {
		candidates := 0
		for i := 1; i < len(c.Args) && c.Role == shell.Opaque; i++ {
			if !matches(c.Args[i:]) {
				continue
			}
			if candidates++; candidates > maxCandidates {
				j.Add(c, NotChecked(shell.ProgramName(c.Args[i]), "it names that too often"))
				return
			}
			route := c.Route()
			if name := shell.ProgramName(c.Args[0]); name != "" && !j.Private {
				route = append(route, name)
			}
			if !yield(c.Args[i:], route) {
				return
			}
		}
	}
}

// An observer passes on to the rule sets what the analysis finds.
type observer struct{ j *Judgement }

func (o observer) Command(c *shell.Command) (known bool) {
	j, claim := o.j, NoClaim
	if j.Typed && waitsForCommands(c) {
		j.Add(c, NotChecked("", "it starts a shell, and this client shows no hook what is typed into one").
			Try("Send each command as a call of its own."))
	}
	for _, set := range j.sets {
		claim = max(claim, set.Command(j, c))
	}
	if claim != NoClaim {
		return claim == Program
	}
	if name := shell.ProgramName(c.Args[0]); name == "" || j.Private && c.Role == shell.Opaque {
		j.Explain(c, "…", "a program whose name is not known or not shown")
	} else {
		j.Explain(c, name, [...]string{
			shell.Opaque: "an unknown program", shell.Inert: "takes its arguments as data",
			shell.Wrapper: "runs other commands", shell.Interpreter: "runs a program in another language",
		}[c.Role])
	}
	for _, set := range j.sets {
		set.Unclaimed(j, c)
	}
	return false
}

// waitsForCommands reports whether a shell or an interpreter would take its program from a terminal.
func waitsForCommands(c *shell.Command) bool {
	isShell := text.Listed("sh bash zsh dash ksh fish pwsh", shell.ProgramName(c.Args[0]))
	givesWork := func(arg shell.Word) bool {
		return !text.Listed("- -i -l -s -il -li -f -q -u --login --norc --noprofile --interactive", arg.Prefix())
	}
	return (isShell || c.Role == shell.Interpreter) && !c.Fed && !c.InFile && !c.Guessed &&
		!slices.ContainsFunc(c.Args[1:], givesWork)
}

func (o observer) File(c *shell.Command, use shell.FileUse) {
	for _, set := range o.j.sets {
		set.Opens(o.j, c, use)
	}
}

func (o observer) Cares(text string) bool { return o.named(text) != "" }

func (o observer) MayMatter(place reach.Place) bool {
	return slices.ContainsFunc(o.j.sets, func(set RuleSet) bool { return set.Hints(o.j, place) })
}

func (o observer) named(text string) string {
	for _, set := range o.j.sets {
		if name := set.Cares(o.j, text); name != "" {
			return name
		}
	}
	return ""
}

func (o observer) Gap(gap shell.Gap) {
	f := NotChecked(o.named(gap.Text), gap.Why)
	f.Route = gap.Route
	o.j.Add(nil, f)
}
