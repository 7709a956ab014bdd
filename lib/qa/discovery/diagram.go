package discovery

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	trunkWidth = 200
	leafWidth  = 380
	// fanGap parts a box from its leaves, rowGap one leaf from the next, and stepGap holds an arrow.
	fanGap  = 56
	rowGap  = 10
	stepGap = 24
)

// A Diagram is one picture of an agent.
type Diagram struct {
	// File is a name for it that is unique among the agent's, and safe on any system.
	File  string
	Title string
	SVG   string
}

// Diagrams draws the agent's flow, a decision tree for each skill and a branch tree
// for each workflow. reached holds, by workflow, the steps that tests have run:
// the others are marked. Before any test it is nil.
func Diagrams(m *Model, reached map[string][]string) []Diagram {
	all := []Diagram{{"flow.svg", "How a message flows", drawFlow(m)}}
	for i, skill := range m.Skills {
		all = append(all, Diagram{fmt.Sprintf("skill-%d.svg", i+1), "Skill " + skill.Name, drawSkill(m, skill)})
	}
	for i, w := range m.Workflows {
		all = append(all, Diagram{fmt.Sprintf("workflow-%d.svg", i+1), "Workflow " + w.Name, drawWorkflow(w, reached)})
	}
	return all
}

// drawFlow runs from the user's message down to the reply, with what the agent may use to the side.
func drawFlow(m *Model) string {
	trunk := []box{newBox(trunkWidth, muted, "User's message")}
	for _, p := range m.Preprocessors {
		trunk = append(trunk, newBox(trunkWidth, plain, p.Name, "preprocessor"))
	}
	agent := len(trunk)
	trunk = append(trunk, newBox(trunkWidth, primary, m.Agent.Name, cmp.Or(m.Agent.Model, "agent")))
	for _, p := range m.Postprocessors {
		trunk = append(trunk, newBox(trunkWidth, plain, p.Name, "postprocessor"))
	}
	trunk = append(trunk, newBox(trunkWidth, muted, "Reply"))

	var leaves []box
	for _, skill := range m.Skills {
		leaf := newBox(leafWidth, plain, skill.Name, "skill: "+cmp.Or(strings.Join(skill.Tools, ", "), "no tools"),
			offered(skill.Conditional))
		leaves = append(leaves, leaf)
	}
	for _, w := range m.Workflows {
		if w.ChatStartable {
			leaves = append(leaves, newBox(leafWidth, effectPaint(w.Effect), w.Name, "workflow, "+effectText(w.Effect)))
		}
	}

	var c canvas
	y, fanHeight := 0, 0
	for i, b := range trunk {
		if i > 0 {
			c.arrowDown(trunkWidth/2, y, y+stepGap)
			y += stepGap
		}
		c.box(0, y, b)
		if i == agent {
			fanHeight = c.fan(y+b.height()/2, leaves)
		}
		y += b.height()
	}
	return c.svg("The flow of "+m.Agent.Name, trunkWidth+fanGap+leafWidth, max(y, fanHeight))
}

func drawSkill(m *Model, skill Skill) string {
	var leaves []box
	for _, name := range skill.Tools {
		tool, _ := m.Tool(name)
		leaves = append(leaves, newBox(leafWidth, effectPaint(tool.Effect), name,
			tool.Description, offered(tool.Conditional), inputText(tool)+" · "+effectText(tool.Effect)))
	}
	leaves = append(leaves, newBox(leafWidth, muted, "No tool fits", "the agent answers from its prompt"))
	root := newBox(trunkWidth, primary, skill.Name, skill.Description, offered(skill.Conditional))
	var c canvas
	c.box(0, 0, root)
	height := c.fan(root.height()/2, leaves)
	return c.svg("The tools of "+skill.Name, trunkWidth+fanGap+leafWidth, max(height, root.height()))
}

// fan stacks the leaves to the right of the trunk, joins them to it at the
// height from, and returns the stack's height.
func (c *canvas) fan(from int, leaves []box) int {
	y := 0
	for _, leaf := range leaves {
		c.line("M%d %dh%dV%dh%dm-6 -4l6 4l-6 4", trunkWidth, from, fanGap/2, y+leaf.height()/2, fanGap/2)
		c.box(trunkWidth+fanGap, y, leaf)
		y += leaf.height() + rowGap
	}
	return y - rowGap
}

func offered(conditional bool) string {
	if conditional {
		return "offered only when its condition holds"
	}
	return ""
}

func inputText(tool Tool) string {
	var fields []string
	for _, field := range gjson.GetBytes(tool.Input, "required").Array() {
		fields = append(fields, field.Str)
	}
	return "needs " + cmp.Or(strings.Join(fields, ", "), "no input")
}

func effectPaint(effect Effect) paint {
	switch effect {
	case EffectNone:
		return plain
	case EffectLikely:
		return danger
	}
	return caution
}

func effectText(effect Effect) string {
	switch effect {
	case EffectNone:
		return "no side effect seen"
	case EffectLikely:
		return "likely side effect"
	}
	return "unknown side effects"
}
