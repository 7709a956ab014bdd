// Package platform reads from the Lua platform's API. It cannot write: its one
// way to the network is an [exchange.Reader].
//
// Routes and shapes are those that lua-cli 3.37.0 uses. Each type lists the
// fields that may be shown, and every reply is redacted before it is decoded, so
// nothing that this package returns holds a secret.
package platform

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform/exchange"
)

// A Connector signs in for a folder. It is safe for concurrent use.
type Connector struct {
	connector exchange.Connector
	logRate   *rate
}

// New returns a connector that finds the credential as lua-cli would in the
// project at or above dir, under an environment of NAME=VALUE entries.
func New(environ []string, dir string) *Connector {
	return &Connector{exchange.NewConnector(environ, dir), &rate{}}
}

// A Client reads from the platform as one user. It is for one piece of work: a
// session's token may last only another minute. It is safe for concurrent use.
type Client struct {
	// Source is where the credential was found.
	Source credential.Source
	// IgnoredURL is a host from the project's .env that is denied the credential.
	IgnoredURL string

	reader  exchange.Reader
	logRate *rate
}

// Connect looks up the credential afresh, and refreshes it if it is a session.
// It does not ask the platform whether the credential is good; Identity does.
func (c *Connector) Connect(ctx context.Context) (*Client, error) {
	reader, err := c.connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &Client{reader.Source, reader.IgnoredURL, reader, c.logRate}, nil
}

// A route is one thing to read.
type route struct {
	// path has a * for each of ids.
	path  string
	ids   []string
	query url.Values
	// scope is what a credential needs for it.
	scope string
}

// target returns the route's path and query, with each id as one segment.
func (r route) target() (string, error) {
	path := r.path
	for _, id := range r.ids {
		if id == "" || id == "." || id == ".." { // servers resolve dots, escaped or not
			return "", fault.New(exchange.NotFound, "%q is not an id", id).Try("Check the agent's id.")
		}
		path = strings.Replace(path, "*", url.PathEscape(id), 1) // which escapes * too
	}
	if len(r.query) > 0 {
		path += "?" + r.query.Encode()
	}
	return path, nil
}

// get reads a route into a T.
func get[T any](ctx context.Context, c *Client, r route) (T, error) {
	var value T
	target, err := r.target()
	if err != nil {
		return value, err
	}
	data, err := c.reader.Get(ctx, target, r.scope)
	if err == nil && json.Unmarshal(data, &value) != nil {
		err = misshapen()
	}
	return value, err
}

const checkUpdate = "If it happens again, update the plugin: the platform may have changed."

func misshapen() error { return badReply("the platform's answer does not have the expected shape") }

func badReply(cause string) error {
	return fault.New(exchange.BadReply, "%s", cause).Try(checkUpdate)
}
