package bridge

import (
	"encoding/json"
	"fmt"

	"lua-agent-builder/lib/bridge/files"
	"lua-agent-builder/lib/text"
)

// WorkerArgument makes an executable a worker. Each side then writes one JSON
// value a line: the parent a Job and a Reply to each Call, and the child Messages.
const WorkerArgument = "lua-task"

// The limits of a task.
const (
	MaxMemory = 512 << 20
	MaxOutput = 64 << 20
	MaxCalls  = 100
)

// ErrMemory ends a task that needs more than MaxMemory.
var ErrMemory = fmt.Errorf("the task was stopped at its memory limit of %d MiB: "+
	"hold less at a time, for example by reading with io.lines", MaxMemory>>20)

// NotUTF8 is the note on printed text that had to be changed. The worker has the same for other text.
const NotUTF8 = "Bytes that are not UTF-8 were written as U+FFFD."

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
	return Text{text.Cut(t.Text, length), t.Cut || len(t.Text) > length}
}

// A Value is a returned value: a string as it is, and any other as JSON.
type Value struct {
	Type string
	Text
}

// A Message goes from the child to the parent. One of its fields is set.
type Message struct {
	Printed []byte  `json:",omitempty"`
	Call    *Call   `json:",omitempty"`
	Result  *Result `json:",omitempty"`
}

// A Call is a vulcan.call, which the parent makes.
type Call struct {
	Name      string
	Arguments json.RawMessage
}

// A Reply answers a Call.
type Reply struct {
	Result json.RawMessage `json:",omitempty"`
	Error  string          `json:",omitempty"`
}
