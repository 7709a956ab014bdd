package luacli

import (
	"iter"
	"slices"
	"strings"
)

// A Class is the kind of effect that a row has.
type Class uint8

// The classes, from the mildest to the strictest.
const (
	Usage            Class = iota // prints help and does nothing
	Read                          // reads, and changes nothing
	Local                         // writes files or runs code on this machine, or chats with production
	Stage                         // changes the platform, but nothing that serves users
	Menu                          // prompts; harmless unless stdin answers, and then it may do anything
	Ask                           // changes live state, destroys, or controls a run
	Gated                         // a production verb of the security contract
	DeviceCredential              // prints a device's secret unless --out names a file
	SandboxChat                   // uploads the whole environment and .env
	Auth                          // takes, prints or destroys the user's credential
)

// String returns the class's name as the manual spells it.
func (c Class) String() string {
	return [...]string{
		"usage", "read", "local", "stage", "menu", "ask", "gated", "device-credential", "sandbox-chat", "auth",
	}[c]
}

// A Tier is the list of the permission template that a row belongs in.
type Tier uint8

// The tiers. An ask rule hides the gate's reason, so of the rows that the gate
// asks about, only those that the security contract names are in AskTier.
const (
	NoTier Tier = iota
	AllowTier
	AskTier
)

// A Row is one line of the effect table.
type Row struct {
	// Verb is the canonical words after the program, as in "skills deploy".
	Verb string
	// Aliases are the other spellings of Verb's last word, apart by spaces.
	Aliases string
	// With narrows the row to calls that have these options: all that stand
	// apart by spaces, and any that stand apart by "|". Of the rows for one
	// verb the first that fits applies, and the last has no With.
	With  string
	Class Class
	Tier  Tier
	// Live is set when the row changes the code or settings that the agent
	// answers with, so that a smoke check is due.
	Live bool
	// RunsCode is set for a local run: the project's code runs in lua-cli's process, against live data.
	RunsCode bool
	// Kind is what the verb acts on, as in "skill".
	Kind string
	// Since is the first lua-cli release with the row, if later than [Version].
	Since string

	// does continues "This ...", with {} for the target.
	does string
	// operands names the words after the verb: "kind", "name" or "version" each.
	operands string
	// exact is set when lua-cli compares the last word with its case.
	exact bool
	// open is set when any further word leaves the effect as it is.
	open bool
	// offersDeploy is set when, without --force, the verb ends by asking
	// whether to deploy.
	offersDeploy bool
}

// Does says in plain words what the row does, as a phrase that starts with its
// verb: "puts the skill into production".
func (r Row) Does() string { return strings.ReplaceAll(r.does, "{}", "the "+r.Kind) }

// NamesTarget reports whether DoesTo shows the target.
func (r Row) NamesTarget() bool { return strings.Contains(r.does, "{}") }

// RowOf returns the row that has this verb and these options.
func RowOf(verb, with string) (Row, bool) {
	for row := range under(verb) {
		if row.Verb == verb && row.With == with {
			return *row, true
		}
	}
	return Row{}, false
}

// Rows yields the effect table in order.
func Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for row := range under("") {
			if !yield(*row) {
				return
			}
		}
	}
}

// under yields the rows of verb and of every longer verb that starts with it.
func under(verb string) iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		for _, part := range [...][]Row{
			projectRows[:], primitiveRows[:], workflowRows[:], serviceRows[:], laterRows[:],
		} {
			for i := range part {
				rest, ok := strings.CutPrefix(part[i].Verb, verb)
				if ok && (verb == "" || rest == "" || rest[0] == ' ') && !yield(&part[i]) {
					return
				}
			}
		}
	}
}

// plainRow returns the row that verb has when no option narrows it.
func plainRow(verb string) *Row {
	for row := range under(verb) {
		if row.Verb == verb && row.With == "" {
			return row
		}
	}
	return &Row{}
}

// children yields the plain rows whose verb is one word longer, with that word.
func children(verb string) iter.Seq2[string, *Row] {
	return func(yield func(string, *Row) bool) {
		for row := range under(verb) {
			word := strings.TrimPrefix(row.Verb[len(verb):], " ")
			if row.With == "" && word != "" && !strings.Contains(word, " ") && !yield(word, row) {
				return
			}
		}
	}
}

// child returns the row that word selects after verb, or nil. Commands keep
// their case, and action words do not.
func child(verb, word string) *Row {
	for canonical, row := range children(verb) {
		spells := func(s string) bool {
			return s == word || strings.EqualFold(s, word) && !row.exact && findCommand(row.Verb) == nil
		}
		if spells(canonical) || slices.ContainsFunc(strings.Fields(row.Aliases), spells) {
			return row
		}
	}
	return nil
}

func hasChildren(verb string) bool {
	for range children(verb) {
		return true
	}
	return false
}
