package fakeplatform

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A Turn is one message that a user sent to an agent.
type Turn struct {
	AgentID, Text, Thread string
	// Sandbox is whether the request overrode the live skills or persona.
	Sandbox bool
	// Version is the agent version being previewed, or 0.
	Version int
}

// A Reply is what the agent does with a turn.
type Reply struct {
	Text string
	// Error ends the stream with a failure, after any Text.
	Error string
	// Chunks are further lines of the stream, as JSON.
	Chunks []string
	// Calls are the tools that the agent called. Logs are further entries. Both are logged before the reply is sent.
	Calls []ToolCall
	Logs  []Log
}

// OnChat scripts every agent. The function runs without the platform's lock, so
// it may call the platform, and several may run at once. Until it is set, an
// agent answers "You said: " and the text.
func (p *Platform) OnChat(respond func(Turn) Reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.responder = respond
}

func echo(t Turn) Reply { return Reply{Text: "You said: " + t.Text} }

// Turns returns the messages that the agent AgentID has received, oldest first.
func (p *Platform) Turns() (turns []Turn) {
	p.Edit(func(a *Agent) { turns = slices.Clone(a.turns) })
	return turns
}

func init() {
	route("POST /chat/stream/{agent}", chat)
	route("DELETE /chat/history/{agent}", func(*call) (int, any) { return ok(object{}) })
}

func chat(c *call) (int, any) {
	var body struct {
		Messages        []struct{ Text string }
		SkillOverride   []json.RawMessage
		PersonaOverride json.RawMessage
		ThreadID        string
		Version         int
	}
	c.decode(&body)
	turn := Turn{AgentID: c.agent.ID, Thread: body.ThreadID, Version: body.Version}
	turn.Sandbox = len(body.SkillOverride) > 0 || body.PersonaOverride != nil
	for _, message := range body.Messages {
		turn.Text += message.Text
	}
	return c.take(turn, Reply.stream)
}

// take has the agent answer a turn, logs what it did, and then writes its reply.
func (c *call) take(turn Turn, write func(Reply, http.ResponseWriter)) (int, any) {
	number, respond := len(c.agent.turns), c.platform.responder
	c.agent.turns = append(c.agent.turns, turn)
	return ok(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reply := respond(turn)
		for i, called := range reply.Calls {
			c.platform.log(turn.AgentID, called.rows(fmt.Sprintf("exec_%d_%d", number, i), turn.Sandbox))
		}
		c.platform.log(turn.AgentID, reply.Logs)
		c.platform.EditAgent(turn.AgentID, func(a *Agent) { a.replies = append(a.replies, numbered{number, reply}) })
		write(reply, w)
	}))
}

// stream writes one JSON value on each line, and the text a word at a time.
func (r Reply) stream(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(line any) { _ = json.NewEncoder(w).Encode(line) } // the client may have gone
	for word := range strings.SplitAfterSeq(r.Text, " ") {
		send(object{"type": "text-delta", "textDelta": word})
	}
	for _, chunk := range r.Chunks {
		send(json.RawMessage(chunk))
	}
	if r.Error != "" {
		send(object{"type": "error", "error": r.Error})
	}
}
