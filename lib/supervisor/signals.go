//go:build unix

package supervisor

import (
	"os"
	"os/signal"
	"syscall"
	"time"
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

// forwardSignals passes on each signal that was sent to the supervisor alone. If
// the filter got it too, it went to the whole group, and the shell must not get it twice.
func forwardSignals(caught, filtered <-chan os.Signal, shell process, hasOwnGroup bool) {
	toGroup := map[os.Signal]bool{}
	var due <-chan time.Time
	for {
		select {
		case s := <-filtered:
			toGroup[s], due = true, time.After(groupWait)
		case s := <-caught:
			if hasOwnGroup {
				_ = syscall.Kill(-int(shell), s.(syscall.Signal)) // the group may have ended
			} else if _, known := toGroup[s]; !known {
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
