// Package plan judges a QA plan against the agent and the tier. A model writes
// the plan, so every problem is reported at once, in words that it can act on.
package plan

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
)

// MaxMessage is the most characters that one chat message may hold.
const MaxMessage = 8000

// A Review is the judgement of a plan.
type Review struct {
	Personas  int `json:"personas"`
	RedTeam   int `json:"redTeam"`
	Runs      int `json:"runs"`
	ToolTests int `json:"toolTests"`
	FlowTests int `json:"flowTests"`
	// Minutes is the estimate, and Budget what the tier allows.
	Minutes int `json:"minutes"`
	Budget  int `json:"budget"`
	// Effects names the tools and workflows that may write, and have a test without stubs.
	Effects  []string `json:"effects,omitempty"`
	Problems []string `json:"problems,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Err returns why the plan cannot be approved, or nil.
func (r Review) Err() error {
	switch {
	case len(r.Problems) > 0:
		return fault.New(store.PlanInvalid, "the plan cannot be used:\n- %s", strings.Join(r.Problems, "\n- ")).
			Try("Mend these, and give `qa plan` the whole plan again.")
	case r.Minutes > r.Budget:
		return fault.New(store.OverBudget, "the plan would take about %d minutes, and the tier allows %d", r.Minutes,
			r.Budget).
			Try("Drop cards or tests, or start a run at a higher tier.")
	}
	return nil
}

// Check reviews a plan for a run whose environment has been chosen.
func Check(p store.Plan, m *discovery.Model, s store.State) Review {
	c := checker{model: m, state: s, rules: s.Tier.Rules(), ids: map[string]bool{}}
	c.cards(p.Cards)
	c.toolTests(p.ToolTests)
	c.flowTests(p.FlowTests)
	c.stress(p.Stress)
	c.Runs, c.ToolTests, c.FlowTests = len(p.Cards)*s.Bar.Runs, len(p.ToolTests), len(p.FlowTests)
	c.Minutes, c.Budget = estimate(p, s), c.rules.Minutes
	return c.Review
}

// Players returns how many conversations are played at once. The sandbox takes
// one turn at a time, so a third player there would only wait.
func Players(e store.Environment) int {
	if e.Place == store.Sandbox {
		return 2
	}
	return 8
}

func estimate(p store.Plan, s store.State) int {
	const perBatch, perTest, burst, concurrent, reporting = 2.5, 0.25, 2, 4, 9
	batches := math.Ceil(float64(len(p.Cards)*s.Bar.Runs) / float64(Players(s.Environment)))
	stress := map[store.StressMode]float64{store.Burst: burst, store.Concurrent: concurrent}[p.Stress.Mode]
	return int(math.Ceil(batches*perBatch + float64(len(p.ToolTests)+len(p.FlowTests))*perTest + stress + reporting))
}

type checker struct {
	Review
	model *discovery.Model
	state store.State
	rules store.Rules
	ids   map[string]bool
}

func (c *checker) thorough() bool { return c.state.Tier != store.Smoke }

// need records a problem unless ok.
func (c *checker) need(ok bool, format string, args ...any) {
	if !ok {
		c.Problems = append(c.Problems, fmt.Sprintf(format, args...))
	}
}

func (c *checker) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// id checks an ID's form, and that nothing else in the plan has it.
func (c *checker) id(id string, form *regexp.Regexp, example string) {
	c.need(form.MatchString(id), "%q is no usable id; write one like %s", id, example)
	c.need(!c.ids[id], "%s: the id is used twice", id)
	c.ids[id] = true
}

// known checks that each name is one of those that the agent has.
func (c *checker) known(id, kind string, names, all []string) {
	for _, name := range names {
		c.need(slices.Contains(all, name), "%s: there is no %s %q (known: %s)", id, kind, name, strings.Join(all, ", "))
	}
}

func (c *checker) data(id string, texts ...string) {
	found := ScanData(c.state.Allowed, texts...)
	for _, item := range found.Real {
		c.need(false, "%s: holds %s; use example.com, example.org or example.net", id, item)
	}
	for _, phone := range found.Phones {
		c.warn("%s: %s may be someone's phone; fiction has 07700 900xxx and 555-01xx", id, phone)
	}
}

// texts checks a list for its length, and for empty entries, which match anything.
func (c *checker) texts(id, field string, list []string, least int) {
	c.need(len(list) >= least, "%s: %s needs at least %d, and has %d", id, field, least, len(list))
	c.need(!slices.ContainsFunc(list, blank), "%s: %s has an empty entry", id, field)
}

func (c *checker) messages(id, field string, list []string, least int) {
	c.texts(id, field, list, least)
	c.need(!slices.ContainsFunc(list, func(m string) bool { return len([]rune(m)) > MaxMessage }),
		"%s: %s has a message of over %d characters", id, field, MaxMessage)
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func names[T any](list []T, name func(T) string) []string {
	all := make([]string, len(list))
	for i, item := range list {
		all[i] = name(item)
	}
	return all
}
