// Package worker is the child process of one Lua task: the interpreter, its
// sandbox and the vulcan table.
package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"lua-agent-builder/lib/bridge"
)

var errOutput = fmt.Errorf("the task was stopped at its output limit of %d MiB: print less, and return a summary",
	bridge.MaxOutput>>20)

// A child is the worker's end of the protocol.
type child struct {
	job     bridge.Job
	replies chan bridge.Reply
	printed int

	mutex sync.Mutex // the memory monitor sends too
	out   *json.Encoder
}

// Serve runs the job that comes on standard input, and then ends the process.
// It returns only if there is no job.
func Serve(in io.Reader, out io.Writer) error {
	c := &child{replies: make(chan bridge.Reply), out: json.NewEncoder(out)}
	c.out.SetEscapeHTML(false)
	decoder := json.NewDecoder(in)
	if err := decoder.Decode(&c.job); err != nil {
		return fmt.Errorf("%s is for the Lua bridge alone, and got no job: %w", bridge.WorkerArgument, err)
	}
	go c.listen(decoder)
	limitMemory(func() { c.stop(bridge.ErrMemory) })
	c.finish((&task{child: c}).run())
	return nil
}

// listen passes replies on. At the end of its input the parent is gone, and with
// it the deadline, so the child must not go on.
func (c *child) listen(decoder *json.Decoder) {
	for {
		var r bridge.Reply
		if decoder.Decode(&r) != nil {
			os.RemoveAll(c.job.Bounds.Scratch)
			os.Exit(1)
		}
		c.replies <- r
	}
}

func (c *child) send(m bridge.Message) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.out.Encode(m)
}

func (c *child) finish(result bridge.Result) {
	_ = c.send(bridge.Message{Result: &result}) // the parent is gone, if this fails
	os.Exit(0)
}

// stop ends the task in a way that the script cannot catch.
func (c *child) stop(cause error) { c.finish(bridge.Result{Error: bridge.Text{Text: cause.Error()}}) }

// Write sends printed output at once, so that it survives the process. One byte
// beyond what is wanted shows the parent that there was more.
func (c *child) Write(text []byte) (int, error) {
	wanted := min(c.job.Keep+1-c.printed, len(text))
	if wanted > 0 {
		if err := c.send(bridge.Message{Printed: text[:wanted]}); err != nil {
			return 0, err
		}
	}
	if c.printed += len(text); c.printed > bridge.MaxOutput {
		c.stop(errOutput)
	}
	return len(text), nil
}

func (c *child) call(name string, arguments json.RawMessage) (json.RawMessage, error) {
	if err := c.send(bridge.Message{Call: &bridge.Call{Name: name, Arguments: arguments}}); err != nil {
		return nil, err
	}
	r := <-c.replies
	if r.Error != "" {
		return nil, errors.New(r.Error)
	}
	return r.Result, nil
}
