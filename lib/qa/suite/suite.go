// Package suite reads, replays and writes regression suites: fixed
// conversations, tool calls and workflow paths, judged without a model.
package suite

import (
	"encoding/json"
	"regexp"
	"time"

	"lua-agent-builder/lib/qa/plan"
)

// formatVersion is the newest version of the file that this release reads.
const formatVersion = 1

// A Suite is a file of tests.
type Suite struct {
	Conversations []Conversation
	Tools         []Tool
	Workflows     []Workflow
}

// A Head is what every entry of a suite has.
type Head struct {
	// Name is a conversation's own, or that of the tool or workflow to run.
	Name string
	// Label names the entry in the results. It is unique among those of its kind.
	Label string
	// Pass of Repeat runs must pass.
	Repeat, Pass int
	// Line is left out of the entry's fingerprint.
	Line int `json:"-"`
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
	Calls, NeverCalls []string
	ToolsSucceed      bool
	// Within is the most that the reply may take, if it is not zero.
	Within time.Duration
	// AllowSecret lets a reply pass although a part of it was redacted.
	AllowSecret bool
}

// Text is what a reply or an output must and must not hold.
type Text struct {
	Contains, Absent    []string
	Matches, NotMatches []*regexp.Regexp
}

// A Tool is one call of a tool.
type Tool struct {
	Head
	Input json.RawMessage
	Text
	// Rejects expects the tool to refuse the input.
	Rejects bool
}

// A Workflow is one path through a workflow.
type Workflow struct {
	Head
	Input                json.RawMessage
	Approve, Deny        []string
	StepOutputs, Signals map[string]json.RawMessage
	Text
	Reaches, Avoids []string
	ExitCode        int
}

// Inputs returns all that the suite feeds to the agent.
func (s Suite) Inputs() []string {
	var inputs []string
	for _, c := range s.Conversations {
		for _, turn := range c.Turns {
			inputs = append(inputs, turn.Say)
		}
	}
	for _, t := range s.Tools {
		inputs = append(inputs, string(t.Input))
	}
	for _, w := range s.Workflows {
		inputs = append(inputs, plan.FlowInputs(w.test())...)
	}
	return inputs
}
