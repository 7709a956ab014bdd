package platform

import (
	"fmt"
	"net/http"
	"testing"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/release"
)

func TestBothEnvelopes(t *testing.T) {
	for _, body := range []string{`{"name":"Shop"}`, `{"success":true,"data":{"name":"Shop"}}`, `{"success":true,"name":"Shop"}`} {
		got, err := clientOf(t, always(200, body)).Settings(t.Context(), agent)
		check(t, body, Settings{Name: "Shop"}, got, err)
	}
}

func TestARequestIsAGETWithEscapedIDs(t *testing.T) {
	var got string
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		got = fmt.Sprint(r.Method, " ", r.RequestURI, " ", r.Header["Authorization"], r.Header["X-Lua-Client"])
		fmt.Fprint(w, "[]")
	})
	client, err := New([]string{"LUA_API_KEY=" + key, "LUA_API_URL=" + url + "/v2/"}, t.TempDir()).Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	_, err = client.Versions(t.Context(), "../x?y=*#z", Primitive{Kind: project.Job, ID: "a b/é%"})
	want := "GET /v2/developer/jobs/..%2Fx%3Fy=%2A%23z/a%20b%2F%C3%A9%25/versions [Bearer " + key + "] [claude-plugin/" + release.Version + "]"
	check(t, "the request", want, got, err)

	for _, id := range []string{"", ".", ".."} {
		if _, err := client.Settings(t.Context(), id); fault.CodeOf(err) != exchange.NotFound || got != want {
			t.Errorf("the id %q gave %v, and the request %s", id, err, got)
		}
	}
}

func TestAReplyOfAnotherShapeIsAFailure(t *testing.T) {
	for _, body := range []string{`{"logs":7}`, `null`} {
		_, err := clientOf(t, always(200, body)).LogPage(t.Context(), agent, LogFilter{}, 1, 1)
		check(t, body, misshapen().Error(), fmt.Sprint(err), nil)
	}
}

func TestAnEmptyReplyIsNoEmptyAgent(t *testing.T) {
	ctx := t.Context()
	for _, body := range []string{`{}`, `null`, `{"success":true}`, `{"success":true,"data":{}}`} {
		c := clientOf(t, always(200, body))
		for name, read := range map[string]func() error{
			"primitives":     func() error { _, err := c.Primitives(ctx, agent, project.Skill); return err },
			"agent versions": func() error { _, err := c.AgentVersions(ctx, agent); return err },
			"personas":       func() error { _, err := c.PersonaVersions(ctx, agent); return err },
			"snapshot":       func() error { _, err := c.Snapshot(ctx, agent, 1); return err },
			"settings":       func() error { _, err := c.Settings(ctx, agent); return err },
			"variables":      func() error { _, err := c.VariableNames(ctx, agent); return err },
			"agents":         func() error { _, err := c.Agents(ctx); return err },
		} {
			check(t, name+" from "+body, exchange.BadReply, fault.CodeOf(read()), nil)
		}
	}
}
