package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

func TestClaudeCodeRunsLuaInBothModes(t *testing.T) {
	t.Parallel()
	const tool = "mcp__plugin_lua-agent-builder_vulcan-lua__vulcan-lua-run"
	r := rig.New(t)
	r.Write("scripts/helper.lua", `return io.lines("name.txt")() .. args.suffix, vulcan.path.basename(vulcan.context.entry_dir)`)
	r.Write("scripts/name.txt", "exam\n")
	r.Write(".env", "STRIPE_KEY=canary-in-dotenv\n")
	for range 1000 {
		r.Platform.Log(fakeplatform.Log{Level: "error", Source: "skill", Message: "canary-in-the-log"})
	}

	steps := []struct {
		input  rig.Input
		failed bool
		shows  []string
	}{
		{rig.Input{"task": "swap", "code": "local a, b = args.a, args.b; a, b = b, a; return a .. ' ' .. b", "args": rig.Input{"a": 1, "b": 1234567.89}},
			false, []string{"## Task\nswap\n", "\n1234567.89 1\n", "- client_name: claude-code\n"}},
		{rig.Input{"code": "print('started') while true do end", "timeout_ms": 500}, true, []string{"timed out after 500 ms"}},
		{rig.Input{"file": "scripts/helper.lua", "args": rig.Input{"suffix": "ple"}}, false, []string{"\nexample\n", "\nscripts\n"}},
		{rig.Input{"code": `return #vulcan.call("tail_logs", {since = "1h"}).logs`}, false, []string{"\n1000\n"}},
		{rig.Input{"file": ".env"}, true, []string{"# Runtime Input Error", "a task reads no dotfile"}},
		// The client must pass on even the longest report whole.
		{rig.Input{"code": `return ("word "):rep(1e5)`}, false, []string{"[truncated: only the first", "- timeout_ms: 60000"}},
	}
	session := rig.Session{Allow: []string{tool}}
	for _, step := range steps {
		session.Calls = append(session.Calls, rig.Use(tool, step.input))
	}
	transcript := r.Claude(session)
	for i, step := range steps {
		for _, text := range step.shows {
			if got := transcript.Calls[i]; got.Failed != step.failed || !strings.Contains(got.Output, text) {
				t.Errorf("%v: want failed=%v and %q, got failed=%v and:\n%.1500s", step.input, step.failed, text, got.Failed, got.Output)
			}
		}
	}
	if transcript.Saw("canary-in-") {
		t.Error("the model saw a log entry or the .env file")
	}
}

func TestRunInATerminal(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("sum.lua", `print("\27[2J") return args.a + args.b, "done"`)

	piped := r.Command(r.BuilderPath(), "run", "sum.lua", "--args", "-", "--task", "add", "--json")
	piped.Stdin = strings.NewReader("\uFEFF{\"a\": 1,\r\n \"b\": 2}\r\n")
	want := `{"status":"success","task":"add","printed":"\u001b[2J\n","values":[3,"done"],"truncated":false}`
	if diff := cmp.Diff(want, strings.Join(strings.Fields(r.Finish(piped).OK().Stdout), "")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	for _, c := range []struct {
		args  []string
		exit  int
		shows string
	}{
		{[]string{"--code", "return vulcan.call('list_agents').agents[1].id"}, 0, "\n" + fakeplatform.AgentID + "\n"},
		{[]string{"--file", "sum.lua"}, 1, "\n␛[2J\n"},
		{[]string{"sum.lua", "--code", "return 1"}, 2, "mutually exclusive"},
		{[]string{"sum.lua", "--args", "{a: 1}"}, 2, "args must be an object, but is not JSON"},
		{[]string{"absent.lua"}, 2, "file cannot be read: absent.lua"},
	} {
		if got := r.Builder(append([]string{"run"}, c.args...)...); got.Exit != c.exit || !strings.Contains(got.Stdout, c.shows) {
			t.Errorf("%q: want status %d and %q, got %d and:\n%s%s", c.args, c.exit, c.shows, got.Exit, got.Stdout, got.Stderr)
		}
	}
}
