// Package hook speaks each client's wire format, and decides nothing. Payload and
// Reply are Claude Code's (checked against 2.1.358): JSON on standard input, and
// an exit status and JSON in reply.
package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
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
	raw, err := readValue(r)
	if err != nil {
		return Payload{}, err
	}
	return decode(gjson.ParseBytes(raw))
}

func readValue(r io.Reader) (raw json.RawMessage, err error) {
	const usualSize = 2048
	limited := &io.LimitedReader{R: r, N: MaxPayload}
	// Most payloads are whole after one read, and need no decoder to find their end.
	start := make([]byte, usualSize)
	n, _ := limited.Read(start) // the decoder meets an error again
	if start = start[:n]; bytes.HasPrefix(start, []byte("{")) && gjson.ValidBytes(start) {
		return start, nil
	}
	if err = json.NewDecoder(io.MultiReader(bytes.NewReader(start), limited)).Decode(&raw); err == nil {
		return raw, nil
	}
	if limited.N == 0 {
		return nil, ErrTooLarge
	}
	return nil, fmt.Errorf("the hook payload is damaged: %w", err)
}

// decode fills a Payload field by field. The reflection that encoding/json would
// first do on the struct takes half as long as judging an ordinary command.
func decode(object gjson.Result) (p Payload, err error) {
	var d decoder
	var input, edits, response, duration, background gjson.Result
	d.fields(object, []field{
		{"hook_event_name", (*string)(&p.Event), nil}, {"session_id", &p.SessionID, nil}, {"cwd", &p.Dir, nil},
		{"tool_name", &p.Tool, nil}, {"tool_use_id", &p.ToolUseID, nil}, {"error", &p.Error, nil},
		{"transcript_path", &p.Transcript, nil},
		{"tool_input", nil, &input}, {"tool_response", nil, &response}, {"duration_ms", nil, &duration},
	})
	in := &p.Input
	in.Edit = d.edit(input, []field{
		{"command", &in.Command, nil}, {"file_path", &in.FilePath, nil}, {"notebook_path", &in.NotebookPath, nil},
		{"path", &in.Path, nil}, {"glob", &in.Glob, nil}, {"output_mode", &in.OutputMode, nil},
		{"content", &in.Content, nil}, {"edits", nil, &edits}, {"run_in_background", nil, &background},
	})
	for _, one := range edits.Array() {
		in.Edits = append(in.Edits, d.edit(one, nil))
	}
	if p.DurationMS, in.Background = duration.Num, background.Bool(); response.Exists() {
		p.Response = json.RawMessage(response.Raw)
	}
	// An MCP tool's arguments may have any type, and its result must still be redacted.
	if d.mistyped && !strings.HasPrefix(p.Tool, "mcp__") {
		return Payload{}, errors.New("the hook payload is damaged: a field has the wrong type")
	}
	return p, nil
}

// A field is a member of an object, and where it goes: as a string, or as it is.
type field struct {
	name  string
	text  *string
	value *gjson.Result
}

type decoder struct{ mistyped bool }

// fields reads an object once. Of two members with one name, the last counts.
func (d *decoder) fields(object gjson.Result, lists ...[]field) {
	d.mistyped = d.mistyped || !object.IsObject() && object.Type != gjson.Null
	for name, value := range object.ForEach {
		for _, list := range lists {
			switch i := slices.IndexFunc(list, func(f field) bool { return f.name == name.Str }); {
			case i < 0:
			case list[i].text == nil:
				*list[i].value = value
			default:
				*list[i].text = value.Str
				d.mistyped = d.mistyped || value.Type != gjson.String && value.Type != gjson.Null
			}
		}
	}
}

// edit reads an object that may be an edit, with its other fields.
func (d *decoder) edit(object gjson.Result, others []field) (e Edit) {
	var all gjson.Result
	own := []field{{"old_string", &e.Old, nil}, {"new_string", &e.New, nil}, {"replace_all", nil, &all}}
	d.fields(object, others, own)
	e.All = all.Bool()
	return e
}
