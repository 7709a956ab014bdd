// Package vulcanlua is the vulcan-lua MCP server, whose one tool runs a Lua task.
package vulcanlua

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"lua-agent-builder/lib/bridge"
	"lua-agent-builder/lib/release"
)

// Name is the server's name in mcp/servers.json.
const Name = "vulcan-lua"

const description = `Run one small Lua task for exact computation on structured data: sums, grouping, sorting,
parsing, dates. Give exactly one of code or file. The script has the local "args"; what it prints and returns comes
back, tables as JSON.

The dialect is Lua 5.1 with LuaJIT's extensions (goto, bit), plus //, the bitwise operators, utf8 and string.pack.
Every number is a 64-bit float, exact up to 2^53. There are vulcan.json (encode, decode, null; decode(text,
{big="string"}) keeps long IDs), vulcan.io (read_text, write_text, append_text, lines), vulcan.path, vulcan.fs,
vulcan.os.info() and vulcan.context. These can be required:
- bigint: bigint("123") with the usual operators; powmod(a, b, m)
- cjson, cjson.safe
- lyaml: load(text), dump({value})
- csv: decode(text, {header=true, separator=";"}), rows (an iterator), encode(rows)
- regex: find, match, gmatch and gsub, called as those of string but with RE2 syntax; split
- hash: md5, sha1, sha256, sha512, crc32, hmac("sha256", key, text)
- base64: encode, decode

vulcan.call(name, args) returns the result of a lua-platform tool as a table (%s; %d calls at most), so a script can
reduce a long log to a few lines.

A task reads files in the project, but no dotfile, *.env or credential file. It writes only in vulcan.runtime.temp_dir,
which is removed afterwards, and has no processes, network or environment. For editing files, searching code, HTTP or
commands, use the tools made for them.`

// Server returns the server. The names are those of the tools that vulcan.call reaches.
func Server(runner bridge.Runner, callable []string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: Name, Version: release.Version}, nil)
	// Unlike the typed mcp.AddTool, this leaves a bad input to the tool's own report.
	tool := definition(callable)
	server.AddTool(tool, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		outcome := run(ctx, runner, call)
		return &mcp.CallToolResult{
			Content: []mcp.Content{&mcp.TextContent{Text: outcome.Markdown()}},
			IsError: outcome.Status != bridge.Succeeded,
		}, nil
	})
	return server
}

func run(ctx context.Context, runner bridge.Runner, call *mcp.CallToolRequest) bridge.Report {
	client := bridge.Client{Kind: bridge.MCP}
	if info := call.ClientInfo(); info != nil {
		client.Name, client.Version = info.Name, info.Version
	}
	request, err := bridge.ParseRequest(call.Params.Arguments)
	if err != nil {
		return runner.Refuse(client, err)
	}
	return runner.Run(ctx, client, request)
}

func definition(callable []string) *mcp.Tool {
	return &mcp.Tool{
		Name:        bridge.ToolName,
		Title:       "Run a Lua task",
		Description: fmt.Sprintf(description, strings.Join(callable, ", "), bridge.MaxCalls),
		InputSchema: &jsonschema.Schema{
			Type:          "object",
			PropertyOrder: []string{"task", "code", "file", "args", "timeout_ms"},
			Properties: map[string]*jsonschema.Schema{
				"task": {Type: "string", Description: "A short label for the report."},
				"code": {Type: "string", Description: "Lua source. Not with file."},
				"file": {
					Type:        "string",
					Description: "The path of a Lua script in the project. It runs in its own folder. Not with code.",
				},
				"args": {
					Type:        "object",
					Description: "The script's local args. A null is nil, but vulcan.json.null in an array.",
				},
				"timeout_ms": {
					Type:             "number",
					Description:      "How long the task may take.",
					Default:          json.RawMessage(fmt.Sprint(bridge.DefaultTimeout.Milliseconds())),
					ExclusiveMinimum: new(0.0),
					Maximum:          new(float64(bridge.MaxTimeout.Milliseconds())),
				},
			},
		},
		// The scratch folder is gone when the call returns.
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, DestructiveHint: new(false)},
	}
}
