package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unicode/utf8"

	"lua-agent-builder/lib/text"

	"github.com/tidwall/gjson"
)

// A Caller runs a tool for vulcan.call. It must return when its context ends.
type Caller func(ctx context.Context, name string, arguments json.RawMessage) (json.RawMessage, error)

// running has an item for each child. Each may take MaxMemory, so a client's
// parallel calls must not start them without limit.
var running = make(chan struct{}, MaxTasks)

// runJob runs a job in a child process with an empty scratch folder. When the
// context ends, the child is killed. A deadline's cause is then the task's error.
// While MaxTasks are running, the job waits for one to end.
func (r Runner) runJob(ctx context.Context, job Job) Result {
	if !acquireSlot(ctx) {
		const busy = "the task did not start in time, since %d others were running: send fewer at once"
		return Result{Error: Text{Text: fmt.Sprintf(busy, MaxTasks)}}
	}
	defer func() { <-running }()
	p := parent{Runner: r}
	result, err := p.run(ctx, job)
	if err != nil {
		if errors.Is(ctx.Err(), context.Canceled) {
			err = errors.New("the task was cancelled")
		} else if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		result.Error.Text = err.Error()
	}
	result.Printed = Text{Text: p.printed.String()}.Head(job.Keep)
	if !utf8.ValidString(result.Printed.Text) {
		result.Printed.Text = strings.ToValidUTF8(result.Printed.Text, "\uFFFD")
		if !slices.Contains(result.Notes, NotUTF8) {
			result.Notes = append(result.Notes, NotUTF8)
		}
	}
	if p.partial != "" {
		result.Notes = append(result.Notes, p.partial)
	}
	return result
}

// acquireSlot tries without the context first, so that only a task that had to wait can fail here.
func acquireSlot(ctx context.Context) bool {
	select {
	case running <- struct{}{}:
		return true
	default:
	}
	select {
	case running <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

type parent struct {
	Runner
	calls   int
	printed strings.Builder
	partial string // a note on the first result that was incomplete
}

func (p *parent) run(ctx context.Context, job Job) (Result, error) {
	var err error
	if job.Bounds.Scratch, err = os.MkdirTemp("", "lua-task-"); err != nil {
		return Result{}, fmt.Errorf("the task did not start, since it has no scratch folder: %w", err)
	}
	defer os.RemoveAll(job.Bounds.Scratch)

	var stderr bytes.Buffer
	child := exec.CommandContext(ctx, p.Worker, WorkerArgument)
	child.Env, child.Stderr = []string{}, &stderr // a nil Env would be ours
	if zone, ok := p.Environ.Lookup("TZ"); ok {
		child.Env = []string{"TZ=" + zone} // for os.date
	}
	in, err := child.StdinPipe()
	if err != nil {
		return Result{}, err
	}
	out, err := child.StdoutPipe()
	if err != nil {
		return Result{}, err
	}
	if err := child.Start(); err != nil {
		return Result{}, fmt.Errorf("the task did not start: %w", err)
	}
	if result := p.serve(ctx, job, in, out); result != nil {
		_ = child.Wait() // it exits after its result
		return *result, nil
	}
	return Result{}, explainExit(child.Wait(), stderr.String())
}

// serve answers the child until it gives its result, or else until it is gone.
func (p *parent) serve(ctx context.Context, job Job, in io.WriteCloser, out io.Reader) *Result {
	defer in.Close() // which ends a child that still runs
	encoder, decoder := json.NewEncoder(in), json.NewDecoder(out)
	encoder.SetEscapeHTML(false)
	for err := encoder.Encode(job); err == nil; {
		var m Message
		switch err = decoder.Decode(&m); {
		case err != nil:
		case m.Result != nil:
			return m.Result
		case m.Call != nil:
			r := p.answer(ctx, *m.Call)
			if err = ctx.Err(); err == nil { // or the script could catch its own deadline
				err = encoder.Encode(r)
			}
		default:
			p.printed.Write(m.Printed)
		}
	}
	return nil
}

func (p *parent) answer(ctx context.Context, c Call) Reply {
	if p.calls++; p.calls > MaxCalls {
		const spent = "vulcan.call is refused: the budget of %d calls is spent; ask for more in each call"
		return Reply{Error: fmt.Sprintf(spent, MaxCalls)}
	}
	if strings.Contains(c.Name, ToolName) {
		return Reply{Error: "vulcan.call is refused: " + ToolName + " cannot call itself; use load or dofile"}
	}
	result, err := p.Tools(ctx, c.Name, c.Arguments)
	if err != nil {
		return Reply{Error: err.Error()}
	}
	// A script that overlooks this would give a total that is too low.
	if reason := gjson.GetBytes(result, "partialReason").Str; reason != "" && p.partial == "" {
		p.partial = "A result of " + c.Name + " was partial. " + text.Line(reason)
	}
	return Reply{Result: result}
}

// explainExit explains a child that gave no result, from how it ended and the
// first line of what Go's runtime said.
func explainExit(exit error, stderr string) error {
	if strings.Contains(stderr, "out of memory") || strings.Contains(stderr, "cannot allocate memory") {
		return ErrMemory
	}
	first, _, _ := strings.Cut(stderr, "\n")
	return errors.New(strings.TrimSpace(fmt.Sprintf("the task's process ended without a result (%v) %s", exit, first)))
}
