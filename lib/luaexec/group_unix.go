//go:build !windows

package luaexec

import (
	"os/exec"
	"syscall"
)

// runGroup runs cmd in a session of its own, where it has no terminal to prompt
// on, and leaves none of the processes that it started behind.
func runGroup(cmd *exec.Cmd) error {
	kill := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = kill
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _ = kill() }() // the group is usually empty by then
	return cmd.Wait()
}
