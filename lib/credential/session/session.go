// Package session turns lua-cli's stored session into a token for the platform.
//
// It follows lua-cli's protocol, so that the two can refresh at once: take the
// lock, read the file again, refresh, and write the new refresh token back
// before letting go. Unlike lua-cli, it never deletes a session.
package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/natefinch/atomic"
	"github.com/tidwall/sjson"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/secret"
)

// TokenURL is where sessions are refreshed. It is a variable only so that the
// linker can set it in the executables that tests build.
var TokenURL = "https://securetoken.googleapis.com/v1/token"

const (
	refreshTimeout = 15 * time.Second // well inside the time after which the lock is stale
	renewBefore    = time.Minute
	maxReply       = 1 << 20
)

// ErrEnded reports a session that was signed out or has expired.
var ErrEnded = errors.New("the Lua session was signed out or has expired")

// A Refresher keeps the current token in memory. It is safe for concurrent use.
type Refresher struct {
	url string
	// grace is how long a refresh may go on once its caller has given up.
	grace time.Duration
	// current passes the token from caller to caller, so it is a lock whose wait a context can end.
	current chan token
}

type token struct {
	path, generation string // the sign-in that it belongs to
	value            secret.Value
	expires          time.Time
}

// NewRefresher returns a refresher that posts to tokenURL, which is TokenURL
// except in tests.
func NewRefresher(tokenURL string) *Refresher {
	r := &Refresher{url: tokenURL, grace: time.Second, current: make(chan token, 1)}
	r.current <- token{}
	return r
}

// Token returns a bearer token for the session, refreshing it if need be.
func (r *Refresher) Token(ctx context.Context, s credential.Session) (secret.Value, error) {
	var current token
	select {
	case current = <-r.current:
		defer func() { r.current <- current }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if current.path == s.Path && current.generation == s.Generation && time.Until(current.expires) > renewBefore {
		return current.value, nil
	}
	current, err := r.renew(ctx, s)
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrEnded
	}
	return current.value, err
}

func (r *Refresher) renew(ctx context.Context, s credential.Session) (token, error) {
	unlock, err := lock(ctx, s.Path)
	if err != nil {
		return token{}, err
	}
	defer unlock()
	if s, err = credential.ReadSession(s.Path, s.Endpoints); err != nil {
		return token{}, err
	}
	// A reply that is dropped may hold the only valid refresh token, so a
	// request that is under way gets a moment to end.
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(r.grace, cancel) })()
	granted, err := r.exchange(graceful, s)
	if err != nil {
		return token{}, err
	}
	if granted.RefreshToken != s.RefreshToken {
		if err := writeBack(s.Path, granted.RefreshToken); err != nil {
			return token{}, fmt.Errorf("saving the session: %w", err)
		}
	}
	seconds, _ := granted.ExpiresIn.Int64() // without a lifetime, the token is used once
	// Round drops the monotonic clock, which stands still while a laptop sleeps.
	expires := time.Now().Round(0).Add(time.Duration(seconds) * time.Second)
	return token{s.Path, s.Generation, granted.IDToken, expires}, nil
}

// writeBack changes the one field, and keeps any that a later lua-cli adds.
func writeBack(path string, refreshToken secret.Value) error {
	text, err := secret.ReadFile(path)
	if err != nil {
		return err
	}
	if text, err = sjson.Set(text, "refreshToken", string(refreshToken)); err != nil {
		return err
	}
	return atomic.WriteFile(path, strings.NewReader(text))
}

type grant struct {
	IDToken      secret.Value `json:"id_token"`
	RefreshToken secret.Value `json:"refresh_token"`
	ExpiresIn    json.Number  `json:"expires_in"`
	UserID       string       `json:"user_id"`
	Error        struct {
		Message string `json:"message"`
	} `json:"error"`
}

func (r *Refresher) exchange(ctx context.Context, s credential.Session) (grant, error) {
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {string(s.RefreshToken)}}
	address := r.url + "?key=" + url.QueryEscape(s.FirebaseKey)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return grant{}, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	client := http.Client{
		Timeout: refreshTimeout,
		// A redirect would carry the refresh token along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return grant{}, fmt.Errorf("the sign-in service cannot be reached: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()

	var g grant
	err = json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(&g)
	switch {
	case response.StatusCode < http.StatusInternalServerError && endsSession(g.Error.Message):
		return grant{}, ErrEnded
	case response.StatusCode != http.StatusOK:
		return grant{}, fmt.Errorf("the sign-in service answered HTTP %d", response.StatusCode)
	case err != nil, g.IDToken == "", g.RefreshToken == "":
		return grant{}, errors.New("the sign-in service sent no token")
	case g.UserID != s.UserID:
		return grant{}, errors.New("the sign-in service sent a token for another user")
	}
	return g, nil
}

func endsSession(message string) bool {
	reason, _, _ := strings.Cut(strings.ToUpper(message), ":")
	switch strings.TrimSpace(reason) {
	case "TOKEN_EXPIRED", "USER_DISABLED", "USER_NOT_FOUND",
		"INVALID_REFRESH_TOKEN", "INVALID_GRANT_TYPE", "MISSING_REFRESH_TOKEN":
		return true
	}
	return false
}
