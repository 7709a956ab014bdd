package luaplatform

import (
	"errors"
	"fmt"

	"lua-agent-builder/lib/platform"
)

// The error codes. The first four are those of the Node.js plugin.
const (
	codeAuthStale       = "MCP_AUTH_STALE"
	codeAuthUnavailable = "MCP_AUTH_UNAVAILABLE"
	codeForbidden       = "MCP_FORBIDDEN"
	codeTimeout         = "MCP_TIMEOUT"
	codeNotFound        = "MCP_NOT_FOUND"
	codeUnavailable     = "MCP_UNAVAILABLE"
	codeBadReply        = "MCP_BAD_REPLY"
	codeRefused         = "MCP_REFUSED"
	codeInvalidArgument = "MCP_INVALID_ARGUMENT"
	codeInternal        = "MCP_INTERNAL"
)

var codes = [...]string{
	platform.SignedOut:         codeAuthStale,
	platform.SignInUnavailable: codeAuthUnavailable,
	platform.Forbidden:         codeForbidden,
	platform.NotFound:          codeNotFound,
	platform.Timeout:           codeTimeout,
	platform.Unavailable:       codeUnavailable,
	platform.BadReply:          codeBadReply,
	platform.Refused:           codeRefused,
}

// longestEcho bounds the caller's own words in a message.
const longestEcho = 100

// A failure is an error as the model reads it.
type failure struct{ code, message string }

func (f failure) Error() string { return f.code + ": " + f.message }

func invalid(format string, args ...any) failure {
	return failure{codeInvalidArgument, fmt.Sprintf(format, args...)}
}

func failureOf(err error) failure {
	if f, ok := errors.AsType[failure](err); ok {
		return f
	}
	e, ok := errors.AsType[*platform.Error](err)
	switch {
	case !ok:
		return failure{codeInternal, err.Error()}
	case e.Code != "":
		return failure{codes[e.Fault], e.Code + ": " + e.Error()}
	}
	return failure{codes[e.Fault], e.Error()}
}

// inline words an error for a field of a result. It is empty for nil.
func inline(err error) string {
	if err == nil {
		return ""
	}
	return failureOf(err).Error()
}
