//go:build unix

package supervisor

import (
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
)

// maxStarts is how often a filter's process is started before the supervisor does the work itself.
const maxStarts = 3

// A relay is a pipe from the shell, and where the client wants its content.
type relay struct{ reader, writer, target *os.File }

// openRelays returns stdout's and stderr's. If they go to one file they share a
// pipe, which keeps their order.
func openRelays() ([]relay, error) {
	relays := []relay{{target: os.Stdout}, {target: os.Stderr}}
	first, firstErr := os.Stdout.Stat()
	if second, err := os.Stderr.Stat(); firstErr == nil && err == nil && os.SameFile(first, second) {
		relays = relays[:1]
	}
	for i := range relays {
		var err error
		if relays[i].reader, relays[i].writer, err = blockingPipe(); err != nil {
			return nil, err
		}
		enlarge(relays[i].writer)
	}
	return relays, nil
}

// inodes returns the value of PipesVariable.
func inodes(relays []relay) string {
	var numbers []string
	for _, r := range relays {
		if info, err := r.writer.Stat(); err == nil {
			numbers = append(numbers, strconv.FormatUint(info.Sys().(*syscall.Stat_t).Ino, 10))
		}
	}
	return strings.Join(numbers, ",")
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
	scope  redact.Scope
	env    host.Env
	relays []relay
	// The end of the pipe from running to ended tells the filters that the shell has ended.
	running, ended *os.File
	signalled      chan os.Signal
	drained        sync.WaitGroup
}

func newFilters(scope redact.Scope, env host.Env) (f *filters, err error) {
	f = &filters{scope: scope, env: env, signalled: make(chan os.Signal)}
	if f.relays, err = openRelays(); err == nil {
		f.ended, f.running, err = blockingPipe()
	}
	return f, err
}

// start comes before the shell's start, so that a filter is there to see each signal to the group.
func (f *filters) start() {
	for _, r := range f.relays {
		first := f.startProcess(r)
		f.drained.Go(func() { f.serve(r, first) })
	}
}

// handOver leaves the pipes' writing ends to the shell, so that they end with its last child.
func (f *filters) handOver() {
	for _, r := range f.relays {
		r.writer.Close()
	}
}

// drain returns when all that was written so far has reached the client.
func (f *filters) drain() {
	f.running.Close()
	f.drained.Wait()
}

// serve holds the pipe open meanwhile, so that a filter's death costs the command no SIGPIPE.
func (f *filters) serve(r relay, process *filterProcess) {
	defer r.reader.Close()
	for starts := 1; process != nil; starts++ {
		if f.await(process) {
			return
		}
		if process = nil; starts < maxStarts {
			process = f.startProcess(r)
		}
	}
	newFilter(r.reader, r.target, f.scope, f.env).untilEnd(f.ended)
}

type filterProcess struct {
	process
	reports *os.File
}

// startProcess returns nil if none can be started, as when the plugin has been removed.
func (f *filters) startProcess(r relay) *filterProcess {
	reports, reporter, err := blockingPipe()
	if err != nil {
		return nil
	}
	defer reporter.Close()
	// A filter works on one thread. Go would start more, to look for other work.
	env := without(f.env, "GOMAXPROCS").With("GOMAXPROCS=1")
	argv := []string{os.Args[0], filterCommand, strconv.Itoa(int(f.scope))}
	started, err := start(argv[0], argv, env, nil, r.reader, r.target, nil, f.ended, reporter)
	if err != nil {
		reports.Close()
		return nil
	}
	return &filterProcess{started, reports}
}

// await reports whether a process has done its work up to the shell's end.
func (f *filters) await(process *filterProcess) bool {
	defer process.reports.Close()
	for report := make([]byte, 1); ; {
		if _, err := io.ReadFull(process.reports, report); err != nil {
			break
		}
		if report[0] == reportDrained {
			return true
		}
		f.signalled <- syscall.Signal(report[0])
	}
	status, err := process.wait()
	if err != nil {
		return false
	}
	if status.Signaled() { // as it was starting, it caught none
		f.signalled <- status.Signal()
	}
	return status.ExitStatus() == 0
}
