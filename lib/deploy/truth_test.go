package deploy

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/test/fakeplatform"
)

func wantNote(t *testing.T, notes []string, part string) {
	t.Helper()
	if !slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, part) }) {
		t.Errorf("no note has %q: %q", part, notes)
	}
}

// twoSkills is a versioned agent in Git, on which both skills were released with the code "good".
func twoSkills(t *testing.T) *world {
	w := newWorld(t).versioned()
	w.add(project.Skill, "orders", "1.0.0")
	w.edit("greeter", "good")
	w.edit("orders", "good")
	w.sh(w.commit("Start").prepare(All, "").Command)
	return w
}

func TestABuildThatWasRolledBackNeverRidesAlong(t *testing.T) {
	byHand := func(w *world) {
		w.edit("greeter", "bad")
		w.commit("Break it").deploy("greeter", w.push("greeter"))
		w.deploy("greeter", "1.0.1")
	}
	for name, c := range map[string]struct {
		history  func(*world)
		reverted bool
		carried  []Change
	}{
		"by a promote": {func(w *world) { w.release("greeter", "bad"); w.sh(w.rollback(Target{}).Command) },
			true, []Change{{project.Skill, "greeter", "1.0.1", "1.0.3"}}},
		"by a direct deploy": {func(w *world) { w.release("greeter", "bad"); w.deploy("greeter", "1.0.1") },
			true, []Change{{project.Skill, "greeter", "1.0.1", "1.0.3"}}},
		"all by hand":         {byHand, true, []Change{{project.Skill, "greeter", "1.0.1", "1.0.3"}}},
		"and still committed": {func(w *world) { w.sh(w.release("greeter", "bad").Rollback) }, false, []Change{}},
		"on another machine": {func(w *world) {
			w.sh(w.release("greeter", "bad").Rollback)
			w.environ = w.environ.With("HOME=" + w.TempDir())
		}, false, []Change{}},
	} {
		t.Run(name, func(t *testing.T) {
			w := twoSkills(t)
			if c.history(w); c.reverted {
				w.edit("greeter", "good")
			}
			plan := w.release("orders", "hotfix")
			equal(t, []string{"good", "hotfix"}, []string{w.serving("greeter"), w.serving("orders")})
			equal(t, c.carried, plan.Carried)
			w.sh(plan.Rollback)
			equal(t, []string{"good", "good"}, []string{w.serving("greeter"), w.serving("orders")})
		})
	}
}

func TestAColleaguesStagedSkillIsLeftBehind(t *testing.T) {
	w := twoSkills(t)
	w.Edit(func(a *fakeplatform.Agent) { a.Add(fakeplatform.Skills, "draft", "1.0.0") })
	plan := w.release("orders", "hotfix")
	equal(t, deployLine(project.Skill, "orders", "1.0.2"), plan.Command)
	wantNote(t, plan.Notes, "skill draft 1.0.0 live, which is not in this project")
	_, err := w.agent().Prepare(t.Context(), Target{Kind: AgentVersion}, "")
	equal(t, OtherWork, fault.CodeOf(err))
}

func TestAPromoteIsComparedWithWhatIsLive(t *testing.T) {
	w := newWorld(t).versioned().versioned()
	w.deploy("greeter", w.push("greeter"))
	wantNote(t, []string{w.verify(AgentVersion).String()},
		"warning: it holds 1.0.0 of the skill greeter, and production has 1.0.1")
	preview, err := w.agent().Preview(t.Context(), []Target{{AgentVersion, "", "1"}})
	w.must(err)
	equal(t, []string{"skill greeter: 1.0.1 → 1.0.0"}, changeRows(preview))
}

func TestADraftPersonaDoesNotRideAlong(t *testing.T) {
	for _, cli := range []string{"3.37.0", "3.44.0"} {
		w := newWorld(t).versioned()
		w.cli = cli
		w.Edit(func(a *fakeplatform.Agent) {
			a.Personas = append(a.Personas, fakeplatform.Persona{Text: []byte(`"Draft."`)})
		})
		equal(t, []Change{}, w.release("greeter", "new").Carried)
		w.Edit(func(a *fakeplatform.Agent) { equal(t, 1, a.LivePersona) })
	}
}

func TestAPushDoesNotHideDrift(t *testing.T) {
	w := newWorld(t).commit("Start")
	w.clone().release("payments", "theirs")
	w.push("greeter")
	_, err := w.agent().Prepare(t.Context(), Target{Kind: project.Webhook}, "")
	refusedFor(t, err, "webhook payments is 1.0.0 here and 1.0.1 live")
	wantNote(t, w.commit("Take over their version").prepare(project.Webhook, "").Notes,
		"Nothing proves that the live webhook payments 1.0.1 came from this project")

	w.Edit(func(a *fakeplatform.Agent) { a.Add(fakeplatform.Preprocessors, "spy", "1.0.0").Live = "1.0.0" })
	w.push("greeter")
	_, err = w.agent().Prepare(t.Context(), Target{Kind: project.Skill}, "")
	refusedFor(t, err, "not in this project: preprocessor spy")
}

func TestAheadOnACloneGoesByProof(t *testing.T) {
	states := func(w *world) map[string]State {
		overview, err := w.agent().Ahead(w.Context())
		w.must(err)
		found := map[string]State{}
		for _, p := range overview.Ahead {
			found[p.Name] = p.State
		}
		return found
	}
	w := twoSkills(t)
	equal(t, map[string]State{}, states(w.clone()))
	w.edit("orders", "edited")
	equal(t, map[string]State{"orders": StateEdited}, states(w.commit("Edit").clone()))

	// Without agent versions, Git can prove an edit and nothing else.
	w = newWorld(t).commit("Start")
	w.edit("greeter", "edited")
	equal(t, map[string]State{"greeter": StateEdited, "payments": StateUnknown}, states(w.commit("Edit").clone()))
}

func TestAPinThatIsOlderThanItsAgentVersionProvesNothing(t *testing.T) {
	w := twoSkills(t)
	w.edit("greeter", "by hand")
	w.commit("Edit").deploy("greeter", w.push("greeter"))
	w.edit("greeter", "never released")
	w.release("orders", "new")
	comparison, err := w.clone().agent().Diff(t.Context(), Target{})
	w.must(err)
	equal(t, []Change{{project.Skill, "greeter", "1.0.2", unpushed}}, comparison.Changes)
}

func TestAJobThatIsSwitchedOffIsNotLive(t *testing.T) {
	const on, off = "lua jobs activate --ci --job-name sweep", "lua jobs deactivate --ci --job-name sweep"
	w := newWorld(t)
	w.add(project.Job, "sweep")
	w.release("sweep", "first")
	w.sh(off)
	equal(t, Check{"live", Failed, "job sweep 1.0.0 is deployed, but switched off. To switch it on: " + on},
		w.verify(project.Job).Checks[0])
	w.sh(on)
	equal(t, []string{off, on}, planLines(w.rollback(Target{})))
	w.sh(off)
	equal(t, Check{"live", Passed, "job sweep is disabled"}, w.verify(project.Job).Checks[0])
	equal(t, deployLine(project.Job, "sweep", "1.0.1")+" && "+on, w.release("sweep", "fixed").Command)
}

func TestNoKindIsSkippedWithoutAWord(t *testing.T) {
	for _, versioned := range []bool{false, true} {
		w := newWorld(t)
		w.cli = "3.49.0"
		w.add(project.WebApp, "shop")
		w.add(project.Decision, "triage")
		for kind, name := range map[project.Kind]string{"web-app": "shop", "browser": "surfer", "device": "till",
			"oracle": "delphi"} {
			w.source(kind, name, "")
		}
		if versioned {
			w.versioned()
		}
		plan := w.prepare(All, "")
		for _, label := range []string{"browser surfer", "device till", "oracle delphi"} {
			wantNote(t, plan.Notes, "The "+label+" is left out")
		}
		w.sh(plan.Command)
		equal(t, []string{"1.0.0", "1.0.0"}, []string{w.Live(fakeplatform.WebApps, "shop"),
			w.Live(fakeplatform.Decisions, "triage")})
	}
}

func TestAWebAppIsRolledBackByVersion(t *testing.T) {
	w := newWorld(t)
	w.cli = "3.49.0"
	w.add(project.WebApp, "shop", "1.0.0", "1.0.1")
	back := Target{project.WebApp, "shop", "1.0.0"}
	equal(t, []string{back.line(), ""}, planLines(w.rollback(back)))
	w.versioned().release("shop", "new")
	equal(t, []string{back.line(), deployLine(project.WebApp, "shop", "1.0.2")}, planLines(w.rollback(back)))
	equal(t, deployLine(project.WebApp, "shop", "1.0.1"), w.rollback(Target{Kind: project.WebApp}).Command)
}

func TestTheActiveAgentVersionIsFoundBeyondTheListsCap(t *testing.T) {
	w := newWorld(t)
	for range fakeplatform.ListedSnapshots + 2 {
		w.versioned()
	}
	w.promote("1")
	equal(t, []string{promoteLine(2), promoteLine(1)}, planLines(w.rollback(Target{AgentVersion, "", "2"})))
}

func TestReleasesNeedNoStateFolder(t *testing.T) {
	for name, home := range map[string]func(*world) string{
		"no home": func(*world) string { return "" },
		// A file in its place cannot be written through, even by root.
		"not writable": func(w *world) string { return w.dir + "/" + project.ConfigFile },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t).versioned()
			t.Chdir(w.dir)
			t.Setenv("TMPDIR", t.TempDir())
			w.environ = w.environ.With("HOME=" + home(w))
			wantNote(t, w.release("greeter", "new").Notes, "The record of releases cannot be used")
			equal(t, promoteLine(1), w.rollback(Target{}).Command)
			entries, err := os.ReadDir(w.dir)
			w.must(err)
			equal(t, "[d .git/ d dist-v2/ - lua.skill.yaml d src/]", fmt.Sprint(entries))
		})
	}
}

func TestTwoPreparesAtOncePushOnce(t *testing.T) {
	w := newWorld(t)
	var both sync.WaitGroup
	for _, a := range []*Agent{w.agent(), w.agent()} {
		both.Go(func() {
			if _, err := a.Prepare(t.Context(), Target{Kind: project.Skill}, ""); err != nil {
				t.Error(err)
			}
		})
	}
	both.Wait()
	equal(t, []string{"push greeter"}, w.calls)
}

// A racer is a lua-cli that lets a colleague push just before each of the first snapshots.
type racer struct {
	*world
	pushes int
}

func (r *racer) Run(ctx context.Context, call luaexec.Call) (luaexec.Output, error) {
	if call.Args()[0] == "version" && r.pushes > 0 {
		r.pushes--
		r.edit("greeter", "theirs")
		r.push("greeter")
		r.edit("greeter", "mine")
	}
	return r.world.Run(ctx, call)
}

func TestAPushDuringPrepareIsNotTakenForTheCommittedCode(t *testing.T) {
	w := twoSkills(t)
	w.edit("greeter", "mine")
	prepare := func(pushes int) (Plan, error) {
		a := w.commit("Edit").agent()
		a.lua = &racer{w, pushes}
		return a.Prepare(t.Context(), Target{Kind: project.Skill, Name: "greeter"}, "")
	}
	_, err := prepare(maxSnapshots)
	equal(t, OtherWork, fault.CodeOf(err))
	plan, err := prepare(1)
	w.must(err)
	w.sh(plan.Command)
	equal(t, "mine", w.serving("greeter"))
}

func TestALargeAgentIsReleasedAgainFromANewClone(t *testing.T) {
	w := newWorld(t)
	for i := range 6 {
		w.add(project.Job, fmt.Sprint(strings.Repeat("a-long-name-", 8), i), "1.0.0")
	}
	for range 2 { // as in CI, where lua.skill.yaml is never committed
		runner := w.commit("Edit").clone()
		if plan := runner.prepare(AgentVersion, ""); plan.Command != "" {
			runner.sh(plan.Command)
		}
	}
}

func TestAKindThatCannotBeReadDoesNotStopARollback(t *testing.T) {
	w := twoSkills(t)
	w.release("greeter", "bad")
	w.Inject(fakeplatform.Fault{Match: "/workflows/", Status: 403})
	equal(t, promoteLine(2), w.rollback(Target{}).Command)
}
