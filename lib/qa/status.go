package qa

import (
	"slices"
	"time"

	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

// A Step is what a run needs next: a gate's name, or one of these.
type Step string

// The steps after the gates.
const (
	nextWork    Step = "work"
	nextLogScan Step = "log-scan"
	nextReport  Step = "report"
)

// Status is where a run stands.
type Status struct {
	ID          string             `json:"id"`
	Dir         string             `json:"runDir"`
	AgentID     string             `json:"agentId"`
	Tier        store.TierName     `json:"tier"`
	Bar         store.Bar          `json:"bar"`
	Interview   bool               `json:"interview"`
	Environment store.Environment  `json:"environment,omitzero"`
	Memory      store.MemoryStatus `json:"memory"`
	// MustRestore names the features of the agent that are off because of this run.
	MustRestore []string `json:"mustRestore,omitempty"`
	Next        Step     `json:"next"`
	// Players is how many conversations to play at once.
	Players int       `json:"players,omitempty"`
	Play    []CardRun `json:"play,omitempty"`
	Grade   []Grading `json:"grade,omitempty"`
	// Tests names the subcommands that have tests left.
	Tests []string `json:"tests,omitempty"`
	// Held lists the tests that wait for a person's yes to write for real. They are not in Tests.
	Held []string `json:"held,omitempty"`
	// OutOfTime says that the clock has cut work from Play or Tests.
	OutOfTime bool `json:"outOfTime,omitempty"`
}

// A Grading is a run that waits for a grader.
type Grading struct {
	CardRun
	Grader store.Grader `json:"grader"`
}

// Status says what is left of the run. It reads only what is on disk, so the
// same answer drives a run and resumes an interrupted one.
func (r *Run) Status() (Status, error) {
	state, err := r.State()
	if err != nil {
		return Status{}, err
	}
	s := Status{
		ID: r.ID, Dir: r.Dir, AgentID: state.AgentID, Tier: state.Tier, Bar: state.Bar, Interview: state.Interview,
		Environment: state.Environment, Memory: state.Memory.Status, MustRestore: state.Memory.Restore,
	}
	if all := store.Gates(); len(state.Stamps) < len(all) {
		s.Next = Step(all[len(state.Stamps)])
		return s, nil
	}
	sealed, err := r.openSealed()
	if err != nil {
		return s, err
	}
	s.Players = plan.Players(state.Environment)
	results, err := verdict.AggregateWith(r.Run, nil)
	if err != nil {
		return s, err
	}
	s.conversations(results)
	s.tests(results)
	if len(s.Play) > 0 && !sealed.timeToStart(time.Now()) {
		s.Play, s.OutOfTime = nil, true
	}
	if len(s.Tests) > 0 && !sealed.timeToWork(time.Now()) {
		s.Tests, s.OutOfTime = nil, true
	}
	switch {
	case len(s.Play)+len(s.Grade)+len(s.Tests) > 0:
		s.Next = nextWork
	case !r.LogScan().Exists():
		s.Next = nextLogScan
	default:
		s.Next = nextReport
	}
	return s, nil
}

// conversations goes run by run, so that every card is played once before any is played twice.
func (s *Status) conversations(results *verdict.Results) {
	for i := range s.Bar.Runs {
		for _, card := range results.Cards {
			p, at := card.Runs[i], CardRun{card.ID, i + 1}
			uncounted := p.Status == verdict.Void || p.Status == verdict.NotRun
			if grader := graderDue(p); p.Ended && grader != "" {
				s.Grade = append(s.Grade, Grading{at, grader})
			} else if !p.Ended || uncounted && p.Number < store.MaxAttempts {
				s.Play = append(s.Play, at)
			}
		}
	}
}

func (s *Status) tests(results *verdict.Results) {
	s.Held = results.Held()
	for _, e := range results.Entries {
		command := map[string]string{verdict.ToolEntry: "tool-test", verdict.WorkflowEntry: "flow-test",
			"stress": "stress"}[e.Kind]
		if command != "" && e.Status == verdict.NotRun && !slices.Contains(s.Held, e.Name) &&
			!slices.Contains(s.Tests, command) {
			s.Tests = append(s.Tests, command)
		}
	}
}
