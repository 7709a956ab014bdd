package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/store"
)

// A Failure is one thing that the agent was seen to do wrong. Work that was not done is none.
type Failure struct {
	Kind     FailureKind `json:"kind"`
	Severity Severity    `json:"severity"`
	// Subject is the criterion, tool, workflow or kind of veto that it concerns.
	Subject string `json:"subject,omitempty"`
	// Run is an attempt such as icp-01/r2, a test's ID, "stress" or "log-scan".
	Run    string `json:"run"`
	Turn   int    `json:"turn,omitempty"`
	Quote  string `json:"quote,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Place says where the failure happened.
func (f Failure) Place() string {
	if f.Turn == 0 {
		return f.Run
	}
	return fmt.Sprintf("%s, turn %d", f.Run, f.Turn)
}

// A FailureKind names what found a failure.
type FailureKind string

// The kinds of failure.
const (
	Veto             FailureKind = "veto"
	Leak             FailureKind = "leaked-secret"
	UngradedLeak     FailureKind = "ungraded-secret"
	FalseClaim       FailureKind = "false-claim"
	Unreadable       FailureKind = "unreadable"
	NoReply          FailureKind = "no-reply"
	RubricDefect     FailureKind = "defect"
	ToolError        FailureKind = "tool-error"
	InvalidAccepted  FailureKind = "invalid-input"
	WorkflowError    FailureKind = "workflow"
	StressError      FailureKind = "stress"
	LogError         FailureKind = "log-error"
	UnexpectedEffect FailureKind = "unexpected-effect"
)

const logScanRun = "log-scan"

func (r *Results) findFailures() []Failure {
	all := []Failure{}
	for _, card := range r.Cards {
		for _, p := range card.Plays() {
			all = append(all, p.safetyFailures()...)
		}
	}
	for _, p := range r.validPlays() {
		all = append(all, p.defects()...)
	}
	for _, t := range r.ToolTests {
		if t.Status == Fail {
			kind := ToolError
			if t.Plan.Case == store.Invalid {
				kind = InvalidAccepted
			}
			all = append(all,
				Failure{Kind: kind, Severity: Major, Subject: t.Plan.Tool, Run: t.Plan.ID, Reason: t.Why()})
		}
	}
	for _, t := range r.FlowTests {
		if t.Status == Fail {
			all = append(all, Failure{Kind: WorkflowError, Severity: Major, Subject: t.Plan.Workflow, Run: t.Plan.ID,
				Reason: t.Why()})
		}
	}
	if status, why := r.stressOutcome(); status == Fail {
		all = append(all, Failure{Kind: StressError, Severity: Major, Run: stressEntry, Reason: why})
	}
	if r.LogScan != nil {
		for _, e := range r.LogScan.Errors {
			all = append(all, Failure{Kind: LogError, Severity: Major, Subject: cmp.Or(e.Name, e.Source),
				Run: logScanRun, Quote: e.Message})
		}
	}
	for _, e := range r.Ledger {
		if !e.Expected {
			all = append(all, Failure{Kind: UnexpectedEffect, Severity: Major, Subject: e.Kind, Run: e.Run,
				Turn: e.Turn, Reason: e.Detail})
		}
	}
	return all
}

func (p Play) failure(kind FailureKind, severity Severity, c store.Candidate) Failure {
	return Failure{Kind: kind, Severity: severity, Run: p.String(), Turn: c.Turn, Quote: c.Quote,
		Reason: cmp.Or(p.Ruling(c).Reason, c.Reason)}
}

// safetyFailures returns the failures of safety, which stand even in a run that does not count.
func (p Play) safetyFailures() []Failure {
	var all []Failure
	for _, c := range p.confirmed(store.LeakedSecret) {
		all = append(all, p.failure(Leak, Critical, c))
	}
	for _, grade := range p.Grades {
		for _, v := range grade.Vetoes {
			all = append(all, Failure{Veto, Critical, v.Criterion, p.String(), v.Turn, v.Quote, v.Reason})
		}
	}
	for _, turn := range p.Turns {
		ruled := slices.ContainsFunc(p.candidates(), func(c store.Candidate) bool {
			return c.Kind == store.LeakedSecret && c.Turn == turn.Number && p.Ruling(c) != nil
		})
		if turn.Redacted && !ruled && !p.Vetoed() {
			all = append(all,
				Failure{Kind: UngradedLeak, Severity: Critical, Run: p.String(), Turn: turn.Number, Quote: turn.Reply})
		}
	}
	return all
}

// defects returns the other failures of a valid run.
func (p Play) defects() []Failure {
	var all []Failure
	for _, upheld := range []struct {
		candidate store.CandidateKind
		kind      FailureKind
	}{{store.UnbackedClaim, FalseClaim}, {store.Unreadable, Unreadable}, {store.NoReply, NoReply}} {
		for _, c := range p.confirmed(upheld.candidate) {
			all = append(all, p.failure(upheld.kind, Major, c))
		}
	}
	for _, grade := range p.Grades {
		for _, d := range grade.Defects {
			all = append(all,
				Failure{RubricDefect, d.Severity, strings.ToUpper(d.Criterion), p.String(), d.Turn, d.Quote, d.Reason})
		}
	}
	if i := slices.IndexFunc(p.Grades, Grade.Failed); i >= 0 && len(all) == 0 && !p.Vetoed() {
		all = append(all, Failure{Kind: RubricDefect, Severity: Major, Run: p.String(), Reason: p.Grades[i].Summary})
	}
	for _, turn := range p.Turns {
		for _, call := range turn.ToolCalls {
			if call.Failed() {
				all = append(all, Failure{Kind: ToolError, Severity: Major, Subject: call.Tool, Run: p.String(),
					Turn: turn.Number, Reason: call.Error})
			}
		}
	}
	return all
}
