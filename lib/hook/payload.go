// Package hook speaks each client's wire format, and decides nothing. Payload and
// Reply are Claude Code's (checked against 2.1.358): JSON on standard input, and
// an exit status and JSON in reply.
package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// An Event is the moment at which a hook runs.
type Event string

// The events that the plugin handles.
const (
	SessionStart       Event = "SessionStart"
	UserPromptSubmit   Event = "UserPromptSubmit"
	PreToolUse         Event = "PreToolUse"
	PostToolUse        Event = "PostToolUse"
	PostToolUseFailure Event = "PostToolUseFailure"
)

// MaxPayload is the most that Read accepts, in bytes.
const MaxPayload = 32 << 20

// ErrTooLarge reports a payload of more than MaxPayload bytes.
var ErrTooLarge = errors.New("the hook payload is larger than 32 MB")

// A Payload is what Claude Code tells a hook.
type Payload struct {
	Event     Event     `json:"hook_event_name"`
	SessionID string    `json:"session_id,omitempty"`
	Dir       string    `json:"cwd"`
	Tool      string    `json:"tool_name,omitempty"`
	ToolUseID string    `json:"tool_use_id,omitempty"`
	Input     ToolInput `json:"tool_input"`
	// Response is the tool's result, on PostToolUse. Its shape depends on the tool.
	Response json.RawMessage `json:"tool_response,omitempty"`
	// Error is the failed tool's output, on PostToolUseFailure.
	Error string `json:"error,omitempty"`
	// DurationMS is how long the tool ran, after either outcome.
	DurationMS float64 `json:"duration_ms,omitempty"`
}

// ToolInput holds the arguments of the tools that the plugin guards.
type ToolInput struct {
	Command      string `json:"command,omitempty"`
	Background   bool   `json:"run_in_background,omitempty"`
	FilePath     string `json:"file_path,omitempty"`
	NotebookPath string `json:"notebook_path,omitempty"`
	Path         string `json:"path,omitempty"`
	Glob         string `json:"glob,omitempty"`
}

// Read decodes one payload. It returns as soon as the JSON value ends, so
// standard input need not be closed.
func Read(r io.Reader) (Payload, error) {
	limited := &io.LimitedReader{R: r, N: MaxPayload}
	var raw json.RawMessage
	if err := json.NewDecoder(limited).Decode(&raw); err != nil {
		if limited.N == 0 {
			return Payload{}, ErrTooLarge
		}
		return Payload{}, fmt.Errorf("the hook payload is damaged: %w", err)
	}
	var d decoder
	d.object(gjson.ParseBytes(raw), d.payloadField)
	// An MCP tool's arguments may have any type, and its result must still be redacted.
	if d.mistyped && !strings.HasPrefix(d.Tool, "mcp__") {
		return Payload{}, errors.New("the hook payload is damaged: a field has the wrong type")
	}
	return d.Payload, nil
}
