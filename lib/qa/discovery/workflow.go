package discovery

import (
	"cmp"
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
