package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"lua-agent-builder/lib/credential"
)

var endpoints = credential.Endpoints{API: "https://api.test", Auth: "https://auth.test", FirebaseKey: "web&key"}

func sessionText(generation, refreshToken string) string {
	return fmt.Sprintf(`{"version":1,"kind":"firebase-session","generation":%q,"refreshToken":%q,"firebaseUid":"u",`+
		`"apiUrl":"https://api.test","authUrl":"https://auth.test","firebaseWebApiKey":"web&key","later":true}`+"\n", generation, refreshToken)
}

func signIn(t *testing.T, path, generation, refreshToken string) credential.Session {
	t.Helper()
	if err := os.WriteFile(path, []byte(sessionText(generation, refreshToken)), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := credential.ReadSession(path, endpoints)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func newSession(t *testing.T) credential.Session {
	t.Helper()
	return signIn(t, filepath.Join(t.TempDir(), "s.json"), "first", "r0")
}

// wantStored also fails if a lock or a temporary file is left.
func wantStored(t *testing.T, s credential.Session, refreshToken string) {
	t.Helper()
	text, _ := os.ReadFile(s.Path)
	if want := sessionText(s.Generation, refreshToken); string(text) != want {
		t.Errorf("the file holds %s, want %s", text, want)
	}
	if entries, _ := os.ReadDir(filepath.Dir(s.Path)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
	if info, err := os.Stat(s.Path); err == nil && info.Mode() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the file's mode is %v", info.Mode())
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// rotating takes each refresh token once: r0 gives id1 and r1, and so on.
func rotating(lifetime string) http.HandlerFunc {
	var mu sync.Mutex
	n := 0
	return func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		sent := r.FormValue("key") + " " + r.PostFormValue("grant_type") + " " + r.PostFormValue("refresh_token")
		if sent != fmt.Sprint("web&key refresh_token r", n) {
			http.Error(w, `{"error":{"message":"INVALID_REFRESH_TOKEN"}}`, http.StatusBadRequest)
			return
		}
		n++
		fmt.Fprintf(w, `{"id_token":"id%d","refresh_token":"r%d","expires_in":%s,"user_id":"u"}`, n, n, lifetime)
	}
}

func wantToken(t *testing.T, r *Refresher, s credential.Session, want string) {
	t.Helper()
	if got, err := r.Token(t.Context(), s); string(got) != want || err != nil {
		t.Errorf("got %s, %v; want %s", string(got), err, want)
	}
}

func TestOneRefreshServesEveryCallUntilANewSignIn(t *testing.T) {
	s, r := newSession(t), NewRefresher(serve(t, rotating(`"3600"`)))
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { wantToken(t, r, s, "id1") })
	}
	calls.Wait()
	wantStored(t, s, "r1")
	wantToken(t, r, signIn(t, s.Path, "second", "r1"), "id2")
}

func TestATokenNearItsEndIsRenewed(t *testing.T) {
	s, r := newSession(t), NewRefresher(serve(t, rotating(`59`)))
	wantToken(t, r, s, "id1")
	wantToken(t, r, s, "id2")
}

func TestSeveralProcessesRefreshAtOnce(t *testing.T) {
	s, url := newSession(t), serve(t, rotating(`"3600"`))
	var processes sync.WaitGroup
	for range 6 {
		processes.Go(func() {
			if _, err := NewRefresher(url).Token(t.Context(), s); err != nil {
				t.Error(err)
			}
		})
	}
	processes.Wait()
	wantStored(t, s, "r6")
}

func TestACancelledRefreshStillSavesTheNewToken(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, grant := newSession(t), rotating(`"3600"`)
	r := NewRefresher(serve(t, func(w http.ResponseWriter, r *http.Request) {
		cancel()
		grant(w, r)
	}))
	r.grace = time.Hour
	if _, err := r.Token(ctx, s); err != nil {
		t.Error(err)
	}
	wantStored(t, s, "r1")
}

func TestAFailedRefreshKeepsTheSession(t *testing.T) {
	var followed atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { followed.Store(true) })
	for _, tc := range []struct {
		status     int
		body, want string
	}{
		{400, `{"error":{"message":"TOKEN_EXPIRED"}}`, ErrEnded.Error()},
		{400, `{"error":{"message":"user_disabled : by an admin"}}`, ErrEnded.Error()},
		{503, `{"error":{"message":"TOKEN_EXPIRED"}}`, "the sign-in service answered HTTP 503"},
		{429, `{"error":{"message":"QUOTA_EXCEEDED for r0"}}`, "the sign-in service answered HTTP 429"},
		{307, ``, "the sign-in service answered HTTP 307"},
		{200, `<html>`, "the sign-in service sent no token"},
		{200, `{"id_token":"i","refresh_token":"r","user_id":"someone"}`, "the sign-in service sent a token for another user"},
	} {
		s := newSession(t)
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(tc.status)
			fmt.Fprint(w, tc.body)
		})
		if _, err := NewRefresher(url).Token(t.Context(), s); fmt.Sprint(err) != tc.want {
			t.Errorf("%d %s: got %v, want %s", tc.status, tc.body, err, tc.want)
		}
		wantStored(t, s, "r0")
	}
	if followed.Load() {
		t.Error("the refresh token followed a redirect")
	}
}

func TestASignOutIsNotUndone(t *testing.T) {
	s := newSession(t)
	os.Remove(s.Path)
	_, err := NewRefresher(serve(t, rotating(`"3600"`))).Token(t.Context(), s)
	if left, _ := os.ReadDir(filepath.Dir(s.Path)); !errors.Is(err, ErrEnded) || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}

func TestLockKeepsLuaCLIsTimes(t *testing.T) {
	for name, tc := range map[string]struct {
		age, waits time.Duration
		want       error
	}{
		"a lock that goes stale":  {20 * time.Second, 10 * time.Second, nil},
		"a lock that stays fresh": {-time.Hour, 35 * time.Second, errLocked},
	} {
		synctest.Test(t, func(t *testing.T) {
			path, start := filepath.Join(t.TempDir(), "s.json"), time.Now()
			if err := errors.Join(os.Mkdir(path+".lock", 0o700), os.Chtimes(path+".lock", start, start.Add(-tc.age))); err != nil {
				t.Fatal(err)
			}
			_, err := lock(t.Context(), path)
			if waited := time.Since(start).Round(time.Second); !errors.Is(err, tc.want) || waited != tc.waits {
				t.Errorf("%s: got %v after %v", name, err, waited)
			}
		})
	}
}

func TestUnlockSparesAnothersLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.json")
	owner := filepath.Join(path+".lock", "owner")
	unlock, err := lock(t.Context(), path)
	if err := errors.Join(err, os.WriteFile(owner, []byte("lua-cli"), 0o600)); err != nil {
		t.Fatal(err)
	}
	unlock()
	if text, err := os.ReadFile(owner); string(text) != "lua-cli" {
		t.Errorf("the owner is now %q, %v", text, err)
	}
}
