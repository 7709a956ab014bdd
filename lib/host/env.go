// Package host is the plugin's one way to the machine: its environment, folders,
// paths, and locked, versioned files. Every hook links it, so it starts nothing.
package host

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"lua-agent-builder/lib/release"
)

// An Env is a process's environment, as NAME=VALUE. Of two entries for a name, the last counts.
type Env []string

// Lookup returns a variable, and whether it is set. Windows ignores a name's letter case.
func (e Env) Lookup(name string) (value string, ok bool) {
	for _, entry := range slices.Backward(e) {
		if len(entry) <= len(name) || entry[len(name)] != '=' {
			continue
		}
		if own := entry[:len(name)]; own == name || runtime.GOOS == "windows" && strings.EqualFold(own, name) {
			return entry[len(name)+1:], true
		}
	}
	return "", false
}

// Get returns a variable, or "" if it is not set.
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// With returns a copy that has these entries too.
func (e Env) With(entries ...string) Env { return slices.Concat(e, entries) }

// Headless reports whether LUA_PLUGIN_HEADLESS says that no person is there.
// Every ask is then a deny, and no message names a slash command.
func (e Env) Headless() bool {
	switch strings.ToLower(strings.TrimSpace(e.Get("LUA_PLUGIN_HEADLESS"))) {
	case "1", "true", "yes", "on":
		return true
	}
	return false
}

// Home returns the user's home folder, or "" if the environment names none.
func (e Env) Home() string { return cmp.Or(e.Get("HOME"), e.Get("USERPROFILE")) }

// StateDir returns the folder for what must be trusted: the decision log, call
// and deploy records, and QA seals and consent. The guards refuse a model's
// writes there. Without a home it is "", under which no file can be written.
func (e Env) StateDir() string { return e.folder("XDG_STATE_HOME", ".local/state") }

// CacheDir returns the folder for binaries built on first use, or "" without a home.
func (e Env) CacheDir() string { return e.folder("XDG_CACHE_HOME", ".cache") }

// ConfigDir returns the folder for a user's own settings, or "" without a home.
func (e Env) ConfigDir() string { return e.folder("XDG_CONFIG_HOME", ".config") }

// folder follows XDG on every system, because hooks, the Bash tool and a
// terminal must agree on it, and only hooks get CLAUDE_PLUGIN_DATA.
func (e Env) folder(variable, inHome string) string {
	if base := e.Get(variable); filepath.IsAbs(base) { // XDG says to ignore a relative path
		return filepath.Join(base, release.Name)
	}
	if e.Home() == "" {
		return ""
	}
	return filepath.Join(e.Home(), inHome, release.Name)
}
