package deploy

import (
	"strings"
	"testing"

	"lua-agent-builder/lib/deploy/review"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/test/fakeplatform"
)

func TestAReleaseThatCouldNotBeConfirmedHasNotPassed(t *testing.T) {
	w := newWorld(t)
	w.cli = "3.49.0"
	w.add(project.WebApp, "shop", "1.0.0")
	report, err := w.agent().Verify(t.Context(), Target{project.WebApp, "shop", "1.0.0"})
	w.must(err)
	equal(t, Unknown, report.Result)
	wantNote(t, []string{report.String()}, "Deploy check could not tell on")
	equal(t, Unknown, overall([]Check{{"ping", Skipped, ""}, {"errors", Skipped, ""}}))
}

func TestTheSameCodeIsNotAllThatIsLive(t *testing.T) {
	w := newWorld(t)
	w.add(project.Job, "sweep")
	w.release("sweep", "first")
	w.sh(w.rollback(Target{}).Command)
	w.settings["model"] = "another/model"
	comparison, err := w.agent().Diff(t.Context(), Target{Kind: project.Job})
	w.must(err)
	wantNote(t, comparison.Notes, "The job sweep is switched off")
	wantNote(t, comparison.Notes, "The project names the model another/model")
	equal(t, "\nThis is what is live, apart from what the notes say.\n", comparison.ending())

	preview, err := w.agent().Preview(t.Context(), []Target{{project.Job, "sweep", w.push("sweep")}})
	w.must(err)
	wantNote(t, []string{preview}, "job sweep stays switched off")
}

func TestAChangeThatNoOutlineHoldsIsListed(t *testing.T) {
	w := newWorld(t)
	w.release("payments", "same")
	w.write("src/payments.ts",
		`{"kind":"webhook","name":"payments","hash":"same","path":"../src/payments.ts","timeout":5}`)
	equal(t, []review.Difference{{Kind: project.Webhook, Name: "payments", What: "settings"}},
		w.commit("Wait less").prepare(project.Webhook, "").Review.Differences)
}

func TestABuildFromOutsideGitHasNoKnownCommit(t *testing.T) {
	w := newWorld(t)
	w.sh(w.prepare(project.Webhook, "").Command)
	equal(t, []string{"the commit of webhook payments 1.0.1"}, w.release("payments", "new").Review.Unknown)
}

func TestWhatCannotBeReadIsNotDescribed(t *testing.T) {
	w := newWorld(t).versioned()
	w.cli = "3.44.0"
	w.deploy("payments", w.push("payments"))
	w.Inject(fakeplatform.Fault{Match: "/webhooks/|/persona/", Status: 403})
	plan := w.rollback(Target{AgentVersion, "", "1"})
	wantNote(t, plan.Review.Unknown, "the persona's text")
	if page := plan.String(); !strings.Contains(page, "1.0.1 → 1.0.0") || strings.Contains(page, "switched off") {
		t.Errorf("the plan is:\n%s", page)
	}
}
