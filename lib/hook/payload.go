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
	ConfigChange       Event = "ConfigChange"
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
	// Transcript is the file in which the client keeps the session.
	Transcript string `json:"transcript_path,omitempty"`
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
	OutputMode   string `json:"output_mode,omitempty"`
	Content      string `json:"content,omitempty"`
	Edit
	Edits []Edit `json:"edits,omitempty"`
}

// An Edit is the change of the Edit tool, or one of MultiEdit's.
type Edit struct {
	Old string `json:"old_string,omitempty"`
	New string `json:"new_string,omitempty"`
	All bool   `json:"replace_all,omitempty"`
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
	return decode(gjson.ParseBytes(raw))
}

// decode fills a Payload field by field. The reflection that encoding/json would
// first do on the struct takes half as long as judging an ordinary command.
func decode(object gjson.Result) (Payload, error) {
	mistyped := false
	members := func(object gjson.Result) map[string]gjson.Result { // of two with one name, the last counts
		mistyped = mistyped || !object.IsObject() && object.Type != gjson.Null
		found := map[string]gjson.Result{}
		for name, value := range object.ForEach {
			found[name.Str] = value
		}
		return found
	}
	fields := members(object)
	input := members(fields["tool_input"])
	text := func(value gjson.Result) string {
		mistyped = mistyped || value.Type != gjson.String && value.Type != gjson.Null
		return value.Str
	}
	edit := func(from map[string]gjson.Result) Edit {
		return Edit{text(from["old_string"]), text(from["new_string"]), from["replace_all"].Bool()}
	}
	p := Payload{
		Event: Event(text(fields["hook_event_name"])), SessionID: text(fields["session_id"]), Dir: text(fields["cwd"]),
		Tool: text(fields["tool_name"]), ToolUseID: text(fields["tool_use_id"]),
		Error: text(fields["error"]), DurationMS: fields["duration_ms"].Num,
		Transcript: text(fields["transcript_path"]),
		Input: ToolInput{
			Command: text(input["command"]), Background: input["run_in_background"].Bool(), Glob: text(input["glob"]),
			FilePath: text(input["file_path"]), NotebookPath: text(input["notebook_path"]), Path: text(input["path"]),
			OutputMode: text(input["output_mode"]), Content: text(input["content"]), Edit: edit(input),
		},
	}
	for _, one := range input["edits"].Array() {
		p.Input.Edits = append(p.Input.Edits, edit(members(one)))
	}
	if response, ok := fields["tool_response"]; ok {
		p.Response = json.RawMessage(response.Raw)
	}
	// An MCP tool's arguments may have any type, and its result must still be redacted.
	if mistyped && !strings.HasPrefix(p.Tool, "mcp__") {
		return Payload{}, errors.New("the hook payload is damaged: a field has the wrong type")
	}
	return p, nil
}
