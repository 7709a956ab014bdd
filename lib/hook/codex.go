package hook

import (
	"encoding/json"
	"strings"

	"lua-agent-builder/lib/toolcall"
)

// Codex is Codex's wire format, checked against 0.177.3. It takes an ask for a
// failed hook and runs the command, so this adapter never sends one.
type Codex struct{}

// Events lists its events.
func (Codex) Events() []ClientEvent {
	return []ClientEvent{
		{Start, string(SessionStart)}, {Before, string(PreToolUse)},
		{Dialog, "PermissionRequest"}, {After, string(PostToolUse)},
	}
}

func (Codex) decode(f *fields) Message {
	m := Message{Output: json.RawMessage(f.root.Get("tool_response").Raw)}
	m.Transcript = f.text(f.root.Get("transcript_path"))
	m.Session, m.ID = f.text(f.root.Get("session_id")), f.text(f.root.Get("tool_use_id"))
	m.Dir, m.Tool = f.text(f.root.Get("cwd")), f.text(f.root.Get("tool_name"))
	switch input := f.root.Get("tool_input"); m.Tool {
	case "Bash":
		m.Command, m.Typed = f.text(input.Get("command")), true
		if strings.Contains(m.Command, "apply_patch") { // Codex carries that command out itself
			m.Files = patched(m.Command)
		}
	case "apply_patch":
		m.Files = patched(f.text(input.Get("command")))
	case "view_image":
		m.Files = f.reads(input.Get("path"))
	}
	return m
}

type codexReply struct {
	Decision string        `json:"decision,omitempty"`
	Reason   string        `json:"reason,omitempty"`
	Message  string        `json:"systemMessage,omitempty"`
	Specific codexSpecific `json:"hookSpecificOutput,omitzero"`
}

type codexSpecific struct {
	Event    Event             `json:"hookEventName"`
	Decision toolcall.Decision `json:"permissionDecision,omitempty"`
	Reason   string            `json:"permissionDecisionReason,omitempty"`
	Context  string            `json:"additionalContext,omitempty"`
	Input    struct {
		Command string `json:"command"`
	} `json:"updatedInput,omitzero"`
}

// Greet adds context.
func (Codex) Greet(note string) []byte {
	return encode(codexReply{Specific: codexSpecific{Event: SessionStart, Context: note}})
}

// Answer denies both a deny and an ask.
func (Codex) Answer(answer toolcall.Answer) []byte {
	if answer.Decision < toolcall.Ask {
		return []byte(Silence)
	}
	specific := codexSpecific{Event: PreToolUse, Decision: toolcall.Deny, Reason: answer.Reason}
	return encode(codexReply{Specific: specific})
}

// Rewrite has Codex run another command. Its rules and its sandbox still apply to that.
func (Codex) Rewrite(command string) []byte {
	specific := codexSpecific{Event: PreToolUse, Decision: toolcall.Allow}
	specific.Input.Command = command
	return encode(codexReply{Specific: specific})
}

// Amend adds to the result. To replace it, it must block it, which drops the exit status.
func (Codex) Amend(a Amendment) []byte {
	reply := codexReply{Message: a.Report}
	if a.Replace {
		const noStatus = "The call did run, and this is its output. Codex dropped its exit status: it may have failed."
		reply.Decision, reply.Reason = "block", paragraphs(a.Output, noStatus, a.notes())
	} else if a.notes() != "" {
		reply.Specific = codexSpecific{Event: PostToolUse, Context: a.notes()}
	}
	return encode(reply)
}
