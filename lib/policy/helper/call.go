package helper

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
)

// verbs are the helper's words that a rule or a message depends on.
const verbs = "qa permissions merge diff cleanup doctor chat deploy explain log run hook setup rules " + qaVerbs

const qaVerbs = "start-run record tool-test flow-test stress gate"

// A call is the helper's arguments, and the first two of them that are verbs.
type call struct {
	args []shell.Word
	// words are args without the option that names the project.
	words []shell.Word
	verbs []string
}

func parse(args []shell.Word) call {
	c := call{args: args}
	c.words, _ = splitProjects(args)
	for _, arg := range c.words {
		word, known := arg.Literal()
		if strings.HasPrefix(word, "-") {
			continue
		}
		if !known || !text.Listed(verbs, word) || len(c.verbs) == 2 {
			break
		}
		c.verbs = append(c.verbs, word)
	}
	return c
}

func (c call) String() string { return strings.Join(append([]string{Name}, c.verbs...), " ") }

func (c call) verb(i int) string {
	if i >= len(c.verbs) {
		return ""
	}
	return c.verbs[i]
}

// mayHave reports whether a word or an option may be among the arguments.
func (c call) mayHave(word string) bool {
	return slices.ContainsFunc(c.args, func(arg shell.Word) bool {
		return arg.Is(word) || strings.HasPrefix(arg.Prefix(), word+"=") || arg.Splits()
	})
}

// runsCode reports whether the call may be run, or a hidden command. An option before
// the verb could hide one, since only the helper knows which options take a value.
func (c call) runsCode() bool {
	for _, arg := range c.words {
		if !arg.Is("--json") {
			return text.Listed("run hook", arg.Prefix()) || strings.HasPrefix(arg.Prefix(), "-") && len(c.words) > 1
		}
	}
	return false
}

// A change is what a call does that needs a person's yes. The zero value is none.
type change struct {
	does string
	// consents is set when the call records the person's own consent.
	consents bool
}

func (c call) change() change {
	verbIsOpen := len(c.verbs) < min(len(c.words), 2) && !c.words[len(c.verbs)].Known()
	switch qa := c.mayHave("qa"); {
	case c.verb(0) == "setup" && len(c.args) == 2 && (c.args[1].Is("--help") || c.args[1].Is("-h")):
	case c.verb(0) == "setup" || len(c.verbs) == 0 && slices.ContainsFunc(c.args, shell.Lit("setup").Equal):
		if c.mayHave("--remove") {
			return change{does: "may take this plugin's guards out of another coding client's settings"}
		}
		return change{does: "adds this plugin's hooks, MCP servers and knowledge to another coding client's settings"}
	case len(c.verbs) > 0 && c.verbs[0] != "qa" && c.verbs[0] != "permissions":
	case verbIsOpen:
		return change{does: "may change settings or give consent: " +
			"that depends on a word that is only known when it runs"}
	case qa && c.mayHave("--production-consent-text"):
		return change{"records your consent to QA against the PRODUCTION agent: " +
			"test chats and tools will act on live data", true}
	case qa && c.mayHave("--memory-consent-text"):
		return change{"records your consent to turning the agent's memory off, " +
			"for all its users, until the QA run ends", true}
	case qa && c.mayHave("cleanup") && c.mayHave("--apply"):
		return change{does: "deletes the test threads and data that the QA run left on the platform"}
	case c.mayHave("permissions") && c.mayHave("merge"):
		return change{does: "adds this plugin's permission rules to .claude/settings.json, " +
			"and keeps everything else there"}
	}
	return change{}
}
