// Package state locates the user's home and the plugin's own folders.
//
// The folders follow XDG on every system, because hooks, the Bash tool and a
// terminal must agree on them, and only hooks get CLAUDE_PLUGIN_DATA.
package state

import (
	"cmp"
	"path/filepath"

	"lua-agent-builder/lib/release"
)

// Home returns the user's home folder, or "" if the environment names none.
func Home(getenv func(string) string) string {
	return cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
}

// Dir returns the folder for what must be trusted: the decision log, deploy
// records, and QA seals and consent. The guards refuse a model's writes there.
func Dir(getenv func(string) string) string {
	return xdg(getenv, "XDG_STATE_HOME", ".local/state")
}

// CacheDir returns the folder for binaries built on first use.
func CacheDir(getenv func(string) string) string {
	return xdg(getenv, "XDG_CACHE_HOME", ".cache")
}

func xdg(getenv func(string) string, variable, fallback string) string {
	base := getenv(variable)
	if !filepath.IsAbs(base) { // XDG says to ignore a relative path
		base = filepath.Join(Home(getenv), fallback)
	}
	return filepath.Join(base, release.Name)
}
