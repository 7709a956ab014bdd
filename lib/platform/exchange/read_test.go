package exchange

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/fault"
)

func TestEachFailureNamesTheNextStep(t *testing.T) {
	type want struct {
		Code          fault.Code
		Message, Hint string
	}
	const page = "\n<!DOCTYPE html><title>" + key + "</title>"
	for _, tc := range []struct {
		status   int
		body     string
		attempts int32
		want     want
	}{
		{401, `{"code":"SESSION_REVOKED"}`, 1, want{
			SignedOut, "SESSION_REVOKED: the platform refused LUA_API_KEY in the environment (HTTP 401)",
			"Replace or remove LUA_API_KEY in the environment, which outranks any other sign-in. " + credential.SignInHint,
		}},
		{401, `{"message":"User is not an admin"}`, 1, want{
			Forbidden, "this account has no access to the agent (HTTP 401: User is not an admin)",
			"Check the agent's id, or ask an admin of its organisation for access.",
		}},
		{403, `{"error":"Forbidden"}`, 1, want{
			Forbidden, "the platform denied access (HTTP 403: Forbidden)",
			"This needs the scope logs:read and access to the agent. Ask an admin for them, or use a credential that has them.",
		}},
		{200, `{"success":false,"error":{"statusCode":404,"code":"GONE","message":"no agent"}}`, 1, want{
			NotFound, "GONE: the platform has no such thing (HTTP 404: no agent)", "Check the agent's id and the name.",
		}},
		{400, `{"error":"BAD_KEY","message":"\u001b[2J` + key + `\nis odd"}`, 1, want{
			Refused, "BAD_KEY: the platform refused the request (HTTP 400: [2J[REDACTED] is odd)", "Check the arguments.",
		}},
		{429, ``, 3, want{Unavailable, "the platform is limiting requests (HTTP 429)", tryLater}},
		{500, `{"message":"` + strings.Repeat("é", 999) + `"}`, 3, want{
			Unavailable, "the platform failed (HTTP 500: " + strings.Repeat("é", 300) + "…)", tryLater,
		}},
		{502, page, 3, want{
			Unavailable, "an HTML page came in place of the platform's answer (HTTP 502)", "The platform, or a proxy before it, is down. " + tryLater,
		}},
		{200, page, 1, want{BadReply, "an HTML page came in place of the platform's answer (HTTP 200)", checkRoute}},
		{200, `{"logs":[`, 1, want{BadReply, "the platform's answer is not JSON", checkRoute}},
		{200, strings.Repeat(" ", maxReply+1), 1, want{BadReply, "the platform's answer is too large: over 16 MB", "Ask for less."}},
	} {
		var attempts atomic.Int32
		client := readerOf(t, func(w http.ResponseWriter, r *http.Request) {
			attempts.Add(1)
			always(tc.status, tc.body)(w, r)
		})
		_, err := client.Get(t.Context(), "/logs", "logs:read")
		got := fault.Of(err)
		name := fmt.Sprintf("%d %.60s", tc.status, tc.body)
		check(t, name, tc.want, want{got.Code, got.Message, got.Hint}, nil)
		check(t, name+": attempts", tc.attempts, attempts.Load(), nil)
	}
}

// A script is a transport that needs no network, so that its clock can be a fake.
type script func(*http.Request) (*http.Response, error)

func (s script) RoundTrip(r *http.Request) (*http.Response, error) { return s(r) }

func TestRetriesAndDeadlines(t *testing.T) {
	answer := func(status int, retryAfter string) script {
		return func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {retryAfter}}, Body: io.NopCloser(strings.NewReader("{}"))}, nil
		}
	}
	hang := func(r *http.Request) (*http.Response, error) { <-r.Context().Done(); return nil, r.Context().Err() }
	reset := func(*http.Request) (*http.Response, error) { return nil, errors.New("connection reset") }
	const limited = "the platform is limiting requests (HTTP 429). Try again in %d seconds, as the platform asks."
	for name, tc := range map[string]struct {
		replies        []script
		deadline, took int // in seconds
		want           string
	}{
		"Retry-After in seconds":    {[]script{answer(429, "3"), answer(503, "4"), answer(200, "")}, 45, 7, "<nil>"},
		"Retry-After as a date":     {[]script{answer(503, "Sat, 01 Jan 2000 00:00:05 GMT"), answer(200, "")}, 45, 5, "<nil>"},
		"Retry-After too far off":   {[]script{answer(429, "3600")}, 7200, 0, fmt.Sprintf(limited, 3600)},
		"Retry-After past deadline": {[]script{answer(429, "8")}, 5, 0, fmt.Sprintf(limited, 8)},
		"a dropped connection":      {[]script{reset, answer(200, "")}, 45, 0, "<nil>"},
		"no connection":             {[]script{reset, reset, reset}, 45, 0, "the platform cannot be reached: connection reset. " + checkRoute},
		"no answer":                 {[]script{hang}, 45, 10, timedOut().Error()},
		"the caller's deadline":     {[]script{hang}, 2, 2, timedOut().Error()},
	} {
		synctest.Test(t, func(t *testing.T) {
			transport := script(func(r *http.Request) (*http.Response, error) {
				next := tc.replies[0]
				tc.replies = tc.replies[1:]
				return next(r)
			})
			client := Reader{signIn{base: "https://api.test", http: &http.Client{Transport: transport}}, defaultLimits}
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(tc.deadline)*time.Second)
			defer cancel()
			start := time.Now()
			_, err := client.Get(ctx, "/", "")
			if took := int(time.Since(start).Seconds()); fmt.Sprint(err) != tc.want || took != tc.took || len(tc.replies) > 0 {
				t.Errorf("%s: got %v after %d s, with %d replies unread", name, err, took, len(tc.replies))
			}
		})
	}
}

func TestARedirectCannotTakeTheCredentialToAnotherHost(t *testing.T) {
	var reached atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	client := readerOf(t, func(w http.ResponseWriter, r *http.Request) {
		to := map[string]string{"/admin/agents/away": elsewhere + "/x", "/admin/agents/near": "/moved", "/admin/agents/loop": "loop"}[r.URL.Path]
		if to == "" {
			fmt.Fprintf(w, `{"name":%q}`, r.Header.Get("Authorization"))
			return
		}
		http.Redirect(w, r, to, http.StatusTemporaryRedirect)
	})
	got, err := client.Get(t.Context(), "/admin/agents/near", "")
	check(t, "on the same host", `{"name":"Bearer [REDACTED]"}`, string(got), err)
	for id, want := range map[string]string{
		"away": "the platform redirected to another host, " + elsewhere + ", which does not get the credential. ",
		"loop": "the platform redirected too many times. ",
	} {
		_, err := client.Get(t.Context(), "/admin/agents/"+id, "")
		check(t, id, want+checkRoute, fmt.Sprint(err), nil)
	}
	if reached.Load() {
		t.Error("the redirect was followed")
	}
}

func TestConnectLooksTheCredentialUpEachTime(t *testing.T) {
	dir := t.TempDir()
	connector := NewConnector([]string{"LUA_API_URL=" + serve(t, always(200, "{}"))}, dir)
	for _, step := range []struct{ dotenv, want string }{
		{"", "not signed in to Lua. " + credential.SignInHint},
		{"LUA_API_KEY=" + key, "<nil>"},
		{`LUA_API_KEY="two\nlines"`, "LUA_API_KEY in .env has a line break or another character that no key has. " + replaceHint(credential.FromDotenv)},
	} {
		written := os.WriteFile(filepath.Join(dir, ".env"), []byte(step.dotenv), 0o600)
		_, err := connector.Connect(t.Context())
		check(t, step.dotenv, step.want, fmt.Sprint(err), written)
	}
}

func TestConnectRefusesABaseThatIsNoURL(t *testing.T) {
	for _, base := range []string{"api.test", "ftp://api.test", "https://", "https://a b"} {
		_, err := NewConnector([]string{"LUA_API_KEY=" + key, "LUA_API_URL=" + base}, t.TempDir()).Connect(t.Context())
		check(t, base, "LUA_API_URL is not an http or https URL. Correct it, or unset it.", fmt.Sprint(err), nil)
	}
}
