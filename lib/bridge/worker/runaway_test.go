package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"lua-agent-builder/lib/bridge"

	"github.com/google/go-cmp/cmp"
)

// Each program runs in a child, under that child's own caps on time and memory.
// How soon after its deadline it ends is a figure of the benchmarks.
func TestRunawaysEnd(t *testing.T) {
	const timedOut = "the task timed out after 300 ms"
	endings := map[string]string{
		"busy_loop":             timedOut,
		"busy_loop_under_pcall": timedOut,
		"tail_call_loop":        timedOut,
		"sort_comparator_loop":  timedOut,
		"backtracking_find":     timedOut,
		"endless_recursion":     "code:1: stack overflow",
		"nested_coroutines":     "stack overflow (coroutines nest 200 deep at most)",
		"string_rep_64gb":       "code:1: not enough memory",
		"string_doubling":       "code:2: not enough memory",
		"concat_large_pieces":   "code:3: not enough memory",
		"table_growth":          "the task was stopped at its memory limit of 512 MiB",
		"print_flood":           "the task was stopped at its output limit of 64 MiB",
		"blocking_stdin_read":   "a task has no standard input",
		"exit_process":          "the script called os.exit(7)",
		"deeply_nested_source":  "code:1: attempt to call a nil value",
		// These two are harmless here, and finish.
		"gsub_every_char_1mb": "",
		"sparse_index_fill":   "",
	}
	r := newRunner(t, nil)
	for _, c := range readCases[struct{ Name, Code string }](t, "lua-runaway.jsonl") {
		t.Run(c.Name, func(t *testing.T) {
			want, request := endings[c.Name], bridge.Request{Code: c.Code, TimeoutMS: longTimeout}
			if want == timedOut {
				request.TimeoutMS = 300
			}
			if got := r.Run(t.Context(), bridge.Client{}, request).Error.Text; !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("it ended with %.300q, want %q", got, want)
			}
		})
	}
}

func TestLimitsCannotBeCaught(t *testing.T) {
	r := newRunner(t, nil)
	for code, want := range map[string]string{
		`local t = {} while true do pcall(function() t[#t + 1] = ("x"):rep(2^24) end) end`: "the task was stopped at its memory limit",
		`local s = ("x"):rep(2^20) while true do pcall(io.write, s) end`:                   "the task was stopped at its output limit",
	} {
		got := r.Run(t.Context(), bridge.Client{}, bridge.Request{Code: `print("before") ` + code, TimeoutMS: longTimeout})
		if !strings.HasPrefix(got.Error.Text, want) || !strings.HasPrefix(got.Printed.Text, "before\n") {
			t.Errorf("%s\nprinted %.20q, and ended with %q", code, got.Printed.Text, got.Error.Text)
		}
	}
}

func TestCancellingKillsTheTaskAndKeepsItsOutput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := newRunner(t, nil)
	r.Tools = func(context.Context, string, json.RawMessage) (json.RawMessage, error) {
		go cancel() // the script has printed by now
		return json.RawMessage("{}"), nil
	}
	got := r.Run(ctx, bridge.Client{}, bridge.Request{Code: `io.write("half a line") vulcan.call("ready") while true do end`, TimeoutMS: longTimeout})
	want := bridge.Result{Error: bridge.Text{Text: "the task was cancelled"}, Printed: bridge.Text{Text: "half a line"}}
	if diff := cmp.Diff(want, got.Result); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestATaskWaitsWhileTooManyRun(t *testing.T) {
	r := newRunner(t, nil)
	started, release := make(chan struct{}), make(chan struct{})
	r.Tools = func(context.Context, string, json.RawMessage) (json.RawMessage, error) {
		started <- struct{}{}
		<-release
		return json.RawMessage("{}"), nil
	}
	var tasks sync.WaitGroup
	start := func(code string) {
		tasks.Go(func() {
			if got := r.code(t, code).Error.Text; got != "" {
				t.Errorf("%s ended with %q", code, got)
			}
		})
	}
	for range bridge.MaxTasks {
		start(`vulcan.call("hold")`)
		<-started
	}
	start(`return "after its wait"`)
	got := r.Run(t.Context(), bridge.Client{}, bridge.Request{Code: `print("ran")`, TimeoutMS: 200})
	close(release)
	tasks.Wait()
	want := bridge.Result{Error: bridge.Text{Text: "the task did not start in time, since 8 others were running: send fewer at once"}}
	if diff := cmp.Diff(want, got.Result); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestATaskEndsWithItsParent(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	job, err := json.Marshal(bridge.Job{Source: []byte("while true do end"), Args: []byte("{}"), Context: []byte("{}")})
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	child := exec.CommandContext(ctx, self, bridge.WorkerArgument)
	child.Stdin = bytes.NewReader(job) // which then ends, as it does when the parent dies
	if output, err := child.CombinedOutput(); child.ProcessState.ExitCode() != 1 || len(output) > 0 || ctx.Err() != nil {
		t.Errorf("it ended with %v and %q", err, output)
	}
}
