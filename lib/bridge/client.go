package bridge

import (
	"strconv"
	"strings"

	"lua-agent-builder/lib/host"
)

// The kinds of client.
const (
	MCP      = "mcp"
	Terminal = "cli"
)

// A Client is who asks for a task.
type Client struct {
	Kind    string `json:"kind"`
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
}

const (
	bytesPerToken = 3
	// smallestResult leaves room for a report's frame, and largestResult is for
	// a client that would take any length.
	smallestResult, largestResult = 2_000, 204_800
	// terminalResult is far above what anyone reads, and keeps a pipe's memory bounded.
	terminalResult = 16 << 20
)

// budget returns how long a report may be: a twentieth less than the client is
// known to take, since it would cut a longer one without a word.
func (c Client) budget(env host.Env) Budget {
	bytes, lines := 20_000, Unlimited
	switch name := strings.ToLower(c.Name); {
	case c.Kind == Terminal:
		return Budget{Bytes: terminalResult, Lines: lines}
	case strings.Contains(name, "claude-code"):
		tokens, err := strconv.Atoi(strings.TrimSpace(env.Get("MAX_MCP_OUTPUT_TOKENS")))
		if err != nil || tokens <= 0 {
			tokens = 16_667
		}
		bytes = min(tokens, largestResult) * bytesPerToken
	case strings.Contains(name, "codex"):
		bytes = 3_334 * bytesPerToken
	case strings.Contains(name, "opencode"):
		bytes, lines = 51_200, 2_000*95/100
	case strings.Contains(name, "qwen"):
		bytes = 25_000
	}
	return Budget{Bytes: min(max(bytes*95/100, smallestResult), largestResult), Lines: lines}
}
