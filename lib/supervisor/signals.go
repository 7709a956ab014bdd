//go:build unix

package supervisor

import (
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"lua-agent-builder/lib/text"
)

// groupWait is how long the filter gets to say that a signal reached it too.
const groupWait = 250 * time.Millisecond

// catchSignals keeps the process alive through the signals that are meant for
// the command. One that is ignored stays so, for the shell to inherit.
func catchSignals() <-chan os.Signal {
	caught := make(chan os.Signal, 8)
	signals := [...]os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1}
	for _, s := range signals {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	return caught
}

// handlesSignals reports whether a command may outlive an early signal, and so could get it twice.
// Its filter starts before the shell. Any other shell ends at the first of the two.
func handlesSignals(command string) bool {
	words := strings.FieldsFunc(command, func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(words, func(word string) bool { return text.Listed("trap kill pkill killall", word) })
}

// forwardToGroup passes every signal on to a shell that leads a group of its own.
func forwardToGroup(caught <-chan os.Signal, shell process) {
	for s := range caught {
		_ = syscall.Kill(-int(shell), s.(syscall.Signal)) // the group may have ended
	}
}

// forwardUnshared passes on each signal that was sent to the supervisor alone. If
// a filter got it too, it went to the whole group, and the shell must not get it twice.
// One that comes before a filter's process is passed on too: see handlesSignals.
func forwardUnshared(caught, filtered <-chan os.Signal, shell process) {
	toGroup := map[os.Signal]bool{}
	var due <-chan time.Time
	for {
		select {
		case s := <-filtered:
			toGroup[s], due = true, time.After(groupWait)
		case s := <-caught:
			if _, known := toGroup[s]; !known {
				toGroup[s], due = false, time.After(groupWait)
			}
		case <-due:
			for s, reachedShell := range toGroup {
				if !reachedShell {
					_ = syscall.Kill(int(shell), s.(syscall.Signal)) // it may have ended
				}
			}
			clear(toGroup)
		}
	}
}
