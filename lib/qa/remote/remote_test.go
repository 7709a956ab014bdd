package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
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
		_, err := New([]string{"LUA_API_URL=" + server.URL, "LUA_API_KEY=" + key}, t.TempDir(), "a").OpenSession(t.Context(), 1)
		server.Close()
		if err == nil || !strings.Contains(err.Error(), "not with [REDACTED]") || errors.Is(err, ErrAccess) != (status == http.StatusForbidden) || requests.Load() != 1 {
			t.Errorf("status %d: %d requests, and the error %v", status, requests.Load(), err)
		}
	}
}
