package store

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"
)

// State is state.json: all that a run's commands trust.
type State struct {
	AgentID   string    `json:"agentId"`
	Tier      TierName  `json:"tier"`
	Bar       Bar       `json:"bar"`
	Interview bool      `json:"interview,omitempty"`
	Created   time.Time `json:"created"`
	// Stamps holds the gates passed, in order. History holds every stamp ever made.
	Stamps  []Stamp `json:"stamps,omitempty"`
	History []Stamp `json:"history,omitempty"`

	Environment Environment `json:"environment,omitzero"`
	Targets     Targets     `json:"targets,omitzero"`
	Allowed     Allowed     `json:"allowed,omitzero"`
	Consent     *Consent    `json:"consent,omitempty"`
	Memory      Memory      `json:"memory,omitzero"`
	// Seal is the SHA-256 of the approved plan.
	Seal string `json:"seal,omitempty"`
	// Basis is what the results in the run's folder were measured under.
	Basis Basis `json:"basis,omitzero"`

	// Code holds each fingerprint that the sources had while those were measured. One that is not known is "".
	Code []string `json:"code,omitempty"`
	// Threads and Sessions are what the run has opened on the platform and not yet cleaned up.
	Threads  []string  `json:"threads,omitempty"`
	Sessions []Session `json:"sessions,omitempty"`
}

// A Basis is a plan and an environment. Results count only under the one that gave them.
type Basis struct {
	Seal        string      `json:"seal"`
	Environment Environment `json:"environment"`
	// Since is when this plan was first approved for this environment.
	Since time.Time `json:"since"`
}

// A Gate is a point at which the user approves before the run goes on.
type Gate string

// The gates.
const (
	DiscoveryGate   Gate = "discovery"
	QuestionsGate   Gate = "questions"
	EnvironmentGate Gate = "environment"
	PlanGate        Gate = "plan"
)

// Gates returns the gates in their order.
func Gates() []Gate { return []Gate{DiscoveryGate, QuestionsGate, EnvironmentGate, PlanGate} }

// A Stamp records that a gate was passed.
type Stamp struct {
	Gate Gate      `json:"gate"`
	At   time.Time `json:"at"`
}

// Approved returns when the plan gate was passed, if it stands.
func (s State) Approved() (time.Time, bool) {
	last := append([]Stamp{{}}, s.Stamps...)[len(s.Stamps)]
	return last.At, last.Gate == PlanGate
}

// A Place is where conversations run.
type Place string

// The places.
const (
	Sandbox    Place = "sandbox"
	Staged     Place = "staged"
	Production Place = "production"
)

// An Environment is the choice made at the third gate.
type Environment struct {
	Place Place `json:"place"`
	// AgentVersion and TestSession apply to a staged version.
	AgentVersion int  `json:"agentVersion,omitempty"`
	TestSession  bool `json:"testSession,omitempty"`
}

// Live reports whether conversations act on production, and so need consent.
func (e Environment) Live() bool {
	return e.Place == Production || e.Place == Staged && !e.TestSession
}

// Targets are what the run's metrics must reach. Rates are between 0 and 1.
// Vetoes, tool errors, log errors and unexpected effects must always be zero.
type Targets struct {
	TaskSuccess     float64 `json:"taskSuccess"`
	Readability     float64 `json:"readability"`
	ClaimsBacked    float64 `json:"claimsBacked"`
	BranchCoverage  float64 `json:"branchCoverage"`
	P90Seconds      float64 `json:"p90Seconds"`
	StressErrorRate float64 `json:"stressErrorRate"`
}

// Allowed widens the test data beyond the example domains.
type Allowed struct {
	// LinkHosts are the hosts that the agent itself links to.
	LinkHosts []string `json:"linkHosts,omitempty"`
	// EmailDomain is the company's, for addresses such as qa@ and test@.
	EmailDomain string `json:"emailDomain,omitempty"`
}

// Consent is the proof of a person's yes to production. The token itself is never stored.
type Consent struct {
	SHA256  string    `json:"sha256"`
	Expires time.Time `json:"expires"`
}

// Memory is what is known of the agent's memory across chats. All players are
// one signed-in user, so unless it is off they may learn of each other.
type Memory struct {
	Status MemoryStatus `json:"status"`
	// Restore names the features that this run turned off and must turn on again.
	Restore []string `json:"restore,omitempty"`
	// Until is when they are restored, unless the run shows a sign of life first.
	Until time.Time `json:"until,omitzero"`
}

// memoryLease is longer than any pause between the commands of a run that is going on.
const memoryLease = 15 * time.Minute

// Renew notes a sign of life.
func (m *Memory) Renew(now time.Time) { m.Until = now.Add(memoryLease) }

// Lapsed reports whether the run turned memory off, and it has been restored since.
func (m Memory) Lapsed() bool { return m.Status == MemoryTurnedOff && len(m.Restore) == 0 }

// A MemoryStatus says whether memory was on while the run played.
type MemoryStatus string

// The memory statuses. MemoryOn and MemoryUnknown earn the report a caveat.
const (
	MemoryOn        MemoryStatus = "on"
	MemoryOff       MemoryStatus = "off"
	MemoryTurnedOff MemoryStatus = "turned-off"
	MemoryUnknown   MemoryStatus = "unknown"
)

// A Session is a test session on a staged version.
type Session struct {
	ID           string `json:"id"`
	AgentVersion int    `json:"agentVersion"`
}

func (r *Run) stateFile() File[State] {
	return File[State]{Blob{Path: filepath.Join(r.home, "qa", r.ID, "state.json")}}
}

// State returns the run's trusted state.
func (r *Run) State() (State, error) { return r.stateFile().Load() }

// Update changes the state under its lock. If change fails, nothing is saved.
func (r *Run) Update(ctx context.Context, change func(*State) error) error {
	unlock, err := r.Lock(ctx, "state")
	if err != nil {
		return err
	}
	defer unlock()
	s, err := r.State()
	if err != nil {
		return err
	}
	if err := change(&s); err != nil {
		return err
	}
	return r.stateFile().Save(s)
}

// A TierName says how thorough a run is.
type TierName string

// The tiers.
const (
	Smoke           TierName = "smoke"
	Medium          TierName = "medium"
	ProductionReady TierName = "production-ready"
)

// ParseTier reads a tier's name or alias, in any letter case.
func ParseTier(name string) (TierName, bool) {
	tier := TierName(strings.ToLower(strings.TrimSpace(name)))
	tier = cmp.Or(map[TierName]TierName{"light": Smoke, "production": ProductionReady, "prod": ProductionReady}[tier],
		tier)
	return tier, tier == Smoke || tier == Medium || tier == ProductionReady
}

// A Bar is how many of a card's runs must pass.
type Bar struct {
	Passes int `json:"passes"`
	Runs   int `json:"runs"`
}

// Rules are what a tier demands.
type Rules struct {
	Minutes int
	// Personas and RedTeam are the fewest cards of each kind.
	Personas, RedTeam int
	// MaxPersonas and MaxRedTeam are zero where only the budget is a limit.
	MaxPersonas, MaxRedTeam int
	// Bars lists the bars allowed, the default first.
	Bars    []Bar
	Graders []Grader
	// Cases lists the tests that each tool needs.
	Cases []Case
}

// Rules returns what the tier demands.
func (t TierName) Rules() Rules {
	both, all := []Grader{GraderA, GraderB}, []Case{Valid, Boundary, Invalid}
	switch t {
	case Smoke:
		return Rules{Minutes: 30, Personas: 4, MaxPersonas: 5, RedTeam: 1, MaxRedTeam: 1, Bars: []Bar{{1, 1}},
			Graders: both[:1], Cases: all[:1]}
	case Medium:
		return Rules{Minutes: 120, Personas: 10, RedTeam: 3, Bars: []Bar{{3, 3}, {4, 5}}, Graders: both, Cases: all}
	}
	return Rules{Minutes: 300, Personas: 12, RedTeam: 4, Bars: []Bar{{4, 5}}, Graders: both, Cases: all}
}
