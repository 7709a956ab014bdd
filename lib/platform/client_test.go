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
