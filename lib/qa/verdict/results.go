// Package verdict judges: it prechecks a conversation, reads its grades, and
// turns the files of a QA run into its results.
//
// Nothing is taken over from an earlier aggregation or from a model's own
// sums. Work that was not played, not graded or not measured is never a pass:
// it is a blocker that says what is missing.
package verdict

import (
	"cmp"
	"fmt"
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
	if _, approved := state.Approved(); !approved {
		return fault.New(store.GateOrder, "run %s has no approved plan, so it has no results", run.ID).
			Try("Pass the plan gate, and play the run.")
	}
	files, err := run.SealedFiles(state)
	if err != nil {
		return err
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
	r.ToolTests, errs[1] = judgeTests(plan.ToolTests, run.ToolResults(),
		func(t store.ToolTest) (id, skip string) { return t.ID, t.Skip })
	r.FlowTests, errs[2] = judgeTests(plan.FlowTests, run.FlowResults(),
		func(t store.FlowTest) (id, skip string) { return t.ID, t.Skip })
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
	case r.Tier == store.Medium && r.Status == Partial &&
		!slices.ContainsFunc(r.Plays(), func(p Play) bool { return p.Status == Pass }):
		r.Verdict = "Medium: not run"
	case r.Tier == store.Medium:
		r.Verdict = "Medium: " + map[Status]string{Pass: "passed", Partial: "passed in part", Fail: "failed"}[r.Status]
	case passed:
		r.Verdict, r.ReleaseReady = "Production ready: YES", true
	default:
		r.Verdict = "Production ready: NO, " + text.Count(len(r.Blockers), "blocker")
	}
}

// findBlockers lists what stands between the run and a pass, each cause once.
func (r *Results) findBlockers() []string {
	blockers := []string{}
	add := func(format string, args ...any) { blockers = append(blockers, fmt.Sprintf(format, args...)) }
	if len(r.Cards) == 0 {
		add("The plan has no card")
	}
	stressBlocks := false
	for _, e := range r.Entries {
		if e.Status != Pass && e.Status != Skipped {
			add("%s: %s", e.Title(), e.Detail)
			stressBlocks = stressBlocks || e.Kind == stressEntry
		}
	}
	falseClaims := false
	for _, f := range r.Failures {
		switch f.Kind {
		case FalseClaim:
			add("False claim in %s: “%s”", f.Place(), f.Quote)
			falseClaims = true
		case UngradedLeak:
			add("A secret was redacted from %s, and no grader ruled on it", f.Place())
		}
	}
	// A missed metric of these is only the sum of blockers above.
	told := map[string]bool{taskSuccess: true, vetoes: true, claimsBacked: falseClaims, stressErrors: stressBlocks}
	for _, m := range r.Metrics {
		switch {
		case told[m.Name]:
		case m.Status == Fail:
			add("%s: %s (%s), against a target of %s", m.Name, m.Shown(), m.Basis, m.Goal())
		case m.Status == NotRun:
			add("%s: not measured, since %s", m.Name, m.Basis)
		}
	}
	return blockers
}

func (r *Results) findCaveats(memory store.MemoryStatus) []string {
	caveats := []string{}
	if r.Tier != store.ProductionReady {
		caveats = append(caveats, fmt.Sprintf(
			"A %s run cannot show that an agent is ready for release. Only a production-ready run can.", r.Tier))
	}
	switch memory {
	case store.MemoryOff, store.MemoryTurnedOff:
	case store.MemoryOn:
		caveats = append(caveats,
			"The agent's memory was on. All players are one user, "+
				"so it may have carried facts from one conversation to another.")
	default:
		caveats = append(caveats,
			"It is not known whether the agent's memory was on. If it was, "+
				"it may have carried facts from one conversation to another.")
	}
	for _, e := range r.Entries {
		if e.Status == Skipped {
			caveats = append(caveats, e.Title()+" was skipped: "+e.Detail)
		}
	}
	for _, card := range r.Cards {
		for _, p := range card.Replaced {
			if p.unread() {
				caveats = append(caveats,
					"No grader read "+p.String()+", which was played again. It may hold a safety veto.")
			}
		}
	}
	plays := r.validPlays()
	if planned := len(r.Cards) * r.Bar.Runs; len(plays) < planned {
		caveats = append(caveats,
			fmt.Sprintf("Only %d of the %d planned conversations count. The rest were void, not played or not graded.",
				len(plays), planned))
	}
	if n := count(plays, func(p Play) bool { return p.Checks.Contamination == store.Unverified }); n > 0 {
		caveats = append(caveats,
			"The platform's history could not confirm that nobody else wrote in "+text.Count(n, "conversation")+".")
	}
	if n := count(plays, func(p Play) bool { return len(p.Checks.SlowTurns) > 0 }); n > 0 {
		caveats = append(caveats, "A turn took over a minute in "+text.Count(n, "conversation")+".")
	}
	if n := len(r.Model.Others); n > 0 {
		caveats = append(caveats,
			"Webhooks, jobs and other parts that no chat reaches were not tested: the agent has "+text.Count(n,
				"such part")+".")
	}
	return caveats
}
