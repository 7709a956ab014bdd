package output

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/toolcall"
)

var environ = []string{"LUA_API_KEY=canary-key-4711"}

func TestAnswer(t *testing.T) {
	after := func(command, response string) hook.Payload {
		return hook.Payload{Event: hook.PostToolUse, Input: hook.ToolInput{Command: command}, Response: json.RawMessage(response)}
	}
	replaced := func(response string) hook.Reply {
		return hook.Reply{Output: json.RawMessage(response), Context: RedactedNote}
	}
	const listed = `{"stdout":"URL: https://mcp.example.com/s/8d1f0c2b9a7e/sse"}`
	for name, tc := range map[string]struct {
		payload hook.Payload
		want    hook.Reply
	}{
		"a clean result": {after("ls", `{"stdout":"src\n"}`), hook.Reply{}},
		"no result":      {after("ls", ``), hook.Reply{}},
		"a shell": {
			after("printenv", `{"stdout":"A=1\nK=canary-key-4711\n","stderr":"","interrupted":false}`),
			replaced(`{"stdout":"A=1\nK=[REDACTED]\n","stderr":"","interrupted":false}`),
		},
		"a file": {
			after("", `{"type":"text","file":{"content":"canary-key-4711","numLines":1}}`),
			replaced(`{"type":"text","file":{"content":"[REDACTED]","numLines":1}}`),
		},
		"lua-cli's list":     {after("lua mcp list", listed), replaced(`{"stdout":"URL: https://mcp.example.com/s/[REDACTED]/sse"}`)},
		"another's list":     {after("claude mcp list", listed), hook.Reply{}},
		"a harmless failure": {hook.Payload{Event: hook.PostToolUseFailure, Error: "Exit code 1"}, hook.Reply{}},
		"a filtered failure": {
			hook.Payload{Event: hook.PostToolUseFailure, Input: hook.ToolInput{Command: "env"}, Error: redact.Mark},
			hook.Reply{Context: RedactedNote},
		},
		"a file with the mark": {after("", `{"content":"[REDACTED]"}`), hook.Reply{}},
		"a failure that leaks": {
			hook.Payload{Event: hook.PostToolUseFailure, Error: "Exit code 1\ncanary-key-4711"},
			hook.Reply{Context: exposedNote, Message: exposedWarning},
		},
	} {
		tc.payload.Dir = t.TempDir()
		got := answer(tc.payload, environ, tc.payload.Call(environ), toolcall.Record{})
		if diff := cmp.Diff(tc.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestScopeOf(t *testing.T) {
	for command, want := range map[string]redact.Scope{
		"":                                      redact.Anywhere,
		"lua compile --ci":                      redact.Anywhere,
		"lua triggers.lua":                      redact.Anywhere,
		"grep -r triggers src":                  redact.Anywhere,
		"lua logs --json | jq .":                redact.Logs,
		"lua logs; lua env production":          redact.Logs,
		"lua drains list":                       redact.Platform,
		"lua logs; heylua --ci triggers ls":     redact.Listing,
		"npx -y lua-cli@3.37.0 mcp list":        redact.Listing,
		"bash -c './node_modules/.bin/lua mcp'": redact.Listing,
		`C:\npm\LUA.cmd triggers list`:          redact.Listing,
		"node x/lua-cli/dist/index.js triggers": redact.Listing,
	} {
		if got := scopeOf(command); got != want {
			t.Errorf("scopeOf(%q) = %d, want %d", command, got, want)
		}
	}
}

func TestChecksShareTheReplyAndCannotSpoilIt(t *testing.T) {
	const payload = `{"hook_event_name":"PostToolUse","tool_input":{"command":"ship"},
		"tool_response":{"stdout":"canary-key-4711"}}`
	var stdout, stderr strings.Builder
	status := Run(environ, strings.NewReader(payload), &stdout, &stderr,
		Check{Say: func(host.Env, toolcall.Call, toolcall.Record) string { panic("broken") }},
		Check{Say: func(_ host.Env, call toolcall.Call, _ toolcall.Record) string { return "checked " + call.Command }})
	for _, want := range []string{`"stdout":"[REDACTED]"`, `"systemMessage":"checked ship\nlua-agent`} {
		if status != 0 || !strings.Contains(stdout.String(), want) {
			t.Errorf("status %d, and %s lacks %s", status, &stdout, want)
		}
	}
}

func TestANoteIsForTheModelAndAboutACallThatSucceeded(t *testing.T) {
	note := Check{Say: func(host.Env, toolcall.Call, toolcall.Record) string { return "built" }, IsNote: true}
	for event, want := range map[string]string{
		"PostToolUse": `{"hookSpecificOutput":{"hookEventName":"PostToolUse",` +
			`"additionalContext":"built"}}` + "\n",
		"PostToolUseFailure": "",
	} {
		var output strings.Builder
		Run(environ, strings.NewReader(`{"hook_event_name":"`+event+`"}`), &output, &output, note)
		if output.String() != want {
			t.Errorf("%s: got %q, want %q", event, &output, want)
		}
	}
}

type panicReader struct{}

func (panicReader) Read([]byte) (int, error) { panic("canary-key-4711") }

func TestRunNeverBlocksAndNeverQuotes(t *testing.T) {
	var stdout, stderr strings.Builder
	damaged := Run(environ, strings.NewReader(`{"tool_response":"canary-key-4711`), &stdout, &stderr)
	crashed := Run(environ, panicReader{}, &stdout, &stderr)
	want := "redact-output: the result was not checked for secrets: the hook payload is damaged: unexpected EOF\n" +
		"redact-output: the result was not checked for secrets, because of an internal error\n"
	if damaged != 1 || crashed != 1 || stdout.Len() > 0 || stderr.String() != want {
		t.Errorf("got statuses %d and %d, stdout %q, stderr %q", damaged, crashed, &stdout, &stderr)
	}
}
