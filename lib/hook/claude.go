package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// Claude is Claude Code, as the gate's client.
type Claude struct{}

// Read decodes the call that is about to be made.
func (Claude) Read(input io.Reader, env host.Env) (toolcall.Call, error) {
	payload, err := Read(input)
	return payload.Call(env), err
}

// Answer replies to it, and returns the exit status.
func (Claude) Answer(answer toolcall.Answer, stdout, stderr io.Writer) int {
	reply := Reply{Decision: answer.Decision, Reason: answer.Reason, Context: answer.Context}
	return reply.Write(PreToolUse, stdout, stderr)
}

// Call returns the call that a payload is about. env is the hook's.
func (p Payload) Call(env host.Env) toolcall.Call {
	// The client also moves a command to the background when it runs too long.
	moved := gjson.GetBytes(p.Response, "backgroundTaskId").Exists()
	return toolcall.Call{
		Session: p.SessionID, ID: p.ToolUseID, Tool: p.Tool,
		Dir: p.Dir, ProjectDir: env.Get("CLAUDE_PROJECT_DIR"), PluginDir: env.Get("CLAUDE_PLUGIN_ROOT"),
		Command: p.Input.Command, PowerShell: p.Tool == "PowerShell",
		Background: p.Input.Background || p.Tool == "Monitor" || moved,
		Duration:   time.Duration(p.DurationMS * float64(time.Millisecond)),
		Files:      p.files(),
	}
}

func (p Payload) files() []toolcall.FileAccess {
	path := cmp.Or(p.Input.FilePath, p.Input.NotebookPath, p.Input.Path)
	access := toolcall.FileAccess{Kind: toolcall.Read, Path: path, Glob: p.Input.Glob}
	switch p.Tool {
	case "Read", "Grep":
		if text.Listed("count files_with_matches", p.Input.OutputMode) {
			access.Kind = toolcall.Count
		}
	case "Edit", "MultiEdit", "NotebookEdit":
		access.Kind = toolcall.Edit
		for _, edit := range append(slices.Clip(p.Input.Edits), p.Input.Edit) {
			access.Edits = append(access.Edits, toolcall.Replacement(edit))
		}
	case "Write":
		access.Kind, access.Content = toolcall.Write, p.Input.Content
	default:
		return nil
	}
	return []toolcall.FileAccess{access}
}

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
	if r.Decision == toolcall.Deny && event == ConfigChange {
		_ = json.NewEncoder(stdout).Encode(map[string]string{"decision": "block", "reason": r.Reason})
		return 0
	}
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
