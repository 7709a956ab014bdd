package ledger

import (
	"context"
	"regexp"
	"slices"
	"time"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// reading matches the names of tools that only look something up.
var reading = regexp.MustCompile(`^(?i:(?:web|rag)?[_-]?(?:search|get|list|read|find|lookup|query|retrieve))(?:$|[_\-A-Z])`)

// MayWrite reports whether calling a tool may change something. The platform
// and MCP servers add tools that the project lacks, and only their names are known.
func MayWrite(model *discovery.Model, name string) bool {
	if tool, ok := model.Tool(name); ok {
		return tool.Effect != discovery.EffectNone
	}
	return !reading.MatchString(name)
}

// A Conversation is a thread whose effects belong in the ledger.
type Conversation struct {
	// Name is an attempt's String, or a test's ID.
	Name    string
	Thread  probe.Thread
	Started time.Time
	Turns   []store.Turn
	// Expected names the tools and kinds of effect that the plan foresaw.
	Expected []string
}

// Observe asks the platform what a conversation has done so far, and records its effects.
func Observe(ctx context.Context, run *store.Run, model *discovery.Model, agent probe.Agent, c Conversation) (probe.Trace, error) {
	var effects []store.Effect
	add := func(e store.Effect) {
		e.Run, e.Expected = c.Name, slices.Contains(c.Expected, e.Kind)
		effects = append(effects, e)
	}
	trace := agent.Trace(ctx, c.Thread, c.Turns)
	for _, turn := range trace.Turns {
		for _, call := range turn.ToolCalls {
			if MayWrite(model, call.Tool) {
				add(store.Effect{At: turn.At, Source: ToolCall, Turn: turn.Number, Kind: call.Tool, Detail: Called(call.Tool, string(call.Input)), Cleanup: ByHand})
			}
		}
	}
	held, unread := agent.Effects(ctx, c.Thread)
	for _, effect := range held {
		add(store.Effect{At: c.Started, Source: TestSession, Kind: effect.Kind, Detail: agent.Redact(effect.Detail), Cleanup: "Closing the test session ends it."})
	}
	if err := Add(ctx, run, effects...); err != nil {
		return trace, err
	}
	return trace, unread
}

// Called describes a call of a tool or a workflow.
func Called(name, input string) string {
	if input == "" {
		return name + " was called"
	}
	return name + " was called with " + input
}
