package declared

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
)

// A fit is whether a command line has a rule's arguments.
type fit int

const (
	never     fit = iota
	undecided     // that depends on a word that is only known at run time
	certain
)

// mayConcern is false only if no rule of a file can fire on any part of a command line.
func mayConcern(source *settings.Source, argv []shell.Word) bool {
	const mostWords = 32 // beyond that, to parse the file is quicker
	if !source.Plain || len(argv) > mostWords {
		return true
	}
	for i, word := range argv {
		name := nameOf(word)
		for _, head := range source.Heads {
			if head.Program != name && (i > 0 || name != "") {
				continue
			}
			option, _, _ := strings.Cut(head.First, "=")
			mayBeFirst := func(arg shell.Word) bool { return !arg.Known() || strings.HasPrefix(arg.Prefix(), option) }
			if head.First == "" || slices.ContainsFunc(argv[i+1:], mayBeFirst) {
				return true
			}
		}
	}
	return false
}

// match applies a rule to a program's arguments. If the fit is undecided, it also
// returns the first word on which that depends. Such a word never counts for Unless.
func match(rule *settings.Rule, args []shell.Word) (fit, shell.Word) {
	for _, arg := range args {
		if slices.ContainsFunc(rule.Unless, arg.Is) {
			return never, shell.Word{}
		}
	}
	readings := [...][]string{rule.Args, splitAtBlanks(rule.Args)}
	for _, wanted := range readings {
		if follows(wanted, args, shell.Word.Is) {
			return certain, shell.Word{}
		}
	}
	if !slices.ContainsFunc(args, isUnknown) {
		return never, shell.Word{}
	}
	args = withoutOtherVerb(rule.Program, readings[1][0], args)
	for _, wanted := range readings {
		if follows(wanted, args, shell.Word.Could) {
			at := slices.IndexFunc(args, func(arg shell.Word) bool {
				return isUnknown(arg) && slices.ContainsFunc(wanted, arg.Could)
			})
			return undecided, args[max(at, slices.IndexFunc(args, isUnknown))]
		}
	}
	return never, shell.Word{}
}

// splitAtBlanks is the other reading of a rule's arguments: who writes "push origin"
// more likely means two words than one, and a rule that never fires tells nobody.
func splitAtBlanks(args []string) (words []string) {
	for _, arg := range args {
		words = slices.AppendSeq(words, strings.FieldsFuncSeq(arg, func(r rune) bool { return r == ' ' }))
	}
	if len(words) == 0 {
		return args
	}
	return words
}

// follows reports whether args hold all of wanted, in that order. On either side,
// --option=value also stands for the option and its value as two words.
func follows(wanted []string, args []shell.Word, is func(shell.Word, string) bool) bool {
	for len(wanted) > 0 && len(args) > 0 {
		arg, want := args[0], wanted[0]
		option, value, joined := strings.Cut(want, "=")
		switch own, isOption := arg.CutPrefix(want + "="); {
		case is(arg, want):
			if wanted = wanted[1:]; arg.Splits() && len(wanted) > 0 {
				continue // it may be the next word too
			}
		case want[0] != '-':
		case isOption && len(wanted) > 1 && is(own, wanted[1]):
			wanted = wanted[2:]
		case isOption, joined && len(args) > 1 && is(arg, option) && is(args[1], value):
			wanted = wanted[1:]
		}
		args = args[1:]
	}
	return len(wanted) == 0
}

// A grammar is what is known of a program whose first operand is its verb.
type grammar struct {
	programs, verbs string
	// valued are the options before the verb that take the next word as their value.
	valued string
}

// grammars keep `git commit -m "$MESSAGE"` from being taken for a push. For any other
// program or word, an unknown argument may be the rule's wherever it stands.
var grammars = [...]grammar{
	{"git", "push commit merge rebase reset clean checkout switch tag branch pull", "-C -c --git-dir --work-tree"},
	{"npm pnpm", "publish unpublish deprecate dist-tag install version", "--prefix -C -w --workspace --filter --dir"},
	{"terraform tofu", "apply destroy import state taint force-unlock", ""},
	{"kubectl", "apply delete scale rollout drain replace patch edit", "-n --namespace --context --kubeconfig"},
	{"helm", "install upgrade uninstall rollback delete", "-n --namespace --kube-context"},
	{"cargo", "publish yank", ""},
	{"docker podman", "push", "-H --host -c --context"},
}

// groups are the commands of those programs that take a verb of their own, as in `docker image push`.
const groups = "subtree lfs image compose manifest plugin"

// withoutOtherVerb drops the arguments that cannot be the verb that a rule starts
// with: the values of options, and all of them if the verb is another.
func withoutOtherVerb(program, verb string, args []shell.Word) []shell.Word {
	at := slices.IndexFunc(grammars[:], func(g grammar) bool {
		return text.Listed(g.programs, nameIn(program)) && text.Listed(g.verbs, verb)
	})
	if at < 0 {
		return args
	}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg.Known() && text.Listed(grammars[at].valued, arg.Prefix()):
			i++
		case arg.Could(verb), arg.Known() && text.Listed(groups, arg.Prefix()):
			return args[i:]
		case !isOption(arg) && (i == 0 || !mayTakeValue(args[i-1], grammars[at])):
			return nil
		}
	}
	return nil
}

func mayTakeValue(arg shell.Word, g grammar) bool {
	return isOption(arg) && !strings.Contains(arg.Prefix(), "=") && g.programs != "git" // git's are all listed
}

func isOption(arg shell.Word) bool  { return strings.HasPrefix(arg.Prefix(), "-") }
func isUnknown(arg shell.Word) bool { return !arg.Known() }

// nameOf returns the name by which a rule knows a program, or "" if that is not known.
func nameOf(program shell.Word) string {
	name := shell.ProgramName(program)
	if at := strings.IndexAny(name, "@:"); at > 0 { // vercel@latest, hashicorp/terraform:1.9
		name = name[:at]
	}
	if text.Listed("heylua lua-ai lua-cli", name) {
		return "lua"
	}
	return name
}

// nameIn returns the name of a program as a file writes it. Most are their own name, which is quick to see.
func nameIn(written string) string {
	for _, c := range []byte(written) {
		if (c < 'a' || c > 'z') && c != '-' {
			return nameOf(shell.Lit(written))
		}
	}
	if strings.Contains(written, "lua") {
		return nameOf(shell.Lit(written))
	}
	return written
}

func isProgram(written, name string) bool { return name != "" && nameIn(written) == name }

// couldBe reports whether a word whose name is not known may name a program.
func couldBe(word shell.Word, program string) bool {
	return strings.HasSuffix(nameIn(program), strings.ToLower(word.Suffix()))
}

// anyNames reports whether a rule is, or may be, about a program.
func anyNames(files []*settings.File, name string) bool {
	for _, file := range files {
		for i := range file.Rules {
			if isProgram(file.Rules[i].Program, name) {
				return true
			}
		}
		for _, problem := range file.Problems {
			if !file.Unreadable && concerns(file, problem, name) {
				return true
			}
		}
	}
	return false
}
