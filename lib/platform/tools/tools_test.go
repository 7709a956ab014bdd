package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/test/fakeplatform"
)

var newYear = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// A fixture is the tools, for a signed-in user in a linked project.
type fixture struct {
	*fakeplatform.Platform
	t   *testing.T
	dir string
	set *Set
}

func start(t *testing.T, extra ...Tool) *fixture {
	t.Helper()
	f := &fixture{Platform: fakeplatform.Start(), t: t, dir: t.TempDir()}
	t.Cleanup(f.Close)
	f.write("lua.skill.yaml", "agent:\n  agentId: "+fakeplatform.AgentID+"\n")
	f.write(".lua-cli/credentials", fakeplatform.APIKey)

	f.set = New([]string{"HOME=" + f.dir, "LUA_API_URL=" + f.URL}, f.dir)
	f.set.Tools = append(f.set.Tools, extra...)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) write(name, content string) {
	f.t.Helper()
	path := filepath.Join(f.dir, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o700))
	f.must(os.WriteFile(path, []byte(content), 0o600))
}

// add gives the agent a primitive whose versions are from New Year's Day.
func (f *fixture) add(kind fakeplatform.Kind, name, live string, versions ...string) {
	f.Edit(func(a *fakeplatform.Agent) {
		p := a.Add(kind, name, versions...)
		p.Live = live
		for i := range p.Versions {
			p.Versions[i].Created = newYear.Add(time.Duration(i) * time.Hour)
		}
	})
}

// call returns a tool's text. It holds every result to the rules that all share:
// it is bounded, and fits its schema.
func (f *fixture) call(name, arguments string) string {
	f.t.Helper()
	result, err := f.set.Call(f.t.Context(), name, json.RawMessage(arguments))
	if len(result) > 64<<10 || err != nil && !strings.HasPrefix(err.Error(), "MCP_") {
		f.t.Errorf("%s gave %d bytes, and %v", name, len(result), err)
	}
	if err != nil {
		return err.Error()
	}
	schema, err := jsonschema.ForType(f.set.Tools[slices.Index(f.set.Names(), name)].Result, nil)
	f.must(err)
	resolved, err := schema.Resolve(nil)
	f.must(err)
	f.must(resolved.Validate(decode[any](f, string(result))))
	return string(result)
}

func decode[T any](f *fixture, text string) (value T) {
	f.t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		f.t.Fatalf("%v: %.500s", err, text)
	}
	return value
}

func (f *fixture) equal(want, got any) {
	f.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Errorf("(-want +got):\n%s", diff)
	}
}

func (f *fixture) wantJSON(name, arguments, want string) {
	f.t.Helper()
	f.equal(decode[any](f, want), decode[any](f, f.call(name, arguments)))
}

// everyCall has arguments for each tool.
var everyCall = map[string]string{
	"list_agents":             `{}`,
	"get_agent":               `{}`,
	"list_primitive_versions": `{"type":"trigger","name":"order"}`,
	"get_deployment_status":   `{}`,
	"tail_logs":               `{"since":"1h"}`,
}

func TestNoToolShowsASecret(t *testing.T) {
	const serverKey = "k3y-of-the-mcp-server"
	f := start(t)
	f.equal(len(f.set.Tools), len(everyCall))
	f.add(fakeplatform.Triggers, "order", "1", "1")
	f.Log(fakeplatform.Log{Message: "with " + fakeplatform.APIKey + " to https://triggers.example.com/" + fakeplatform.TriggerToken})
	f.Edit(func(a *fakeplatform.Agent) {
		a.AddPersona("The key is " + fakeplatform.APIKey)
		a.MCPServers = []*fakeplatform.MCPServer{{ID: "m", Name: "crm", URL: "https://mcp.example.com/" + serverKey}}
	})
	for name, arguments := range everyCall {
		text := f.call(name, arguments)
		for _, secret := range []string{fakeplatform.APIKey, fakeplatform.TriggerToken, serverKey, fakeplatform.Email, "MCP_"} {
			if strings.Contains(text, secret) {
				t.Errorf("%s shows %s: %s", name, secret, text)
			}
		}
	}
}

func TestASignInTakesEffectWithoutARestart(t *testing.T) {
	f := start(t)
	f.write(".lua-cli/credentials", "")
	for name, arguments := range everyCall {
		f.equal("MCP_AUTH_STALE: not signed in to Lua. "+credential.SignInHint, f.call(name, arguments))
	}
	f.write(".lua-cli/credentials", "a-revoked-key")
	for name, arguments := range everyCall {
		f.equal("MCP_AUTH_STALE: UNAUTHORIZED: the platform refused lua-cli's stored API key (HTTP 401: Invalid credentials). "+credential.SignInHint, f.call(name, arguments))
	}
	f.write(".lua-cli/credentials", fakeplatform.APIKey)
	f.equal(fakeplatform.AgentName, decode[agentDetails](f, f.call("get_agent", `{}`)).Name)
}

func TestAHostFromDotenvIsNamedAndNotUsed(t *testing.T) {
	f := start(t)
	f.write(".env", "LUA_AUTH_URL=https://me:pw@other.test\n")
	want := "The project's .env names the host https://[REDACTED]@other.test, which was not used: a host that only .env names " +
		"gets no stored credential. To use it, export LUA_API_URL and LUA_AUTH_URL before starting Claude Code."
	f.equal(want, decode[agentList](f, f.call("list_agents", `{}`)).Note)
	f.equal(`MCP_NOT_FOUND: this account has no agent "x". list_agents shows the ids. `+want, f.call("get_agent", `{"agentId":"x"}`))
}

func TestBadArgumentsAreRefusedBeforeAnyRequest(t *testing.T) {
	f := start(t)
	for _, tc := range []struct{ tool, arguments, want string }{
		{"list_agents", `{"org":"x"}`, `there is no argument "org". The tool takes: none.`},
		{"get_agent", `{"agentID":"x"}`, `there is no argument "agentID". The tool takes: agentId.`},
		{"get_agent", `[]`, "the arguments must be an object."},
		{"get_agent", `{"agentId":7}`, "agentId must be text of at most 256 characters."},
		{"list_primitive_versions", `{"name":"x"}`, "type must be one of skill, webhook, job, trigger, preprocessor, postprocessor, workflow, voice, device, device-trigger, persona."},
		{"list_primitive_versions", `{"type":"job"}`, "name is needed for a job. get_deployment_status shows the names."},
		{"tail_logs", `{"limit":101}`, "limit must be a whole number from 1 to 100."},
		{"tail_logs", `{"limit":1.5}`, "limit must be a whole number from 1 to 100."},
		{"tail_logs", `{"page":0}`, "page must be a whole number from 1 to 100000."},
		{"tail_logs", `{"since":"lately"}`, "since must be an age such as 15m, 2h or 7d, or a time such as 2026-01-31T09:30:00Z."},
		{"tail_logs", `{"since":"1h","until":"2h"}`, "until is before since. since is the older end of the window."},
		{"tail_logs", `{"since":"1h","page":2}`, "page does not go with since or until. To read further back, set until to the oldest time that you have."},
	} {
		f.equal("MCP_INVALID_ARGUMENT: "+tc.want, f.call(tc.tool, tc.arguments))
	}
	f.must(os.Remove(filepath.Join(f.dir, "lua.skill.yaml")))
	f.equal("MCP_INVALID_ARGUMENT: agentId is needed, since no lua.skill.yaml is in this folder or above it. list_agents shows the ids.", f.call("get_agent", `{"agentId":null}`))
	f.equal(0, len(f.Requests()))
}

func TestAPanicEndsOnlyItsCall(t *testing.T) {
	f := start(t, runBy(Tool{Name: "broken"}, func(context.Context, *call, struct{}) (*agentList, error) { panic(fakeplatform.APIKey) }))
	f.equal("MCP_INTERNAL: broken failed inside the plugin. Other calls still work; please report this one.", f.call("broken", `{}`))
	f.equal(1, len(decode[agentList](f, f.call("list_agents", `{}`)).Agents))
}

func TestCallFromGo(t *testing.T) {
	f := start(t)
	tools := New([]string{"HOME=" + f.dir, "LUA_API_URL=" + f.URL}, f.dir)
	result, err := tools.Call(t.Context(), "list_agents", nil)
	f.must(err)
	f.equal(f.call("list_agents", `{}`), string(result))

	f.logEachMinute(1000, "")
	result, err = tools.ForScripts().Call(t.Context(), "tail_logs", json.RawMessage(`{"since":"2026-01-01"}`))
	f.must(err)
	f.equal(1000, len(decode[logList](f, string(result)).Logs))

	_, err = tools.Call(t.Context(), "deploy", nil)
	f.equal(`MCP_INVALID_ARGUMENT: there is no tool "deploy". Use one of: `+strings.Join(tools.Names(), ", ")+".", fmt.Sprint(err))

	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err = tools.Call(late, "get_deployment_status", nil)
	f.equal("MCP_TIMEOUT: the platform did not answer in time. Check the network, then try again.", fmt.Sprint(err))
}
