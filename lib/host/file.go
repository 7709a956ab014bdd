package host

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"lua-agent-builder/lib/fault"
)

// ErrTooLarge is behind the error for a file that is past its reader's limit.
var ErrTooLarge = errors.New("too large")

// The permissions of a new file. Its new folders get the same, and may be entered.
const (
	Private fs.FileMode = 0o600
	Shared  fs.FileMode = 0o644
)

const lockPoll = 10 * time.Millisecond

// ReadFile returns a regular file of at most limit bytes, without a byte order
// mark. It never opens a FIFO or a device, which could block a hook for ever.
func ReadFile(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fault.New(fault.BadFile, "%s is not a regular file", path)
	case info.Size() > limit:
		return nil, fault.New(fault.BadFile, "%s is larger than %d KB", path, limit>>10).Because(ErrTooLarge)
	case info.Size() == 0: // also what /proc says of files whose read blocks
		return nil, nil
	}
	// os.Open would first offer the file to Go's poller, which a hook has not set up.
	descriptor, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	for errors.Is(err, syscall.EINTR) { // as on a network or FUSE file system
		descriptor, err = syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	file := os.NewFile(uintptr(descriptor), path)
	defer file.Close()
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, limit))
	return bytes.TrimPrefix(data.Bytes(), []byte("\uFEFF")), err
}

// WriteFile replaces the file at an absolute path atomically, and makes its
// folder. A file that exists keeps its permissions.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	if err := MakeDir(filepath.Dir(path), perm); err != nil {
		return err
	}
	_, err := os.Stat(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil || !isNew || perm == Private {
		return err
	}
	return os.Chmod(path, perm)
}

// MakeDir makes a folder for files of these permissions. A relative path is what
// a missing home leaves of the state folder, and would land in the project.
func MakeDir(dir string, perm fs.FileMode) error {
	if !filepath.IsAbs(dir) {
		return fault.New(fault.NoHome, "the environment names no home folder to keep the plugin's files in").
			Try("Set HOME or XDG_STATE_HOME.")
	}
	return os.MkdirAll(dir, perm|perm&0o444>>2)
}

// Lock takes the lock at an absolute path, or fails with fault.Busy after
// waiting so long. It is the operating system's, so it ends with its process.
func Lock(ctx context.Context, path string, wait time.Duration) (unlock func(), err error) {
	if err := MakeDir(filepath.Dir(path), Private); err != nil {
		return nil, err
	}
	file := flock.New(path)
	for deadline := time.Now().Add(wait); ; time.Sleep(lockPoll) {
		switch locked, err := file.TryLock(); {
		case err != nil:
			return nil, err
		case locked:
			return func() { file.Close() }, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !time.Now().Before(deadline):
			return nil, fault.New(fault.Busy, "another command still holds %s", path).
				Try("Wait for it, then try again.")
		}
	}
}

// Sweep removes what has lain unchanged in a folder of ours for so long. What it
// cannot remove is left for the next time.
func Sweep(dir string, age time.Duration) {
	if !filepath.IsAbs(dir) {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
