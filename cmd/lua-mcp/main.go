// Command lua-mcp serves one of the plugin's MCP servers on standard input and
// output. Its argument is the server's name in mcp/servers.json. It is also the
// child process of each Lua task.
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
	"lua-agent-builder/lib/platform/tools"
	"lua-agent-builder/mcp/luaplatform"
	"lua-agent-builder/mcp/stdio"
	"lua-agent-builder/mcp/vulcanlua"
)

func main() { os.Exit(run()) }

func run() int {
	if len(os.Args) == 2 && os.Args[1] == bridge.WorkerArgument {
		return fail(worker.Serve(os.Stdin, os.Stdout))
	}
	self, err := os.Executable()
	if err != nil {
		return fail(err)
	}
	dir, err := os.Getwd()
	if err != nil {
		return fail(err)
	}
	set := tools.New(os.Environ(), dir)

	var server *mcp.Server
	switch strings.Join(os.Args[1:], " ") {
	case luaplatform.Name:
		server = luaplatform.Server(set)
	case vulcanlua.Name:
		runner := bridge.Runner{Worker: self, Environ: os.Environ(), Dir: dir, Tools: set.ForScripts().Call}
		server = vulcanlua.Server(runner, set.Names())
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
