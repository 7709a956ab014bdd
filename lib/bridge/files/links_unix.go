//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

// hasOtherNames tells whether an open file has hard links.
func hasOtherNames(_ *os.File, info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }
