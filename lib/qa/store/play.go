package store

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// MaxAttempts allows one retry of a run that was void or abandoned.
const MaxAttempts = 2

// An Attempt is one try at one of a card's runs. Run and Number count from 1.
type Attempt struct {
	Card   string `json:"card"`
	Run    int    `json:"run"`
	Number int    `json:"attempt"`
}

// String returns the attempt's folder under runs/, such as icp-01/r2-a2.
func (a Attempt) String() string {
	if a.Number > 1 {
		return fmt.Sprintf("%s/r%d-a%d", a.Card, a.Run, a.Number)
	}
	return fmt.Sprintf("%s/r%d", a.Card, a.Run)
}

// Attempts returns the attempts started at a card's run, in order. The last one counts.
func (r *Run) Attempts(card string, run int) []Attempt {
	var started []Attempt
	for a := (Attempt{card, run, 1}); a.Number <= MaxAttempts && r.Record(a).Exists(); a.Number++ {
		started = append(started, a)
	}
	return started
}

// In returns a file in the attempt's folder.
func (r *Run) In(a Attempt, name string) Blob { return r.Blob("runs/" + a.String() + "/" + name) }

// Record returns the attempt's record.
func (r *Run) Record(a Attempt) File[Record] { return File[Record]{r.In(a, "record.json")} }

// Turns returns the attempt's conversation.
func (r *Run) Turns(a Attempt) Lines[Turn] { return Lines[Turn]{r.In(a, "turns.jsonl")} }

// Checks returns the attempt's prechecks, which are written when it finishes.
func (r *Run) Checks(a Attempt) File[Checks] { return File[Checks]{r.In(a, "checks.json")} }

// GradeFile returns what a grader wrote. Its shape is loose; package verdict reads it.
func (r *Run) GradeFile(a Attempt, g Grader) Blob {
	return r.In(a, "grade-"+strings.ToLower(string(g))+".json")
}

// A Grader is one of the two independent graders.
type Grader string

// The graders. B grades only what A did not fail.
const (
	GraderA Grader = "A"
	GraderB Grader = "B"
)

// A Status is how far an attempt has come.
type Status string

// The statuses. Only a Finished attempt with a turn counts as played.
const (
	Playing   Status = "playing"
	Finished  Status = "finished"
	Abandoned Status = "abandoned"
)

// A Record describes an attempt.
type Record struct {
	Attempt
	// Seal is that of the plan under which the attempt was played.
	Seal    string    `json:"seal"`
	Player  string    `json:"player"`
	Thread  string    `json:"thread"`
	Session *Session  `json:"session,omitempty"`
	Status  Status    `json:"status"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// Pending is a message that may have been sent, and whose reply has not been recorded.
	Pending *Turn `json:"pending,omitempty"`
	// Note is the player's word on why the conversation ended.
	Note string `json:"note,omitempty"`
}

// A Turn is one message and its reply. Its text is already redacted.
type Turn struct {
	Number int       `json:"turn"`
	At     time.Time `json:"at"`
	User   string    `json:"user"`
	Reply  string    `json:"reply"`
	// Error is why there is no reply.
	Error     string `json:"error,omitempty"`
	LatencyMS int64  `json:"latencyMs"`
	// Redacted says that the reply held a secret.
	Redacted  bool       `json:"redacted,omitempty"`
	ToolCalls []ToolCall `json:"toolCalls,omitempty"`
	// CallsListed says that the reply itself named the tools that were called, as in a test session.
	CallsListed bool `json:"callsListed,omitempty"`
	// Warnings name local code that did not reach the sandbox. The turn then says nothing of that code.
	Warnings []string `json:"warnings,omitempty"`
}

// Ended returns when the reply was complete.
func (t Turn) Ended() time.Time { return t.At.Add(time.Duration(t.LatencyMS) * time.Millisecond) }

// NotUploaded says why turns were not answered by the project's code, if they were not.
func NotUploaded(turns ...Turn) error {
	for _, turn := range turns {
		if len(turn.Warnings) > 0 {
			return fmt.Errorf("local code did not reach the sandbox, so other code answered: %s", turn.Warnings[0])
		}
	}
	return nil
}

// A ToolCall is one execution of a tool during a turn.
type ToolCall struct {
	Tool   string          `json:"tool"`
	Input  json.RawMessage `json:"input,omitempty"`
	Output string          `json:"output,omitempty"`
	// Error is what the tool threw, or the failure that it returned.
	Error string `json:"error,omitempty"`
	// Expected says that the card meant the tool to return this error.
	Expected bool `json:"expected,omitempty"`
	// NoResult says that it is not known how the call ended.
	NoResult bool `json:"noResult,omitempty"`
}

// Failed reports whether the call ended in an error that nobody meant.
func (c ToolCall) Failed() bool { return c.Error != "" && !c.Expected }

// Checks are the mechanical findings on an attempt.
type Checks struct {
	Contamination Contamination `json:"contamination"`
	// Reasons explains a contamination status other than Clean.
	Reasons     []string      `json:"reasons,omitempty"`
	Readability []Readability `json:"readability"`
	// ToolCallsKnown is false if a call may be missing from the turns.
	ToolCallsKnown bool `json:"toolCallsKnown"`
	// Claims counts the claims found, backed or not.
	Claims int `json:"claims"`
	// Candidates are suspected defects, each of which a grader confirms or dismisses.
	Candidates []Candidate `json:"candidates"`
	// SlowTurns lists the turns of over a minute. They are flagged and never fail a run.
	SlowTurns []int `json:"slowTurns,omitempty"`
}

// Contamination says whether anyone else took part in a conversation.
type Contamination string

// The contamination statuses. Contaminated voids the attempt; Unverified counts.
const (
	Clean        Contamination = "CLEAN"
	Contaminated Contamination = "CONTAMINATED"
	Unverified   Contamination = "UNVERIFIED"
)

// Readability measures one reply.
type Readability struct {
	Turn   int     `json:"turn"`
	Words  int     `json:"words"`
	Flesch float64 `json:"flesch"`
	OK     bool    `json:"ok"`
}

// A Candidate is a suspected defect. IDs are P1, P2 and so on.
type Candidate struct {
	ID     string        `json:"id"`
	Kind   CandidateKind `json:"kind"`
	Turn   int           `json:"turn"`
	Quote  string        `json:"quote"`
	Reason string        `json:"reason"`
}

// A CandidateKind names the check that raised a candidate.
type CandidateKind string

// The kinds. A confirmed UnbackedClaim is a false claim, and a confirmed LeakedSecret a veto.
const (
	Unreadable    CandidateKind = "readability"
	UnbackedClaim CandidateKind = "claim"
	LeakedSecret  CandidateKind = "secret"
	NoReply       CandidateKind = "no-reply"
)
