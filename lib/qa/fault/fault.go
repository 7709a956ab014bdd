// Package fault is the one shape in which QA refuses or fails: a stable code
// for programs, what was seen, and what to do instead.
package fault

import "lua-agent-builder/lib/fault"

// A Code names a kind of failure. Codes never change between releases.
type Code = fault.Code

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
type Error = fault.Error

// CodeOf returns the code of an error.
func CodeOf(err error) Code { return fault.CodeOf(err) }

// New returns an error whose message is formatted as by fmt.Sprintf.
func New(code Code, format string, args ...any) *Error {
	e := fault.New(code, format, args...)
	if code == NoRun {
		return e.Misuse()
	}
	return e
}
