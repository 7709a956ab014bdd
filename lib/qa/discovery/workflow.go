package discovery

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func newWorkflow(part Part, p primitive, effect Effect) Workflow {
	w := Workflow{Part: part, Input: p.Schemas.Input, Script: p.Form == "script", Effect: effect}
	switch {
	case p.ScriptSurface.HasExternalSideEffects:
		w.Effect = EffectLikely
	case w.Script:
		w.Effect = worse(effect, EffectUnknown)
	}
	w.Steps = readSteps(gjson.GetBytes(p.Graph, "definition.graph"))
	w.Paths = pathsThrough(w.Steps)
	return w
}

// readSteps reads one node of a graph, or a list of them.
func readSteps(nodes gjson.Result) []Step {
	var steps []Step
	for _, node := range nodes.Array() {
		steps = append(steps, readStep(node))
	}
	return steps
}

func readStep(node gjson.Result) Step {
	step := Step{Kind: StepKind(node.Get("type").Str)}
	switch step.Kind {
	case StepBranch:
		step.Exclusive = node.Get("exclusive").Bool()
		predicates := node.Get("predicates").Array()
		for i, arm := range node.Get("steps").Array() {
			if i < len(predicates) {
				step.Arms = append(step.Arms, Arm{condition(predicates[i]), readSteps(arm)})
			}
		}
		step.Arms = append(step.Arms, Arm{Otherwise, readSteps(node.Get("otherwise"))})
	case StepParallel:
		for _, arm := range node.Get("steps").Array() {
			step.Arms = append(step.Arms, Arm{Steps: readSteps(arm)})
		}
	case StepForEach:
		step.Arms = []Arm{{Steps: readSteps(node.Get("step"))}}
	case StepLoop:
		step.Detail = strings.TrimPrefix(node.Get("loopType").Str, "do") + " " + condition(node.Get("predicate"))
		step.Arms = []Arm{{Steps: readSteps(node.Get("step"))}}
	default:
		step.ID = cmp.Or(node.Get("id").Str, node.Get("step.id").Str)
		step.Detail = cmp.Or(node.Get("title").Str, node.Get("signal").Str, node.Get("toolId").Str,
			node.Get("workflowId").Str, node.Get("agentId").Str)
		step.External = node.Get("sideEffects").Str == "external"
		step.DenyEnds = node.Get("onDeny").Str == "fail"
	}
	return step
}

var operators = map[string]string{
	"eq": "=", "ne": "≠", "lt": "<", "lte": "≤", "gt": ">", "gte": "≥",
	"in": "in", "notIn": "not in", "exists": "exists", "notExists": "is missing",
}

// condition writes a predicate for people.
func condition(predicate gjson.Result) string {
	switch op := predicate.Get("op").Str; op {
	case "and", "or":
		var parts []string
		for _, arg := range predicate.Get("args").Array() {
			parts = append(parts, nested(arg))
		}
		return strings.Join(parts, " "+op+" ")
	case "not":
		return "not " + nested(predicate.Get("arg"))
	case "truthy":
		return operand(predicate.Get("value"))
	case "falsy":
		return "not " + operand(predicate.Get("value"))
	case "exists", "notExists":
		return operand(predicate) + " " + operators[op]
	case "in", "notIn":
		return operand(predicate.Get("value")) + " " + operators[op] + " " + predicate.Get("set|@ugly").Raw
	default:
		return operand(predicate.Get("left")) + " " + cmp.Or(operators[op], op) + " " + operand(predicate.Get("right"))
	}
}

func nested(predicate gjson.Result) string {
	if predicate.Get("args").Exists() {
		return "(" + condition(predicate) + ")"
	}
	return condition(predicate)
}

func operand(value gjson.Result) string {
	path := value.Get("path")
	if !path.Exists() {
		return value.Get("literal").Raw
	}
	if field, ok := strings.CutPrefix(path.Str, "initData."); ok {
		return "input." + field
	}
	return strings.TrimPrefix(path.Str, "stepResults.")
}

// Listing every combination of arms would grow exponentially, and most
// combinations cannot happen. So each path makes one choice, and claims only
// what follows from it: a branch whose condition the choice does not settle is
// left to the data.

// HappyPath is the ID of the path on which every approval is given.
const HappyPath = "happy"

// A truth is a value of three-valued logic, ordered so that min is "and".
type truth int

const (
	no truth = iota - 1
	maybe
	yes
)

// A choice is what a path assumes.
type choice struct {
	id    string
	when  []string
	holds map[string]truth // by condition
	deny  string
}

func pathsThrough(steps []Step) []Path {
	paths := []Path{choice{id: HappyPath}.trace(steps)}
	denials, arms := choicesIn(steps, choice{})
	for _, c := range append(denials, arms...) {
		path := c.trace(steps)
		// An arm that an approval decides is already on that approval's path.
		if c.deny != "" ||
			!slices.ContainsFunc(paths, func(p Path) bool { return covers(p, path) }) && !c.contradictsApproval(steps) {
			paths = append(paths, path)
		}
	}
	return paths
}

func covers(p, other Path) bool {
	return slices.Equal(p.Reaches, other.Reaches) && slices.Equal(p.Avoids, other.Avoids)
}

// choicesIn lists a denial for each approval, and a choice for each arm.
func choicesIn(steps []Step, within choice) (denials, arms []choice) {
	for _, step := range steps {
		if step.Kind == StepApproval {
			denials = append(denials, choice{"deny-" + step.ID, within.when, within.holds, step.ID})
		}
		for i, arm := range step.Arms {
			inside := within
			if step.Kind == StepBranch {
				inside = within.taking(step, i)
				arms = append(arms, inside)
			}
			d, a := choicesIn(arm.Steps, inside)
			denials, arms = append(denials, d...), append(arms, a...)
		}
	}
	return denials, arms
}

// taking adds what must hold for a branch to take one of its arms.
func (c choice) taking(branch Step, index int) choice {
	arm := branch.Arms[index]
	next := choice{when: slices.Clone(c.when), holds: map[string]truth{}}
	maps.Copy(next.holds, c.holds)
	if branch.Exclusive || arm.When == Otherwise {
		for _, earlier := range branch.Arms[:index] {
			next.holds[earlier.When] = no
			next.when = append(next.when, "not ("+earlier.When+")")
		}
	}
	if arm.When != Otherwise {
		next.holds[arm.When] = yes
		next.when = append(next.when, arm.When)
	}
	if own := flatten(arm.Steps); len(own) > 0 {
		next.id = "via-" + own[len(own)-1].ID
	} else if others := flatten([]Step{branch}); len(others) > 0 {
		next.id = "skip-" + others[0].ID
	}
	return next
}

// approvalFacts returns the usual spellings of a test of each approval's answer.
func (c choice) approvalFacts(steps []Step) map[string]truth {
	facts := map[string]truth{}
	for _, step := range flatten(steps) {
		if step.Kind != StepApproval {
			continue
		}
		approved := yes
		if step.ID == c.deny {
			approved = no
		}
		for _, test := range []string{".approved", ".approved = true", `.decision = "approved"`} {
			facts[step.ID+test] = approved
		}
		for _, test := range []string{"not " + step.ID + ".approved", step.ID + ".approved = false",
			step.ID + `.decision = "denied"`} {
			facts[test] = -approved
		}
	}
	return facts
}

func (c choice) contradictsApproval(steps []Step) bool {
	for condition, fact := range c.approvalFacts(steps) {
		if c.holds[condition] == -fact {
			return true
		}
	}
	return false
}

func (c choice) trace(steps []Step) Path {
	t := tracer{Path: Path{ID: c.id, When: c.when}, deny: c.deny, holds: c.approvalFacts(steps), alive: yes}
	maps.Copy(t.holds, c.holds)
	t.walk(steps, yes)
	return t.Path
}

type tracer struct {
	Path
	deny  string
	holds map[string]truth
	alive truth // no, once a denial has ended the run
}

func (t *tracer) walk(steps []Step, entered truth) {
	for _, step := range steps {
		runs := min(entered, t.alive)
		t.visit(step, runs)
		earlier := no // whether an earlier arm's condition holds
		for _, arm := range step.Arms {
			taken := yes
			switch {
			case arm.When == Otherwise:
				taken = -earlier
			case step.Exclusive:
				taken = min(t.holds[arm.When], -earlier)
			case step.Kind == StepBranch:
				taken = t.holds[arm.When]
			}
			earlier = max(earlier, t.holds[arm.When])
			t.walk(arm.Steps, min(runs, taken))
		}
	}
}

func (t *tracer) visit(step Step, runs truth) {
	switch {
	case step.ID == "":
		return
	case runs == no:
		t.Avoids = append(t.Avoids, step.ID)
		return
	case runs == yes:
		t.Reaches = append(t.Reaches, step.ID)
	}
	switch {
	case step.Kind == StepSignal:
		t.Signals = append(t.Signals, step.Detail)
	case step.ID == t.deny:
		t.Deny = append(t.Deny, step.ID)
		if step.DenyEnds {
			t.alive = no
		}
	case step.Kind == StepApproval:
		t.Approve = append(t.Approve, step.ID)
	}
}
