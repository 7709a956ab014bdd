// Package platform reads from the Lua platform's API. It cannot write: its one
// way to the network sends GET, and package session does the token refresh.
//
// Routes and shapes are those that lua-cli 3.37.0 uses. Each type lists the
// fields that may be shown, and every reply is redacted before it is decoded, so
// nothing that this package returns holds a secret.
package platform

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/credential/session"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/redact"
)

// A Connector signs in for a folder. Between calls it keeps only connections
// and a session's short-lived token. It is safe for concurrent use.
type Connector struct {
	environ   []string
	dir       string
	refresher *session.Refresher
	http      *http.Client
	limits    limits
}

// New returns a connector that finds the credential as lua-cli would in the
// project at or above dir, under an environment of NAME=VALUE entries.
func New(environ []string, dir string) *Connector {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = maxConcurrent
	return &Connector{
		environ:   environ,
		dir:       dir,
		refresher: session.NewRefresher(session.TokenURL),
		http:      &http.Client{Transport: transport, CheckRedirect: stayOnHost},
		limits:    defaultLimits,
	}
}

// A Client reads from the platform as one user. It is for one piece of work: a
// session's token may last only another minute. It is safe for concurrent use.
type Client struct {
	// Source is where the credential was found.
	Source credential.Source
	// IgnoredURL is a host from the project's .env that is denied the credential.
	IgnoredURL string

	base     string
	bearer   credential.Secret
	redactor redact.Redactor
	http     *http.Client
	limits   limits
}

// Connect looks up the credential afresh, and refreshes it if it is a session.
// It does not ask the platform whether the credential is good; Identity does.
// Like the methods of Client, it fails with an *Error.
func (c *Connector) Connect(ctx context.Context) (*Client, error) {
	found, err := credential.Find(c.environ, project.Root(c.dir))
	if err != nil {
		return nil, signedOut(err.Error())
	}
	base, err := url.Parse(found.Endpoints.API)
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, &Error{Fault: Unavailable, Cause: "LUA_API_URL is not an http or https URL", Next: "Correct it, or unset it."}
	}
	bearer, err := c.bearer(ctx, found)
	if err != nil {
		return nil, err
	}
	const longestURL = 200
	redactor := redact.New(c.environ, c.dir).With(bearer).In(redact.Platform)
	return &Client{
		Source:     found.Source,
		IgnoredURL: oneLine(redactor.Text(found.IgnoredURL), longestURL),
		base:       strings.TrimRight(found.Endpoints.API, "/"),
		bearer:     bearer,
		redactor:   redactor,
		http:       c.http,
		limits:     c.limits,
	}, nil
}

func (c *Connector) bearer(ctx context.Context, found credential.Credential) (credential.Secret, error) {
	if found.Source != credential.FromSession {
		if strings.ContainsFunc(string(found.Key), func(r rune) bool { return r < ' ' || r > '~' }) {
			return "", &Error{
				Fault: SignedOut,
				Cause: string(found.Source) + " has a line break or another character that no key has",
				Next:  replaceHint(found.Source),
			}
		}
		return found.Key, nil
	}
	token, err := c.refresher.Token(ctx, found.Session)
	switch {
	case err == nil:
		return token, nil
	case errors.Is(err, session.ErrEnded):
		return "", signedOut(err.Error())
	}
	return "", &Error{
		Fault: SignInUnavailable,
		Cause: "the Lua session could not be refreshed: " + err.Error(),
		Next:  "The sign-in is kept. Check the network, then try again.",
	}
}
