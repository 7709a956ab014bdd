package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// MaxRead is the size of the largest file that a task reads whole.
const MaxRead = 128 << 20

// The limits of the scratch folder. Removing a file gives nothing back.
const (
	MaxScratchBytes = 256 << 20
	MaxScratchFiles = 10_000
)

// A System is the file system as one task sees it.
type System struct {
	Bounds
	written int64
	created int
}

// A File is an open file. It is not buffered.
type File struct {
	file    *os.File
	system  *System
	appends bool
}

// causeOf drops the system's name for a file, which may not be the script's.
func causeOf(err error) error {
	if failure := (*fs.PathError)(nil); errors.As(err, &failure) {
		return failure.Err
	}
	return err
}

func withoutName[T any](result T, err error) (T, error) { return result, causeOf(err) }

func (f *File) Read(p []byte) (int, error) { return withoutName(f.file.Read(p)) }

// Seek moves in the file.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	return withoutName(f.file.Seek(offset, whence))
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// Write counts against the scratch folder's limit, with any gap that a seek has left.
func (f *File) Write(p []byte) (int, error) {
	cost := int64(len(p))
	if !f.appends {
		offset, err := f.file.Seek(0, io.SeekCurrent)
		if err != nil {
			return 0, err
		}
		info, err := f.file.Stat()
		if err != nil {
			return 0, err
		}
		cost += max(offset-info.Size(), 0)
	}
	if cost > MaxScratchBytes-f.system.written {
		return 0, refusal("a task writes %d MiB at most", MaxScratchBytes>>20)
	}
	f.system.written += cost
	return withoutName(f.file.Write(p))
}

// create counts a new file or folder against the limit.
func (s *System) create(root *os.Root, name string) error {
	for ; name != "."; name = filepath.Dir(name) {
		if _, err := root.Lstat(name); err == nil {
			break
		}
		if s.created++; s.created > MaxScratchFiles {
			return refusal("a task creates %d files at most", MaxScratchFiles)
		}
	}
	return nil
}

// Open opens a regular file, with the flags of os.OpenFile.
func (s *System) Open(path string, flags int) (*File, error) {
	locate := s.writable
	if flags == os.O_RDONLY {
		locate = s.readable
	}
	return at(path, locate, func(root *os.Root, p place) (*File, error) {
		if flags&os.O_CREATE != 0 {
			if err := s.create(root, p.name); err != nil {
				return nil, err
			}
		}
		// Without O_NONBLOCK, opening a FIFO would wait for its writer.
		file, err := root.OpenFile(p.name, flags|syscall.O_NONBLOCK, 0o600)
		if err != nil {
			return nil, err
		}
		if err := checkPlain(file); err != nil {
			file.Close()
			return nil, err
		}
		return &File{file, s, flags&os.O_APPEND != 0}, nil
	})
}

func checkPlain(file *os.File) error {
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return syscall.EISDIR
	case !info.Mode().IsRegular():
		return refusal("it is not a regular file")
	case hasOtherNames(file, info):
		return refusal("it has a hard link, whose other name may be that of a secret; read a copy of it")
	}
	return nil
}

// Read returns a file that has no more than limit bytes.
func (s *System) Read(path string, limit int) (string, error) {
	f, err := s.Open(path, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := f.file.Stat()
	if err != nil {
		return "", err
	}
	if info.Size() > int64(limit) {
		return "", fmt.Errorf("%s: it has %d bytes, and the limit for reading it whole is %d MiB",
			path, info.Size(), limit>>20)
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	_, err = io.Copy(&text, io.LimitReader(f, int64(limit)))
	return text.String(), err
}

// Write replaces a file.
func (s *System) Write(path, text string) error {
	f, err := s.Open(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = io.WriteString(f, text)
	return errors.Join(err, f.Close())
}

// An Entry describes what a path leads to.
type Entry struct {
	fs.FileInfo
	Link, Writable bool
}

// Stat describes a file or a folder.
func (s *System) Stat(path string) (Entry, error) {
	return at(path, s.readable, func(root *os.Root, p place) (Entry, error) {
		info, err := root.Stat(p.name)
		own, ownErr := os.Lstat(s.Abs(path))
		return Entry{info, ownErr == nil && own.Mode()&fs.ModeSymlink != 0, p.scratch}, err
	})
}

// List returns the sorted names in a folder, without those that the bounds refuse.
func (s *System) List(path string) ([]string, error) {
	return at(path, s.readable, func(root *os.Root, p place) ([]string, error) {
		folder, err := root.OpenFile(p.name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, err
		}
		defer folder.Close()
		names, err := folder.Readdirnames(0)
		slices.Sort(names)
		return slices.DeleteFunc(names, func(name string) bool {
			_, err := s.readable(filepath.Join(path, name))
			return err != nil
		}), err
	})
}

func (s *System) change(path string, do func(root *os.Root, name string) error) error {
	_, err := at(path, s.writable, func(root *os.Root, p place) (struct{}, error) {
		return struct{}{}, do(root, p.name)
	})
	return err
}

// Mkdir makes a folder, and those above it.
func (s *System) Mkdir(path string) error {
	return s.change(path, func(root *os.Root, name string) error {
		if err := s.create(root, name); err != nil {
			return err
		}
		return root.MkdirAll(name, 0o700)
	})
}

// Remove removes a file or an empty folder.
func (s *System) Remove(path string) error { return s.change(path, (*os.Root).Remove) }

// RemoveAll removes a file, or a folder with all in it.
func (s *System) RemoveAll(path string) error { return s.change(path, (*os.Root).RemoveAll) }

// Rename moves a file or a folder.
func (s *System) Rename(from, to string) error {
	return s.change(from, func(_ *os.Root, old string) error {
		return s.change(to, func(root *os.Root, name string) error { return root.Rename(old, name) })
	})
}
