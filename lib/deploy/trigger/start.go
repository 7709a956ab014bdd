package trigger

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"time"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
)

// After a command the client reports the folder that it ended in, but its cd
// must be followed from the one that it began in. So that one is noted when the
// gate asks, in a file for each tool call: a version, a line end and the path.
const (
	startVersion = "1\n"
	// keepStarts is when a note is taken to be left over from a dialog that got a No.
	keepStarts = 24 * time.Hour
)

func startPath(payload hook.Payload, env host.Env) string {
	return filepath.Join(env.StateDir(), "deploys", "started", "call-"+hex.EncodeToString([]byte(payload.ToolUseID)))
}

// NoteStart remembers the folder in which a command is about to run.
func NoteStart(payload hook.Payload, env host.Env) error {
	if payload.ToolUseID == "" {
		return nil
	}
	path := startPath(payload, env)
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepStarts {
			os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	return os.WriteFile(path, []byte(startVersion+payload.Dir), 0o600)
}

// takeStart returns the folder that a command began in, as far as that is known.
func takeStart(payload hook.Payload, env host.Env) string {
	path := startPath(payload, env)
	note, _ := os.ReadFile(path) // nearly every command has none
	dir, found := strings.CutPrefix(string(note), startVersion)
	if !found {
		return payload.Dir
	}
	os.Remove(path)
	return dir
}
