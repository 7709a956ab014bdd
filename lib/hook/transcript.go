package hook

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// Running returns the calls of a session, its subagents' included, that were under
// way at a time. Claude Code keeps them in a file of JSON lines, whose form it does
// not document (checked against 2.1.358). A background call ends there at its launch.
func (p Payload) Running(env host.Env, at time.Time) []toolcall.Call {
	subagents, _ := filepath.Glob(filepath.Join(strings.TrimSuffix(p.Transcript, ".jsonl"), "subagents", "*.jsonl"))
	calls := map[string]toolcall.Call{}
	for _, path := range append(subagents, p.Transcript) {
		data, _ := host.ReadFile(path, 1<<30) // a session that keeps no transcript shows no call
		for line := range strings.Lines(string(data)) {
			if !strings.Contains(line, "tool_use") || gjson.Get(line, "timestamp").Time().After(at) {
				continue
			}
			for _, block := range gjson.Get(line, "message.content").Array() {
				delete(calls, block.Get("tool_use_id").Str)
				if block.Get("type").Str == "tool_use" {
					// A call whose input is damaged did not run.
					use, _ := decode(gjson.Parse(`{"tool_input":` + block.Get("input").Raw + `}`))
					use.Tool, use.Dir = block.Get("name").Str, gjson.Get(line, "cwd").Str
					calls[block.Get("id").Str] = use.Call(env)
				}
			}
		}
	}
	return slices.Collect(maps.Values(calls))
}
