package stdio

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestABadLineDoesNotEndTheSession(t *testing.T) {
	in, client := io.Pipe()
	replies, out := io.Pipe()
	served := make(chan error)
	go func() { served <- Serve(t.Context(), mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), in, out) }()

	const (
		ping       = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
		pong       = `{"jsonrpc":"2.0","id":1,"result":{}}`
		notMessage = `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"the line is not one JSON-RPC 2.0 message"}}`
	)
	lines := bufio.NewScanner(replies)
	for _, step := range []struct{ sent, want string }{
		{`{"jsonrpc":`, `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"the line is not JSON"}}`},
		{`{"id":1,"method":"ping"}`, notMessage},
		{`[]`, notMessage},
		{`null`, notMessage},
		{strings.Repeat(" ", maxLine) + ping, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"the message is larger than 16 MB"}}`},
		{"\n" + ping + " \r", pong},
	} {
		fmt.Fprint(client, step.sent+"\n")
		if lines.Scan(); lines.Text() != step.want {
			t.Fatalf("%.40q: got %s, want %s", step.sent, lines.Text(), step.want)
		}
	}
	client.Close()
	if err := <-served; err != nil {
		t.Errorf("the end of input gave %v", err)
	}
}
