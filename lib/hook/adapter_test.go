package hook

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/toolcall"
)

// The tools that only some models get, which the tests in the real clients do not reach.
func TestEachToolOfAnotherClientBecomesACall(t *testing.T) {
	type files = []toolcall.FileAccess
	const patch = `"*** Begin Patch\r\n*** Update File: a b\r\n*** Move to: c\r\n@@\n same\n-old\n` +
		`+*** Add File: no\r\n*** Delete File: d\r\n*** Add File: e\n+1\n+2\n*** End Patch"`
	patched := files{
		{Kind: toolcall.Edit, Path: "a b", Edits: []toolcall.Replacement{{Old: "old\n", New: "*** Add File: no\n"}}},
		{Kind: toolcall.Write, Path: "d"}, {Kind: toolcall.Write, Path: "e", Content: "1\n2\n"},
		{Kind: toolcall.Write, Path: "c"},
	}
	for _, c := range []struct {
		adapter Adapter
		payload string
		want    toolcall.Call
	}{
		{Copilot{}, `{"toolName":"powershell","toolArgs":"{\"command\":\"ls\"}"}`,
			toolcall.Call{Command: "ls", PowerShell: true}},
		{Copilot{}, `{"toolName":"bash","toolArgs":{"command":"ls","mode":"async"}}`,
			toolcall.Call{Command: "ls", Background: true}},
		{Copilot{}, `{"toolName":"bash","toolResult":{"textResultForLlm":"<still running>"}}`,
			toolcall.Call{Background: true}},
		{Copilot{}, `{"toolName":"rg","toolArgs":{"paths":["a","b"],"glob":"*","output_mode":"content"}}`,
			toolcall.Call{Files: files{{Path: "a", Glob: "*"}, {Path: "b", Glob: "*"}}}},
		{Copilot{}, `{"toolName":"grep","toolArgs":{"glob":".env"}}`,
			toolcall.Call{Files: files{{Kind: toolcall.Count, Glob: ".env"}}}},
		{Copilot{}, `{"toolName":"str_replace_editor","toolArgs":{"command":"create","path":"a","file_text":"b"}}`,
			toolcall.Call{Files: files{{Kind: toolcall.Write, Path: "a", Content: "b"}}}},
		{Copilot{}, `{"toolName":"apply_patch","toolArgs":` + patch + `}`, toolcall.Call{Files: patched}},
		{Copilot{}, `{"toolName":"an-mcp-tool","toolArgs":{"command":[1]}}`, toolcall.Call{}},
		{Gemini{}, `{"cwd":"/p","tool_name":"run_shell_command","tool_input":{"command":"ls","dir_path":"a/../b"}}`,
			toolcall.Call{Command: "ls", Dir: filepath.FromSlash("/p/b"), ProjectDir: "/p"}},
		{Gemini{}, `{"tool_name":"grep_search","tool_input":{"dir_path":"a","include_pattern":"*"}}`,
			toolcall.Call{Files: files{{Path: "a", Glob: "*"}}}},
		{Codex{}, `{"tool_name":"apply_patch","tool_input":{"command":` + patch + `}}`, toolcall.Call{Files: patched}},
		{Codex{}, `{"tool_name":"Bash","tool_input":{"command":"apply_patch <<E\n*** Delete File: d\nE"}}`,
			toolcall.Call{Command: "apply_patch <<E\n*** Delete File: d\nE", Typed: true, Files: patched[1:2]}},
	} {
		got, err := ReadMessage(c.adapter, strings.NewReader(c.payload))
		if got.Tool = ""; err != nil || !cmp.Equal(c.want, got.Call) {
			t.Errorf("%s: %v (-want +got):\n%s", c.payload, err, cmp.Diff(c.want, got.Call))
		}
	}
	const mistyped = `{"tool_name":"Bash","tool_input":{"command":["lua","deploy"]}}`
	for _, payload := range []string{`[]`, mistyped, `{"tool_name":`} {
		if _, err := ReadMessage(Codex{}, strings.NewReader(payload)); err == nil {
			t.Errorf("%s was taken for a call", payload)
		}
	}
}
