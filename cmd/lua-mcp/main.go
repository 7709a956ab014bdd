// Command lua-mcp serves one of the plugin's MCP servers on standard input and
// output. Its argument is the server's name in mcp/servers.json.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"lua-agent-builder/lib/bridge"
	"lua-agent-builder/lib/bridge/worker"
	"lua-agent-builder/mcp/luaplatform"
	"lua-agent-builder/mcp/stdio"
	"lua-agent-builder/mcp/vulcanlua"
)

func main() { os.Exit(run()) }

func run() int {
	dir, err := os.Getwd()
	if err != nil {
		return fail(err)
	}
	tools := luaplatform.New(os.Environ(), dir)

	var server *mcp.Server
	switch strings.Join(os.Args[1:], " ") {
	case luaplatform.Name:
		server = tools.Server()
	case vulcanlua.Name:
		server = vulcanlua.Server(bridge.Runner{Environ: os.Environ(), Dir: dir, Tools: tools.ForScripts().Call}, tools.Names())
	case worker.Argument:
		return fail(worker.Serve(os.Stdin, os.Stdout))
	default:
		fmt.Fprintln(os.Stderr, "usage: lua-mcp lua-platform|vulcan-lua")
		return 2
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := stdio.Serve(ctx, server, os.Stdin, os.Stdout); err != nil {
		return fail(err)
	}
	return 0
}

func fail(err error) int {
	fmt.Fprintln(os.Stderr, "lua-mcp:", err)
	return 1
}
