//go:build unix

package supervisor

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
)

const filterCommand = "filter"

// A filter's process has three descriptors besides its input and output. On the second it
// reports that it catches signals, then each that it gets by its number, and reportDrained.
const (
	endedFD, reportFD, knownFD    = 3, 4, 5
	reportCatching, reportDrained = 255, 0
)

const (
	readSize = 128 << 10
	// pipeSize is what a pipe is enlarged to, where the system allows that.
	pipeSize = 1 << 20
)

const failureNotice = "\nlua-agent-builder: the output filter failed. What follows is not checked for secrets.\n"

func filterMain(scopeNumber string, env host.Env) int {
	scope, _ := strconv.Atoi(scopeNumber) // 0 is the scope of any text
	reports := os.NewFile(reportFD, "reports")
	report := func(b byte) { _, _ = reports.Write([]byte{b}) } // the supervisor may have gone
	signals := catchSignals()
	signal.Ignore(syscall.SIGPIPE)
	report(reportCatching)
	go func() {
		for s := range signals {
			report(byte(s.(syscall.Signal)))
		}
	}()
	redactor := redact.Redactor{}.In(redact.Scope(scope)).With(receiveSecrets(os.NewFile(knownFD, "known"))...)
	f := newFilter(os.Stdin, os.Stdout, redactor, env)
	if f.untilEnd(os.NewFile(endedFD, "ended")) {
		report(reportDrained)
		f.untilEnd(nil) // a child of the command still has the pipe
	}
	return 0
}

func sendSecrets(pipe *os.File, known []secret.Value) {
	defer pipe.Close()
	for _, value := range known {
		_, _ = pipe.WriteString(string(value) + "\x00") // the filter may have died
	}
}

func receiveSecrets(pipe *os.File) (known []secret.Value) {
	defer pipe.Close()
	sent, _ := io.ReadAll(pipe) // what is missing, the filter reads from the files
	for value := range strings.FieldsFuncSeq(string(sent), func(r rune) bool { return r == 0 }) {
		known = append(known, secret.Value(value))
	}
	return known
}

// A filter copies a pipe to its target, without the secrets.
type filter struct {
	input  *os.File
	target io.Writer
	// stream is nil once it has failed.
	stream *redact.Stream
	buffer []byte

	env     host.Env
	dir     string
	started time.Time
	// learnt is when the secrets were last read, and learning is the time spent on that.
	learnt   time.Time
	learning time.Duration
}

func newFilter(input *os.File, target io.Writer, redactor redact.Redactor, env host.Env) *filter {
	f := &filter{input: input, target: target, buffer: make([]byte, readSize), env: env, started: time.Now()}
	f.stream = redact.NewStream(redactor, target)
	f.dir, _ = os.Getwd() // a deleted folder has no env files
	return f
}

// untilEnd copies until the pipe ends, or until ended does and the pipe has been
// emptied. It reports whether more may come.
func (f *filter) untilEnd(ended *os.File) (open bool) {
	defer f.flush()
	watched := []unix.PollFd{{Fd: int32(f.input.Fd()), Events: unix.POLLIN}}
	if ended != nil {
		watched = append(watched, unix.PollFd{Fd: int32(ended.Fd()), Events: unix.POLLIN})
	}
	// After the shell's end no more than a full pipe is its own, however fast a child goes on writing.
	for sinceEnd := 0; sinceEnd <= pipeSize; {
		_, err := unix.Poll(watched, f.timeout())
		hasEnded := ended != nil && watched[1].Revents != 0
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil || watched[0].Revents != 0:
			n, err := f.input.Read(f.buffer)
			// A reader that has left ends the command with SIGPIPE, as it would have. A full disk does not.
			if err != nil || errors.Is(f.pass(f.buffer[:n]), syscall.EPIPE) {
				return false
			}
			if hasEnded {
				sinceEnd += n
			}
		case hasEnded:
			// The poll may have looked at the pipe just before the shell's last write.
			if ready, err := unix.Poll(watched[:1], 0); ready == 0 && err == nil {
				return true
			}
		default:
			f.flush()
		}
	}
	return true
}

// timeout returns the milliseconds until the stream must be flushed, or -1.
func (f *filter) timeout() int {
	if f.stream == nil || f.stream.Due().IsZero() {
		return -1
	}
	return int(max(time.Until(f.stream.Due()), 0).Milliseconds()) + 1
}

func (f *filter) pass(piece []byte) (err error) {
	if f.stream == nil {
		_, err = f.target.Write(piece)
		return err
	}
	defer f.survive()
	f.learn()
	_, err = f.stream.Write(piece)
	if due := f.stream.Due(); !due.IsZero() && time.Now().After(due) {
		return f.stream.Flush()
	}
	return err
}

func (f *filter) flush() {
	if f.stream != nil {
		defer f.survive()
		_ = f.stream.Flush() // the next write meets the same error
	}
}

// survive lets the command go on if the redaction panics. The hook after the call still redacts.
func (f *filter) survive() {
	if recover() != nil {
		fmt.Fprint(f.target, failureNotice, string(f.stream.Waiting()))
		f.stream = nil
	}
}

// learn reads the secrets again, since the command may have written an env file. Past
// the first few readings that may take a twentieth of the time, but is never long ago.
func (f *filter) learn() {
	const allowance, share, longAgo = 3 * time.Millisecond, 20, 100 * time.Millisecond
	start := time.Now()
	if f.learning < allowance+start.Sub(f.started)/share || start.Sub(f.learnt) > longAgo {
		f.stream.Redactor = f.stream.Redactor.With(secret.Known(f.env, f.dir)...)
		f.learnt = time.Now()
		f.learning += f.learnt.Sub(start)
	}
}
