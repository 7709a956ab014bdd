package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/deploy/review"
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

func (t Target) label() string { return Change{Kind: t.Kind, Name: t.Name}.label() }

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

func orNone(version string) string { return cmp.Or(version, "none") }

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
	return fmt.Sprintf("%s %s is not live: production still has %s", c.label(), c.show(c.To), orNone(c.show(c.From)))
}

func (p Pending) String() string {
	c := Change{Kind: p.Kind, Name: p.Name}
	facts := []string{"not live"}
	if p.Live == unknown {
		facts[0] = "the live version is not known"
	} else if p.Live != "" {
		facts[0] = c.show(p.Live) + " is live"
	}
	if p.Staged != "" {
		facts = append(facts, c.show(p.Staged)+" is staged")
	}
	switch p.State {
	case StateEdited:
		facts = append(facts, "has edits that are not pushed")
	case StateUnknown:
		facts = append(facts, "unknown whether that is this code")
	}
	return c.label() + ": " + strings.Join(facts, ", ")
}

func (c Check) String() string { return string(c.Result) + ": " + c.Detail }

func (i Identity) heading() string { return "Agent: " + i.String() + "\n" }

func (o Overview) String() string {
	page := o.Agent.heading() + review.Plain(review.NewSection("Ahead of production", o.Ahead),
		review.NewSection("Notes", o.Notes))
	if len(o.Ahead) == 0 {
		return page + allClear("Nothing is ahead of production", o.Notes)
	}
	return page + "\nPrepare one with `lua-builder deploy prepare KIND [NAME]`, " +
		"or everything with `lua-builder deploy prepare all`.\n"
}

// allClear ends a comparison that found no change. A note may name a difference, or what was not compared.
func allClear(finding string, notes []string) string {
	if len(notes) > 0 {
		finding += ", apart from what the notes say"
	}
	return "\n" + finding + ".\n"
}

// commands is a section of lines to run, which must stay exactly as they are.
func commands(title string, lines ...string) review.Section {
	s := review.Section{Title: title}
	for _, line := range lines {
		if line != "" {
			s.Rows = append(s.Rows, text.Printable(line))
		}
	}
	return s
}

// markdown is a page for a pull request.
func markdown(title string, agent Identity, sections []review.Section, ending string) string {
	return "## " + title + "\n" + review.Markdown(review.NewSection("Agent", []Identity{agent})) +
		review.Markdown(sections...) + ending
}

func (p Plan) sections() []review.Section {
	return slices.Concat(
		[]review.Section{review.NewSection("Will change", p.Changes),
			review.NewSection("Other work that changes with it", p.Carried)},
		p.Review.Sections(),
		[]review.Section{
			review.NewSection("Checks", p.Checks), review.NewSection("Notes", p.Notes),
			commands("First run, through the gate", p.Steps...),
			commands("To make this live", p.Command), commands("To undo it", p.Rollback),
		})
}

func (p Plan) ending() string {
	if p.Command == "" {
		return "\nThere is nothing to release.\n"
	}
	return ""
}

func (p Plan) String() string { return p.Agent.heading() + review.Plain(p.sections()...) + p.ending() }

// Markdown is the plan for a pull request.
func (p Plan) Markdown() string { return markdown("Release", p.Agent, p.sections(), p.ending()) }

func (c Comparison) sections() []review.Section {
	changes, notes := review.NewSection("Would change", c.Changes), review.NewSection("Notes", c.Notes)
	return slices.Concat([]review.Section{changes}, c.Review.Sections(), []review.Section{notes})
}

func (c Comparison) ending() string {
	if len(c.Changes)+len(c.Review.Unknown) == 0 {
		return allClear("This is what is live", c.Notes)
	}
	return ""
}

func (c Comparison) String() string {
	return c.Agent.heading() + review.Plain(c.sections()...) + c.ending()
}

// Markdown is the comparison for a pull request.
func (c Comparison) Markdown() string {
	return markdown("Difference from production", c.Agent, c.sections(), c.ending())
}

func (h History) String() string {
	var sections []review.Section
	for _, r := range h.Releases {
		sections = append(sections, review.NewSection(r.title(), r.Changes))
	}
	page := h.Agent.heading() + review.Plain(append(sections, review.NewSection("Notes", h.Notes))...)
	if len(h.Releases) == 0 {
		return page + "\nNo release is known.\n"
	}
	return page
}

func (r Past) title() string {
	when := r.Time.UTC().Format("2006-01-02 15:04 UTC")
	if r.Time.IsZero() {
		when = "At an unknown time"
	} else if r.Source != "record" {
		when = "Made " + when
	}
	facts := []string{when, short(r.Commit), r.Message, "check " + string(r.Check)}
	if r.Rollback {
		facts = append(facts, "a rollback")
	}
	if r.RolledBack {
		facts = append(facts, "rolled back")
	}
	return printable(strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", "))
}

func (r Report) String() string {
	verdict := map[Result]string{Passed: "passed", Failed: "FAILED", Unknown: "could not tell"}[r.Result]
	page := fmt.Sprintf("Deploy check %s on %s\n  %s\n", verdict, r.Agent, join(r.Checks, "\n  ")) +
		review.Plain(commands("To roll back to what was live before", r.Rollback))
	if r.Guessed {
		page += guessNote + "\n"
	}
	return page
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
