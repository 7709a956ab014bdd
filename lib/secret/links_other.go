//go:build !unix

package secret

import "io/fs"

// mayHaveOtherNames is always true here, where a stat does not count links.
func mayHaveOtherNames(fs.FileInfo) bool { return true }
