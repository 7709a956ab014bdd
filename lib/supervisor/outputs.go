//go:build unix

package supervisor

import (
	"io"
	"os"
	"strconv"
	"sync"
	"syscall"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
)

// maxStarts is how often a filter's process is started before the supervisor does the work itself.
const maxStarts = 3

// An output is a pipe from the shell, and where the client wants its content.
type output struct{ reader, writer, target *os.File }

// openOutputs returns stdout's and stderr's. If they go to one file they share a
// pipe, which keeps their order.
func openOutputs() ([]output, error) {
	outputs := []output{{target: os.Stdout}, {target: os.Stderr}}
	first, firstErr := os.Stdout.Stat()
	if second, err := os.Stderr.Stat(); firstErr == nil && err == nil && os.SameFile(first, second) {
		outputs = outputs[:1]
	}
	for i := range outputs {
		var err error
		if outputs[i].reader, outputs[i].writer, err = blockingPipe(); err != nil {
			return nil, err
		}
		enlarge(outputs[i].writer)
	}
	return outputs, nil
}

// blockingPipe is os.Pipe without Go's poller, which takes time to set up and makes the ends non-blocking.
func blockingPipe() (reader, writer *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "pipe"), os.NewFile(uintptr(ends[1]), "pipe"), nil
}

// filters keeps one filter running for each output.
type filters struct {
	scope   redact.Scope
	env     host.Env
	outputs []output
	// The end of the pipe from running to ended tells the filters that the shell has ended.
	running, ended *os.File
	signalled      chan os.Signal
	drained        sync.WaitGroup
}

func newFilters(scope redact.Scope, env host.Env) (f *filters, err error) {
	f = &filters{scope: scope, env: env, signalled: make(chan os.Signal)}
	if f.outputs, err = openOutputs(); err == nil {
		f.ended, f.running, err = blockingPipe()
	}
	return f, err
}

// start follows the shell's start.
func (f *filters) start() {
	for _, o := range f.outputs {
		o.writer.Close()
		f.drained.Go(func() { f.serve(o) })
	}
}

// drain returns when all that was written so far has reached the client.
func (f *filters) drain() {
	f.running.Close()
	f.drained.Wait()
}

// serve holds the pipe open meanwhile, so that a filter's death costs the command no SIGPIPE.
func (f *filters) serve(o output) {
	defer o.reader.Close()
	for range maxStarts {
		if f.runProcess(o) {
			return
		}
	}
	newFilter(o.reader, o.target, f.scope, f.env).untilEnd(f.ended)
}

// runProcess reports whether a filter's process has done its work up to the shell's end.
func (f *filters) runProcess(o output) bool {
	reports, reporter, err := blockingPipe()
	if err != nil {
		return false
	}
	defer reports.Close()
	process, err := os.StartProcess(os.Args[0], []string{os.Args[0], filterCommand, strconv.Itoa(int(f.scope))},
		&os.ProcAttr{Env: f.env, Files: []*os.File{o.reader, o.target, nil, f.ended, reporter}})
	reporter.Close()
	if err != nil {
		return false
	}
	for report := make([]byte, 1); ; {
		if _, err := io.ReadFull(reports, report); err != nil {
			break
		}
		if report[0] == reportDrained {
			return true
		}
		f.signalled <- syscall.Signal(report[0])
	}
	state, err := process.Wait()
	if err != nil {
		return false
	}
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() { // as it was starting, it caught none
		f.signalled <- status.Signal()
	}
	return state.Success()
}
