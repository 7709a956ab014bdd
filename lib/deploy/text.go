package deploy

import (
	"cmp"
	"fmt"
	"strings"

	"lua-agent-builder/lib/text"
)

// label names what changes, as in "skill greeter".
func (c Change) label() string {
	kind := string(c.Kind)
	if c.Kind == AgentVersion {
		kind = "agent version"
	}
	return printable(kind + " " + c.Name)
}

// show writes a version as lua-cli does.
func (c Change) show(version string) string {
	if (c.Kind == AgentVersion || c.Kind == Persona) && number(version) != 0 {
		return fmt.Sprintf("v%d", number(version))
	}
	return printable(version)
}

func (c Change) String() string {
	if c.From == c.To && c.To != "" {
		return fmt.Sprintf("%s: %s is already live", c.label(), c.show(c.To))
	}
	return fmt.Sprintf("%s: %s → %s", c.label(), cmp.Or(c.show(c.From), "not live"), cmp.Or(c.show(c.To), "removed"))
}

// isSwitch reports whether the change turns something on or off, and names no version.
func (c Change) isSwitch() bool { return c.To == Enabled || c.To == disabled }

// reached says that the change has been made, and missing that it has not.
func (c Change) reached() string {
	if c.isSwitch() {
		return c.label() + " is " + c.To
	}
	return fmt.Sprintf("%s %s is live", c.label(), c.show(c.To))
}

func (c Change) missing() string {
	if c.isSwitch() {
		return c.label() + " is not " + c.To
	}
	return fmt.Sprintf("%s %s is not live: production still has %s", c.label(), c.show(c.To), cmp.Or(c.show(c.From), "none"))
}

func (p Pending) String() string {
	c := Change{Kind: p.Kind, Name: p.Name}
	facts := []string{"not live"}
	if p.Live != "" {
		facts[0] = c.show(p.Live) + " is live"
	}
	if p.Staged != "" {
		facts = append(facts, c.show(p.Staged)+" is staged")
	}
	if p.Edited {
		facts = append(facts, "has edits that are not pushed")
	}
	return c.label() + ": " + strings.Join(facts, ", ")
}

func (o Overview) String() string {
	page := "Agent: " + o.Agent.String() + "\n" + section("Ahead of production:", o.Ahead) + section("Notes:", o.Notes)
	if len(o.Ahead) == 0 {
		return page + "\nNothing is ahead of production.\n"
	}
	return page + "\nPrepare one with `lua-builder deploy prepare KIND [NAME]`, or everything with `lua-builder deploy prepare all`.\n"
}

func (p Plan) String() string {
	page := "Agent: " + p.Agent.String() + "\n" +
		section("Will change:", p.Changes) +
		section("Other work that changes with it:", p.Carried) +
		section("Notes:", p.Notes) +
		section("First run, through the gate:", p.Steps)
	if p.Command == "" {
		return page + "\nThere is nothing to release.\n"
	}
	page += section("To make this live:", []string{p.Command})
	if p.Rollback != "" {
		page += section("To undo it:", []string{p.Rollback})
	}
	return page
}

func (r Report) String() string {
	var page strings.Builder
	verdict := "FAILED"
	if r.OK {
		verdict = "passed"
	}
	fmt.Fprintf(&page, "Deploy check %s on %s\n", verdict, r.Agent)
	for _, c := range r.Checks {
		fmt.Fprintf(&page, "  %s: %s\n", c.Result, c.Detail)
	}
	if r.Rollback != "" {
		page.WriteString(section("To roll back to what was live before:", []string{r.Rollback}))
	}
	if r.Guessed {
		page.WriteString(guessNote + "\n")
	}
	return page.String()
}

func section[T any](title string, rows []T) string {
	if len(rows) == 0 {
		return ""
	}
	return "\n" + title + "\n  " + join(rows, "\n  ") + "\n"
}

func join[T any](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, separator)
}

// abridge lists the first few of many.
func abridge(items []string) string {
	const shown = 8
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}

// printable makes other people's text one short line.
func printable(s string) string { return text.Brief(s, 300) }
