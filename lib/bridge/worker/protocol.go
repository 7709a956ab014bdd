// Package worker runs one Lua task in a child process.
//
// Only a process can be stopped whatever it is doing, and can run out of memory
// without harm to the server. The child is this same executable, started with
// Argument. Each side writes one JSON value a line: the parent a Job and the
// reply to each call; the child its printed output, its calls and its Result.
package worker

import (
	"encoding/json"
	"unicode/utf8"

	"lua-agent-builder/lib/bridge/files"
)

// Argument makes an executable a worker: its main must then call Serve.
const Argument = "lua-task"

// The limits of a task.
const (
	MaxMemory = 512 << 20
	MaxOutput = 64 << 20
	MaxCalls  = 100
)

// MaxTasks is how many tasks one process runs at once.
const MaxTasks = 8

// A Job is a task to run.
type Job struct {
	// Source is in bytes, since a script need not be UTF-8. Chunk names it in errors.
	Source []byte
	Chunk  string
	// Args and Context are JSON objects, for args and vulcan.context.
	Args, Context json.RawMessage
	Bounds        files.Bounds
	// Keep is how many bytes are wanted of the output, of the error and of each value.
	Keep int
}

// A Result is how a task ended.
type Result struct {
	// Error is empty if the task succeeded.
	Error   Text
	Printed Text
	Values  []Value
	// Omitted counts the values that are left out, after several times Keep.
	Omitted int
	// Notes tell what a conversion has changed.
	Notes []string
}

// A Text is valid UTF-8. Cut tells whether it is only the start.
type Text struct {
	Text string
	Cut  bool
}

// Head returns as many whole characters as fit in a number of bytes.
func (t Text) Head(length int) Text {
	if len(t.Text) <= length {
		return t
	}
	for back := 1; back < utf8.UTFMax && length > 0 && !utf8.RuneStart(t.Text[length]); back++ {
		length--
	}
	return Text{t.Text[:length], true}
}

// A Value is a returned value: a string as it is, and any other as JSON.
type Value struct {
	Type string
	Text
}

// A message goes from the child to the parent. One of its fields is set.
type message struct {
	Printed []byte  `json:",omitempty"`
	Call    *call   `json:",omitempty"`
	Result  *Result `json:",omitempty"`
}

type call struct {
	Name      string
	Arguments json.RawMessage
}

type reply struct {
	Result json.RawMessage `json:",omitempty"`
	Error  string          `json:",omitempty"`
}
