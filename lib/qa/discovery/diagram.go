package discovery

import (
	"cmp"
	"fmt"
	"slices"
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
	return cmp.Or(map[Effect]paint{EffectNone: plain, EffectLikely: danger}[effect], caution)
}

func effectText(effect Effect) string {
	known := map[Effect]string{EffectNone: "no side effect seen", EffectLikely: "likely side effect"}
	return cmp.Or(known[effect], "unknown side effects")
}

const (
	stepWidth = 180
	armGap    = 16
)

// A block is a part of a workflow's picture. Control enters at the middle of
// its top and leaves at the middle of its bottom, so blocks compose freely.
type block struct {
	width, height int
	draw          func(c *canvas, centre, top int)
}

func drawWorkflow(w Workflow, reached map[string][]string) string {
	missed := func(id string) bool { return reached != nil && !slices.Contains(reached[w.Name], id) }
	blocks := []block{single(newBox(stepWidth, primary, w.Name, effectText(w.Effect)))}
	if w.Script {
		blocks = append(blocks, single(newBox(stepWidth, caution, "Script", "its steps are known only when it runs")))
	}
	blocks = append(blocks, stepBlocks(w.Steps, missed)...)
	whole := sequence(append(blocks, single(newBox(stepWidth, muted, "End"))))
	var c canvas
	whole.draw(&c, whole.width/2, 0)
	return c.svg("The steps of "+w.Name, whole.width, whole.height)
}

func stepBlocks(steps []Step, missed func(string) bool) []block {
	var blocks []block
	for _, step := range steps {
		b := stepBox(step)
		if step.ID != "" && missed(step.ID) {
			b.dashed, b.notes = true, append(b.notes, "no test reached this")
		}
		if len(step.Arms) == 0 {
			blocks = append(blocks, single(b))
			continue
		}
		var arms []block
		for _, arm := range step.Arms {
			arms = append(arms, labelled(arm.When, stepBlocks(arm.Steps, missed)))
		}
		blocks = append(blocks, fork(b, arms))
	}
	return blocks
}

func stepBox(step Step) box {
	p := plain
	switch {
	case step.ID == "":
		return newBox(stepWidth, muted, controlText(step))
	case step.External:
		p = danger
	case step.Kind == StepApproval, step.Kind == StepSignal:
		p = caution
	}
	return newBox(stepWidth, p, step.ID, stepText(step))
}

// controlText names a step that only steers others.
func controlText(step Step) string {
	if step.Exclusive {
		return "First that holds"
	}
	kinds := map[StepKind]string{StepBranch: "Each that holds", StepParallel: "In parallel",
		StepForEach: "For each item"}
	return cmp.Or(kinds[step.Kind], "Repeat "+step.Detail)
}

// stepText says what there is to know of a step besides its ID.
func stepText(step Step) string {
	var facts []string
	switch {
	case step.Kind == StepSignal:
		facts = append(facts, "waits for "+step.Detail)
	case step.Kind != StepCode:
		facts = append(facts, strings.TrimSuffix(string(step.Kind)+": "+step.Detail, ": "))
	}
	if step.DenyEnds {
		facts = append(facts, "a denial ends the run")
	}
	if step.External {
		facts = append(facts, "side effect")
	}
	return strings.Join(facts, ", ")
}

func single(b box) block {
	return block{b.width, b.height(), func(c *canvas, centre, top int) { c.box(centre-b.width/2, top, b) }}
}

func sequence(blocks []block) block {
	whole := block{height: max(len(blocks)-1, 0) * stepGap}
	for _, b := range blocks {
		whole.width, whole.height = max(whole.width, b.width), whole.height+b.height
	}
	whole.draw = func(c *canvas, centre, top int) {
		for i, b := range blocks {
			if i > 0 {
				c.arrowDown(centre, top-stepGap, top)
			}
			b.draw(c, centre, top)
			top += b.height + stepGap
		}
	}
	return whole
}

// labelled is an arm: its condition, if it has one, and then its steps.
func labelled(condition string, steps []block) block {
	label := newBox(stepWidth, plain, "", condition).notes
	head := block{stepWidth, len(label) * lineHeight, func(c *canvas, centre, top int) { c.note(centre, top, label) }}
	return sequence(append([]block{head}, steps...))
}

// fork sets the arms side by side under a box, and joins them again below.
func fork(head box, arms []block) block {
	const drop = stepGap / 2
	row, tallest := -armGap, 0
	for _, arm := range arms {
		row, tallest = row+arm.width+armGap, max(tallest, arm.height)
	}
	height := head.height() + 2*drop + tallest + drop
	return block{row, height, func(c *canvas, centre, top int) {
		c.box(centre-head.width/2, top, head)
		left, below := centre-row/2, top+head.height()
		for _, arm := range arms {
			x := left + arm.width/2
			c.line("M%d %dv%dH%dv%d", centre, below, drop, x, drop)
			arm.draw(c, x, below+2*drop)
			c.line("M%d %dV%dH%d", x, below+2*drop+arm.height, top+height, centre)
			left += arm.width + armGap
		}
	}}
}
