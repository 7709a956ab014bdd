package exchange

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
)

// A Writer sends requests that change the platform. It never retries, since a
// write may have taken effect, and never follows a redirect. It is safe for concurrent use.
type Writer struct{ account account }

// NewWriter returns a writer for the project at or above dir, under an
// environment of NAME=VALUE entries.
func NewWriter(environ host.Env, dir string) *Writer {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Writer{newAccount(environ, dir, stay)}
}

// Send signs in, sends a JSON body once, and returns the reply's data. An error
// is redacted. The data is not, so that QA can tell when an agent leaks a secret.
func (w *Writer) Send(
	ctx context.Context, method, path string, body []byte, limit time.Duration,
) (json.RawMessage, error) {
	s, err := w.account.signIn(ctx)
	if err != nil {
		return nil, err
	}
	got := s.send(ctx, request{method: method, target: path, body: body, limit: limit})
	if got.failure != nil {
		return nil, got.failure
	}
	return got.data, nil
}

// Denied reports a request that failed for want of a sign-in or a right.
func Denied(err error) bool {
	kind := fault.CodeOf(err)
	return kind == SignedOut || kind == SignInUnavailable || kind == Forbidden
}
