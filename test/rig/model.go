package rig

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync"
)

// A model stands in for the Messages API. It answers each turn with the first
// call of its script that has no result yet, and at last with "Done."
type model struct {
	mu       sync.Mutex
	script   []*step
	steps    []*step // of subagents too, each after the call that starts it
	byID     map[string]*step
	requests []string
}

// A step is a call, and what has come of it so far.
type step struct {
	Call
	id       string
	children []*step
	sent     Input
	done     bool
	outcome  Outcome
}

// subagentMark in a prompt names the call whose nested script is to be played.
var subagentMark = regexp.MustCompile(`\[script (toolu_\d+)\]`)

func newModel(calls []Call) *model {
	m := &model{byID: map[string]*step{}}
	m.script = m.add(calls)
	return m
}

func (m *model) add(calls []Call) (script []*step) {
	for _, call := range calls {
		s := &step{Call: call, id: fmt.Sprintf("toolu_%04d", len(m.steps)), outcome: Outcome{Tool: call.tool}}
		m.steps, m.byID[s.id] = append(m.steps, s), s
		s.children = m.add(call.nested)
		script = append(script, s)
	}
	return script
}

type messagesRequest struct {
	Model    string
	Tools    []struct{ Name string }
	Messages []struct {
		Role    string
		Content content
	}
}

// content is a list of blocks, which the API also takes as a bare string.
type content []block

type block struct {
	Type, Text string
	ToolUseID  string `json:"tool_use_id"`
	IsError    bool   `json:"is_error"`
	Content    content
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var parts []string
	for _, b := range c {
		parts = append(parts, b.Text+b.Content.text())
	}
	return strings.Join(parts, "\n")
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short read fails to decode
	var request messagesRequest
	if r.URL.Path != "/v1/messages" || json.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, string(body))
	streamTurn(w, fmt.Sprint("msg_", len(m.requests)), request.Model, m.next(request))
}

// next notes the results in a request, and returns the step to send, or nil.
func (m *model) next(request messagesRequest) *step {
	if len(request.Tools) == 0 { // a side request, such as for a title
		return nil
	}
	script := m.script
	var finished *step
	for _, message := range request.Messages {
		if message.Role == "assistant" {
			continue
		}
		for _, b := range message.Content {
			if s := m.byID[b.ToolUseID]; s != nil && !s.done {
				s.done, s.outcome.Failed = true, b.IsError
				s.outcome.Output, s.outcome.Result = b.Content.text(), b.Content.text()
				finished = s
			} else if finished != nil {
				finished.outcome.Output += "\n" + b.Text
			} else if mark := subagentMark.FindStringSubmatch(b.Text); mark != nil {
				script = m.byID[mark[1]].children
			}
		}
	}
	if finished != nil && finished.then != nil {
		finished.then(finished.outcome)
	}
	previous := ""
	for _, s := range script {
		if !s.done {
			s.prepare(previous)
			return s
		}
		previous = s.outcome.Output
	}
	return nil
}

func (s *step) prepare(previous string) {
	if s.sent != nil {
		return
	}
	s.sent = Input{}
	maps.Copy(s.sent, s.input(previous))
	if s.tool == "Agent" {
		s.sent["prompt"] = "[script " + s.id + "]"
	}
	s.outcome.Command, _ = s.sent["command"].(string)
}

// ask notes a dialog, and returns the user's answer.
func (m *model) ask(id, reason string) (yes bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.byID[id]
	s.outcome.Asked, s.outcome.Reason = true, reason
	return s.yes
}

func streamTurn(w http.ResponseWriter, id, modelName string, s *step) {
	type object = map[string]any
	start, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Done."}, "end_turn"
	if s != nil {
		start = object{"type": "tool_use", "id": s.id, "name": s.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(s.sent)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": object{"id": id, "type": "message", "role": "assistant", "model": modelName, "content": []object{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": start},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}

// encode is for values that a test wrote, so a failure is the test's mistake.
func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}
