package deploy

import (
	"maps"
	"os"
	"slices"
	"testing"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa"
	"lua-agent-builder/test/fakeplatform"
)

func TestPrepareNamesTheVariablesThatProductionLacks(t *testing.T) {
	w := newWorld(t)
	w.Edit(func(a *fakeplatform.Agent) { a.Env = map[string]string{"REGION": "canary"} })
	w.edit("payments", "env('PAY_KEY') + process.env.REGION")
	noQA := Check{"qa", Unknown, "this project has no QA run"}
	equal(t, []Check{{"variables", Warning, "production lacks PAY_KEY, which is read by the webhook payments"}, noQA},
		w.prepare(project.Webhook, "").Checks[:2])

	w.Inject(fakeplatform.Fault{Match: "/env$", Status: 403})
	equal(t, Unknown, w.prepare(project.Webhook, "").Checks[0].Result)
}

func TestAReleaseSuiteThatHasNotPassedStopsAllButARollback(t *testing.T) {
	w := newWorld(t)
	w.release("greeter", "new")
	w.write("qa/s.yaml", "version: 1\ntools: [{name: greet, input: {}}]\n")
	w.write("other/"+project.ConfigFile, "agent: {agentId: other}")
	for settings, cause := range map[string]string{
		`{"version": 1, "release": {"suites": ["other/s.yaml", "qa/s.yaml"]}}`: "staged: " +
			"the release suite qa/s.yaml has not passed",
		`{"version": 1, "release": {"suites": ["qa/gone.yaml"]}}`: "qa/gone.yaml cannot be checked",
		`{"version": 1, "release": `:                              "lua-builder.json",
	} {
		w.write("lua-builder.json", settings)
		w.commit("Require a suite").calls = nil
		_, err := w.agent().Prepare(t.Context(), Target{Kind: project.Webhook}, "")
		refusedFor(t, err, cause)
		equal(t, nil, w.calls)
		equal(t, deployLine(project.Skill, "greeter", "1.0.0"), w.rollback(Target{}).Command)
	}
}

func TestAnUncommittedChangeToSharedCodeStopsARelease(t *testing.T) {
	w := newWorld(t)
	top := w.dir
	w.must(os.RemoveAll(top))
	w.write("common/price.ts", "")
	w.write("notes.md", "")
	w.dir += "/shop"
	w.source(project.Skill, "greeter", "import '../../common/price'")
	w.save()
	w.git("init", "-q", top)
	w.git("add", top)
	w.git("commit", "-qm", "Start")
	w.write("../notes.md", "edited")
	w.sh(w.prepare(project.Skill, "").Command)

	w.write("../common/price.ts", "edited")
	_, err := w.agent().Prepare(t.Context(), Target{Kind: project.Skill}, "")
	refusedFor(t, err, "uncommitted changes (../common/price.ts)")

	w.git("commit", "-qam", "Raise prices")
	w.edit("greeter", "import '../../common/price' // edited")
	comparison, err := w.agent().Diff(t.Context(), Target{Kind: project.Skill})
	w.must(err)
	equal(t, []string{"../common/price.ts", "src/greeter.ts"}, comparison.Review.Files)
	equal(t, "Raise prices", comparison.Review.Commits[0].Subject)
	files, err := (repository{dir: w.dir, environ: w.environ}).filesAt(t.Context(), "HEAD", nil)
	w.must(err)
	equal(t, []string{project.ConfigFile, "src/greeter.ts"}, slices.Sorted(maps.Keys(files)))
}

func TestAQAVerdictPassesOnlyForThisCode(t *testing.T) {
	const lead = "the newest QA run, r1, has the verdict V, and was for "
	for tested, want := range map[qa.Tested]Check{
		{Passed: true, Code: qa.SameCode}:    {"qa", Passed, lead + "this code"},
		{Passed: false, Code: qa.SameCode}:   {"qa", Warning, lead + "this code"},
		{Passed: true, Code: qa.OtherCode}:   {"qa", Warning, lead + "other code"},
		{Passed: true, Code: qa.UnknownCode}: {"qa", Unknown, lead + "code that is not known"},
	} {
		tested.Run, tested.Verdict = "r1", "V"
		equal(t, want, qaFinding(&tested, nil))
	}
}
