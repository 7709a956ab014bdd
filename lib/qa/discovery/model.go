// Package discovery describes an agent for QA, from what lua-cli compiles
// (dist-v2) and reports, and draws it as an outline and as diagrams.
//
// The structure (skills, tools, schemas, workflow graphs) is the compiler's own
// and exact. Side effects are read from the compiled code, so they are an
// estimate: each one carries the line that it rests on, for a person to confirm.
package discovery

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// A Model is what an agent is made of.
type Model struct {
	Agent          Agent      `json:"agent"`
	Skills         []Skill    `json:"skills"`
	Tools          []Tool     `json:"tools"`
	Workflows      []Workflow `json:"workflows"`
	Preprocessors  []Part     `json:"preprocessors"`
	Postprocessors []Part     `json:"postprocessors"`
	// Others are the parts that no chat reaches directly: webhooks, jobs, triggers, devices, MCP servers.
	Others []Part `json:"others"`
	// LinkHosts are the hosts of the links that the agent's prompts and tools hand to users.
	LinkHosts []string `json:"linkHosts"`
	Memory    Memory   `json:"memory"`
}

// A Part is what every compiled primitive has.
type Part struct {
	Kind        string   `json:"kind"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Source      Evidence `json:"source"`
}

// Evidence is a line of the project.
type Evidence struct {
	// File is relative to the project, with forward slashes.
	File string `json:"file"`
	Line int    `json:"line"`
	// Text is what stands there, where it matters.
	Text string `json:"text,omitempty"`
}

// String returns file:line.
func (e Evidence) String() string { return fmt.Sprintf("%s:%d", e.File, e.Line) }

// An Agent is the persona that fronts the skills.
type Agent struct {
	Name    string   `json:"name"`
	Model   string   `json:"model,omitempty"`
	Persona string   `json:"persona"`
	Source  Evidence `json:"source"`
	// MustNever holds the prohibitions in the persona and the skills' contexts.
	MustNever []Evidence `json:"mustNever,omitempty"`
	// Escalations holds their rules about approval or handing over to a person.
	Escalations []Evidence `json:"escalations,omitempty"`
}

// A Skill is a prompt and the tools that it offers.
type Skill struct {
	Part
	Context string `json:"context,omitempty"`
	// Conditional says that code decides, turn by turn, whether the skill is offered.
	Conditional bool     `json:"conditional,omitempty"`
	Tools       []string `json:"tools"`
}

// An Effect says whether running something changes the world outside the chat.
type Effect string

// The effects. Treat an unknown one as a likely one.
const (
	EffectNone    Effect = "none"
	EffectLikely  Effect = "likely"
	EffectUnknown Effect = "unknown"
)

// A Tool is a function that the agent's model may call.
type Tool struct {
	Part
	// Input is the JSON Schema of the tool's input.
	Input       json.RawMessage `json:"input,omitempty"`
	Conditional bool            `json:"conditional,omitempty"`
	Effect      Effect          `json:"effect"`
	// Evidence holds the calls that Effect rests on.
	Evidence []Evidence `json:"evidence,omitempty"`
	// IdentityFields are the inputs that name a person or an account.
	IdentityFields []string `json:"identityFields,omitempty"`
}

// A Workflow is a graph of steps, or a script whose steps are known only when it runs.
type Workflow struct {
	Part
	// Input is the JSON Schema of the workflow's input.
	Input  json.RawMessage `json:"input,omitempty"`
	Script bool            `json:"script,omitempty"`
	// ChatStartable is false for a workflow that runs on a schedule, or only
	// inside another one, and that no prompt or tool names.
	ChatStartable bool   `json:"chatStartable"`
	Effect        Effect `json:"effect"`
	Steps         []Step `json:"steps"`
	// Paths together take every arm of every branch. The first is the happy path.
	Paths []Path `json:"paths"`
}

// A StepKind is lua-cli's name for a type of node in a workflow's graph.
type StepKind string

// The kinds that shape a workflow's paths. Others (agent, tool, mapping, sleep,
// workflow) are plain steps.
const (
	StepCode     StepKind = "step"
	StepApproval StepKind = "approval"
	StepSignal   StepKind = "waitForSignal"
	StepBranch   StepKind = "conditional"
	StepParallel StepKind = "parallel"
	StepForEach  StepKind = "foreach"
	StepLoop     StepKind = "loop"
)

// A Step is one node of a workflow. A branch, a parallel block or a loop has
// arms and no ID.
type Step struct {
	ID   string   `json:"id,omitempty"`
	Kind StepKind `json:"kind"`
	// Detail is an approval's title, a signal's name, the tool, agent or
	// workflow that the step runs, or a loop's condition.
	Detail string `json:"detail,omitempty"`
	// External says that the step declares a side effect.
	External bool `json:"external,omitempty"`
	// Exclusive says that a branch takes only the first arm whose condition holds.
	Exclusive bool `json:"exclusive,omitempty"`
	// DenyEnds says that denying an approval fails the run. Otherwise the denial is data.
	DenyEnds bool  `json:"denyEnds,omitempty"`
	Arms     []Arm `json:"arms,omitempty"`
}

// Otherwise is the condition of the arm that a branch takes when no other holds.
const Otherwise = "otherwise"

// An Arm is one way through a step. An arm without steps falls through.
type Arm struct {
	// When is the condition of a branch's arm, or Otherwise.
	When  string `json:"when,omitempty"`
	Steps []Step `json:"steps,omitempty"`
}

// A Path is one way through a workflow.
type Path struct {
	// ID is "happy", or names the one choice that departs from it: "deny-ID",
	// "via-ID" or "skip-ID".
	ID string `json:"id"`
	// When lists the conditions that hold on the path.
	When []string `json:"when,omitempty"`
	// Reaches and Avoids are step IDs. A step in neither depends on the data.
	Reaches []string `json:"reaches"`
	Avoids  []string `json:"avoids,omitempty"`
	// Approve and Deny are the IDs of approvals, and Signals the names of the signals awaited.
	Approve []string `json:"approve,omitempty"`
	Deny    []string `json:"deny,omitempty"`
	Signals []string `json:"signals,omitempty"`
}

// Memory is the agent's cross-chat memory.
type Memory struct {
	State store.MemoryStatus `json:"state"`
	// Features names the memory features that are on.
	Features []string `json:"features,omitempty"`
}

type named interface{ name() string }

func (p Part) name() string { return p.Name }
func (s Step) name() string { return s.ID }

// Names returns the names of parts, or the IDs of steps.
func Names[T named](list []T) (names []string) {
	for _, item := range list {
		names = append(names, item.name())
	}
	return names
}

// Tool returns the tool of that name.
func (m *Model) Tool(name string) (Tool, bool) { return find(m.Tools, name) }

// Workflow returns the workflow of that name.
func (m *Model) Workflow(name string) (Workflow, bool) { return find(m.Workflows, name) }

func find[T named](list []T, name string) (found T, ok bool) {
	if i := slices.IndexFunc(list, func(item T) bool { return item.name() == name }); i >= 0 {
		return list[i], true
	}
	return found, false
}

// AllSteps returns the steps that have an ID, nested ones included, in order.
func (w Workflow) AllSteps() []Step { return flatten(w.Steps) }

func flatten(steps []Step) []Step {
	var all []Step
	for _, step := range steps {
		if step.ID != "" {
			all = append(all, step)
		}
		for _, arm := range step.Arms {
			all = append(all, flatten(arm.Steps)...)
		}
	}
	return all
}

var word = text.Pattern(`\p{Lu}?[\p{Ll}\d]+|\p{Lu}+`)

// Words returns the words of a name or a text in lower case, however they are joined.
func Words(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(word().FindAllString(name, -1), " ")))
}

// reading matches the names of tools that only look something up.
var reading = text.Pattern(
	`^(?i:(?:web|rag)?[_-]?(?:search|get|list|read|find|lookup|query|retrieve))(?:$|[_\-A-Z])`)

// MayWrite reports whether calling a tool may change something. The platform
// and MCP servers add tools that the project lacks, and only their names are known.
func (m *Model) MayWrite(name string) bool {
	if tool, ok := m.Tool(name); ok {
		return tool.Effect != EffectNone
	}
	return !reading().MatchString(name)
}

// Writers names the tools and workflows that may change something.
func (m *Model) Writers() []string {
	tools := slices.DeleteFunc(slices.Clone(m.Tools), func(t Tool) bool { return t.Effect == EffectNone })
	workflows := slices.DeleteFunc(slices.Clone(m.Workflows), func(w Workflow) bool { return w.Effect == EffectNone })
	return append(append([]string{}, Names(tools)...), Names(workflows)...)
}
