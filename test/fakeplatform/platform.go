// Package fakeplatform is a stateful stand-in for the Lua platform, on loopback.
//
// Its routes and reply shapes are those that lua-cli 3.37.0 calls and parses.
// What the real service does behind them, such as which versions a snapshot
// pins, is inferred from lua-cli's messages. Each group of routes is one file,
// which registers them with route in its init function.
package fakeplatform

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// The account that a new platform holds.
const (
	AgentID   = "baseAgent_sample"
	AgentName = "Sample Shop"
	OrgID     = "org_sample"
	UserID    = "user_sample"
	Email     = "dev@example.com"
	APIKey    = "api_5a3f1c9e7b2d4f60a8c1e3b5d7f90246"
)

// A Platform is a running fake. It is safe for concurrent use.
type Platform struct {
	// URL serves as both LUA_API_URL and LUA_AUTH_URL.
	URL string

	server *httptest.Server
	mux    *http.ServeMux

	mu           sync.Mutex
	agents       []*Agent
	requests     []Request
	faults       []*Fault
	responder    func(Turn) Reply
	tokens       []string // the bearer tokens that are accepted
	refreshToken string
	serial       int
	clock        time.Time
}

// Start serves a platform that holds one empty agent, AgentID.
func Start() *Platform {
	p := &Platform{
		mux:          http.NewServeMux(),
		agents:       []*Agent{{ID: AgentID, Name: AgentName}},
		responder:    echo,
		tokens:       []string{APIKey},
		refreshToken: firstRefreshToken,
	}
	for pattern, h := range routes {
		p.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { p.dispatch(h, w, r) })
	}
	p.server = httptest.NewServer(http.HandlerFunc(p.serve))
	p.URL = p.server.URL
	return p
}

// Close stops the platform, without waiting for a delayed reply.
func (p *Platform) Close() {
	p.server.CloseClientConnections()
	p.server.Close()
}

// A handler answers one route, with the platform locked. Its body is sent as
// JSON, unless it is an http.HandlerFunc, which runs after the lock is released.
type handler func(c *call) (status int, body any)

// An object is a JSON object in a reply.
type object = map[string]any

var routes = map[string]handler{}

// route registers a handler for a pattern of http.ServeMux. The wildcard
// {agent} is resolved before the handler runs.
func route(pattern string, h handler) { routes[pattern] = h }

// A call is one request, and the state that it acts on.
type call struct {
	*http.Request
	platform *Platform
	agent    *Agent
	body     []byte
}

// decode fills v from the body. Fields that are absent stay as they are.
func (c *call) decode(v any) { _ = json.Unmarshal(c.body, v) }

func ok(body any) (int, any) { return http.StatusOK, body }

func refuse(status int, code, message string) (int, any) {
	return status, object{"statusCode": status, "code": code, "message": message}
}

func notFound(what string) (int, any) {
	return refuse(http.StatusNotFound, "NOT_FOUND", what+" not found")
}

func (p *Platform) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	fault := p.record(r, body)
	select {
	case <-time.After(fault.Delay):
	case <-r.Context().Done():
		return
	}
	switch {
	case fault.Status != 0:
		fault.write(w)
	case isForElsewhere(r):
		http.Error(w, "the fake platform forwards nothing", http.StatusForbidden)
	default:
		p.mux.ServeHTTP(w, r)
	}
}

func (p *Platform) dispatch(h handler, w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // serve has put it in memory
	p.answer(h, &call{Request: r, platform: p, body: body})(w, r)
}

// answer encodes the reply under the lock, since it may point into the state.
func (p *Platform) answer(h handler, c *call) http.HandlerFunc {
	p.mu.Lock()
	defer p.mu.Unlock()
	status, body := p.admit(h, c)
	if stream, is := body.(http.HandlerFunc); is {
		return stream
	}
	data, err := json.Marshal(body)
	if err != nil {
		panic(err)
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprintf(w, "%s", data)
	}
}

func (p *Platform) admit(h handler, c *call) (int, any) {
	bearer := strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ")
	if c.URL.Path != tokenPath && !slices.Contains(p.tokens, bearer) {
		return refuse(http.StatusUnauthorized, "UNAUTHORIZED", "Invalid credentials")
	}
	if id := c.PathValue("agent"); id != "" {
		if c.agent = p.agent(id); c.agent == nil {
			return notFound("Agent")
		}
	}
	return h(c)
}

// now never repeats a millisecond, because lua-cli orders versions by date.
func (p *Platform) now() time.Time {
	next := p.clock.Add(time.Millisecond)
	if p.clock = time.Now().UTC().Truncate(time.Millisecond); p.clock.Before(next) {
		p.clock = next
	}
	return p.clock
}
