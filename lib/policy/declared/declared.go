// Package declared is the rule set that a team or a user writes in lua-builder.json.
//
// Its rules only add findings, so they can never loosen a verdict. The file may
// have come with a clone, so its text is quoted, clipped and shown last.
package declared

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// The rules.
var (
	Denied = policy.Rule{
		Code: "RULE_DENIED", Decision: toolcall.Deny,
		When: "what a [declared rule](rules.md) denies",
		Hit:  "terraform destroy", Miss: "terraform plan",
	}
	Confirm = policy.Rule{
		Code: "RULE_CONFIRM", Decision: toolcall.Ask,
		When: "what a declared rule asks about",
		Hit:  "terraform apply", Miss: "terraform apply -help",
	}
	Unreadable = policy.Rule{
		Code: "RULE_UNREADABLE", Decision: toolcall.Ask,
		When: "a program that a damaged or newer `lua-builder.json` names",
		Hit:  "pulumi up", Miss: "ls",
	}
	Change = policy.Rule{
		Code: "RULES_CHANGE_CONFIRM", Decision: toolcall.Ask,
		When: "a write, move or removal of a `lua-builder.json`",
		Hit:  "rm lua-builder.json", Miss: "git add lua-builder.json",
	}
)

// Rules lists them.
func Rules() []policy.Rule { return []policy.Rule{Denied, Confirm, Unreadable, Change} }

// A Set judges one request.
type Set struct {
	policy.Silent
	// fixed is set when no file is looked for.
	fixed bool
	// always apply wherever a command goes: the user's own, and those of the call's and the session's folder.
	always  []*settings.Source
	started bool
	// byDir holds all that apply in another folder, and opened each file that was found.
	byDir  map[string][]*settings.Source
	opened []*settings.Source
	// unchanged holds the changes that were found to reach no settings file.
	unchanged map[policy.Change]bool
}

// Command applies the rules to a program, and to what it may start if it is not known.
func (s *Set) Command(j *policy.Judgement, c *shell.Command) policy.Claim {
	files := s.filesFor(j, c, c.Args)
	if len(files) == 0 {
		return policy.NoClaim
	}
	judge(j, files, start{c: c, argv: c.Args, guessed: c.Guessed})
	if script := scriptOf(c); script != nil {
		judge(j, files, start{c: c, argv: script, guessed: c.Guessed})
	}
	isNamed := func(argv []shell.Word) bool { return anyNames(files, nameOf(argv[0])) }
	for argv, route := range j.Behind(c, isNamed) {
		judge(j, files, start{c: c, argv: argv, route: route, guessed: true})
	}
	if image := imageOf(c, isNamed); image != nil {
		judge(j, files, start{c: c, argv: image, guessed: true})
	}
	return policy.NoClaim
}

// Opens applies the rules to a script that a shell reads, and asks about a write to a settings file.
func (s *Set) Opens(j *policy.Judgement, c *shell.Command, use shell.FileUse) {
	var script []shell.Word
	switch {
	case use.Kind == shell.Writes && !use.Path.Is("/dev/null"):
		dir, _ := c.Dir()
		s.judgeChange(j, c, j.ChangeAt(dir, use.Path))
	case use.Kind == shell.Loads && len(c.Args) > 1:
		script = c.Args[1:]
	case use.Kind == shell.Reads && len(c.Args) == 1 && isShell(c):
		script = []shell.Word{use.Path}
	}
	if script != nil && nameOf(script[0]) != "" {
		judge(j, s.filesFor(j, c, script), start{c: c, argv: script, guessed: c.Guessed})
	}
}

// filesFor returns the files that apply to a program, and may have a rule for some part of a command line.
func (s *Set) filesFor(j *policy.Judgement, c *shell.Command, argv []shell.Word) (files []*settings.File) {
	for _, source := range s.sourcesFor(j, c) {
		if mayConcern(source, argv) {
			files = append(files, source.File())
		}
	}
	return files
}

func isShell(c *shell.Command) bool {
	return text.Listed("sh bash zsh dash ksh", shell.ProgramName(c.Args[0]))
}

// imageOf returns the image or service that a container is run from, with its arguments, if
// it is named for a program: that is how hashicorp/terraform is called.
func imageOf(c *shell.Command, isNamed func([]shell.Word) bool) []shell.Word {
	run := slices.IndexFunc(c.Args, shell.Lit("run").Equal)
	if run < 0 || !text.Listed("docker podman nerdctl docker-compose", shell.ProgramName(c.Args[0])) {
		return nil
	}
	for i := run + 1; i < len(c.Args); i++ {
		if isNamed(c.Args[i:]) {
			return c.Args[i:]
		}
	}
	return nil
}

// A start is a command line that a program runs, or is guessed to.
type start struct {
	c       *shell.Command
	argv    []shell.Word
	name    string
	route   []string
	guessed bool
}

// scriptOf returns the script that a shell or an interpreter is given, with its arguments.
func scriptOf(c *shell.Command) []shell.Word {
	if c.Role != shell.Interpreter && !isShell(c) {
		return nil
	}
	for i, arg := range c.Args[1:] {
		if !isOption(arg) && !arg.Is("run") && arg.Known() {
			return c.Args[1+i:]
		}
	}
	return nil
}

func judge(j *policy.Judgement, files []*settings.File, s start) {
	s.name = nameOf(s.argv[0])
	add := func(f policy.Finding) {
		f.Route, f.Quoting = s.route, true
		j.Add(s.c, f)
	}
	for _, file := range files {
		for i := range file.Rules {
			if f, fires := s.finding(j, file, &file.Rules[i]); fires {
				add(f)
			}
		}
		for _, problem := range file.Problems {
			if concerns(file, problem, s.name) {
				add(unreadable(j, file, problem, s.name))
			}
		}
	}
}

func unreadable(j *policy.Judgement, file *settings.File, problem settings.Problem, name string) policy.Finding {
	if file.Unreadable && j.Private {
		name = "…"
	}
	why := "may be under a rule that cannot be read. " + place(j, file, problem.Line) + ": " + problem.Message
	return Unreadable.On(name, why).Try("Ask the user to repair the file: `lua-builder rules check` says how.")
}

// concerns reports whether a problem may hide a rule for a program. If no name in
// the file is known, that is every program but those that only look.
func concerns(file *settings.File, problem settings.Problem, name string) bool {
	if file.Unreadable {
		return name != "" && !text.Listed(policy.Viewers+" pwd true false lua-builder", name)
	}
	return slices.ContainsFunc(problem.Programs, func(program string) bool { return isProgram(program, name) })
}

func (s start) finding(j *policy.Judgement, file *settings.File, rule *settings.Rule) (policy.Finding, bool) {
	name := s.name
	if name != "" && !isProgram(rule.Program, name) {
		return policy.Finding{}, false
	}
	fit, word := match(rule, s.argv[1:])
	if fit == never || name == "" && (fit != certain || len(rule.Args) == 0 || !couldBe(s.argv[0], rule.Program)) {
		return policy.Finding{}, false
	}
	// The subject is made of the rule's words, so it repeats nothing of the command.
	subject := text.Brief(rule.Program+" "+strings.Join(rule.Args, " "), 60)
	source := fmt.Sprintf("the rule %q of %s", text.Brief(rule.Name, 40), place(j, file, rule.Line))
	says := ""
	if why := text.Brief(rule.Why, 120); why != "" {
		says = fmt.Sprintf(", which says: %q", why)
	}
	switch {
	case fit == undecided:
		return policy.NotDecided(subject, "may be what runs, under "+source, j.Shown(word)), true
	case s.guessed || name == "":
		return policy.Suspected.On(subject, "falls under "+source+says), true
	case rule.Deny:
		return Denied.On(subject, "is denied by "+source+says).
			Try("Do not look for another way. If it is needed, the user can run it in a terminal."), true
	}
	return Confirm.On(subject, "needs a yes under "+source+says), true
}

// place names a line of a file, from the call's folder if that is shorter.
func place(j *policy.Judgement, file *settings.File, line int) string {
	const maxPath = 90
	shown := settings.File{Path: file.Path}
	if near, err := filepath.Rel(j.Dir, file.Path); err == nil && len(near) < len(file.Path) {
		shown.Path = near
	}
	if over := len(shown.Path) - maxPath; over > 0 {
		shown.Path = "…" + strings.ToValidUTF8(shown.Path[over:], "")
	}
	return shown.Place(line)
}
