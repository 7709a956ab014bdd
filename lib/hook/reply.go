package hook

import (
	"encoding/json"
	"fmt"
	"io"

	"lua-agent-builder/lib/toolcall"
)

// exitBlock is the status that stops a tool call whatever else a hook printed.
const exitBlock = 2

// A Reply is a hook's answer. The zero value says nothing.
type Reply struct {
	Decision toolcall.Decision
	// Reason goes to the model on a deny, and into the dialog on an ask.
	Reason string
	// Context is a note for the model.
	Context string
	// Message is a note for the user.
	Message string
	// Output replaces the tool's result on PostToolUse. It must keep the result's shape.
	Output json.RawMessage
}

type wireReply struct {
	Specific wireSpecific `json:"hookSpecificOutput"`
	Message  string       `json:"systemMessage,omitempty"`
}

type wireSpecific struct {
	Event    Event             `json:"hookEventName"`
	Decision toolcall.Decision `json:"permissionDecision,omitempty"`
	Reason   string            `json:"permissionDecisionReason,omitempty"`
	Context  string            `json:"additionalContext,omitempty"`
	Output   json.RawMessage   `json:"updatedToolOutput,omitempty"`
}

// Write sends the reply to an event, and returns the exit status.
func (r Reply) Write(event Event, stdout, stderr io.Writer) int {
	if r.Decision == toolcall.Deny {
		fmt.Fprintln(stderr, r.Reason)
		return exitBlock
	}
	if r.Decision == toolcall.NoOpinion && r.Context == "" && r.Message == "" && r.Output == nil {
		return 0
	}
	wire := wireReply{wireSpecific{event, r.Decision, r.Reason, r.Context, r.Output}, r.Message}
	if err := json.NewEncoder(stdout).Encode(wire); err != nil && r.Decision == toolcall.Ask {
		// An ask that did not arrive would let the command run.
		fmt.Fprintln(stderr, r.Reason)
		return exitBlock
	}
	return 0
}
