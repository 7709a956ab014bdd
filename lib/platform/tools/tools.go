// Package tools is the five tools that read what is live on the platform, for the
// MCP server and for Lua scripts. None writes, and none starts lua-cli.
//
// A tool's arguments are checked against its parameters, and its result is a typed
// value of bounded size that says when it is partial.
package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/text"
)

// callTimeout bounds one call. What is unread by then makes the result partial.
const callTimeout = 45 * time.Second

// A Set is the five tools, for one project folder. It is safe for concurrent use.
type Set struct {
	Tools []Tool

	connector *platform.Connector
	dir       string
	bounds    bounds
}

// New returns the tools for dir, under an environment of NAME=VALUE entries. The
// credential and the project are looked up on each call.
func New(environ host.Env, dir string) *Set {
	return &Set{
		connector: platform.New(environ, dir),
		dir:       dir,
		bounds:    forModel,
		Tools:     []Tool{listAgents(), getAgent(), listPrimitiveVersions(), getDeploymentStatus(), tailLogs()},
	}
}

// ForScripts returns the same tools with results of up to 8 MB, for a caller
// whose results do not go into the conversation.
func (t *Set) ForScripts() *Set {
	roomy := *t
	roomy.bounds = forScripts
	return &roomy
}

// Names lists the tools.
func (t *Set) Names() []string {
	names := make([]string, len(t.Tools))
	for i, tool := range t.Tools {
		names[i] = tool.Name
	}
	return names
}

// Call runs a tool with a JSON object of arguments, which may be empty, and
// returns a JSON object. An error's text starts with its code.
func (t *Set) Call(ctx context.Context, name string, arguments json.RawMessage) (result json.RawMessage, err error) {
	c := &call{connector: t.connector, dir: t.dir, bounds: t.bounds}
	defer func() {
		if recover() != nil { // the panic's value is left out, as nothing has redacted it
			err = fault.New(fault.Failed, "%s failed inside the plugin", name).
				Try("Other calls still work; please report this one.")
		}
		if err != nil && c.note != "" {
			err = fmt.Errorf("%w %s", err, c.note)
		}
		if err != nil {
			err = withCode(err)
		}
	}()
	i := slices.Index(t.Names(), name)
	if i < 0 {
		names := strings.Join(t.Names(), ", ")
		return nil, invalid("there is no tool %q. Use one of: %s.", text.Clip(name, longestEcho), names)
	}
	if arguments, err = check(t.Tools[i].Parameters, arguments); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return t.Tools[i].run(ctx, c, arguments)
}

// A Tool is the one source of its MCP definition, its checks and its page in the manual.
type Tool struct {
	Name, Title, Description string
	Parameters               []Parameter
	// Result is the struct that a call returns as JSON.
	Result reflect.Type

	run func(context.Context, *call, json.RawMessage) (json.RawMessage, error)
}

// runBy completes a tool with its typed handler.
func runBy[Arguments any, Result interface{ setNote(string) }](
	t Tool, handler func(context.Context, *call, Arguments) (Result, error),
) Tool {
	t.Result = reflect.TypeFor[Result]().Elem()
	t.run = func(ctx context.Context, c *call, checked json.RawMessage) (json.RawMessage, error) {
		var arguments Arguments
		if err := json.Unmarshal(checked, &arguments); err != nil {
			return nil, err
		}
		result, err := handler(ctx, c, arguments)
		if err != nil {
			return nil, err
		}
		result.setNote(c.note)
		return encode(result), nil
	}
	return t
}
