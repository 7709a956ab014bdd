package hook

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// Gemini is Gemini CLI's wire format, checked against 0.72.0. It runs a call whose
// hook crashes or answers in Claude Code's form.
type Gemini struct{}

// Events lists its events.
func (Gemini) Events() []ClientEvent {
	return []ClientEvent{{Start, "SessionStart"}, {Before, "BeforeTool"}, {After, "AfterTool"}}
}

func (Gemini) decode(f *fields) Message {
	m := Message{Output: json.RawMessage(f.root.Get("tool_response.llmContent").Raw)}
	if f.root.Get("tool_response.error.message").Exists() { // the model is given that too
		m.Output = json.RawMessage(f.root.Get(`tool_response.{llmContent,"error":error.message}`).Raw)
	}
	// In the terminal UI, session_id can differ before and after one call. The transcript's path does not.
	m.Session = cmp.Or(f.text(f.root.Get("transcript_path")), f.text(f.root.Get("session_id")))
	m.Dir, m.Tool = f.text(f.root.Get("cwd")), f.text(f.root.Get("tool_name"))
	m.ProjectDir = m.Dir
	switch input := f.root.Get("tool_input"); m.Tool {
	case "run_shell_command":
		m.Command, m.Background = f.text(input.Get("command")), input.Get("is_background").Bool()
		if dir := f.text(input.Get("dir_path")); dir != "" { // cwd does not follow it
			m.Dir = filepath.Clean(host.Under(m.Dir, dir))
		}
	case "read_file":
		m.Files = f.reads(input.Get("file_path"))
	case "read_many_files":
		for _, pattern := range input.Get("include").Array() {
			m.Files = slices.Concat(m.Files, f.reads(pattern), f.searches(gjson.Result{}, pattern, true))
		}
	case "grep_search":
		m.Files = f.searches(input.Get("dir_path"), input.Get("include_pattern"), !input.Get("names_only").Bool())
	case "replace":
		all := input.Get("allow_multiple").Bool()
		m.Files = f.edits(input.Get("file_path"), input.Get("old_string"), input.Get("new_string"), all)
	case "write_file":
		m.Files = f.writes(input.Get("file_path"), input.Get("content"))
	}
	return m
}

type geminiReply struct {
	Decision toolcall.Decision `json:"decision,omitempty"`
	Reason   string            `json:"reason,omitempty"`
	Message  string            `json:"systemMessage,omitempty"`
	Specific struct {
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput,omitzero"`
}

// Greet adds context.
func (Gemini) Greet(note string) []byte {
	var reply geminiReply
	reply.Specific.Context = note
	return encode(reply)
}

// Answer denies, or raises a dialog that even --yolo does not skip. That shows the message, not the reason.
func (Gemini) Answer(answer toolcall.Answer) []byte {
	switch answer.Decision {
	case toolcall.Deny:
		return encode(geminiReply{Decision: toolcall.Deny, Reason: answer.Reason})
	case toolcall.Ask:
		return encode(geminiReply{Decision: toolcall.Ask, Reason: answer.Reason, Message: answer.Reason})
	}
	return []byte(Silence)
}

// Amend adds to the result. To replace it, it must deny it, and the model gets the reason as an error.
func (Gemini) Amend(a Amendment) []byte {
	reply := geminiReply{Message: a.Report}
	if a.Replace {
		const notAnError = "The call did run. This is its result, marked as an error only so that it could be replaced."
		reply.Decision, reply.Reason = toolcall.Deny, paragraphs(a.Output, notAnError, a.notes())
	} else {
		reply.Specific.Context = a.notes()
	}
	return encode(reply)
}
