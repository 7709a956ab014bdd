package discovery

import (
	"slices"
	"strings"
)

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
	switch {
	case step.Exclusive:
		return "First that holds"
	case step.Kind == StepBranch:
		return "Each that holds"
	case step.Kind == StepParallel:
		return "In parallel"
	case step.Kind == StepForEach:
		return "For each item"
	}
	return "Repeat " + step.Detail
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
