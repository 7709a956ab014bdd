package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"lua-agent-builder/lib/fault"
)

const (
	maxStored = 32 << 20
	// updateWait is far longer than a change of one file takes.
	updateWait = 5 * time.Second
)

// A Stored is a private file of one JSON object. Its "version" field is the
// file's business, so T has none.
type Stored[T any] struct {
	Path string
	// Version is the format that is written. Earlier ones must decode as T too.
	Version int
}

// Load decodes the file. A missing file is fs.ErrNotExist.
func (s Stored[T]) Load() (value T, err error) {
	data, err := ReadFile(s.Path, maxStored)
	if err != nil {
		return value, err
	}
	var header struct {
		Version int `json:"version"`
	}
	_ = json.Unmarshal(data, &header) // without a version it is damaged
	if err := CheckVersion(s.Path, header.Version, s.Version); err != nil {
		return value, err
	}
	if header.Version < 1 || json.Unmarshal(data, &value) != nil {
		return *new(T), fault.New(fault.BadFile, "%s is damaged", s.Path).Try("Delete it.")
	}
	return value, nil
}

// Save replaces the file atomically.
func (s Stored[T]) Save(value T) error {
	object, err := json.Marshal(value)
	if err != nil {
		return err
	}
	data := fmt.Appendf(nil, `{"version":%d`, s.Version)
	if len(object) > len("{}") {
		data = append(data, ',')
	}
	return WriteFile(s.Path, append(data, object[1:]...), Private)
}

// Update changes the file under a lock, since hooks run in parallel. A missing
// file starts as the zero T.
func (s Stored[T]) Update(ctx context.Context, change func(*T)) error {
	unlock, err := Lock(ctx, s.Path+".lock", updateWait)
	if err != nil {
		return err
	}
	defer unlock()
	value, err := s.Load()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	change(&value)
	return s.Save(value)
}

// CheckVersion refuses a file, which errors call name, that a later release wrote.
func CheckVersion(name string, found, newest int) error {
	if found <= newest {
		return nil
	}
	return fault.New(fault.NewerFormat, "%s has format version %d, and this release reads %d", name, found, newest).
		Try("Update the plugin.")
}
