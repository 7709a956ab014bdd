// Package decisions keeps the local log of every deny and ask.
//
// The log is one JSON object a line, in the state folder. Each line is added
// by a single append, so parallel hooks cannot interleave. A full file becomes
// the older of two, which bounds the log.
package decisions

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"lua-agent-builder/lib/host"
)

const (
	// version is that of the format.
	version = 1
	// maxBytes is the size at which a file is full.
	maxBytes = 512 << 10

	currentName = "decisions.jsonl"
	olderName   = "decisions.1.jsonl"
)

// An Entry is one deny or ask.
type Entry struct {
	Version  int       `json:"version"`
	Time     time.Time `json:"time"`
	Project  string    `json:"project"`
	Tool     string    `json:"tool"`
	Decision string    `json:"decision"`
	Rule     string    `json:"rule"`
	// Command is the canonical command, or the file. It holds no secret.
	Command string   `json:"command"`
	Route   []string `json:"route,omitempty"`
}

// Append adds entries to the log in dir.
func Append(dir string, entries ...Entry) error {
	var lines bytes.Buffer
	for _, entry := range entries {
		entry.Version = version
		if err := json.NewEncoder(&lines).Encode(entry); err != nil {
			return err
		}
	}
	if err := host.MakeDir(dir, host.Private); err != nil {
		return err
	}
	path := filepath.Join(dir, currentName)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New(path + " is not a regular file")
	}
	if isFull(path) {
		rotate(dir)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, host.Private)
	if err != nil {
		return err
	}
	_, err = f.Write(lines.Bytes())
	return errors.Join(err, f.Close())
}

func isFull(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() >= maxBytes
}

// rotate never waits: if another hook holds the lock, that hook rotates.
func rotate(dir string) {
	unlock, err := host.Lock(context.Background(), filepath.Join(dir, "decisions.lock"), 0)
	if err != nil {
		return
	}
	defer unlock()
	if path := filepath.Join(dir, currentName); isFull(path) {
		_ = os.Rename(path, filepath.Join(dir, olderName)) // the next entry tries again
	}
}

// Read returns the log in dir, oldest first, and how many lines were damaged.
func Read(dir string) (entries []Entry, damaged int, err error) {
	for _, name := range [...]string{olderName, currentName} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, err
		}
		for line := range bytes.Lines(data) {
			var entry Entry
			if json.Unmarshal(line, &entry) == nil && entry.Version > 0 {
				entries = append(entries, entry)
			} else if len(bytes.TrimSpace(line)) > 0 {
				damaged++
			}
		}
	}
	return entries, damaged, nil
}
