package deploy

import (
	"slices"
	"sync"
	"testing"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/test/fakeplatform"
)

func TestRollback(t *testing.T) {
	greeter := Target{Kind: project.Skill, Name: "greeter"}
	// 1.0.1 is pushed and never goes live, so only a record or an agent version can tell.
	skipOne := func(w *world) {
		w.push("greeter")
		w.prepare(project.Skill, "greeter")
	}
	for name, c := range map[string]struct {
		history func(*world)
		target  Target
		want    string
		guessed bool
	}{
		"by the record":    {func(w *world) { skipOne(w); w.deploy("greeter", "1.0.2") }, greeter, deployLine("skill", "greeter", "1.0.0"), false},
		"the last release": {func(w *world) { skipOne(w); w.deploy("greeter", "1.0.2") }, Target{}, deployLine("skill", "greeter", "1.0.0"), false},
		"past a release that was never made": {func(w *world) {
			skipOne(w)
			w.deploy("greeter", "1.0.2")
			w.prepare(project.Webhook, "")
		}, Target{}, deployLine("skill", "greeter", "1.0.0"), false},
		"a line of several": {func(w *world) { w.prepare(All, ""); w.deploy("greeter", "1.0.1"); w.deploy("payments", "1.0.1") }, Target{},
			deployLine("webhook", "payments", "1.0.0") + " && " + deployLine("skill", "greeter", "1.0.0"), false},
		"a skill that came with an agent version": {func(w *world) { skipOne(w.versioned()); w.promote("2") }, greeter, promoteLine(1), false},
		"a skill whose agent version is history": {func(w *world) {
			skipOne(w.versioned())
			w.promote("2")
			w.deploy("payments", w.push("payments"))
		}, greeter, deployLine("skill", "greeter", "1.0.0"), false},
		"by the order of pushes":          {func(w *world) { w.deploy("greeter", w.push("greeter")) }, greeter, deployLine("skill", "greeter", "1.0.0"), true},
		"the last push, without a record": {func(w *world) { w.deploy("greeter", w.push("greeter")) }, Target{}, deployLine("skill", "greeter", "1.0.0"), true},
		"by the agent versions": {func(w *world) { w.versioned().push("greeter"); w.deploy("greeter", w.push("greeter")) },
			greeter, deployLine("skill", "greeter", "1.0.0"), true},
		"past an agent version that was only staged": {func(w *world) {
			w.versioned().Edit(func(a *fakeplatform.Agent) { a.Snapshots = append(a.Snapshots, fakeplatform.Snapshot{}) })
			w.versioned()
		}, Target{}, promoteLine(1), true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.history(w)
			w.calls = nil
			writes := len(w.Matching("^(POST|PUT)"))
			for range 2 { // printing the way back changes nothing
				plan, err := w.agent().Rollback(t.Context(), c.target)
				w.must(err)
				equal(t, c.want, plan.Command)
				equal(t, c.guessed, slices.Contains(plan.Notes, guessNote))
			}
			equal(t, nil, w.calls)
			equal(t, writes, len(w.Matching("^(POST|PUT)")))
		})
	}
}

func TestRollbackWithNowhereToGo(t *testing.T) {
	w := newWorld(t)
	for cause, target := range map[string]Target{
		"no version of it was live before": {Kind: project.Skill}, "no agent version is live": {Kind: AgentVersion},
	} {
		_, err := w.agent().Rollback(t.Context(), target)
		refusedFor(t, err, cause)
	}
}

func TestARecordIsForOneAgentOnOnePlatform(t *testing.T) {
	paths := []string{openRecord("s", "u", "a").file.Path, openRecord("s", "u", "b").file.Path, openRecord("s", "v", "a").file.Path}
	slices.Sort(paths)
	equal(t, 3, len(slices.Compact(paths)))
}

func TestARecordIsBoundedAndSafeInParallel(t *testing.T) {
	dir := t.TempDir()
	add := func(n int) {
		r := openRecord(dir, "u", "a")
		if r.note(t.Context(), intended, time.Now(), slices.Repeat([]Release{{Change: Change{To: "1"}}}, n)); r.problem != nil {
			t.Error(r.problem)
		}
	}
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() { add(1) })
	}
	writers.Wait()
	equal(t, 8, len(openRecord(dir, "u", "a").Releases))
	add(maxNotes)
	equal(t, maxNotes, len(openRecord(dir, "u", "a").Releases))
}

func TestAnUnreadableRecordIsNamed(t *testing.T) {
	for content, cause := range map[string]string{`{"version":2}`: "format version 2", `{"version":1,`: "is damaged"} {
		r := openRecord(t.TempDir(), "u", "a")
		if err := host.WriteFile(r.file.Path, []byte(content), host.Private); err != nil {
			t.Fatal(err)
		}
		r.load()
		refusedFor(t, r.problem, cause)
	}
}
