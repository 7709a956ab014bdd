// Package fault is the one shape in which QA refuses or fails: a stable code
// for programs, what was seen, and what to do instead.
package fault

import "fmt"

// A Code names a kind of failure. Codes never change between releases.
type Code string

// The codes. docs/qa.md explains each.
const (
	Usage          Code = "USAGE"
	NoRun          Code = "NO_RUN"
	BadFile        Code = "BAD_FILE"
	NewerFormat    Code = "NEWER_FORMAT"
	Preflight      Code = "PREFLIGHT_FAILED"
	GateOrder      Code = "GATE_ORDER"
	PlanInvalid    Code = "PLAN_INVALID"
	OverBudget     Code = "OVER_BUDGET"
	PlanChanged    Code = "PLAN_CHANGED"
	AgentChanged   Code = "AGENT_CHANGED"
	ConsentNeeded  Code = "CONSENT_REQUIRED"
	ConsentInvalid Code = "CONSENT_INVALID"
	ConsentExpired Code = "CONSENT_EXPIRED"
	RealData       Code = "REAL_DATA"
	TimeBudget     Code = "TIME_BUDGET"
	TurnLimit      Code = "TURN_LIMIT"
	WrongPlayer    Code = "WRONG_PLAYER"
	RunState       Code = "RUN_STATE"
	SandboxBusy    Code = "SANDBOX_BUSY"
	Busy           Code = "BUSY"
	MemoryNotOff   Code = "MEMORY_NOT_OFF"
	MemoryStillOff Code = "MEMORY_NOT_RESTORED"
	Failed         Code = "FAILED"
)

// An Error is a failure with a code.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// New returns an error whose message is formatted as by fmt.Sprintf.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Try adds what to do instead.
func (e *Error) Try(hint string) *Error {
	e.Hint = hint
	return e
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return fmt.Sprintf("%s: %s", e.Code, e.Message)
	}
	return fmt.Sprintf("%s: %s\n%s", e.Code, e.Message, e.Hint)
}
