package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// A Step is a moment at which another client runs our hook, in no client's words.
type Step string

// The steps.
const (
	Start  Step = "start"  // of a session
	Before Step = "before" // a tool runs
	Dialog Step = "dialog" // the client is about to ask the user
	After  Step = "after"  // a tool has run, whether or not it failed
)

// A ClientEvent is a client's own name for a step.
type ClientEvent struct {
	Step Step
	Name string
}

// A Message is what another client tells a hook.
type Message struct {
	toolcall.Call
	// Output is the tool's result, as JSON of any shape.
	Output json.RawMessage
	// Transcript is the path of the session's log.
	Transcript string
}

// An Amendment changes what the model sees of a tool's result.
type Amendment struct {
	// Output replaces the result if Replace is set.
	Output  string
	Replace bool
	// Note is added for the model, and Report for the model and the user.
	Note, Report string
}

func (a Amendment) notes() string { return paragraphs(a.Note, a.Report) }

// An Adapter is the wire format of a client other than Claude Code. Each reply is
// one JSON object, sent with the exit status 0.
type Adapter interface {
	Events() []ClientEvent
	// Greet gives the model a note at the start of a session.
	Greet(note string) []byte
	// Answer stops a call, or says nothing. It never approves one.
	Answer(toolcall.Answer) []byte
	Amend(Amendment) []byte

	decode(*fields) Message
}

// Silence is the reply that changes nothing, in every client.
const Silence = "{}\n"

// AdapterFor returns a client's adapter.
func AdapterFor(client host.Client) Adapter {
	switch client {
	case host.Copilot:
		return Copilot{}
	case host.Gemini:
		return Gemini{}
	}
	return Codex{}
}

// ReadMessage decodes one payload of an adapter's client.
func ReadMessage(adapter Adapter, r io.Reader) (Message, error) {
	raw, err := readValue(r)
	if err != nil {
		return Message{}, err
	}
	f := &fields{root: gjson.ParseBytes(raw)}
	message := adapter.decode(f)
	if f.mistyped || !f.root.IsObject() {
		return Message{}, errors.New("the hook payload is damaged: a field has the wrong type")
	}
	return message, nil
}

// fields reads a payload, and notes a value that is not text where it must be.
type fields struct {
	root     gjson.Result
	mistyped bool
}

func (f *fields) text(value gjson.Result) string {
	f.mistyped = f.mistyped || value.Type != gjson.String && value.Type != gjson.Null
	return value.Str
}

// searches returns the accesses of a search under one path, a list of them, or none.
func (f *fields) searches(paths, glob gjson.Result, showsLines bool) (files []toolcall.FileAccess) {
	search := toolcall.FileAccess{Kind: toolcall.Count, Glob: f.text(glob)}
	if showsLines {
		search.Kind = toolcall.Read
	}
	for _, path := range paths.Array() {
		search.Path = f.text(path)
		files = append(files, search)
	}
	if files == nil {
		return []toolcall.FileAccess{search}
	}
	return files
}

func (f *fields) reads(path gjson.Result) []toolcall.FileAccess {
	return []toolcall.FileAccess{{Kind: toolcall.Read, Path: f.text(path)}}
}

func (f *fields) writes(path, content gjson.Result) []toolcall.FileAccess {
	return []toolcall.FileAccess{{Kind: toolcall.Write, Path: f.text(path), Content: f.text(content)}}
}

func (f *fields) edits(path, old, replacement gjson.Result, all bool) []toolcall.FileAccess {
	edit := toolcall.Replacement{Old: f.text(old), New: f.text(replacement), All: all}
	return []toolcall.FileAccess{{Kind: toolcall.Edit, Path: f.text(path), Edits: []toolcall.Replacement{edit}}}
}

// OutputText returns a tool's result as text: a string itself, and any other shape as its JSON.
func OutputText(output json.RawMessage) string { return gjson.ParseBytes(output).String() }

func paragraphs(texts ...string) (joined string) {
	for _, text := range texts {
		if joined != "" && text != "" {
			joined = strings.TrimRight(joined, "\n") + "\n\n"
		}
		joined += text
	}
	return joined
}

func encode[T any](reply T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(reply); err != nil {
		panic(fmt.Sprint("a reply holds only text: ", err))
	}
	return out.Bytes()
}
