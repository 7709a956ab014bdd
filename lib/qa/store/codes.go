package store

import "lua-agent-builder/lib/fault"

// The codes with which QA refuses. docs/qa.md explains each.
const (
	NoRun          fault.Code = "NO_RUN"
	Preflight      fault.Code = "PREFLIGHT_FAILED"
	GateOrder      fault.Code = "GATE_ORDER"
	PlanInvalid    fault.Code = "PLAN_INVALID"
	OverBudget     fault.Code = "OVER_BUDGET"
	PlanChanged    fault.Code = "PLAN_CHANGED"
	AgentChanged   fault.Code = "AGENT_CHANGED"
	ConsentNeeded  fault.Code = "CONSENT_REQUIRED"
	ConsentInvalid fault.Code = "CONSENT_INVALID"
	ConsentExpired fault.Code = "CONSENT_EXPIRED"
	RealData       fault.Code = "REAL_DATA"
	TimeBudget     fault.Code = "TIME_BUDGET"
	TurnLimit      fault.Code = "TURN_LIMIT"
	WrongPlayer    fault.Code = "WRONG_PLAYER"
	RunState       fault.Code = "RUN_STATE"
	MemoryNotOff   fault.Code = "MEMORY_NOT_OFF"
	MemoryStillOff fault.Code = "MEMORY_NOT_RESTORED"
)
