package luacli

import (
	"fmt"
	"strings"

	"lua-agent-builder/lib/shell"
)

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
