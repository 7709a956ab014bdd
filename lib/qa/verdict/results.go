// Package verdict judges: it prechecks a conversation, reads its grades, and
// turns the files of a QA run into its results.
//
// Nothing is taken over from an earlier aggregation or from a model's own
// sums. Work that was not played, not graded or not measured is never a pass:
// it is a blocker that says what is missing.
package verdict

import (
	"cmp"
	"slices"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// Results is all that is known of a run.
type Results struct {
	Run    string `json:"run"`
	Status Status `json:"status"`
	// Verdict is the status in the tier's words.
	Verdict      string   `json:"verdict"`
	ReleaseReady bool     `json:"releaseReady"`
	Blockers     []string `json:"blockers"`
	// Caveats limit what the results show, and block nothing.
	Caveats []string `json:"caveats"`

	AgentID     string            `json:"agentId"`
	Tier        store.TierName    `json:"tier"`
	Bar         store.Bar         `json:"bar"`
	Environment store.Environment `json:"environment"`
	Started     time.Time         `json:"started"`
	Seal        string            `json:"seal"`

	Metrics  []Metric  `json:"metrics"`
	Entries  []Entry   `json:"entries"`
	Failures []Failure `json:"failures"`
	Clusters []Cluster `json:"clusters"`

	Cards     []Card                 `json:"cards"`
	ToolTests []Test[store.ToolTest] `json:"toolTests"`
	FlowTests []Test[store.FlowTest] `json:"flowTests"`
	Paths     []Path                 `json:"paths"`
	// StressPlan is empty, and the next four are nil, where there is none.
	StressPlan store.Stress        `json:"stressPlan,omitzero"`
	Stress     *store.StressResult `json:"stress,omitempty"`
	LogScan    *store.LogScan      `json:"logScan,omitempty"`
	Questions  *store.Questions    `json:"questions,omitempty"`
	Cleanup    *store.Cleanup      `json:"cleanup,omitempty"`
	Ledger     []store.Effect      `json:"ledger"`
	Model      discovery.Model     `json:"model"`
}

// Aggregate applies the pass rules to a run, finished or not.
func Aggregate(run *store.Run) (*Results, error) {
	analysis, err := run.Analysis().Find()
	if err != nil {
		return nil, err
	}
	return AggregateWith(run, analysis)
}

// AggregateWith is Aggregate with an analysis, or none, in place of the saved one.
func AggregateWith(run *store.Run, analysis *store.Analysis) (*Results, error) {
	state, err := run.State()
	if err != nil {
		return nil, err
	}
	r := &Results{
		Run: run.ID, AgentID: state.AgentID, Tier: state.Tier, Bar: state.Bar,
		Environment: state.Environment, Started: state.Created, Seal: state.Seal,
	}
	if err := r.load(run, state); err != nil {
		return nil, err
	}
	r.Paths = r.coverPaths()
	r.Metrics = r.measure(state.Targets)
	r.Entries = r.listEntries()
	r.Failures = r.findFailures()
	r.Blockers, r.Caveats = r.findBlockers(), r.findCaveats(state.Memory.Status)
	r.conclude()
	r.Clusters, err = cluster(analysis, r.Failures, r.knownRuns())
	return r, err
}

// load reads the plan, and what has been done of it.
func (r *Results) load(run *store.Run, state store.State) error {
	if _, approved := state.Stamped(store.PlanGate); !approved {
		return fault.New(store.GateOrder, "run %s has no approved plan, so it has no results", run.ID).
			Try("Pass the plan gate, and play the run.")
	}
	files, err := run.PlanFiles()
	if err != nil {
		return err
	}
	if files.Seal() != state.Seal { // or deleting a failed card would pass the run
		return fault.New(store.PlanChanged, "the plan of run %s was edited after its approval", run.ID).
			Try("Undo the edit, or approve the new plan and play it.")
	}
	plan, err := files.Plan()
	if err != nil {
		return err
	}
	for _, planned := range plan.Cards {
		card, err := judgeCard(run, state, planned)
		if err != nil {
			return err
		}
		r.Cards = append(r.Cards, card)
	}
	var errs [8]error
	r.StressPlan = plan.Stress
	r.Model, errs[0] = store.Decode[discovery.Model](store.FlowModelFile, files[store.FlowModelFile])
	r.ToolTests, errs[1] = judgeTests(plan.ToolTests, run.ToolResults(), func(t store.ToolTest) string { return t.ID })
	r.FlowTests, errs[2] = judgeTests(plan.FlowTests, run.FlowResults(), func(t store.FlowTest) string { return t.ID })
	r.Stress, errs[3] = run.StressResult().Find()
	r.LogScan, errs[4] = run.LogScan().Find()
	r.Questions, errs[5] = run.Questions().Find()
	r.Cleanup, errs[6] = run.Cleanup().Find()
	r.Ledger, errs[7] = run.Ledger().Load()
	return cmp.Or(errs[:]...)
}

// Plays returns every attempt at every card.
func (r *Results) Plays() []Play {
	var plays []Play
	for _, card := range r.Cards {
		plays = append(plays, card.Plays()...)
	}
	return plays
}

// validPlays returns the runs that count.
func (r *Results) validPlays() []Play {
	var plays []Play
	for _, card := range r.Cards {
		plays = append(plays, card.Runs...)
	}
	return slices.DeleteFunc(plays, func(p Play) bool { return !p.counts() })
}

func (r *Results) conclude() {
	switch {
	case slices.ContainsFunc(r.Cards, func(c Card) bool { return c.Status == Fail }):
		r.Status = Fail
	case len(r.Blockers) > 0:
		r.Status = Partial
	default:
		r.Status = Pass
	}
	switch passed := r.Status == Pass; {
	case r.Tier == store.Smoke && passed:
		r.Verdict = "Smoke: no blockers found"
	case r.Tier == store.Smoke:
		r.Verdict = "Smoke: blockers found"
	case r.Tier == store.Medium:
		r.Verdict = "Medium: " + map[Status]string{Pass: "passed", Partial: "passed in part", Fail: "failed"}[r.Status]
	case passed:
		r.Verdict, r.ReleaseReady = "Production ready: YES", true
	default:
		r.Verdict = "Production ready: NO, " + text.Count(len(r.Blockers), "blocker")
	}
}
