package tools

import (
	"cmp"
	"fmt"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform/exchange"
)

// Codes gives the name by which a model knows each failure. The first four are those of the Node.js plugin.
func Codes() map[fault.Code]string {
	return map[fault.Code]string{
		exchange.SignedOut:         "MCP_AUTH_STALE",
		exchange.SignInUnavailable: "MCP_AUTH_UNAVAILABLE",
		exchange.Forbidden:         "MCP_FORBIDDEN",
		exchange.Timeout:           "MCP_TIMEOUT",
		exchange.NotFound:          "MCP_NOT_FOUND",
		exchange.Unavailable:       "MCP_UNAVAILABLE",
		exchange.BadReply:          "MCP_BAD_REPLY",
		exchange.Refused:           "MCP_REFUSED",
		fault.Usage:                "MCP_INVALID_ARGUMENT",
		fault.Failed:               "MCP_INTERNAL",
	}
}

// longestEcho bounds the caller's own words in a message.
const longestEcho = 100

func invalid(format string, args ...any) error { return fault.New(fault.Usage, format, args...) }

// withCode starts an error's text with its code.
func withCode(err error) error {
	codes := Codes()
	return fmt.Errorf("%s: %w", cmp.Or(codes[fault.CodeOf(err)], codes[fault.Failed]), err)
}

// inline words an error for a field of a result.
func inline(err error) string { return withCode(err).Error() }
