package supervisor

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// enlarge lets a program write a burst without waiting for the filter.
func enlarge(pipe *os.File) {
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, pipeSize) // the usual size works too
}

// shellAttributes ends the shell if the supervisor, which stands in its place, is killed. That
// goes by the thread that starts the shell, and Go ends no thread unless a goroutine was locked to it.
func shellAttributes(ownGroup bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: ownGroup, Pdeathsig: syscall.SIGKILL}
}
