package verdict

import (
	"fmt"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// findBlockers lists what stands between the run and a pass, each cause once.
func (r *Results) findBlockers() []string {
	blockers := []string{}
	add := func(format string, args ...any) { blockers = append(blockers, fmt.Sprintf(format, args...)) }
	if len(r.Cards) == 0 {
		add("The plan has no card")
	}
	stressBlocks := false
	for _, e := range r.Entries {
		if e.Status != Pass {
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
			"The agent's memory was on. All players are one user, so it may have carried facts from one conversation to another.")
	default:
		caveats = append(caveats,
			"It is not known whether the agent's memory was on. If it was, it may have carried facts from one conversation to another.")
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
