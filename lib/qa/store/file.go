package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
)

const (
	// formatVersion is written into every stored object, as "version".
	formatVersion = 1
	// maxFile bounds what is read from one file.
	maxFile = 32 << 20
)

// A Blob is a file of a run, as bytes.
type Blob struct {
	Path string
	// project is the folder that the file must stay inside, links included.
	// It is empty for the plugin's own state.
	project string
}

// Exists reports whether the file has been written.
func (b Blob) Exists() bool {
	_, err := os.Stat(b.Path)
	return err == nil
}

// Read returns the file's content without a byte order mark. A missing file is fs.ErrNotExist.
func (b Blob) Read() ([]byte, error) {
	path, err := b.confined()
	if err != nil {
		return nil, err
	}
	return host.ReadFile(path, maxFile)
}

// Write replaces the file atomically, and makes its folder.
func (b Blob) Write(data []byte) error {
	path, err := b.confined()
	if err != nil {
		return err
	}
	return host.WriteFile(path, data, host.Private)
}

// confined returns the path without links, unless one leads where the helper has no business.
func (b Blob) confined() (string, error) {
	if b.project == "" {
		return b.Path, nil
	}
	return project.Writable(b.project, b.Path)
}

// Remove deletes the file, if it exists.
func (b Blob) Remove() error {
	path, err := b.confined()
	if err != nil {
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// A File holds one JSON object. The "version" field is the file's business, so T has none.
type File[T any] struct{ Blob }

// Load decodes the file. A missing file is fs.ErrNotExist.
func (f File[T]) Load() (T, error) {
	data, err := f.Read()
	if err != nil {
		return *new(T), err
	}
	return Decode[T](f.Path, data)
}

// Find is Load for a file that may not have been written yet, which gives nil.
func (f File[T]) Find() (*T, error) {
	value, err := f.Load()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return &value, err
}

// LoadOrZero is Load for a file that starts out empty.
func (f File[T]) LoadOrZero() (T, error) {
	found, err := f.Find()
	return *cmp.Or(found, new(T)), err
}

// Save replaces the file atomically.
func (f File[T]) Save(value T) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	return f.Write(pretty.Pretty(data))
}

// A Lines file holds one JSON object a line.
type Lines[T any] struct{ Blob }

// Load decodes every line. A missing file has none.
func (l Lines[T]) Load() ([]T, error) {
	data, err := l.Read()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var rows []T
	for line := range bytes.Lines(data) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		row, err := Decode[T](fmt.Sprintf("row %d of %s", len(rows)+1, l.Path), line)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// Save replaces the file atomically, so that a killed writer never leaves half a line.
func (l Lines[T]) Save(rows []T) error {
	var all []byte
	for _, row := range rows {
		line, err := encode(row)
		if err != nil {
			return err
		}
		all = append(append(all, pretty.Ugly(line)...), '\n')
	}
	return l.Write(all)
}

func encode[T any](value T) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return sjson.SetBytes(data.Bytes(), "version", formatVersion)
}

// Decode reads a stored object, which errors call name. It refuses unknown
// fields, because a misspelt expectation would otherwise be a check that cannot fail.
func Decode[T any](name string, data []byte) (value T, err error) {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return value, fault.New(fault.BadFile, "%s, line %d: %v", name, line, syntax)
	}
	if err := host.CheckVersion(name, int(gjson.GetBytes(data, "version").Int()), formatVersion); err != nil {
		return value, err
	}
	if data, err = sjson.DeleteBytes(data, "version"); err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&value)
	}
	if err != nil {
		return value, fault.New(fault.BadFile, "%s: %v", name, err)
	}
	return value, nil
}
