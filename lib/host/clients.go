package host

import (
	"path/filepath"

	"lua-agent-builder/lib/release"
)

// A Client is a coding client, other than Claude Code, that the guards can be set up in.
type Client string

// The clients, by the names of their programs.
const (
	Copilot Client = "copilot"
	Gemini  Client = "gemini"
	Codex   Client = "codex"
)

// Clients lists them.
func Clients() []Client { return []Client{Copilot, Gemini, Codex} }

// Title returns the name that its makers use.
func (c Client) Title() string {
	switch c {
	case Copilot:
		return "Copilot CLI"
	case Gemini:
		return "Gemini CLI"
	}
	return "Codex"
}

// ClientDir returns a client's own configuration folder, or "" without a home.
func (e Env) ClientDir(c Client) string {
	home := e.Home()
	switch {
	case c == Copilot && e.Get("COPILOT_HOME") != "":
		return filepath.Clean(e.Get("COPILOT_HOME"))
	case c == Codex && e.Get("CODEX_HOME") != "":
		return filepath.Clean(e.Get("CODEX_HOME"))
	case c == Gemini && e.Get("GEMINI_CLI_HOME") != "":
		home = e.Get("GEMINI_CLI_HOME")
	case home == "":
		return ""
	}
	return filepath.Join(home, "."+string(c))
}

// SetupDir returns the folder that `lua-builder setup` makes in a client's own, or "" without a home.
func (e Env) SetupDir(c Client) string {
	if dir := e.ClientDir(c); dir != "" {
		return filepath.Join(dir, filepath.FromSlash(c.SetupName()))
	}
	return ""
}

// SetupName returns that folder's path from the client's own, with slashes.
func (c Client) SetupName() string {
	if c == Gemini { // it skips the hooks of settings.json in a folder that is not trusted, but not an extension's
		return "extensions/" + release.Name
	}
	return release.Name
}
