package secretfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// maxSize is the most that is read of a file that may hold a credential.
const maxSize = 1 << 20

var (
	errTooLarge   = errors.New("it is larger than 1 MB")
	errNotRegular = errors.New("it is not a regular file")
)

// Read returns the text of a regular file of at most 1 MB. It never opens a
// FIFO or a device, which could block a hook for ever.
func Read(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", &fs.PathError{Op: "read", Path: path, Err: errNotRegular}
	case info.Size() > maxSize:
		return "", &fs.PathError{Op: "read", Path: path, Err: errTooLarge}
	case info.Size() == 0: // also what /proc says of files whose read blocks
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSize))
	return string(text), err
}
