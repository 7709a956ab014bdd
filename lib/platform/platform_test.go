package platform

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	key   = "canary-key-4711"
	agent = "a"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// clientOf returns a client that is quick to retry, and slow to give up.
func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	client, err := New([]string{"LUA_API_KEY=" + key, "LUA_API_URL=" + serve(t, handler)}, t.TempDir()).Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	client.reader.Limits.Request, client.reader.Limits.FirstWait = time.Minute, time.Millisecond
	return client
}

func always(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// byTarget answers by a request's path and query.
func byTarget(replies map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, ok := replies[r.RequestURI]
		if !ok {
			http.Error(w, fmt.Sprintf(`{"message":%q}`, r.RequestURI), http.StatusNotFound)
			return
		}
		fmt.Fprint(w, body)
	}
}

func check[T any](t *testing.T, name string, want, got T, err error) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%s: error %v (-want +got):\n%s", name, err, diff)
	}
}
