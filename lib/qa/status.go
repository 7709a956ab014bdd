package qa

import (
	"cmp"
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
	if err := cmp.Or(s.conversations(sealed), s.tests(sealed)); err != nil {
		return s, err
	}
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
func (s *Status) conversations(sealed sealedRun) error {
	for number := 1; number <= s.Bar.Runs; number++ {
		for _, card := range sealed.plan.Cards {
			at := CardRun{Card: card.ID, Run: number}
			last := store.Attempt{Card: card.ID, Run: number, Number: max(1, len(sealed.Attempts(card.ID, number)))}
			p, err := verdict.Judge(sealed.Run.Run, sealed.state, last)
			if err != nil {
				return err
			}
			record, err := sealed.Record(last).Find()
			if err != nil {
				return err
			}
			uncounted := p.Status == verdict.Void || p.Status == verdict.NotRun
			switch grader := graderDue(p); {
			case record == nil, record.Status == store.Playing:
				s.Play = append(s.Play, at)
			case grader != "":
				s.Grade = append(s.Grade, Grading{at, grader})
			case uncounted && last.Number < store.MaxAttempts:
				s.Play = append(s.Play, at)
			}
		}
	}
	return nil
}

func (s *Status) tests(sealed sealedRun) error {
	tools, errTools := sealed.ToolResults().Find()
	flows, errFlows := sealed.FlowResults().Find()
	if slices.ContainsFunc(sealed.plan.ToolTests, func(t store.ToolTest) bool { return !has(tools, t.ID) }) {
		s.Tests = append(s.Tests, "tool-test")
	}
	if slices.ContainsFunc(sealed.plan.FlowTests, func(t store.FlowTest) bool { return !has(flows, t.ID) }) {
		s.Tests = append(s.Tests, "flow-test")
	}
	if sealed.plan.Stress.Mode != "" && !sealed.StressResult().Exists() {
		s.Tests = append(s.Tests, "stress")
	}
	return cmp.Or(errTools, errFlows)
}

func has(saved *store.Results, id string) bool {
	return saved != nil && slices.ContainsFunc(saved.Results, func(r store.Result) bool { return r.ID == id })
}
