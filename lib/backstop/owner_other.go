//go:build !unix

package backstop

import "io/fs"

// isOwn holds for every folder, because Windows gives each user a temporary folder of their own.
func isOwn(fs.FileInfo) bool { return true }
