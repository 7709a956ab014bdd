package launcher

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"testing"
)

const (
	initialize  = `{"method":"initialize","params":{"protocolVersion":"2025-11-25","clientInfo":{"name":"a\\b"}},"jsonrpc":"2.0","id":0}`
	initialized = `{"jsonrpc": "2.0", "method": "notifications/initialized"}`
	listTools   = `{"jsonrpc":"2.0","method":"tools/list","id":3}`
	listChanged = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`
)

// A client speaks to a server whose build is held, and whose executable echoes.
type client struct {
	*plugin
	server *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Scanner
}

func connectToStandIn(t *testing.T) client {
	p := newPlugin(t)
	p.setSource("lua-mcp", "#!/bin/sh\nwhile read -r line; do printf '%s got %s\\n' \"$1\" \"$line\"; done\n")
	p.hold()
	p.env = append(p.env, "MCP_TIMEOUT=1")
	server := p.command(filepath.Join(p.root, "hooks", "launch"), "lua-mcp", "vulcan-lua")
	in, err := server.StdinPipe()
	check(t, err)
	out, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() { in.Close() })

	c := client{p, server, in, bufio.NewScanner(out)}
	c.send(`{"jsonrpc":"2.0","id":"probe:1","method":"server/discover"}`, initialize, initialized,
		`{"jsonrpc": "2.0", "id": 1, "method": "ping"}`, `{"jsonrpc":"2.0","method":"tools/list","id":2}`)
	c.receive(
		`{"jsonrpc":"2.0","id":"probe:1","error":{"code":-32601,"message":"method not found"}}`,
		`{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{"listChanged":true}},`+
			`"serverInfo":{"name":"vulcan-lua","version":"building"}}}`,
		`{"jsonrpc":"2.0","id":1,"result":{}}`,
		`{"jsonrpc":"2.0","id":2,"result":{"tools":[]}}`)
	return c
}

func (c client) send(messages ...string) {
	for _, message := range messages {
		_, err := fmt.Fprintln(c.in, message)
		check(c.T, err)
	}
}

func (c client) receive(messages ...string) {
	c.Helper()
	for _, want := range messages {
		if c.out.Scan(); c.out.Text() != want {
			c.Fatalf("got  %s\nwant %s", c.out.Text(), want)
		}
	}
}

func (c client) hangUp(wantStatus int) {
	c.Helper()
	c.in.Close()
	if err := c.server.Wait(); c.server.ProcessState.ExitCode() != wantStatus {
		c.Errorf("the server ended with %v, want status %d", err, wantStatus)
	}
}

func TestStandInHandsOverOnceBuilt(t *testing.T) {
	c := connectToStandIn(t)
	c.release()
	c.receive(listChanged)
	c.send(listTools, "more")
	c.receive("vulcan-lua got "+initialized, "vulcan-lua got "+listTools, "vulcan-lua got more")
	c.hangUp(0)
}

func TestStandInKeepsACallForTheRealServer(t *testing.T) {
	c := connectToStandIn(t)
	const call = `{"params":{"arguments":{"method":"ping"}},"method":"tools/call","id":3}`
	c.send(call)
	c.release()
	c.receive(listChanged, "vulcan-lua got "+initialized, "vulcan-lua got "+call)
	c.hangUp(0)
}

func TestStandInEndsAfterAFailedBuild(t *testing.T) {
	c := connectToStandIn(t)
	c.write(filepath.Join(c.tools, "broken"), "")
	c.release()
	c.receive(listChanged)
	c.send(listTools)
	c.hangUp(1)
}

func TestStandInEndsWithItsClient(t *testing.T) {
	connectToStandIn(t).hangUp(0)
}
