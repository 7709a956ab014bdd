package bench

import (
	"fmt"
	"testing"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/qarun"
)

func BenchmarkQAReport(b *testing.B) {
	sized := func(scale int) subject {
		run := qarun.New(b, store.ProductionReady, scale)
		rules := store.ProductionReady.Rules()
		// Each card fails once, so that the failures and clusters grow with the run.
		files, err := run.PlanFiles()
		run.Must(err)
		plan, err := files.Plan()
		run.Must(err)
		for _, card := range plan.Cards {
			run.Grade(qarun.First(card.ID, 1), store.GraderB, `{"verdict": "FAIL", "defects": [{"criterion": "C2", "turn": 3, "quote": "the courier"}]}`)
		}
		p := process{argv: []string{inRepo(b, "libexec/lua-builder"), "qa", "report"}, dir: run.Project, env: run.Environ, want: "Production ready: YES"}
		return p.named(b, fmt.Sprintf("a run of %d conversations", len(plan.Cards)*rules.Bars[0].Runs))
	}
	t := measure(b, 11, sized(1), sized(10))
	report(b, t[1], t[0], atMost(12))
}
