//go:build unix

package supervisor

import (
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
)

const (
	// quickCall is how long output may wait in its pipe before a filter's process is started.
	quickCall = 30 * time.Millisecond
	// maxStarts is how often that process is started before the supervisor does the work itself.
	maxStarts = 3
)

// filters keeps one filter running for each output.
type filters struct {
	scope  redact.Scope
	env    host.Env
	relays []relay
	// known are the secrets from before the command, which may remove the file that held one.
	known []secret.Value
	// redactor is made while the shell starts.
	redactor func() redact.Redactor
	// The end of the pipe from running to ended tells the filters that the shell has ended.
	running, ended *os.File

	// starting starts the processes, and started is closed once they catch signals.
	// It is nil if they were started before the shell.
	starting *time.Timer
	started  chan struct{}
	// signalled has the signals that reached them, unless nobody takes those.
	signalled chan os.Signal
	drained   sync.WaitGroup
}

func newFilters(scope redact.Scope, env host.Env, dir string) (f *filters, err error) {
	const mostSignals = 16
	f = &filters{
		scope: scope, env: env, known: secret.Known(env, dir),
		started: make(chan struct{}), signalled: make(chan os.Signal, mostSignals),
	}
	f.redactor = sync.OnceValue(func() redact.Redactor { return redact.Redactor{}.In(scope).With(f.known...) })
	if f.relays, err = openRelays(); err == nil {
		f.ended, f.running, err = blockingPipe()
	}
	return f, err
}

// begin follows the shell's start. It leaves the pipes' writing ends to the shell, so
// that they end with its last child.
func (f *filters) begin() {
	for _, r := range f.relays {
		r.writer.Close()
	}
	f.redactor()
	select {
	case <-f.started:
	default:
		f.starting = time.AfterFunc(quickCall, f.start)
	}
}

func (f *filters) start() {
	for _, r := range f.relays {
		first := f.startProcess(r)
		f.drained.Go(func() { f.serve(r, first) })
	}
	close(f.started)
}

// drain follows the shell's end. It returns when all that was written so far has reached the client.
func (f *filters) drain() {
	wasQuick := f.starting != nil && f.starting.Stop()
	if wasQuick && slices.ContainsFunc(f.relays, relay.hasWriter) {
		f.start()
	} else if wasQuick {
		for _, r := range f.relays {
			f.filterHere(r)
		}
		return
	}
	<-f.started
	f.running.Close()
	f.drained.Wait()
}

func (f *filters) filterHere(r relay) {
	newFilter(r.reader, r.target, f.redactor(), f.env).untilEnd(f.ended)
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
	f.filterHere(r)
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
	known, teller, err := blockingPipe()
	if err != nil {
		reports.Close()
		reporter.Close()
		return nil
	}
	defer known.Close()
	go sendSecrets(teller, f.known)
	// A filter works on one thread. Go would start more, to look for other work.
	// It keeps next to nothing, so 16 MB of garbage between collections is all that it holds.
	env := without(without(f.env, "GOMAXPROCS"), "GOGC").With("GOMAXPROCS=1", "GOGC=400")
	argv := []string{os.Args[0], filterCommand, strconv.Itoa(int(f.scope))}
	started, err := start(argv[0], argv, env, nil, r.reader, r.target, nil, f.ended, reporter, known)
	reporter.Close()
	if err != nil {
		reports.Close()
		return nil
	}
	_, _ = reports.Read(make([]byte, 1)) // reportCatching, unless it has died, which await finds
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
		f.note(syscall.Signal(report[0]))
	}
	status, err := process.wait()
	if err != nil {
		return false
	}
	if status.Signaled() { // as it was starting, it caught none
		f.note(status.Signal())
	}
	return status.ExitStatus() == 0
}

func (f *filters) note(s os.Signal) {
	select {
	case f.signalled <- s:
	default:
	}
}
