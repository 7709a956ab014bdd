//go:build unix

package secret

import (
	"io/fs"
	"syscall"
)

// mayHaveOtherNames reports whether a file has hard links.
func mayHaveOtherNames(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || stat.Nlink > 1
}
