package platform

import "lua-agent-builder/lib/platform/exchange"

// The exchange's failures are this package's too.
type (
	Error = exchange.Error
	Fault = exchange.Fault
)

// The faults.
const (
	SignedOut         = exchange.SignedOut
	SignInUnavailable = exchange.SignInUnavailable
	Forbidden         = exchange.Forbidden
	NotFound          = exchange.NotFound
	Timeout           = exchange.Timeout
	Unavailable       = exchange.Unavailable
	BadReply          = exchange.BadReply
	Refused           = exchange.Refused
)

const maxConcurrent = exchange.MaxConcurrent

// FaultOf returns the fault behind an error of this package, and otherwise 0.
func FaultOf(err error) Fault { return exchange.FaultOf(err) }

func oneLine(words string, limit int) string { return exchange.OneLine(words, limit) }
