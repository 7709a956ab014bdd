package exchange

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/text"
)

const (
	maxAttempts  = 3
	maxRedirects = 5
)

// Limits are a reader's times.
type Limits struct {
	Request     time.Duration // for one attempt, with its body
	FirstWait   time.Duration // before the first retry; it then doubles
	LongestWait time.Duration // a longer Retry-After is reported, not waited for
}

var defaultLimits = Limits{Request: 10 * time.Second, FirstWait: 250 * time.Millisecond, LongestWait: 10 * time.Second}

// A Connector makes readers. It is safe for concurrent use.
type Connector struct{ account account }

// NewConnector returns a connector for the project at or above dir, under an
// environment of NAME=VALUE entries.
func NewConnector(environ host.Env, dir string) Connector {
	return Connector{newAccount(environ, dir, stayOnHost)}
}

// A Reader sends GET requests as one user. It is for one piece of work, since a
// session's token may last only another minute. It is safe for concurrent use.
type Reader struct {
	signIn
	Limits Limits
}

// Connect signs in, without asking the platform whether the credential is good.
func (c Connector) Connect(ctx context.Context) (Reader, error) {
	s, err := c.account.signIn(ctx)
	return Reader{s, defaultLimits}, err
}

// ForLogs returns a reader that redacts as a log needs.
func (r Reader) ForLogs() Reader {
	r.redactor = r.redactor.In(redact.Logs)
	return r
}

// Get returns the redacted data at a path and query, and tries again after a
// temporary failure. scope is what a credential needs for it.
func (r Reader) Get(ctx context.Context, target, scope string) (json.RawMessage, error) {
	for attempt := 1; ; attempt++ {
		got := r.send(ctx, request{method: http.MethodGet, target: target, scope: scope, limit: r.Limits.Request})
		if got.failure == nil {
			data, _ := r.redactor.JSON(got.data)
			return data, nil
		}
		if !got.temporary || attempt == maxAttempts || !r.wait(ctx, attempt, got.retryAfter) {
			if got.retryAfter > 0 {
				got.failure.Hint = fmt.Sprintf("Try again in %.0f seconds, as the platform asks.",
					got.retryAfter.Seconds())
			}
			return nil, got.failure
		}
	}
}

// wait sleeps before a retry. It is false, at once, if there is no time for one.
func (r Reader) wait(ctx context.Context, attempt int, asked time.Duration) bool {
	own := r.Limits.FirstWait << (attempt - 1)
	pause := max(asked, own/2+rand.N(own/2))
	if deadline, ok := ctx.Deadline(); pause > r.Limits.LongestWait || ok && time.Until(deadline) < pause {
		return false
	}
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// stayOnHost refuses a redirect to another scheme, host or port. On its own,
// net/http would pass the credential to another port or a subdomain.
func stayOnHost(next *http.Request, via []*http.Request) error {
	switch first := via[0].URL; {
	case next.URL.Scheme != first.Scheme || !strings.EqualFold(next.URL.Host, first.Host):
		const longestHost = 100
		other := text.Brief(next.URL.Scheme+"://"+next.URL.Host, longestHost)
		cause := "the platform redirected to another host, " + other + ", which does not get the credential"
		return failure(BadReply, cause, checkRoute)
	case len(via) > maxRedirects:
		return failure(BadReply, "the platform redirected too many times", checkRoute)
	}
	return nil
}
