package clients

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"lua-agent-builder/test/rig"
)

type object = rig.Input

// What the user says, and what the model says when its script has ended.
const prompt, lastWords = "Go ahead.", "That is all."

// A call is one tool call of the scripted model.
type call struct {
	namespace, tool string
	input           object
	// freeform is the input of a tool of Codex's that takes plain text.
	freeform string
	// before runs when the call's turn comes.
	before func()
}

// A model makes its calls one by one, in the protocol of whichever client asks.
// It goes by how many results a request holds, so a repeated request does no harm.
type model struct {
	mu       sync.Mutex
	calls    []call
	results  []string
	requests []string
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	body := gjson.ParseBytes(data)
	var results []string
	var pending *call
	var stream func(*call, string) []object
	switch {
	case strings.HasSuffix(r.URL.Path, "/responses"):
		results, pending = codexResults(body)
		stream = codexStream
	case strings.HasSuffix(r.URL.Path, "/chat/completions"):
		results, stream = copilotResults(body), copilotStream
	case strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
		results, stream = geminiResults(body), geminiStream
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if pending == nil {
		pending = m.next(string(data), results)
	}
	for _, event := range stream(pending, "call_"+strconv.Itoa(len(data))) { // each request is longer than the last
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
	if body.Get("messages").Exists() {
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

// next returns nil at the script's end, and for a request on the side, such as for a title.
func (m *model) next(request string, results []string) *call {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	isAside := !gjson.Get(request, "tools.0").Exists()
	if gjson.Get(request, "input").Exists() { // Codex offers tools in those too
		isAside = !strings.Contains(request, `"text":"`+prompt+`"`)
	}
	if isAside {
		return nil
	}
	if len(results) > len(m.results) {
		m.results = results
	}
	if len(results) >= len(m.calls) {
		return nil
	}
	c := &m.calls[len(results)]
	if c.before != nil {
		c.before()
		c.before = nil
	}
	return c
}

// seen returns each call's result so far, and all that the model was ever sent.
func (m *model) seen() (results []string, everything string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.results, strings.Join(m.requests, "\n")
}

func encode(value object) string {
	data, _ := json.Marshal(value) // it holds only text and numbers
	return string(data)
}

// codexResults also returns the call that waits on for a command, since Codex waits at most 30
// seconds at a time. It adds a hook's context as a message between the call and its result.
func codexResults(body gjson.Result) (results []string, wait *call) {
	result := ""
	for _, item := range body.Get("input").Array() {
		switch kind := item.Get("type").Str; {
		case strings.HasSuffix(kind, "_call") && wait == nil:
			result = ""
		case strings.HasSuffix(kind, "_call_output"):
			output, session := item.Get("output").String(), 0
			result, wait = result+output, nil
			if _, id, running := strings.Cut(output, "Process running with session ID "); running {
				_, _ = fmt.Sscan(id, &session) // Codex refuses 0
				wait = &call{tool: "write_stdin", input: object{"session_id": session, "yield_time_ms": 30_000}}
			} else {
				results = append(results, result)
			}
		case item.Get("role").Str == "developer":
			result += item.Get("content.0.text").Str + "\n"
		}
	}
	return results, wait
}

func codexStream(c *call, id string) []object {
	content := []object{{"type": "output_text", "text": lastWords}}
	item := object{"type": "message", "role": "assistant", "content": content}
	switch {
	case c == nil:
	case c.freeform != "":
		item = object{"type": "custom_tool_call", "call_id": id, "name": c.tool, "input": c.freeform}
	default:
		item = object{"type": "function_call", "call_id": id, "name": c.tool, "arguments": encode(c.input)}
		if c.namespace != "" {
			item["namespace"] = c.namespace
		}
	}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id}},
	}
}

func copilotResults(body gjson.Result) (results []string) {
	for _, content := range body.Get(`messages.#(role=="tool")#.content`).Array() {
		results = append(results, content.String())
	}
	return results
}

func copilotStream(c *call, id string) []object {
	choice := object{"index": 0, "finish_reason": "stop", "delta": object{"role": "assistant", "content": lastWords}}
	if c != nil {
		function := object{"name": c.tool, "arguments": encode(c.input)}
		calls := []object{{"index": 0, "id": id, "type": "function", "function": function}}
		choice["finish_reason"], choice["delta"] = "tool_calls", object{"role": "assistant", "tool_calls": calls}
	}
	return []object{{"id": id, "object": "chat.completion.chunk", "model": "scripted", "choices": []object{choice}}}
}

func geminiResults(body gjson.Result) (results []string) {
	for _, response := range body.Get("contents.#.parts.#.functionResponse.response|@flatten").Array() {
		results = append(results, response.Get("output").String()+response.Get("error").String())
	}
	return results
}

func geminiStream(c *call, _ string) []object {
	part := object{"text": lastWords}
	if c != nil {
		part = object{"functionCall": object{"name": c.tool, "args": c.input}}
	}
	content := object{"role": "model", "parts": []object{part}}
	return []object{{"candidates": []object{{"finishReason": "STOP", "content": content}}}}
}
