package setup

import (
	"encoding/json"
	"strconv"
	"strings"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/shell"
)

// The files of the plugin's hooks folder that a client runs.
const (
	launcher       = "launch"
	hookScript     = "client"
	confirmScript  = "confirm"
	fallbackScript = "fallback.sh"
)

// A handler is one hook, in the words of any of the clients.
type handler struct {
	Type       string `json:"type"`
	Name       string `json:"name,omitempty"`
	Command    string `json:"command,omitempty"`
	Bash       string `json:"bash,omitempty"`
	PowerShell string `json:"powershell,omitempty"`
	Timeout    int    `json:"timeout,omitempty"`
	TimeoutSec int    `json:"timeoutSec,omitempty"`
	OnFailure  string `json:"onFailure,omitempty"`
}

// A group is how Gemini and Codex list handlers. With no matcher it takes every
// tool, so that a tool which a later client adds is redacted too.
type group struct {
	Hooks []handler `json:"hooks"`
}

// secondsFor returns when the script gives up a step. A client runs the call once
// its own timeout has passed, so that is set later by clientMargin.
func secondsFor(step hook.Step) int {
	if step == hook.After {
		return 120 // a smoke check may take 100
	}
	return 30
}

const clientMargin = 30

// handlerFor returns a step's hook. script is the word of a command line that names the hook's script.
func handlerFor(client host.Client, step hook.Step, script string) handler {
	seconds := secondsFor(step)
	line := "sh " + script + " " + shell.Line(string(client), string(step), strconv.Itoa(seconds))
	seconds += clientMargin
	h := handler{Type: "command", Command: line, Timeout: seconds}
	switch {
	case client == host.Copilot:
		// On Windows the line fails without sh, which blocks. No line at all would let every call through.
		return handler{Type: "command", Bash: line, PowerShell: line, TimeoutSec: seconds}
	case client == host.Gemini:
		h.Name, h.Timeout = "lua-agent-builder-"+string(step), seconds*1000
	case step == hook.Before:
		h.OnFailure = "block"
	}
	return h
}

// Hooks returns a client's whole hooks file. script is the word of a command
// line that names the hook's script.
func Hooks(client host.Client, script string) string {
	if client == host.Copilot {
		handlers := map[string][]handler{}
		for _, event := range hook.AdapterFor(client).Events() {
			handlers[event.Name] = []handler{handlerFor(client, event.Step, script)}
		}
		return indented(struct {
			Version int                  `json:"version"`
			Hooks   map[string][]handler `json:"hooks"`
		}{1, handlers})
	}
	groups := map[string][]group{}
	for _, event := range hook.AdapterFor(client).Events() {
		groups[event.Name] = []group{{[]handler{handlerFor(client, event.Step, script)}}}
	}
	return indented(map[string]map[string][]group{"hooks": groups})
}

func (p *plan) script() string { return shell.Quote(p.ownPath(hookScript)) }

// servers are the MCP servers that run on the user's machine.
var servers = [...]string{"lua-platform", "vulcan-lua"}

// serverVariables are what the servers read of the environment. Gemini and Codex
// pass on little else, and without LUA_API_URL a key would go to the wrong platform.
var serverVariables = [...]string{
	"LUA_API_KEY", "LUA_API_URL", "LUA_AUTH_URL", "LUA_FIREBASE_WEB_API_KEY",
	"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
}

// A server is the entry of an MCP server, in the words of Copilot or Gemini.
type server struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
	Tools   []string          `json:"tools,omitempty"`
}

func (p *plan) server(name string) server {
	return server{Command: "sh", Args: []string{p.ownPath(launcher), "lua-mcp", name}}
}

func (p *plan) noteTakenServer(name string) {
	if p.install {
		p.notes = append(p.notes, "You have an MCP server named "+name+", so ours was left out.")
	}
}

func indented[T any](value T) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // these types always encode
	return out.String()
}
