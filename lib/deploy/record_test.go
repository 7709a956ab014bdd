package deploy

import (
	"os"
	"testing"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/test/fakeplatform"
)

// The fixture is what release 0.1.0 wrote for: prepare agent-version, a promote, verify and rollback.
func TestARecordOfTheFirstReleaseOpensWhole(t *testing.T) {
	w := newWorld(t)
	stored, err := os.ReadFile("testdata/record-0.1.0.json")
	w.must(err)
	r := w.agent().record
	w.must(host.WriteFile(r.file.Path, stored, host.Private))
	r.update(t.Context(), func(*notes) {})
	w.must(r.problem)
	rewritten, err := os.ReadFile(r.file.Path)
	w.must(err)
	equal(t, string(stored), string(rewritten))

	// Without the record, the way back would be a guess.
	w.push("greeter")
	w.Edit(func(a *fakeplatform.Agent) {
		a.Find(fakeplatform.Skills, "greeter").Live = "1.0.1"
		a.SnapshotLive("first")
	})
	plan, err := w.agent().Rollback(t.Context(), Target{Kind: project.Skill})
	w.must(err)
	equal(t, deployLine(project.Skill, "greeter", "1.0.0"), plan.Command)
	equal(t, []string{}, plan.Notes)
}
