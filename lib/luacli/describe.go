package luacli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/text"

	"lua-agent-builder/lib/shell"
)

// AutoDeploy reports whether the call carries --auto-deploy. Spellings and
// commands that lua-cli refuses today count too.
func (c Call) AutoDeploy() bool {
	const name = "--auto-deploy"
	return c.Status != Inert && (c.Has(name) || slices.ContainsFunc(c.strange, func(a arg) bool {
		return a.Is(name) || strings.HasPrefix(a.Prefix(), name+"=")
	}))
}

// Out returns where a device credential is written; without it the secret goes
// to stdout. An unknown word that could be another --out is returned in its place.
func (c Call) Out() (shell.Word, bool) {
	out, ok := c.Value("--out")
	if word, possible := c.possibleOption(); ok && possible {
		return word, true
	}
	return out, ok
}

// Open reports whether a word that is only known at run time may add to the verb or the options.
func (c Call) Open() bool {
	_, possible := c.possibleOption()
	return possible || c.Status == Undecided ||
		slices.ContainsFunc(c.operands, func(o operand) bool { return !o.Known() })
}

// A Target is what a call acts on. A part that the call leaves out is empty.
type Target struct {
	// Kind is the row's. Promoting a version has "agent", and deploying everything "all".
	Kind          string
	Name, Version shell.Word
}

// Target returns what the call acts on.
func (c Call) Target() Target {
	t := Target{Kind: c.Row.Kind}
	if c.command == nil {
		return t
	}
	t.Name, _ = c.Value(c.command.name)
	t.Version, _ = c.Value(c.command.version)
	operands := slices.DeleteFunc(slices.Clone(c.operands), func(o operand) bool { return o.maybeValue })
	for i, role := range strings.Fields(c.Row.operands) {
		switch {
		case i >= len(operands):
		case role == "kind":
			if kind, known := operands[i].Literal(); known && isKind(kind) {
				t.Kind = strings.ToLower(kind)
			}
		case role == "version":
			t.Version = operands[i].Word
		// The operand wins over the option for workflows, and loses elsewhere.
		case role == "name" && (t.Name.Is("") || c.command.verb == "workflows"):
			t.Name = operands[i].Word
		}
	}
	return t
}

// isKind keeps text that may be a secret out of a target.
func isKind(word string) bool {
	const longest = 16
	return len(word) <= longest && strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz-_") == ""
}

// Does says in plain words what a Known call does, and names its target:
// `puts the skill "refunds" (version 1.0.2) into production`.
func (c Call) Does() string { return c.Row.DoesTo(c.Target()) }

// DoesTo says in plain words what the row does to a target.
func (r Row) DoesTo(t Target) string {
	phrase := "the " + t.Kind
	if !t.Name.Is("") {
		phrase += " " + strconv.Quote(text.Clip(t.Name.String(), maxWord))
	}
	if !t.Version.Is("") {
		phrase += " (version " + show(t.Version) + ")"
	}
	return strings.ReplaceAll(r.does, "{}", phrase)
}

// maskedOptions take secrets, personal details, or free text that may hold either.
const maskedOptions = "--api-key --otp --email --value --env-vars --env-vars-json --env-contract --env --promo-code " +
	"--token --header --endpoint --hook-url --login --phone --context --message --batch --instruction " +
	"--input --output --payload --data --edit --state --step-output --approve --deny --signal --note --reason"

// maxShown bounds the options, and the operands, of a canonical line, and maxWord the characters of each.
const maxShown, maxWord = 24, 100

// Canonical returns the call as one bounded line that is safe to log: canonical
// verb, operands, then long options. Values that may be secret are masked, and
// so is any word whose meaning the grammar does not know.
func (c Call) Canonical() string { return strings.Join(c.canonical(), " ") }

// MayHoldSecret reports whether the call has a word that Canonical masks.
func (c Call) MayHoldSecret() bool { return slices.Contains(c.canonical(), mask) }

// mask is no word of a call, which would be shown in quotes.
const mask = "***"

func (c Call) canonical() []string {
	line := append([]string{"lua"}, strings.Fields(c.Row.Verb)...)
	plain := len(strings.Fields(c.Row.operands))
	if c.Status == UnknownVerb || c.Status == Undecided || c.Row.open {
		plain = max(plain, 1)
	}
	for i, o := range c.operands[:min(len(c.operands), maxShown)] {
		if i < plain && !o.maybeValue && !strings.Contains(o.String(), "=") {
			line = append(line, show(o.Word))
		} else {
			line = append(line, mask)
		}
	}
	for _, o := range c.options[:min(len(c.options), maxShown)] {
		line = append(line, o.long)
		switch {
		case len(o.values) == 0:
		// --env is a variable with its value for workflows, and a place elsewhere.
		case text.Listed(maskedOptions, o.long) && (o.long != "--env" || c.command.verb == "workflows"):
			line = append(line, mask)
		default:
			line = append(line, show(o.values[0]))
		}
	}
	for _, o := range c.strange[:min(len(c.strange), maxShown)] {
		name, _, _ := strings.Cut(o.Prefix(), "=")
		if !strings.HasPrefix(name, "--") {
			name = name[:min(len(name), 2)] // the rest may be its value
		}
		line = append(line, show(shell.Lit(name)))
	}
	return line
}

// show returns a word for a message: short, and with no control character.
func show(w shell.Word) string {
	short := text.Clip(w.String(), maxWord)
	switch {
	case strings.ContainsFunc(short, func(r rune) bool { return !strconv.IsPrint(r) }):
		return strconv.Quote(short)
	case w.Known():
		return shell.Quote(short)
	}
	return short
}

// Check returns an error unless the tables know every word of a command line.
// It keeps invented verbs and options out of prompts and docs. A placeholder
// can be passed as an unknown word.
func Check(args []shell.Word) error {
	if len(args) == 1 && args[0].Is("--version") {
		return nil // the one option that lua-cli reads outside its parser
	}
	c := Parse(args)
	verb := strings.TrimSpace("lua " + c.Row.Verb)
	if c.Status == UnknownVerb {
		return fmt.Errorf("%s has no %s", verb, show(c.Word))
	}
	for _, o := range c.strange {
		if o.Known() {
			return fmt.Errorf("%s has no option %s", verb, show(o.Word))
		}
	}
	if c.Status == Inert || c.Status == Undecided {
		return nil
	}
	room := len(strings.Fields(c.Row.operands))
	if c.Row.open || hasChildren(c.Row.Verb) && len(c.operands) > 0 && !c.operands[0].Known() {
		room = 1
	}
	if len(c.operands) > room {
		return fmt.Errorf("%s does not take %s", verb, show(c.operands[room].Word))
	}
	return nil
}
