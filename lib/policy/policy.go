// Package policy turns what a command may do into a verdict, with its trace.
//
// Every rule that fires adds a Finding, and the strictest one decides, so the
// order of rules and of commands cannot matter. Stopping may over-approximate.
// Allowing needs an exact, fully literal match of the whole command.
package policy

import (
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/programs"
)

// A Request is a command that a tool is about to run.
type Request struct {
	Command string
	// PowerShell is set when that is the command's language.
	PowerShell bool
	Dir        string
	// Environ is the hook's own environment.
	Environ host.Env
	// Deadline ends the analysis as a spent budget. The zero value is none.
	Deadline time.Time
	// Trace asks for the verdict's Trace.
	Trace bool
}

// A Finding is one rule that fired.
type Finding struct {
	Code     Code          `json:"code"`
	Decision hook.Decision `json:"decision"`
	// Subject is the canonical command, or the file. It holds no secret.
	Subject string `json:"subject"`
	// Route leads from the command line to the subject.
	Route []string `json:"route,omitempty"`
	// Why says what the subject does, and Instead what to do about a refusal.
	Why     string `json:"why"`
	Instead string `json:"instead,omitempty"`
}

// A Step is a program that the command may start, and how it was read.
type Step struct {
	Route   []string `json:"route,omitempty"`
	Command string   `json:"command"`
	Reading string   `json:"reading"`
}

// An Invocation is a call of lua-cli that the command may make.
type Invocation struct {
	luacli.Call
	// Dir is where it runs if Certain is set, and otherwise a guess.
	Dir     string
	Certain bool
	// Env is how the command line changes its environment.
	Env shell.Env
}

// A Verdict is the answer to a Request.
type Verdict struct {
	Decision hook.Decision `json:"decision"`
	// Findings are in order of strictness, and then of appearance.
	Findings []Finding `json:"findings"`
	// Headless is set when no person is there, so that an ask is a deny.
	Headless bool   `json:"headless"`
	Trace    []Step `json:"trace,omitempty"`

	Invocations []Invocation `json:"-"`
}

// maxListed bounds each list of a verdict, and for findings each rule's share.
const maxListed = 200

// Judge decides on a command.
func Judge(r Request) Verdict {
	j := &judge{Request: r}
	j.verdict.Headless = hook.Headless(r.Environ)
	command, dialect := r.Command, shell.Bash
	if r.PowerShell {
		command = programs.FromPowerShell(command)
	} else if strings.HasSuffix(r.Environ.Get("SHELL"), "zsh") {
		dialect = shell.Zsh
	}
	shell.Analyze(command, shell.Options{
		Dir: r.Dir, Dialect: dialect, Getenv: r.Environ.Get, Deadline: r.Deadline, Programs: programs.Lookup, Observer: j,
	})
	if luacli.IsWebAppCommand(r.Command) {
		j.add(Finding{Code: WebAppAllowed, Subject: r.Command, Why: "is one of the exact web-app commands"})
	}
	return j.verdict.settled()
}

// Of returns the verdict of a single finding.
func Of(f Finding, env host.Env) Verdict {
	f.Decision = f.Code.decision()
	return Verdict{Findings: []Finding{f}, Headless: hook.Headless(env)}.settled()
}

// Only returns the verdict of the given rules alone.
func (v Verdict) Only(codes ...Code) Verdict {
	v.Findings = slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool { return !slices.Contains(codes, f.Code) })
	return v.settled()
}

// Has reports whether a rule fired.
func (v Verdict) Has(code Code) bool {
	return slices.ContainsFunc(v.Findings, func(f Finding) bool { return f.Code == code })
}

func (v Verdict) settled() Verdict {
	slices.SortStableFunc(v.Findings, func(a, b Finding) int { return int(b.Decision - a.Decision) })
	v.Decision = hook.NoOpinion
	if len(v.Findings) > 0 {
		v.Decision = v.Findings[0].Decision
	}
	if v.Headless && v.Decision == hook.Ask {
		v.Decision = hook.Deny
	}
	return v
}

// A judge observes one analysis.
type judge struct {
	Request
	verdict Verdict
	counts  map[Code]int
	// private is set once a word may hold text from a file that the model may
	// not read freely. Messages then repeat no argument.
	private bool
	// harmless holds the paths that were found to lead to no credential.
	harmless map[string]bool
}

func (j *judge) add(f Finding) {
	f.Decision = f.Code.decision()
	if j.counts[f.Code] == maxListed || slices.ContainsFunc(j.verdict.Findings, func(old Finding) bool {
		return old.Code == f.Code && old.Subject == f.Subject && old.Why == f.Why
	}) {
		return
	}
	if j.counts == nil {
		j.counts = map[Code]int{}
	}
	j.counts[f.Code]++
	j.verdict.Findings = append(j.verdict.Findings, f)
}

func (j *judge) trace(c *shell.Command, command, reading string) {
	if !j.Trace || len(j.verdict.Trace) == maxListed {
		return
	}
	step := Step{c.Route(), command, reading}
	if !slices.ContainsFunc(j.verdict.Trace, func(old Step) bool {
		return old.Command == command && old.Reading == reading && slices.Equal(old.Route, step.Route)
	}) {
		j.verdict.Trace = append(j.verdict.Trace, step)
	}
}

// Command applies the rules to one program.
func (j *judge) Command(c *shell.Command) (known bool) {
	name := shell.ProgramName(c.Args[0])
	if j.isCLI(c, c.Args) {
		j.judgeCall(c, c.Args, c.Guessed)
		return c.Role != shell.Wrapper // a script of that name may do more
	}
	if name == helperName {
		return j.judgeHelper(c)
	}
	if name == "" || j.private && c.Role == shell.Opaque {
		j.trace(c, "…", "a program whose name is not known or not shown")
	} else {
		j.trace(c, name, [...]string{
			shell.Opaque: "an unknown program", shell.Inert: "takes its arguments as data",
			shell.Wrapper: "runs other commands", shell.Interpreter: "runs a program in another language",
		}[c.Role])
	}
	if c.Role == shell.Opaque {
		j.suspect(c, name)
	}
	if c.Role != shell.Wrapper {
		j.judgeArguments(c, name)
	}
	return false
}

// Cares reports whether text names lua-cli, or our helper.
func (*judge) Cares(text string) bool {
	return luacli.Named(text) || strings.Contains(text, helperName) || strings.Contains(text, ".env.device")
}

// Gap asks about text that names lua-cli and could not be followed.
func (j *judge) Gap(gap shell.Gap) {
	f := Unchecked(gap.Why)
	f.Route = gap.Route
	j.add(f)
}

// Unchecked returns the finding for a command that could not be followed.
func Unchecked(why string) Finding {
	return Finding{
		Code: CommandUnchecked, Subject: "the command", Why: "may run lua-cli, and could not be checked because " + why,
		Instead: "Send the lua-cli call as a short command of its own.",
	}
}

// listed reports whether name is in a list that blanks separate.
func listed(list, name string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == name {
			return true
		}
	}
	return false
}
