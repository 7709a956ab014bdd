package discovery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/text"
)

// Outline describes the agent in indented plain text, for a person to confirm.
func Outline(m *Model) string {
	var o outline
	o.add(0, "Agent "+m.Agent.Name, m.Agent.Model, m.Agent.Source.String())
	if m.Agent.Persona == "" {
		o.add(1, "It compiled without a persona. lua-cli reads `persona: value`, but not the shorthand `persona,`.")
	}
	o.add(1, "Memory across chats: "+string(m.Memory.State))
	o.first(1, 5, "Prohibition: ", m.Agent.MustNever)
	o.first(1, 3, "Escalation: ", m.Agent.Escalations)
	if len(m.LinkHosts) > 0 {
		o.add(1, "Links to "+strings.Join(m.LinkHosts, ", "))
	}
	for _, p := range m.Preprocessors {
		o.add(0, "Preprocessor "+p.Name, p.Source.String())
	}
	for _, skill := range m.Skills {
		o.skill(m, skill)
	}
	for _, w := range m.Workflows {
		o.workflow(w)
	}
	for _, p := range m.Postprocessors {
		o.add(0, "Postprocessor "+p.Name, p.Source.String())
	}
	for _, p := range m.Others {
		o.add(0, "Not tested: "+p.Kind+" "+p.Name, p.Source.String())
	}
	return o.String()
}

type outline struct{ strings.Builder }

// add writes a line, with the notes that are not empty in brackets.
func (o *outline) add(depth int, line string, notes ...string) {
	if notes = slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return note == "" }); len(notes) > 0 {
		line += " (" + strings.Join(notes, "; ") + ")"
	}
	fmt.Fprintf(o, "%*s%s\n", 2*depth, "", text.Line(line))
}

func (o *outline) skill(m *Model, skill Skill) {
	o.add(0, "Skill "+skill.Name, offered(skill.Conditional), skill.Source.String())
	for _, name := range skill.Tools {
		tool, _ := m.Tool(name)
		o.add(1, "Tool "+name+": "+effectText(tool.Effect), inputText(tool), offered(tool.Conditional))
		o.first(2, 3, "", tool.Evidence)
	}
}

func (o *outline) workflow(w Workflow) {
	start := "no chat starts it"
	if w.ChatStartable {
		start = "a chat can start it"
	}
	o.add(0, "Workflow "+w.Name+": "+effectText(w.Effect), start, w.Source.String())
	o.steps(1, w.Steps)
	for _, path := range w.Paths {
		o.add(1, "Path "+path.ID+": "+cmp.Or(strings.Join(path.Reaches, " → "), "its steps depend on the data"),
			path.When...)
	}
}

func (o *outline) steps(depth int, steps []Step) {
	for _, step := range steps {
		if step.ID != "" {
			o.add(depth, step.ID, stepText(step))
			continue
		}
		o.add(depth, controlText(step))
		for _, arm := range step.Arms {
			switch {
			case arm.When == "":
				o.steps(depth+1, arm.Steps)
			case len(arm.Steps) > 0:
				o.add(depth+1, arm.When+":")
				o.steps(depth+2, arm.Steps)
			}
		}
	}
}

// first writes the first few lines of evidence. The model has them all.
func (o *outline) first(depth, most int, label string, all []Evidence) {
	const longest = 160
	for _, e := range all[:min(most, len(all))] {
		o.add(depth, label+text.Clip(e.Text, longest), e.String())
	}
	if len(all) > most {
		o.add(depth, fmt.Sprintf("… and %d more", len(all)-most))
	}
}
