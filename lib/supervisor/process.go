//go:build unix

package supervisor

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

// A process is a child's id. It stands in for os.Process, whose first use starts
// one more child to learn what the kernel supports.
type process int

// start gives the child these files as its first descriptors. A nil one stays closed.
func start(path string, argv, env []string, sys *syscall.SysProcAttr, files ...*os.File) (process, error) {
	attributes := &syscall.ProcAttr{Env: env, Sys: sys}
	for _, file := range files {
		attributes.Files = append(attributes.Files, file.Fd())
	}
	id, err := syscall.ForkExec(path, argv, attributes)
	runtime.KeepAlive(files)
	return process(id), err
}

func (p process) wait() (status syscall.WaitStatus, err error) {
	for {
		if _, err = syscall.Wait4(int(p), &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			return status, err
		}
	}
}
