package hook

import (
	"cmp"
	"io"
	"time"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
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
	access := toolcall.FileAccess{Path: cmp.Or(p.Input.FilePath, p.Input.NotebookPath, p.Input.Path), Glob: p.Input.Glob}
	switch p.Tool {
	case "Read", "Grep":
		access.Kind = toolcall.Read
	case "Edit", "MultiEdit", "NotebookEdit":
		access.Kind = toolcall.Edit
	case "Write":
		access.Kind = toolcall.Write
	default:
		return nil
	}
	return []toolcall.FileAccess{access}
}
