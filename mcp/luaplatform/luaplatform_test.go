package luaplatform

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"lua-agent-builder/lib/platform/tools"
	"lua-agent-builder/test/fakeplatform"
)

func TestNoToolSendsAnythingButGET(t *testing.T) {
	const agent = `"agentId":"` + fakeplatform.AgentID + `"`
	everyCall := map[string]string{
		"list_agents":             `{}`,
		"get_agent":               `{` + agent + `}`,
		"list_primitive_versions": `{` + agent + `,"type":"trigger","name":"order"}`,
		"get_deployment_status":   `{` + agent + `}`,
		"tail_logs":               `{` + agent + `,"since":"1h"}`,
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	p := fakeplatform.Start()
	defer p.Close()
	p.Edit(func(a *fakeplatform.Agent) { a.Add(fakeplatform.Triggers, "order", "1").Live = "1" })
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	set := tools.New([]string{"LUA_API_KEY=" + fakeplatform.APIKey, "LUA_API_URL=" + p.URL}, t.TempDir())
	_, err := Server(set).Connect(t.Context(), serverEnd, nil)
	must(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil)
	must(err)
	defer session.Close()
	call := func(name, arguments string) (*mcp.CallToolResult, string) {
		reply, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		must(err)
		return reply, reply.Content[0].(*mcp.TextContent).Text
	}

	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		must(err)
		names = append(names, tool.Name)
		before := len(p.Requests())
		reply, text := call(tool.Name, everyCall[tool.Name])
		var decoded any
		must(json.Unmarshal([]byte(text), &decoded))
		whole := !reply.IsError && strings.Contains(text, `"partial":false`) && cmp.Equal(decoded, reply.StructuredContent)
		if !tool.Annotations.ReadOnlyHint || !whole || len(p.Requests()) == before {
			t.Errorf("%s has the annotations %+v, and gave %s", tool.Name, tool.Annotations, text)
		}
		if reply, text := call(tool.Name, `[]`); !reply.IsError || !strings.HasPrefix(text, "MCP_INVALID_ARGUMENT: ") {
			t.Errorf("%s took a list for its arguments: %s", tool.Name, text)
		}
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(everyCall)), names); diff != "" {
		t.Errorf("the tools (-want +got):\n%s", diff)
	}
	for _, request := range p.Requests() {
		if request.Method != http.MethodGet || request.Body != "" {
			t.Errorf("the platform got %s with the body %q", request, request.Body)
		}
	}
}
