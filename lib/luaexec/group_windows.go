package luaexec

import (
	"errors"
	"os/exec"

	"golang.org/x/sys/windows"
)

// runGroup runs cmd in a job object, and leaves none of the processes that it
// started behind. Node.js takes far longer to start one than this takes to join.
func runGroup(cmd *exec.Cmd) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(job)
	kill := func() error { return windows.TerminateJobObject(job, 1) }
	cmd.Cancel = func() error { return errors.Join(cmd.Process.Kill(), kill()) }
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _ = kill() }() // the job is usually empty by then
	// If it cannot join, the process itself is still killed on time.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return cmd.Wait()
}
