package luacli

import (
	"strings"

	"lua-agent-builder/lib/shell"
)

// decider returns the unknown word, if any, that could make the call stricter
// than it reads.
func (c *Call) decider(steps []step) (shell.Word, bool) {
	if word, ok := c.verbDecider(steps); ok {
		return word, true
	}
	if env, ok := c.Value("--env"); ok && c.Row.Verb == "chat" && !env.Known() && !c.Has("--agent-version") {
		return env, true
	}
	if word, ok := c.possibleOption(); ok && c.optionsMatter() {
		return word, true
	}
	return shell.Word{}, false
}

// verbDecider returns an unknown word that could stand for a part of a stricter
// verb. A word that splits can do so from anywhere, an option's value included.
func (c *Call) verbDecider(steps []step) (shell.Word, bool) {
	if len(c.splitting) > 0 && reaches(verbBefore(steps, c.splitting[0].at), c.Row.Verb, c.Row.Class) {
		return c.splitting[0].Word, true
	}
	if len(c.operands) > 0 && !c.operands[0].Known() && reaches(c.Row.Verb, c.Row.Verb, c.Row.Class) {
		return c.operands[0].Word, true
	}
	return shell.Word{}, false
}

// verbBefore returns as much of the verb as stands before a place on the line.
func verbBefore(steps []step, at int) string {
	verb := ""
	for _, s := range steps {
		if s.at < at {
			verb = s.verb
		}
	}
	return verb
}

// reaches reports whether a verb that starts with prefix, other than except,
// needs a person and is stricter than class. Any push can be, with --auto-deploy.
func reaches(prefix, except string, class Class) bool {
	for row := range under(prefix) {
		if row.Verb != except && (row.Class >= Ask && row.Class > class || row.offersDeploy) {
			return true
		}
	}
	return false
}

// optionsMatter reports whether one more option could make the call stricter.
func (c *Call) optionsMatter() bool {
	if c.command.verb == "push" {
		return true // --auto-deploy
	}
	for row := range under(c.Row.Verb) {
		if row.Verb != c.Row.Verb {
			continue
		}
		if row.With == c.Row.With {
			break // the rows after it cannot take over
		}
		if row.Class >= Ask && row.Class > c.Row.Class {
			return true
		}
	}
	return false
}

// possibleOption returns the last unknown word that may turn out to be an option.
func (c *Call) possibleOption() (shell.Word, bool) {
	found := arg{at: -1}
	consider := func(a arg) {
		if a.at > found.at {
			found = a
		}
	}
	if n := len(c.splitting); n > 0 {
		consider(c.splitting[n-1])
	}
	for _, o := range c.strange {
		if !o.Known() {
			consider(o)
		}
	}
	// The operands that the command still expects are taken to be its target.
	actions := len(strings.Fields(c.Row.Verb)) - len(strings.Fields(c.command.verb))
	expected := min(len(strings.Fields(c.Row.operands)), c.command.operands-actions, len(c.operands))
	for _, o := range c.operands[max(expected, 0):] {
		if !o.Known() && o.Prefix() == "" && !o.escaped {
			consider(o.arg)
		}
	}
	return found.Word, found.at >= 0
}

// stopped settles a call with a help or version option at stopAt. A word that
// splits before it could end in "--" or in an option that swallows it, and could
// then supply the rest of a verb.
func (c *Call) stopped(stopAt int, steps []step) Call {
	c.Status = Inert
	if len(c.splitting) > 0 && c.splitting[0].at < stopAt {
		if word := c.splitting[0]; reaches(verbBefore(steps, word.at), "", Usage) {
			c.Status, c.Word = Undecided, word.Word
		}
	}
	return *c
}
