package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/rig"
)

// platformServerLine is the lua-platform server's command line, as registered.
func platformServerLine(r *rig.Rig) []string {
	server := gjson.Get(r.Read(filepath.Join(r.Plugin, "mcp", "servers.json")), "mcpServers.lua-platform")
	line := []string{strings.ReplaceAll(server.Get("command").Str, "${CLAUDE_PLUGIN_ROOT}", r.Plugin)}
	for _, arg := range server.Get("args").Array() {
		line = append(line, strings.ReplaceAll(arg.Str, "${CLAUDE_PLUGIN_ROOT}", r.Plugin))
	}
	return line
}

// startPlatformServer returns a function that calls a tool, and gives its text.
func startPlatformServer(t *testing.T, r *rig.Rig) func(tool, arguments string) string {
	t.Helper()
	line := platformServerLine(r)
	transport := &mcp.CommandTransport{Command: r.Command(line[0], line[1:]...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return func(tool, arguments string) string {
		reply, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			return err.Error()
		}
		return reply.Content[0].(*mcp.TextContent).Text
	}
}

func TestMCPAgreesWithLuaCLI(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	for i := range 4 {
		r.Platform.AddAgent(fakeplatform.Agent{ID: "agent_" + strconv.Itoa(i), Name: "Shop nº " + strconv.Itoa(i)})
		r.Platform.Log(fakeplatform.Log{Level: "warn", Source: "skill", PrimitiveName: rig.Skill, Message: "line\n" + strconv.Itoa(i)})
		r.Platform.Log(fakeplatform.Log{Level: "info", Source: "job", Message: "not asked for"})
	}
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		a.Add(fakeplatform.Workflows, "refund", "1.0.0", "1.1.0", "2.0.0").Live = "1.1.0"
		a.Add(fakeplatform.Webhooks, "paid", "1.0.0", "1.0.1").Live = "1.0.0"
		a.Add(fakeplatform.Jobs, "nightly", "3.0.0", "3.1.0").Live = "3.1.0"
		a.SnapshotLive("first")
		a.SnapshotLive("second")
	})
	call := startPlatformServer(t, r)

	// Each pair of paths picks the same facts out of the two answers.
	for _, tc := range []struct {
		line, tool, arguments string
		paths                 map[string]string
	}{
		{"agents --json", "list_agents", `{}`, map[string]string{
			"0.agents.#.[agentId,name,visibility]": "agents.#.[id,name,visibility]",
			"0.[orgId,name]":                       "agents.0.[orgId,orgName]",
		}},
		{"workflows versions refund --json", "list_primitive_versions", `{"type":"workflow","name":"refund"}`, map[string]string{
			"data.#.[version,id,createdAt]": "versions.#.[version,versionId,createdAt]",
		}},
		{"status --json", "get_deployment_status", `{}`, map[string]string{
			`primitives.#.server|@flatten|#.[name,activeVersion]`: "primitives.[skill,webhook,job,workflow]|@flatten|#.[name,activeVersion]",
		}},
		{"version list --json", "get_deployment_status", `{}`, map[string]string{
			`[#(status=="active").version.@tostr,#]`: "agentVersion.[activeVersion,versionCount]",
		}},
		{"logs --json --type skill --limit 3 --page 1", "tail_logs", `{"type":"skill","limit":3}`, map[string]string{
			"logs.#.[timestamp,subType,message,metadata.primitiveName]": "logs.#.[timestamp,subType,message,metadata.primitiveName]",
			"pagination": "pagination",
		}},
	} {
		theirs, ours := r.Lua(strings.Fields(tc.line)...).OK().Stdout, call(tc.tool, tc.arguments)
		for theirPath, ourPath := range tc.paths {
			want, got := gjson.Get(theirs, theirPath), gjson.Get(ours, ourPath)
			if diff := cmp.Diff(want.Value(), got.Value()); diff != "" || len(want.Raw) <= len("[[]]") {
				t.Errorf("lua %s (-lua-cli +%s):\n%s\n%s\n%s", tc.line, tc.tool, diff, theirs, ours)
			}
		}
	}
}

// The platform takes each refresh token once, so whoever ignores the lock, or
// fails to write back, signs the user out.
func TestMCPRefreshesASessionAtTheSameTimeAsLuaCLI(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	path := r.SignInWithSession()
	r.Platform.Inject(fakeplatform.Fault{Match: "/v1/token", Delay: 700 * time.Millisecond})
	servers := []func(tool, arguments string) string{startPlatformServer(t, r), startPlatformServer(t, r)}

	var everyone sync.WaitGroup
	luaDone := make(chan struct{})
	everyone.Go(func() {
		defer close(luaDone)
		if got := r.Lua("agents", "--json"); !strings.Contains(got.Stdout, fakeplatform.AgentID) {
			t.Errorf("lua agents: exit %d\n%s", got.Exit, got.Stderr)
		}
	})
	// The servers ask while lua-cli's refresh is under way.
	for waiting := true; waiting && len(r.Platform.Matching("/v1/token")) == 0; {
		select {
		case <-luaDone:
			waiting = false
		case <-time.After(5 * time.Millisecond):
		}
	}
	for _, call := range servers {
		everyone.Go(func() {
			if got := call("list_agents", `{}`); !strings.Contains(got, fakeplatform.AgentID) {
				t.Errorf("list_agents: %s", got)
			}
		})
	}
	everyone.Wait()

	// lua-cli must now wait for our lock, and take the token that we wrote back.
	r.Platform.Heal()
	r.Platform.Inject(fakeplatform.Fault{Match: "/v1/token", Delay: 4 * time.Second, Times: 1})
	third := startPlatformServer(t, r)
	everyone.Go(func() { third("list_agents", `{}`) })
	r.Lua("agents", "--json").OK()
	everyone.Wait()

	left, _ := os.ReadDir(filepath.Dir(path))
	if stored := gjson.Get(r.Read(path), "refreshToken").Str; stored != r.Platform.RefreshToken() || len(left) != 1 {
		t.Errorf("the session holds %s, want %s; the folder holds %v", stored, r.Platform.RefreshToken(), left)
	}
}

func TestMCPTellsAnEndedSessionFromAnOutage(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	path := r.SignInWithSession()
	before := r.Read(path)
	r.Platform.Inject(fakeplatform.Fault{Match: "/v1/token", Status: 503, Times: 1})
	r.Platform.Inject(fakeplatform.Fault{Match: "/v1/token", Status: 400, Body: `{"error":{"message":"TOKEN_EXPIRED"}}`})
	call := startPlatformServer(t, r)
	want := []string{
		"MCP_AUTH_UNAVAILABLE: the Lua session could not be refreshed: the sign-in service answered HTTP 503. " +
			"The sign-in is kept. Check the network, then try again.",
		"MCP_AUTH_STALE: the Lua session was signed out or has expired. " +
			"Run `lua auth configure` in a private terminal, outside this conversation, then try again.",
		before,
	}
	if diff := cmp.Diff(want, []string{call("list_agents", `{}`), call("list_agents", `{}`), r.Read(path)}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMCPSendsNoStoredCredentialToAHostFromDotenv(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	other := fakeplatform.Start()
	t.Cleanup(other.Close)
	// The override makes .env win over the rig's own LUA_API_URL, for lua-cli too.
	r.Setenv("DOTENV_CONFIG_OVERRIDE", "true")
	r.Write(".env", "LUA_API_URL="+other.URL+"\n")
	got := startPlatformServer(t, r)("list_agents", `{}`)
	if !strings.Contains(gjson.Get(got, "note").Str, other.URL) || gjson.Get(got, "agents.#").Int() != 1 || len(other.Requests()) > 0 {
		t.Errorf("got %s, and the other host got %v", got, other.Requests())
	}
}

func TestMCPWorksInTheOfficialInspector(t *testing.T) {
	t.Parallel()
	inspector, r := need.Tool(t, "mcp-inspector-cli"), rig.New(t)
	r.Install("lua", "echo a tool started lua-cli >&2; exit 1")
	r.Platform.Log(fakeplatform.Log{Level: "error", Message: "out of stock"})
	for _, tc := range []struct{ flags, path, want string }{
		{"tools/list", "tools.#(annotations.readOnlyHint==true)#.name|@ugly", `["get_agent","get_deployment_status","list_agents","list_primitive_versions","tail_logs"]`},
		{"tools/call --tool-name list_agents", "structuredContent.agents.0.id", fakeplatform.AgentID},
		{"tools/call --tool-name get_agent", "structuredContent.persona", rig.Persona},
		{"tools/call --tool-name list_primitive_versions --tool-arg type=skill name=greeter", "structuredContent.activeVersion", "1.0.0"},
		{"tools/call --tool-name get_deployment_status", "structuredContent.primitives.skill.0.name", rig.Skill},
		{"tools/call --tool-name tail_logs --tool-arg limit=1 since=1h", "structuredContent.logs.0.message", "out of stock"},
	} {
		args := append(append([]string{"--cli"}, platformServerLine(r)...), strings.Fields("--method "+tc.flags)...)
		cmd := r.Command(inspector, args...)
		cmd.Dir = r.Path("src") // the inspector starts only where ../package.json exists
		if out := r.Finish(cmd).OK().Stdout; gjson.Get(out, tc.path).String() != tc.want {
			t.Errorf("%s: want %s at %s in\n%s", tc.flags, tc.want, tc.path, out)
		}
	}
}

func TestMCPRunsUnpromptedInClaudeCodeOnceTheTemplateIsMerged(t *testing.T) {
	t.Parallel()
	const prefix = "mcp__plugin_lua-agent-builder_lua-platform__"
	r := rig.New(t)
	// Claude Code takes a project's allow rules only once the user trusts the folder.
	r.Write("~/.claude.json", `{"projects":{`+strconv.Quote(r.Project)+`:{"hasTrustDialogAccepted":true}}}`)
	if before := r.Claude(rig.Session{Calls: []rig.Call{rig.Use(prefix+"list_agents", rig.Input{})}}); !before.Calls[0].Asked {
		t.Errorf("without the template, got %+v", before.Calls[0])
	}
	r.Builder("permissions", "merge").OK()
	got := r.Claude(rig.Session{Calls: []rig.Call{
		rig.Use(prefix+"list_agents", rig.Input{}),
		rig.Use(prefix+"get_agent", rig.Input{}),
		rig.Use(prefix+"list_primitive_versions", rig.Input{"type": "persona"}),
		rig.Use(prefix+"get_deployment_status", rig.Input{}),
		rig.Use(prefix+"tail_logs", rig.Input{"since": "5m"}),
	}})
	for _, call := range got.Calls {
		if call.Asked || call.Failed || !strings.Contains(call.Output, fakeplatform.AgentID) {
			t.Errorf("got %+v", call)
		}
	}
}
