//go:build unix && !linux

package supervisor

import (
	"os"
	"syscall"
)

func enlarge(*os.File) {}

func shellAttributes(ownGroup bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: ownGroup}
}
