package vulcanlua

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/bridge"
	"lua-agent-builder/lib/bridge/worker"
	"lua-agent-builder/lib/platform/tools"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == bridge.WorkerArgument {
		fmt.Fprintln(os.Stderr, worker.Serve(os.Stdin, os.Stdout))
		os.Exit(1)
	}
	m.Run()
}

// A fixture is a client's session with the server, in a signed-in project.
type fixture struct {
	*testing.T
	platform *fakeplatform.Platform
	dir      string
	session  *mcp.ClientSession
}

func start(t *testing.T, client string, environ ...string) fixture {
	t.Helper()
	f := fixture{T: t, platform: fakeplatform.Start(), dir: t.TempDir()}
	t.Cleanup(f.platform.Close)
	f.write("lua.skill.yaml", "agent:\n  agentId: "+fakeplatform.AgentID+"\n")
	environ = append(environ, "HOME="+t.TempDir(), "LUA_API_KEY="+fakeplatform.APIKey, "LUA_API_URL="+f.platform.URL)
	set := tools.New(environ, f.dir).ForScripts()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	self, err := os.Executable()
	f.must(err)
	_, err = Server(bridge.Runner{Worker: self, Environ: environ, Dir: f.dir, Tools: set.Call}, set.Names()).Connect(t.Context(), serverEnd, nil)
	f.must(err)
	f.session, err = mcp.NewClient(&mcp.Implementation{Name: client}, nil).Connect(t.Context(), clientEnd, nil)
	f.must(err)
	t.Cleanup(func() { f.session.Close() })
	return f
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) write(name, content string) {
	f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o600))
}

// call returns the tool's report, and checks that a failure is marked as one.
func (f fixture) call(input string) string {
	f.Helper()
	result, err := f.session.CallTool(f.Context(), &mcp.CallToolParams{Name: bridge.ToolName, Arguments: json.RawMessage(input)})
	f.must(err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError == strings.HasPrefix(text, "# Runtime Execution Result\n") {
		f.Errorf("isError is %v for:\n%s", result.IsError, text)
	}
	return text
}

func (f fixture) run(code string) string {
	f.Helper()
	input, err := json.Marshal(map[string]string{"code": code})
	f.must(err)
	return f.call(string(input))
}

// fenced lets a test write a fence as three apostrophes.
func fenced(text string) string { return strings.ReplaceAll(text, "'''", "```") }

func TestBadInputIsRefusedBeforeAnythingRuns(t *testing.T) {
	f := start(t, "test")
	const neither = "exactly one of code or file is required, but neither was given"
	for input, cause := range map[string]string{
		`[]`:                                 "the input must be an object, but is an array",
		`{}`:                                 neither,
		`{"code": " \n", "file": null}`:      neither,
		`{"CODE": "return 1"}`:               neither,
		`{"code": "x()", "file": "a.lua"}`:   "code and file are mutually exclusive: give exactly one of them",
		`{"task": 1, "code": 2}`:             "task must be a string, but is a number",
		`{"code": ["x()"]}`:                  "code must be a string, but is an array",
		`{"file": true}`:                     "file must be a string, but is a boolean",
		`{"code": "x()", "args": "{}"}`:      "args must be an object, but is a string",
		`{"code": "x()", "timeout_ms": "5"}`: "timeout_ms must be a number, but is a string",
		`{"timeout_ms": 0}`:                  "timeout_ms must be greater than 0, but is 0",
		`{"code": "x()", "timeout_ms": 1e9}`: "timeout_ms must be at most 600000, but is 1000000000",
		`{"file": "."}`:                      "file cannot be read: .: is a directory",
	} {
		want := fenced("# Runtime Input Error\n\n## Status\nFAILED\n\n## Error\n'''text\n" + cause + "\n'''\n")
		if diff := cmp.Diff(want, f.call(input)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", input, diff)
		}
	}
}

func TestReports(t *testing.T) {
	f := start(t, "test")
	const succeeded, failed = "# Runtime Execution Result\n\n## Task\nRun inline Lua\n\n## Status\nSUCCESS\n\n", "# Runtime Execution Error\n\n## Task\nRun inline Lua\n\n## Status\nFAILED\n\n## Error\n"
	for code, want := range map[string]string{
		"local x":            succeeded + "## Returned Values\n1. nil\n'''json\nnull\n'''\n",
		"pcall(os.exit) x()": succeeded + "## Returned Values\n1. nil\n'''json\nnull\n'''\n",
		`print(1, nil) io.write("a", 2) io.stderr:write("!") return nil, "x", false`: succeeded + "## Printed Output\n'''text\n1\tnil\na2!\n'''\n\n" +
			"## Returned Values\n1. nil\n'''json\nnull\n'''\n\n2. string\n'''text\nx\n'''\n\n3. boolean\n'''json\nfalse\n'''\n",
		`local t = {f = print, n = 0/0, s = "\255", id = vulcan.json.decode("9007199254740993")} t.t = t return t`: succeeded +
			"## Returned Values\n1. table\n'''json\n{\n  \"f\": \"<function>\",\n  \"id\": 9007199254740992,\n  \"n\": null,\n  \"s\": \"\uFFFD\",\n  \"t\": \"<cycle>\"\n}\n'''\n\n" +
			"## Notes\n- A whole number in the data was rounded, since it is beyond 2^53. " +
			"Pass such an ID as a string, or decode the text with {big = \"string\"}.\n" +
			"- A whole number of 2^53 or more was used, so its last digits may be wrong. require(\"bigint\") is exact.\n" +
			"- NaN or an infinity was written as null, since JSON has neither.\n- Bytes that are not UTF-8 were written as U+FFFD.\n",
		"print('so far')\n\nerror('third line')": failed + "'''text\ncode:3: third line\n'''\n\n## Printed Output\n'''text\nso far\n'''\n",
		"\nerror({code = 7})":                    failed + "'''text\n{\n  \"code\": 7\n}\nstack traceback:\n\tcode:2: in main chunk\n'''\n",
		"error()":                                failed + "'''text\nnil\nstack traceback:\n\tcode:1: in main chunk\n'''\n",
		"print(1)\nx = = 2":                      failed + "'''text\ncode:2: unexpected symbol near '=' (the dialect is Lua 5.1 with LuaJIT's extensions)\n'''\n",
	} {
		got, _, _ := strings.Cut(f.run(code), "\n## Current Client Context\n")
		if diff := cmp.Diff(fenced(want), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", code, diff)
		}
	}
}

func TestAReportFitsItsClient(t *testing.T) {
	for _, c := range []struct {
		client, variable string
		bytes            int
	}{
		{"other", "", 19_000}, {"claude-code", "", 47_500}, {"claude-code", "MAX_MCP_OUTPUT_TOKENS=2000", 5700},
		{"codex-mcp-client", "", 9501}, {"opencode", "", 48_640}, {"qwen-code", "", 23_750},
	} {
		got := start(t, c.client, c.variable).run(`local t = {} for i = 1, 1e4 do t[i] = ("x"):rep(40) print(t[i]) end return t, "last"`)
		context := fmt.Sprintf("- client_kind: mcp\n- client_name: %s\n- tool_result_bytes_limit: %d\n", c.client, c.bytes)
		if len(got) > c.bytes || len(got) < c.bytes-10 || strings.Count(got, "\n[truncated: ") != 2 || !strings.Contains(got, "\nlast\n") || !strings.Contains(got, context) {
			t.Errorf("%v: %d bytes, which end in:\n%s", c, len(got), got[len(got)-600:])
		}
	}
}

func TestTheServerOutlivesATask(t *testing.T) {
	f := start(t, "test")
	f.run(`leaked, string.upper = 1, nil os.exit(3)`)
	if got := f.call(`{"code": "while true do end", "timeout_ms": 50}`); !strings.Contains(got, "timed out after 50 ms") {
		t.Error(got)
	}
	if got := f.run(`return ("fresh"):upper() .. tostring(leaked)`); !strings.Contains(got, "\nFRESHnil\n") {
		t.Error(got)
	}
}

func TestCallReachesEachPlatformTool(t *testing.T) {
	f := start(t, "test")
	got := f.run(`
		for _, name in ipairs{"list_agents", "get_agent", "get_deployment_status", "tail_logs"} do assert(vulcan.call(name).partial == false) end
		print(select(2, pcall(vulcan.call, "list_primitive_versions", {type = "persona"})).partial)
		print(select(2, pcall(vulcan.call, "deploy")))`)
	if !strings.Contains(got, "false\nMCP_INVALID_ARGUMENT: there is no tool \"deploy\"") {
		t.Error(got)
	}
}

// In the manual, a block is followed by what it gives: Lua by its first value,
// and a tool call by its report. A CSV block is the file that the examples read.
func TestTheManualsExamples(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(need.Checkout(t), "docs", "lua-bridge.md"))
	f := start(t, "claude-code")
	f.must(err)
	for i := range 1000 {
		message := []string{"timeout after %d ms", "order %d not found", "timeout after %d ms", "stock is %d"}[i%4]
		f.platform.Log(fakeplatform.Log{Level: "error", Source: "skill", Message: fmt.Sprintf(message, i)})
	}
	blocks := regexp.MustCompile("(?ms)^````(\\w+)\n(.*?)^````$|^```(\\w+)\n(.*?)^```$").FindAllStringSubmatch(string(page), -1)
	ran := 0
	for i, block := range blocks {
		switch language, text := block[1]+block[3], block[2]+block[4]; language {
		case "csv":
			f.write("orders.csv", text)
		case "markdown":
			if diff := cmp.Diff(text, f.call(blocks[i-1][4])); diff != "" {
				t.Errorf("(-manual +got):\n%s", diff)
			}
			ran++
		case "lua":
			report := f.run(text)
			_, value, _ := strings.Cut(report, "```json\n")
			if want := blocks[i+1][4]; !gjson.Valid(want) || !cmp.Equal(gjson.Parse(want).Value(), gjson.Parse(value).Value()) {
				t.Errorf("%s\nshould give %s\n%s", text, want, report)
			}
			ran++
		}
	}
	if ran < 4 {
		t.Errorf("only %d examples were found", ran)
	}
}
