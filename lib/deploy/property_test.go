package deploy

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
)

var (
	seeds     = flag.Uint64("seeds", 3, "how many sequences of releases to try")
	realSeeds = flag.Uint64("real-seeds", 1, "how many more to try with the real lua-cli running each line")
)

// A team makes random edits, pushes, releases and rollbacks. The fake platform is the judge of each printed line.
type team struct {
	*world
	random *rand.Rand
	edits  int
}

var teamsPrimitives = []string{"greeter", "orders", "payments", "sweep"}

func TestEveryLineDoesWhatItsPreviewShowedAndIsUndoneByItsRollback(t *testing.T) {
	for seed := range *seeds + *realSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, steps := newWorld(t), 20
			if seed >= *seeds { // a line takes it a second
				need.Unix(t)
				w.realCLI, steps = filepath.Dir(need.Tool(t, "lua")), 6
			}
			w.add(project.Skill, "orders", "1.0.0")
			w.add(project.Job, "sweep")
			if seed%3 != 2 {
				w.versioned()
			}
			m := team{world: w.commit("Start"), random: rand.New(rand.NewPCG(seed, 15))}
			for range steps {
				m.step()
			}
		})
	}
}

func (m *team) step() {
	name := teamsPrimitives[m.random.IntN(len(teamsPrimitives))]
	target := Target{Kind: m.listed(name).Kind, Name: name}
	m.edits++
	code := fmt.Sprint("code", m.edits)
	switch action := m.random.IntN(10); action {
	case 0:
		m.T.Log("push uncommitted code of", name)
		committed := m.sourceOf(name).Hash
		m.edit(name, "junk")
		m.push(name)
		m.edit(name, committed)
	case 1:
		m.T.Log("revert", name)
		m.edit(name, m.serving(name))
		m.commit("Revert")
	case 2, 3, 4, 5:
		m.T.Log("edit", name)
		m.edit(name, code)
		m.commit("Edit")
		if action == 5 {
			target = Target{Kind: []project.Kind{All, AgentVersion}[m.random.IntN(2)]}
		}
		m.T.Log("release", target)
		plan, err := m.agent().Prepare(m.Context(), target, "")
		m.judge(plan, err, true)
	case 6, 7, 8:
		if action != 8 {
			target = Target{}
		}
		m.T.Log("roll back", target)
		plan, err := m.agent().Rollback(m.Context(), target)
		m.judge(plan, err, false)
	case 9:
		m.colleagueReleases(target, code)
	}
}

func (m *team) colleagueReleases(target Target, code string) {
	m.T.Log("a colleague releases", target)
	m.commit("Note the versions")
	colleague := team{world: m.clone(), random: m.random}
	colleague.edit(target.Name, code)
	colleague.commit("A colleague's edit")
	plan, err := colleague.agent().Prepare(m.Context(), target, "")
	colleague.judge(plan, err, true)
	if m.serving(target.Name) == code && m.listed(target.Name).Version != "" {
		_, err := m.agent().Prepare(m.Context(), target, "")
		equal(m.T, Drift, fault.CodeOf(err))
	}
	colleague.commit("Note the versions")
	m.git("checkout", "-q", ".")
	m.git("pull", "-q", "--ff-only", colleague.dir)
	m.load()
}

// state returns each version that is live and each switch, under the start of its row in a preview.
func (m *team) state() map[string]string {
	state := map[string]string{}
	m.Edit(func(a *fakeplatform.Agent) {
		for _, p := range a.Primitives {
			label := strings.TrimSuffix(string(p.Kind), "s") + " " + p.Name
			state[label], state[label+" switch"] = p.Live, map[bool]string{false: Enabled, true: Disabled}[p.Disabled]
		}
	})
	return state
}

// run runs a line, and returns the rows that say what it changed.
func (m *team) run(line string) (rows []string) {
	before := m.state()
	m.T.Log(" ", line)
	m.sh(line)
	for label, to := range m.state() {
		if kind, name, _ := strings.Cut(strings.TrimSuffix(label, " switch"), " "); before[label] != to {
			rows = append(rows, Change{project.Kind(kind), name, before[label], to}.String())
		}
	}
	slices.Sort(rows)
	return rows
}

func changeRows(page string) (rows []string) {
	for row := range strings.Lines(page) {
		if row = strings.TrimSpace(row); strings.Contains(row, "→") && !strings.HasPrefix(row, "agent version") {
			rows = append(rows, row)
		}
	}
	slices.Sort(rows)
	return rows
}

// answering leaves what users can notice: a primitive that is switched off is as one that is not live.
func answering(state map[string]string) map[string]string {
	shown := maps.Clone(state)
	maps.DeleteFunc(shown, func(label, version string) bool {
		return version == "" || state[label+" switch"] != Enabled
	})
	return shown
}

func (m *team) judge(plan Plan, err error, isRelease bool) {
	if code := fault.CodeOf(err); code == OtherWork || code == NoWayBack || code == Drift {
		m.T.Log("  refused:", err)
		return
	}
	if m.must(err); plan.Command == "" {
		return
	}
	before := m.state()
	preview, err := m.agent().Preview(m.Context(), m.targetsOf(plan.Command))
	m.must(err)
	changed := m.run(plan.Command)
	equal(m.T, changed, changeRows(preview))
	equal(m.T, changed, changeRows(join(slices.Concat(plan.Changes, plan.Carried), "\n")))
	for _, c := range slices.Concat(plan.Changes, plan.Carried) {
		if isRelease && c.hasCode() {
			equal(m.T, m.sourceOf(c.Name).Hash, m.serving(c.Name))
		}
	}
	if m.random.IntN(3) == 0 {
		m.run(plan.Rollback)
		equal(m.T, answering(before), answering(m.state()))
	}
	if m.Failed() {
		m.FailNow()
	}
}
