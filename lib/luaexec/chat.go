package luaexec

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/text"
)

// maxMessage stays inside what Windows allows for a whole command line.
const maxMessage = 30_000

// An Environment is the code that answers a chat.
type Environment string

// The environments.
const (
	Sandbox    Environment = "sandbox"    // the project's sources as they are now
	Production Environment = "production" // what is live
)

// A Thread is where a chat takes place.
type Thread struct {
	Environment Environment
	// ID is required, since the default thread is the user's own.
	ID string
	// AgentVersion previews a staged agent version. It needs Production.
	AgentVersion int
}

// A Reply is the agent's answer to one message.
type Reply struct {
	// Text is what a user would see, after any postprocessor. It may be empty.
	Text string `json:"reply"`
	// Blocked says that a preprocessor stopped the message. Text is then its reason.
	Blocked bool `json:"blocked,omitempty"`
	// Warnings name local code that did not reach the sandbox, and so took no part.
	Warnings []string `json:"warnings,omitempty"`
}

// Chat sends one message. A word like @notes.txt attaches that file of the
// project, unless it holds a credential.
func (r Runner) Chat(ctx context.Context, thread Thread, message string) (Reply, error) {
	if err := r.checkAttachments(message); err != nil {
		return Reply{}, err
	}
	out, err := r.Run(ctx, thread.call("--message", message))
	if err != nil {
		return Reply{}, err
	}
	return parseReply(out)
}

// Burst sends several messages, each a delay after the last, and prints what became of each.
func Burst(thread Thread, messages []string, delay time.Duration) Call {
	call := thread.call("--batch", messages...)
	call.options = append(call.options, "--delay="+strconv.FormatInt(delay.Milliseconds(), 10))
	return call
}

// ClearThread erases the history of a thread that QA made.
func ClearThread(id string) Call {
	if !strings.HasPrefix(id, "qa-") {
		return refused("the thread %q is not one of QA's, so it is left alone", id)
	}
	return Call{words: []string{"chat", "clear"}, options: []string{"--thread=" + id, "--force"}, limit: readLimit}
}

func (t Thread) call(option string, messages ...string) Call {
	switch {
	case t.Environment != Sandbox && t.Environment != Production:
		return refused("the environment is %q, and must be sandbox or production", t.Environment)
	case t.AgentVersion != 0 && t.Environment != Production:
		return refused("an agent version can be previewed only in production")
	case t.ID == "", len(messages) == 0:
		return refused("a chat needs a thread and a message")
	}
	for _, message := range messages {
		if strings.TrimSpace(message) == "" || len(message) > maxMessage {
			return refused("a message must have 1 to %d bytes of text: attach a longer one as @file.txt", maxMessage)
		}
	}
	call := Call{words: []string{"chat"}, limit: chatLimit}
	call.options = append([]string{"--env=" + string(t.Environment), "--thread=" + t.ID}, repeated(option, messages)...)
	if t.AgentVersion != 0 {
		call.options = append(call.options, fmt.Sprintf("--agent-version=%d", t.AgentVersion))
	}
	if t.Environment == Sandbox {
		call.exposure, call.uses = uploaded, sandbox
		call.attachments = luacli.Attachments(strings.Join(messages, " "))
	}
	return call
}

// parseReply reads lua-cli's text, since chat has no --json.
func parseReply(out Output) (Reply, error) {
	_, text, found := strings.Cut(out.Stdout, "🌙 Response:\n")
	if !found {
		return Reply{}, errors.New("lua-cli ended without sending the message")
	}
	if _, rest, framed := strings.Cut(text, "─────\n"); framed {
		text = rest
	}
	const postprocessed = "\n📝 [Post-processed response]:\n"
	if at := strings.LastIndex(text, postprocessed); at >= 0 {
		text = text[at+len(postprocessed):]
	}
	reply := Reply{Text: strings.TrimSpace(text)}
	if reason, blocked := strings.CutPrefix(reply.Text, "🚫 Message blocked"); blocked {
		reply.Text, reply.Blocked = strings.TrimLeft(reason, ":— "), true
	}
	reply.Warnings = out.NotUploaded()
	return reply, nil
}

// NotUploaded returns lua-cli's lines on local code that did not reach the sandbox.
// It then chats with what was there before, or with what is deployed, and exits 0.
func (o Output) NotUploaded() (warnings []string) {
	for line := range strings.Lines(o.Stderr) {
		if found := uploadFailure().FindString(line); found != "" {
			warnings = append(warnings, strings.TrimSpace(found))
		}
	}
	return warnings
}

var uploadFailure = text.Pattern(`(?:Skipping (?:skill|preprocessor|postprocessor)|Sandbox creation failed|` +
	`\w+ sandbox push failed|Failed to (?:push|upload)|No skills were pushed|Error getting sandbox).*`)
