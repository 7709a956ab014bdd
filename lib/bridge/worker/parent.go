package worker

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

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/lua/modules"
	"lua-agent-builder/lib/host"
)

// A Caller runs a tool for vulcan.call. It must return when its context ends.
type Caller func(ctx context.Context, name string, arguments json.RawMessage) (json.RawMessage, error)

// running has an item for each child. Each may take MaxMemory, so a client's
// parallel calls must not start them without limit.
var running = make(chan struct{}, MaxTasks)

// Run runs a job in a child process with an empty scratch folder. When the
// context ends, the child is killed. A deadline's cause is then the task's error.
// While MaxTasks are running, the job waits for one to end.
func Run(ctx context.Context, job Job, environ host.Env, caller Caller) Result {
	if !takePlace(ctx) {
		return Result{Error: Text{Text: fmt.Sprintf("the task did not start in time, since %d others were running: send fewer at once", MaxTasks)}}
	}
	defer func() { <-running }()
	p := parent{caller: caller}
	result, err := p.run(ctx, job, environ)
	if err != nil {
		if errors.Is(ctx.Err(), context.Canceled) {
			err = errors.New("the task was cancelled")
		} else if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		result.Error.Text = err.Error()
	}
	var codec modules.Codec
	result.Printed = Text{Text: p.printed.String()}.Head(job.Keep)
	result.Printed.Text = codec.Text(result.Printed.Text)
	result.note(codec.Losses)
	if p.partial != "" {
		result.Notes = append(result.Notes, p.partial)
	}
	return result
}

// takePlace tries without the context first, so that only a task that had to wait can fail here.
func takePlace(ctx context.Context) bool {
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

func (r *Result) note(losses []modules.Loss) {
	for _, loss := range losses {
		if !slices.Contains(r.Notes, string(loss)) {
			r.Notes = append(r.Notes, string(loss))
		}
	}
}

type parent struct {
	caller  Caller
	calls   int
	printed strings.Builder
	partial string // a note on the first result that was incomplete
}

func (p *parent) run(ctx context.Context, job Job, environ host.Env) (Result, error) {
	self, err := os.Executable()
	if err != nil {
		return Result{}, err
	}
	if job.Bounds.Scratch, err = os.MkdirTemp("", "lua-task-"); err != nil {
		return Result{}, fmt.Errorf("the task did not start, since it has no scratch folder: %w", err)
	}
	defer os.RemoveAll(job.Bounds.Scratch)

	var complaint bytes.Buffer
	child := exec.CommandContext(ctx, self, Argument)
	child.Env, child.Stderr = append([]string{}, environ...), &complaint // a nil Env would be ours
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
	if result := p.converse(ctx, job, in, out); result != nil {
		_ = child.Wait() // it has said all, and is leaving
		return *result, nil
	}
	return Result{}, causeOfDeath(child.Wait(), complaint.String())
}

// converse serves the child until it gives its result, or else until it is gone.
func (p *parent) converse(ctx context.Context, job Job, in io.WriteCloser, out io.Reader) *Result {
	defer in.Close() // which ends a child that still runs
	encoder, decoder := json.NewEncoder(in), json.NewDecoder(out)
	encoder.SetEscapeHTML(false)
	for err := encoder.Encode(job); err == nil; {
		var m message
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

func (p *parent) answer(ctx context.Context, c call) reply {
	if p.calls++; p.calls > MaxCalls {
		return reply{Error: fmt.Sprintf("vulcan.call is refused: the budget of %d calls is spent; ask for more in each call", MaxCalls)}
	}
	result, err := p.caller(ctx, c.Name, c.Arguments)
	if err != nil {
		return reply{Error: err.Error()}
	}
	// A script that overlooks this would give a total that is too low.
	if reason := gjson.GetBytes(result, "partialReason").Str; reason != "" && p.partial == "" {
		p.partial = "A result of " + c.Name + " was partial. " + strings.Join(strings.Fields(reason), " ")
	}
	return reply{Result: result}
}

// causeOfDeath explains a child that gave no result, from how it ended and the
// first line of what Go's runtime said.
func causeOfDeath(exit error, complaint string) error {
	if strings.Contains(complaint, "out of memory") || strings.Contains(complaint, "cannot allocate memory") {
		return errMemory
	}
	first, _, _ := strings.Cut(complaint, "\n")
	return errors.New(strings.TrimSpace(fmt.Sprintf("the task's process ended without a result (%v) %s", exit, first)))
}
