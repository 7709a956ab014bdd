package hook

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/toolcall"
)

// Copilot is Copilot CLI's wire format, checked against 1.0.102. It blocks a call
// on any exit status but 0, and shows the model a reason only if that comes as JSON.
type Copilot struct{}

// Events lists its events. A command that fails still ends in postToolUse.
func (Copilot) Events() []ClientEvent {
	return []ClientEvent{{Start, "sessionStart"}, {Before, "preToolUse"}, {After, "postToolUse"}}
}

func (Copilot) decode(f *fields) Message {
	m := Message{Output: json.RawMessage(f.root.Get("toolResult.textResultForLlm").Raw)}
	m.Session = f.text(f.root.Get("sessionId"))
	m.Dir, m.Tool = f.text(f.root.Get("cwd")), f.text(f.root.Get("toolName"))
	m.ProjectDir = m.Dir // each command starts there
	args := f.root.Get("toolArgs")
	if args.Type == gjson.String && gjson.Valid(args.Str) {
		args = gjson.Parse(args.Str)
	}
	tool := m.Tool
	if tool == "str_replace_editor" { // some models get the file tools as one
		tool = args.Get("command").Str
	}
	switch tool {
	case "bash", "powershell":
		m.Command, m.PowerShell = f.text(args.Get("command")), m.Tool == "powershell"
		// A command that outlasts its wait goes on in the background, with no event at its end.
		unfinished := len(m.Output) > 0 && !strings.Contains(OutputText(m.Output), " with exit code ")
		m.Background = args.Get("mode").Str == "async" || args.Get("detach").Bool() || unfinished
	case "view":
		m.Files = f.reads(args.Get("path"))
	case "edit", "str_replace", "insert":
		m.Files = f.edits(args.Get("path"), args.Get("old_str"), args.Get("new_str"), false)
	case "create":
		m.Files = f.writes(args.Get("path"), args.Get("file_text"))
	case "grep", "rg":
		paths := args.Get("paths")
		if !paths.Exists() {
			paths = args.Get("path")
		}
		m.Files = f.searches(paths, args.Get("glob"), args.Get("output_mode").Str == "content")
	case "apply_patch":
		m.Files = patched(args.Str + args.Get("input").Str)
	}
	return m
}

type copilotReply struct {
	Decision toolcall.Decision `json:"permissionDecision,omitempty"`
	Reason   string            `json:"permissionDecisionReason,omitempty"`
	Context  string            `json:"additionalContext,omitempty"`
	Result   *copilotResult    `json:"modifiedResult,omitempty"`
}

type copilotResult struct {
	Type string `json:"resultType"`
	Text string `json:"textResultForLlm"`
}

// Greet adds context.
func (Copilot) Greet(note string) []byte { return encode(copilotReply{Context: note}) }

// Answer denies, or raises a dialog that even --allow-all-tools does not skip.
func (Copilot) Answer(answer toolcall.Answer) []byte {
	if answer.Decision < toolcall.Ask {
		return []byte(Silence)
	}
	return encode(copilotReply{Decision: answer.Decision, Reason: answer.Reason})
}

// Amend replaces the result, or adds to it.
func (Copilot) Amend(a Amendment) []byte {
	reply := copilotReply{Context: a.notes()}
	if a.Replace {
		reply.Result = &copilotResult{"success", a.Output}
	}
	return encode(reply)
}
