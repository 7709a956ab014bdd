// Package stdio runs an MCP server on a pair of streams.
//
// The SDK's own transport ends the session at the first line that it cannot
// read, and Claude Code does not start a server again. Here such a line gets
// JSON-RPC's error, and the session goes on.
package stdio

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxLine = 16 << 20

// Serve runs the server until its input or ctx ends. Neither is an error.
func Serve(ctx context.Context, server *mcp.Server, in io.Reader, out io.Writer) error {
	replies := &sharedWriter{w: out}
	messages, screened := io.Pipe()
	go func() { screened.CloseWithError(screen(in, screened, replies)) }()
	err := server.Run(ctx, &mcp.IOTransport{Reader: messages, Writer: replies, MaxLineLength: -1})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// screen passes on the lines that are messages, and answers the others itself.
func screen(in io.Reader, messages, replies io.Writer) error {
	lines := bufio.NewReaderSize(in, 64<<10)
	for {
		line, tooLong, readErr := readLine(lines)
		var err error
		switch {
		case tooLong:
			err = reject(replies, jsonrpc.CodeInvalidRequest, "the message is larger than 16 MB")
		case len(line) == 0:
		case !json.Valid(line):
			err = reject(replies, jsonrpc.CodeParseError, "the line is not JSON")
		case !isMessage(line):
			err = reject(replies, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
		default:
			_, err = messages.Write(append(line, '\n'))
		}
		if err != nil {
			return err
		}
		if readErr != nil {
			return readErr
		}
	}
}

// readLine reads to the end of a line, and keeps none of one that is too long.
func readLine(r *bufio.Reader) (line []byte, tooLong bool, err error) {
	for more := true; more; {
		var part []byte
		part, more, err = r.ReadLine()
		if tooLong = tooLong || len(line)+len(part) > maxLine; !tooLong {
			line = append(line, part...)
		}
	}
	return bytes.TrimSpace(line), tooLong, err
}

func isMessage(line []byte) bool {
	_, err := jsonrpc.DecodeMessage(line)
	return err == nil
}

func reject(replies io.Writer, code int, message string) error {
	_, err := fmt.Fprintf(replies, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, message)
	return err
}

// A sharedWriter keeps the lines of two writers apart.
type sharedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (s *sharedWriter) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.w.Write(line)
}

func (*sharedWriter) Close() error { return nil }
