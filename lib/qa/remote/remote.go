// Package remote makes QA's few writes to the platform: test sessions, and the
// switch on an agent's memory. They are kept out of package platform, which the
// MCP server links and which therefore cannot write at all.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/credential/session"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/secret"
)

const (
	maxReply = 4 << 20
	// A chat waits for the agent's model. Nothing else does.
	chatLimit  = 5 * time.Minute
	otherLimit = 20 * time.Second
)

// ErrAccess reports a request that failed for want of a sign-in or a right.
var ErrAccess = errors.New("the platform refused access")

// A Writer acts on one agent. It never retries, since a write may have taken
// effect, and never follows a redirect. It is safe for concurrent use.
type Writer struct {
	environ      host.Env
	dir, agentID string
	refresher    *session.Refresher
	http         *http.Client
}

// New returns a writer that finds the credential as lua-cli would in dir.
func New(environ host.Env, dir, agentID string) *Writer {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Writer{environ, dir, agentID, session.NewRefresher(session.TokenURL), &http.Client{CheckRedirect: stay}}
}

// SetFeature turns a feature on or off, for every user of the agent at once.
func (w *Writer) SetFeature(ctx context.Context, name string, active bool) error {
	path := "/admin/agents/" + url.PathEscape(w.agentID) + "/features"
	_, err := w.send(ctx, http.MethodPut, path, request{FeatureName: name, Active: &active}, otherLimit)
	return err
}

// OpenSession starts a test session on a staged version.
func (w *Writer) OpenSession(ctx context.Context, version int) (store.Session, error) {
	reply, err := w.send(ctx, http.MethodPost, w.sessions(version), request{TestTraffic: true}, otherLimit)
	id := first(reply, "sessionId", "id", "session.id")
	if err == nil && id == "" {
		err = errors.New("the platform opened a test session without naming it")
	}
	return store.Session{ID: id, AgentVersion: version}, err
}

// Chat sends one message in a test session, and returns the reply unredacted.
func (w *Writer) Chat(ctx context.Context, s store.Session, thread, text string) (string, error) {
	reply, err := w.send(ctx, http.MethodPost, w.within(s, "chat"), request{Prompt: text, ThreadID: thread}, chatLimit)
	return first(reply, "text", "reply", "response"), err
}

// CloseSession ends a test session.
func (w *Writer) CloseSession(ctx context.Context, s store.Session) error {
	_, err := w.send(ctx, http.MethodPost, w.within(s, "close"), request{}, otherLimit)
	return err
}

func (w *Writer) sessions(version int) string {
	return fmt.Sprintf("/developer/agents/%s/versions/%d/sessions", url.PathEscape(w.agentID), version)
}

func (w *Writer) within(s store.Session, action string) string {
	return w.sessions(s.AgentVersion) + "/" + url.PathEscape(s.ID) + "/" + action
}

// A request has every field that this package can send.
type request struct {
	FeatureName string `json:"featureName,omitempty"`
	Active      *bool  `json:"active,omitempty"`
	TestTraffic bool   `json:"testTraffic,omitempty"`
	Prompt      string `json:"prompt,omitempty"`
	ThreadID    string `json:"threadId,omitempty"`
}

func (w *Writer) send(ctx context.Context, method, path string, body request, limit time.Duration) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	base, bearer, err := w.signIn(ctx)
	if err != nil {
		return gjson.Result{}, fmt.Errorf("%w: %w. %s", ErrAccess, err, credential.SignInHint)
	}
	payload, err := json.Marshal(body)
	if err != nil {
		return gjson.Result{}, err
	}
	out, err := http.NewRequestWithContext(ctx, method, base+path, bytes.NewReader(payload))
	if err != nil {
		return gjson.Result{}, err
	}
	out.Header.Set("Authorization", "Bearer "+string(bearer))
	out.Header.Set("Content-Type", "application/json")
	out.Header.Set("X-Lua-Client", "claude-plugin/"+release.Version)
	response, err := w.http.Do(out)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	reply := gjson.ParseBytes(data)
	if response.StatusCode >= http.StatusMultipleChoices || reply.Get("success").Type == gjson.False {
		why := redact.New(w.environ, w.dir).With(bearer).In(redact.Platform).Text(first(reply, "error.message", "message", "error"))
		err = fmt.Errorf("%s %s answered %d: %.300q", method, path, response.StatusCode, cmp.Or(why, http.StatusText(response.StatusCode)))
	}
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		err = fmt.Errorf("%w: %w", ErrAccess, err)
	}
	if inner := reply.Get("data"); inner.IsObject() {
		reply = inner
	}
	return reply, err
}

func (w *Writer) signIn(ctx context.Context) (base string, bearer secret.Value, err error) {
	found, err := credential.Find(w.environ, w.dir)
	bearer = found.Key
	if err == nil && found.Source == credential.FromSession {
		bearer, err = w.refresher.Token(ctx, found.Session)
	}
	return strings.TrimRight(found.Endpoints.API, "/"), bearer, err
}

// first returns the first of these fields that is text.
func first(reply gjson.Result, paths ...string) string {
	for _, path := range paths {
		if text := reply.Get(path).Str; text != "" {
			return text
		}
	}
	return ""
}
