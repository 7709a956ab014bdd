//go:build unix

package supervisor

import (
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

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

// hasWriter reports whether any process can still write to the pipe.
func (r relay) hasWriter() bool {
	watched := []unix.PollFd{{Fd: int32(r.reader.Fd()), Events: unix.POLLIN}}
	_, err := unix.Poll(watched, 0)
	return err != nil || watched[0].Revents&unix.POLLHUP == 0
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
