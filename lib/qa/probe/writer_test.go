package probe

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/fakeplatform"
)

func TestAFailedWriteIsSentOnceAndShowsNoKey(t *testing.T) {
	const key = "api_0123456789abcdef0123456789abcdef"
	for _, status := range []int{http.StatusOK, http.StatusTemporaryRedirect, http.StatusForbidden, http.StatusServiceUnavailable} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"success":false,"error":{"message":"not with %s"}}`, key)
		}))
		_, err := New([]string{"LUA_API_URL=" + server.URL, "LUA_API_KEY=" + key}, t.TempDir(), "a").openSession(t.Context(), 1)
		server.Close()
		if err == nil || !strings.Contains(err.Error(), "not with [REDACTED]") || exchange.Denied(err) != (status == http.StatusForbidden) || requests.Load() != 1 {
			t.Errorf("status %d: %d requests, and the error %v", status, requests.Load(), err)
		}
	}
}

// A proxy or a hotel's network answers any request with a page and the status 200.
func TestAnHTMLPageIsNoSuccess(t *testing.T) {
	p := fakeplatform.Start()
	defer p.Close()
	p.Inject(fakeplatform.Fault{Status: http.StatusOK, Body: "<!doctype html><title>Sign in</title>"})
	agent := New([]string{"LUA_API_URL=" + p.URL, "LUA_API_KEY=" + fakeplatform.APIKey}, t.TempDir(), fakeplatform.AgentID)
	session := store.Session{ID: "s", AgentVersion: 1}
	_, opening := agent.openSession(t.Context(), 1)
	_, chatting := agent.sessionChat(t.Context(), Thread{Session: &session}, "hi", &store.Turn{})
	for name, err := range map[string]error{
		"open": opening, "chat": chatting,
		"close": agent.Close(t.Context(), session), "switch": agent.SetFeature(t.Context(), "rag", true),
	} {
		if err == nil {
			t.Errorf("%s succeeded", name)
		}
	}
}
