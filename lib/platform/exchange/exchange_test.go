package exchange

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const key = "canary-key-4711"

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func environOf(t *testing.T, handler http.HandlerFunc) []string {
	return []string{"LUA_API_KEY=" + key, "LUA_API_URL=" + serve(t, handler)}
}

// readerOf returns a reader that is quick to retry, and slow to give up.
func readerOf(t *testing.T, handler http.HandlerFunc) Reader {
	t.Helper()
	reader, err := NewConnector(environOf(t, handler), t.TempDir()).Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	reader.Limits.Request, reader.Limits.FirstWait = time.Minute, time.Millisecond
	return reader
}

func always(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func check[T any](t *testing.T, name string, want, got T, err error) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%s: error %v (-want +got):\n%s", name, err, diff)
	}
}

func TestAWriteIsSentOnceAndOnlyJSONIsASuccess(t *testing.T) {
	const refused = `{"success":false,"error":{"message":"not with ` + key + `"}}`
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, `{"success":true,"data":{"id":"s1"}}`, `{"id":"s1"}`},
		{204, ``, `null`},
		{200, `<!DOCTYPE html><title>Sign in</title>`, "an HTML page came in place of the platform's answer"},
		{200, `OK`, "the platform's answer is not JSON"},
		{200, refused, "not with [REDACTED]"},
		{307, refused, "not with [REDACTED]"},
		{403, refused, "not with [REDACTED]"},
		{503, refused, "not with [REDACTED]"},
	} {
		var requests atomic.Int32
		writer := NewWriter(environOf(t, func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			w.Header().Set("Location", "/elsewhere")
			always(c.status, c.body)(w, r)
		}), t.TempDir())
		data, err := writer.Send(t.Context(), http.MethodPost, "/sessions", []byte("{}"), time.Minute)
		asWanted := string(data) == c.want || err != nil && strings.Contains(err.Error(), c.want)
		if !asWanted || Denied(err) != (c.status == http.StatusForbidden) || requests.Load() != 1 {
			t.Errorf("%d %s: %d requests gave %s, %v", c.status, c.body, requests.Load(), data, err)
		}
	}
}

func TestOnlyQACanWriteToThePlatform(t *testing.T) {
	const root = "../../.."
	for _, folder := range []string{"cmd", "lib", "mcp"} {
		err := filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			path = filepath.ToSlash(path)
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			if strings.Contains(string(source), "exchange.NewWriter") && !strings.HasPrefix(path, root+"/lib/qa/") {
				t.Errorf("%s makes a writer", path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
