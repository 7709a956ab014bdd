package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/test/fakeplatform"
)

// signedInTo returns the environment of a user of the fake platform. A fresh
// version check keeps lua-cli from asking npm.
func signedInTo(b *testing.B, p *fakeplatform.Platform) []string {
	b.Helper()
	store := filepath.Join(b.TempDir(), ".lua-cli")
	check := fmt.Appendf(nil, `{"latestVersion":"0.0.0","checkedAt":%d}`, time.Now().UnixMilli())
	if err := os.Mkdir(store, 0o700); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(store, "version-check.json"), check, 0o600); err != nil {
		b.Fatal(err)
	}
	return []string{"HOME=" + filepath.Dir(store), "LUA_API_KEY=" + fakeplatform.APIKey, "LUA_API_URL=" + p.URL, "LUA_AUTH_URL=" + p.URL, "LUA_TELEMETRY=false"}
}

// platformTool times a call to a running server, whose whole answer must have want.
func platformTool(b *testing.B, env []string, name, arguments, want string) subject {
	b.Helper()
	server := exec.Command(inRepo(b, "libexec/lua-mcp"), "lua-platform")
	server.Dir, server.Env = b.TempDir(), env
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { session.Close() })
	return subject{name, func() (time.Duration, error) {
		start := time.Now()
		reply, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		took := time.Since(start)
		if err != nil {
			return 0, err
		}
		if text := reply.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) || !strings.Contains(text, `"partial":false`) {
			return 0, fmt.Errorf("want all of an answer with %s, got %.500s", want, text)
		}
		return took, nil
	}}
}

func BenchmarkPlatformAgents(b *testing.B) {
	p := fakeplatform.Start()
	b.Cleanup(p.Close)
	env := signedInTo(b, p)
	cli := process{argv: []string{inRepo(b, ".tools/npm/node_modules/.bin/lua"), "agents", "--json"}, env: env, want: fakeplatform.AgentID}
	t := measure(b, 7, platformTool(b, env, "list_agents", `{}`, fakeplatform.AgentID), cli.named(b, "lua agents --json"))
	report(b, t[0], t[1], fasterBy(50))
}

func BenchmarkPlatformStatus(b *testing.B) {
	p := fakeplatform.Start()
	b.Cleanup(p.Close)
	kinds := []fakeplatform.Kind{fakeplatform.Skills, fakeplatform.Webhooks, fakeplatform.Jobs, fakeplatform.Triggers, fakeplatform.Workflows}
	p.Edit(func(a *fakeplatform.Agent) {
		for i := range 200 {
			a.Add(kinds[i%len(kinds)], "p"+strconv.Itoa(i), "1.0.0", "1.0.1").Live = "1.0.1"
		}
	})
	status := platformTool(b, signedInTo(b, p), "get_deployment_status", `{"agentId":"`+fakeplatform.AgentID+`"}`, "workflows-p199-1.0.1")
	status.name += ", 200 primitives, 50 ms latency"

	// The baseline sends the very requests that the tool sent.
	if _, err := status.once(); err != nil {
		b.Fatal(err)
	}
	requests := p.Requests()
	p.Inject(fakeplatform.Fault{Delay: 50 * time.Millisecond})
	inTurn := subject{fmt.Sprintf("its %d requests in turn", len(requests)), func() (time.Duration, error) {
		start := time.Now()
		for _, request := range requests {
			if err := sendAgain(p, request); err != nil {
				return 0, err
			}
		}
		return time.Since(start), nil
	}}
	t := measure(b, 1, status, inTurn)
	report(b, t[0], t[1], fasterBy(8))
}

func sendAgain(p *fakeplatform.Platform, sent fakeplatform.Request) error {
	request, err := http.NewRequest(sent.Method, p.URL+sent.Path+"?"+sent.Query.Encode(), nil)
	if err != nil {
		return err
	}
	request.Header = sent.Header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", sent, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func BenchmarkRedactionScaling(b *testing.B) {
	for _, shape := range []struct{ name, unit string }{
		{"log lines", "12:00:01 info GET https://example.com/orders/4711?page=2 took 12 ms, with token: none\n"},
		{"near misses", "a://b/trigger/api_whsec_signing_secret=(token="},
	} {
		sized := func(kb int) subject {
			// The secret comes last, so that only a whole pass can find it.
			output, _ := json.Marshal(strings.Repeat(shape.unit, kb*1000/len(shape.unit)) + " " + fakeplatform.APIKey)
			payload, _ := json.Marshal(hook.Payload{Event: hook.PostToolUse, Input: hook.ToolInput{Command: "lua triggers logs"}, Response: output})
			p := process{argv: []string{inRepo(b, "libexec/redact-output")}, stdin: string(payload), env: []string{"LUA_API_KEY=" + fakeplatform.APIKey}}
			p.want = ` [REDACTED]"`
			return p.named(b, fmt.Sprintf("%d KB of %s", kb, shape.name))
		}
		t := measure(b, 11, sized(100), sized(1000))
		report(b, t[1], t[0], atMost(12))
	}
}
