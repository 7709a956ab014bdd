package exchange

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/credential/session"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/text"
)

// MaxConcurrent is how many connections to the platform are kept open.
const MaxConcurrent = 16

// An account finds the credential as lua-cli would in the project at or above a
// folder. Between calls it keeps only connections and a session's short-lived token.
type account struct {
	environ   host.Env
	dir       string
	refresher *session.Refresher
	http      *http.Client
}

func newAccount(environ host.Env, dir string, onRedirect func(*http.Request, []*http.Request) error) account {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = MaxConcurrent
	client := &http.Client{Transport: transport, CheckRedirect: onRedirect}
	return account{environ, dir, session.NewRefresher(session.TokenURL), client}
}

// A signIn is a credential and the host that may have it.
type signIn struct {
	// Source is where the credential was found.
	Source credential.Source
	// IgnoredURL is a host from the project's .env that is denied the credential.
	IgnoredURL string

	base     string
	bearer   secret.Value
	redactor redact.Redactor
	http     *http.Client
	ahead    *atomic.Int64
}

// ClockAhead returns how far the platform's clock was ahead of ours in its last answer, to within a second or two.
func (s signIn) ClockAhead() time.Duration { return time.Duration(s.ahead.Load()) }

// signIn looks up the credential afresh, and refreshes it if it is a session.
func (a account) signIn(ctx context.Context) (signIn, error) {
	found, err := credential.Find(a.environ, project.Root(a.dir))
	if err != nil {
		return signIn{}, failure(SignedOut, err.Error(), credential.SignInHint)
	}
	base, err := url.Parse(found.Endpoints.API)
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return signIn{}, failure(Unavailable, "LUA_API_URL is not an http or https URL", "Correct it, or unset it.")
	}
	bearer, err := a.bearer(ctx, found)
	if err != nil {
		return signIn{}, err
	}
	const longestURL = 200
	redactor := redact.New(a.environ, a.dir).With(bearer).In(redact.Platform)
	return signIn{
		ahead:      new(atomic.Int64),
		Source:     found.Source,
		IgnoredURL: text.Brief(redactor.Text(found.IgnoredURL), longestURL),
		base:       strings.TrimRight(found.Endpoints.API, "/"),
		bearer:     bearer,
		redactor:   redactor,
		http:       a.http,
	}, nil
}

func (a account) bearer(ctx context.Context, found credential.Credential) (secret.Value, error) {
	if found.Source != credential.FromSession {
		if strings.ContainsFunc(string(found.Key), func(r rune) bool { return r < ' ' || r > '~' }) {
			cause := string(found.Source) + " has a line break or another character that no key has"
			return "", failure(SignedOut, cause, replaceHint(found.Source))
		}
		return found.Key, nil
	}
	token, err := a.refresher.Token(ctx, found.Session)
	switch {
	case err == nil:
		return token, nil
	case errors.Is(err, session.ErrEnded):
		return "", failure(SignedOut, err.Error(), credential.SignInHint)
	}
	return "", failure(SignInUnavailable, "the Lua session could not be refreshed: "+err.Error(),
		"The sign-in is kept. Check the network, then try again.")
}
