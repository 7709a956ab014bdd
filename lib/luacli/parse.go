package luacli

import (
	"math"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

// A Status says how far a call is understood.
type Status uint8

// The statuses.
const (
	Inert       Status = iota // prints help or the version, and does nothing
	Known                     // does what its Row says
	UnknownVerb               // has a verb that the table lacks
	Undecided                 // has a word, only known at run time, that decides its effect
)

// A Call is one run of lua-cli.
type Call struct {
	Status Status
	// Row is what a Known call does. Otherwise it is the row of as much of the
	// verb as was understood, and is no guide to the effect.
	Row Row
	// Word is the verb that is unknown, or the word that leaves the call undecided.
	Word shell.Word

	command  *command
	options  []option
	strange  []arg     // options that the grammar lacks, or that are not fully known
	operands []operand // what follows the verb
	// splitting holds the words that the shell may turn into several, in order.
	splitting []arg
}

// An operand is an argument that is neither an option nor a known option's value.
type operand struct {
	arg
	// maybeValue is set after an option that the grammar lacks, and that may
	// take this word as its value in a later release.
	maybeValue bool
	// escaped is set after "--", where nothing is an option.
	escaped bool
}

// Parse reads the arguments that follow the program's name.
//
// lua-cli refuses unknown options and surplus operands, but a later release may
// accept them. So Parse reads on, and they never make a call milder.
func Parse(args []shell.Word) Call {
	var c Call
	rest := make([]arg, len(args))
	for i, w := range args {
		rest[i] = arg{w, i}
		if w.Splits() {
			c.splitting = append(c.splitting, rest[i])
		}
	}
	var steps []step
	stopAt := c.sortArguments(c.descend(rest, &steps))
	stuck := c.followActions(&steps)
	verb := ""
	if len(steps) > 0 {
		verb = steps[len(steps)-1].verb
	}
	c.Row, c.Status = *c.variant(verb), Known
	if c.Row.offersDeploy && !c.Has("--force") {
		c.Row.Class, c.Row.does = Menu, c.Row.does+", then offers to deploy it"
	}

	if i := slices.IndexFunc(c.options, func(o option) bool { return o.long == "--cli-version" }); i >= 0 {
		stopAt = min(stopAt, c.options[i].at)
	}
	if stopAt != nowhere {
		return c.stopped(stopAt, steps)
	}
	if c.Row.Class >= Gated {
		return c // it is stopped whatever its unknown words hold
	}
	switch word, decides := c.decider(steps); {
	case decides:
		c.Status, c.Word = Undecided, word
	case stuck && c.operands[0].Is("help"):
		c.Status = Inert
	case stuck:
		c.Status, c.Word = UnknownVerb, c.operands[0].Word
	case c.Row.Class == Usage:
		c.Status = Inert
	}
	return c
}

// nowhere is a place after every argument.
const nowhere = math.MaxInt

// A step is one word of the verb: its place, and the verb up to and with it.
type step struct {
	verb string
	at   int
}

// descend follows the command words as commander does, each level taking its
// own options first, and returns the arguments that no level wanted.
func (c *Call) descend(args []arg, steps *[]step) []arg {
	for next := &commands[0]; next != nil; {
		c.command = next
		var taken []option
		taken, args = c.command.takeOptions(args)
		c.options = append(c.options, taken...)

		next = nil
		operands, _ := separate(args)
		if i, row := nextWord(c.command.verb, operands); row != nil {
			if next = findCommand(row.Verb); next != nil {
				at := operands[i].at
				*steps = append(*steps, step{row.Verb, at})
				args = slices.DeleteFunc(args, func(a arg) bool { return a.at == at })
			}
		}
	}
	return args
}

// separate sorts leftover arguments into operands and options.
func separate(args []arg) (operands []operand, options []arg) {
	escaped, afterOption := false, false
	for _, a := range args {
		switch {
		case !escaped && a.Is("--"):
			escaped, afterOption = true, false
		case !escaped && isOption(a.Word):
			options = append(options, a)
			afterOption = !strings.Contains(a.Prefix(), "=")
		default:
			operands = append(operands, operand{a, afterOption, escaped})
			afterOption = false
		}
	}
	return operands, options
}

// sortArguments files the leftover arguments, and returns the place of a help
// option. One that follows an unknown option may be its value, so it is none.
func (c *Call) sortArguments(args []arg) (helpAt int) {
	var options []arg
	c.operands, options = separate(args)
	helpAt, swallowedAt := nowhere, -1
	for _, o := range options {
		if (o.Is("--help") || o.Is("-h")) && o.at != swallowedAt {
			helpAt = min(helpAt, o.at)
			continue
		}
		c.strange, swallowedAt = append(c.strange, o), o.at+1
	}
	return helpAt
}

// maxStrangeValues bounds the values of unknown options that may stand before
// one word of the verb. Past it the verb is unknown.
const maxStrangeValues = 32

// nextWord finds the operand that continues verb, and its row. With a nil row,
// the index is that of the operand in the way, or len(operands).
func nextWord(verb string, operands []operand) (int, *Row) {
	for i, o := range operands {
		text, known := o.Literal()
		if !known {
			return i, nil
		}
		if row := child(verb, text); row != nil || !o.maybeValue || i == maxStrangeValues {
			return i, row
		}
	}
	return len(operands), nil
}

// followActions consumes the action words. It reports whether it is stuck at
// one that the table lacks, which is then the first operand.
func (c *Call) followActions(steps *[]step) (stuck bool) {
	for verb := c.command.verb; hasChildren(verb); {
		i, row := nextWord(verb, c.operands)
		if row == nil {
			c.operands = c.operands[i:]
			if len(c.operands) == 0 || plainRow(verb).open {
				return false
			}
			// lua-cli reads an empty action word as none.
			return c.operands[0].Known() && !c.operands[0].Is("")
		}
		verb = row.Verb
		*steps = append(*steps, step{verb, c.operands[i].at})
		c.operands = c.operands[i+1:]
	}
	return false
}

// variant returns the first row of verb that the call's options fit.
func (c *Call) variant(verb string) *Row {
	for row := range under(verb) {
		if row.Verb == verb && c.fits(row.With) {
			return row
		}
	}
	return &Row{}
}

func (c *Call) fits(with string) bool {
	if with == sandbox {
		return c.chatsInSandbox()
	}
	for need := range strings.FieldsSeq(with) {
		if !slices.ContainsFunc(strings.Split(need, "|"), c.Has) {
			return false
		}
	}
	return true
}

// Has reports whether the call has an option that the grammar knows, by its long name.
func (c Call) Has(long string) bool {
	return slices.ContainsFunc(c.options, func(o option) bool { return o.long == long })
}

// Value returns the value of the first option that has one, in a list of long
// names that stand apart by spaces. A repeated option keeps its last value.
func (c Call) Value(list string) (shell.Word, bool) {
	for long := range strings.FieldsSeq(list) {
		for _, o := range slices.Backward(c.options) {
			if o.long == long && len(o.values) > 0 {
				return o.values[0], true
			}
		}
	}
	return shell.Word{}, false
}
