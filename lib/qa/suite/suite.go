// Package suite reads, replays and writes regression suites: fixed conversations,
// and local runs of tools, workflows and the like, judged without a model.
package suite

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"time"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

// formatVersion is the newest version of the file that this release reads.
const formatVersion = 1

// An entry's fingerprint is made from its JSON. So a field that is added must
// be left out when it is not set, or every saved result would look outdated.

// A Suite is a file of tests.
type Suite struct {
	Conversations []Conversation
	// Tools holds the webhooks, jobs and processors as well.
	Tools     []Tool
	Workflows []Workflow
}

// A Head is what every entry of a suite has.
type Head struct {
	// Name is a conversation's own, or that of the tool or workflow to run.
	Name string
	// Label names the entry in the results. It is unique among those of its kind.
	Label string
	// Pass of Repeat runs must pass.
	Repeat, Pass int
	// Skip is why the entry is not to be run.
	Skip string `json:"-"`
	Line int    `json:"-"`
}

// A Conversation is a series of turns in a fresh thread.
type Conversation struct {
	Head
	Turns []Turn
}

// A Turn is a message, and what is expected of the reply.
type Turn struct {
	Say string
	Text
	Calls, NeverCalls []Call
	ToolsSucceed      bool
	// Within is the most that the reply may take, if it is not zero.
	Within time.Duration
	// AllowSecret lets a reply pass although a part of it was redacted.
	AllowSecret bool
	// InOrder wants the Calls in their order, and Backed no claim that nothing supports.
	InOrder, Backed bool `json:",omitzero"`
	// Tool, if set, is all that the turn does: it runs a tool on this machine, and says nothing.
	Tool *Tool `json:",omitzero"`
}

// A Call describes calls of one tool.
type Call struct {
	Name string
	// Input holds keys that the call's input must have, with these values.
	Input json.RawMessage `json:",omitzero"`
	// Times is how many such calls there must be. Without it, one or more.
	Times *int `json:",omitzero"`
	Line  int  `json:"-"`
}

// MarshalJSON writes a call that is only a name as that name.
func (c Call) MarshalJSON() ([]byte, error) {
	type fields Call
	if c.Input == nil && c.Times == nil {
		return json.Marshal(c.Name)
	}
	return json.Marshal(fields(c))
}

// Text is what a reply or an output must and must not hold.
type Text struct {
	Contains, Absent    []string
	Matches, NotMatches []*regexp.Regexp
}

// A Tool is one local run of a tool, a webhook, a job or a processor.
type Tool struct {
	Head
	// Kind is empty for a tool.
	Kind  project.Kind `json:",omitzero"`
	Input json.RawMessage
	Text
	// Rejects expects the code to refuse the input.
	Rejects bool
	JSON    json.RawMessage `json:",omitzero"`
	Stubs   []store.Stub    `json:",omitzero"`
}

func (t Tool) kind() project.Kind { return cmp.Or(t.Kind, project.Tool) }

// A Workflow is one path through a workflow.
type Workflow struct {
	Head
	Input                json.RawMessage
	Approve, Deny        []string
	StepOutputs, Signals map[string]json.RawMessage
	Text
	Reaches, Avoids []string
	ExitCode        int
	JSON            json.RawMessage `json:",omitzero"`
	Stubs           []store.Stub    `json:",omitzero"`
}

// An entry is a conversation, a tool or a workflow.
type entry interface {
	// describe returns its head and its kind.
	describe() (Head, string)
	// inputs returns all that it feeds to the agent.
	inputs() []string
	// try runs it once. An error means that the run says nothing of the agent.
	try(context.Context, Target) (Try, error)
}

func (c Conversation) describe() (Head, string) { return c.Head, verdict.ConversationEntry }
func (t Tool) describe() (Head, string)         { return t.Head, string(t.kind()) }
func (w Workflow) describe() (Head, string)     { return w.Head, verdict.WorkflowEntry }

func (t Tool) inputs() []string     { return []string{string(t.Input)} }
func (w Workflow) inputs() []string { return plan.FlowInputs(w.test()) }

func (c Conversation) inputs() (inputs []string) {
	for _, turn := range c.Turns {
		inputs = append(inputs, turn.Say, string(cmp.Or(turn.Tool, &Tool{}).Input))
	}
	return inputs
}

func (s Suite) entries() []entry {
	return slices.Concat(asEntries(s.Conversations), asEntries(s.Tools), asEntries(s.Workflows))
}

func asEntries[E entry](list []E) (all []entry) {
	for _, e := range list {
		all = append(all, e)
	}
	return all
}

// unjudged returns an entry as it stands before it has run.
func unjudged(e entry) verdict.Entry {
	h, kind := e.describe()
	status := verdict.NotRun
	if h.Skip != "" {
		status = verdict.Skipped
	}
	return verdict.Entry{Kind: kind, Name: h.Label, Status: status, Detail: h.Skip, Fingerprint: verdict.Fingerprint(e)}
}

// Entries lists the entries in the order in which they run, each as not run or skipped.
func (s Suite) Entries() (all []verdict.Entry) {
	for _, e := range s.entries() {
		all = append(all, unjudged(e))
	}
	return all
}

// Filter returns the suite with only the entries to keep.
func (s Suite) Filter(keep func(verdict.Entry) bool) Suite {
	return Suite{filter(s.Conversations, keep), filter(s.Tools, keep), filter(s.Workflows, keep)}
}

func filter[E entry](list []E, keep func(verdict.Entry) bool) []E {
	return slices.DeleteFunc(slices.Clone(list), func(e E) bool { return !keep(unjudged(e)) })
}

// Inputs returns all that the suite feeds to the agent.
func (s Suite) Inputs() (inputs []string) {
	for _, e := range s.entries() {
		inputs = append(inputs, e.inputs()...)
	}
	return inputs
}

// NeedsModel reports whether the suite names a tool in an assertion, or checks claims.
func (s Suite) NeedsModel() bool {
	return slices.ContainsFunc(s.Conversations, func(c Conversation) bool { return c.Skip == "" && c.needsModel() })
}

func (c Conversation) needsModel() bool {
	return slices.ContainsFunc(c.Turns, func(t Turn) bool { return len(t.Calls)+len(t.NeverCalls) > 0 || t.Backed })
}
