// Package release names this build of the plugin.
package release

const (
	// Name is the plugin's name in Claude Code, and the name of its state and cache folders.
	Name = "lua-agent-builder"
	// Version equals the manifest's version.
	Version = "0.2.0"
)
