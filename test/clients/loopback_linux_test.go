package clients

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	insideVariable = "LUA_BUILDER_TEST_ON_LOOPBACK"
	noLoopback     = 97
)

// rerunOnLoopback runs the tests again in a network namespace that has only
// loopback. Where none may be made, the rig's proxy still refuses every other host.
func rerunOnLoopback() (status int, ran bool) {
	if os.Getenv(insideVariable) != "" {
		if raiseLoopback() != nil {
			os.Exit(noLoopback)
		}
		return 0, false
	}
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), insideVariable+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == noLoopback {
		fmt.Fprintln(os.Stderr, "no network namespace could be made, so only the proxy confines the clients:", err)
		return 0, false
	}
	return cmd.ProcessState.ExitCode(), true
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	request, nameErr := unix.NewIfreq("lo")
	if err := cmp.Or(err, nameErr); err != nil {
		return err
	}
	defer unix.Close(socket)
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
