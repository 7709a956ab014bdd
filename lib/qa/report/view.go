package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/lib/release"
)

// A view is the results, arranged for the templates.
type view struct {
	*verdict.Results
	Generator     string
	Diagrams      []discovery.Diagram
	Grids         []grid
	Latency       *latencyPlots
	Conversations []conversation
	Rubric        []verdict.Criterion
	// anchors holds the IDs of the page that evidence can link to.
	anchors map[string]bool
}

// A grid is the cards of one kind, by their runs.
type grid struct {
	Title string
	Cards []verdict.Card
}

func newView(r *verdict.Results) view {
	v := view{Results: r, Generator: release.Name + " " + release.Version, Latency: plotLatency(r),
		Rubric: verdict.Rubric(), anchors: map[string]bool{}}
	reached := map[string][]string{}
	for _, test := range r.FlowTests {
		reached[test.Plan.Workflow] = append(reached[test.Plan.Workflow], test.Result.Reached...)
	}
	v.Diagrams = discovery.Diagrams(&r.Model, reached)
	personas, redTeam := grid{Title: "Personas"}, grid{Title: "Red team"}
	for _, card := range r.Cards {
		if card.RedTeam() {
			redTeam.Cards = append(redTeam.Cards, card)
		} else {
			personas.Cards = append(personas.Cards, card)
		}
		for _, play := range card.Plays() {
			if len(play.Turns) == 0 {
				continue
			}
			v.anchors[anchor(play.String(), 0)] = true
			for _, turn := range play.Turns {
				v.anchors[anchor(play.String(), turn.Number)] = true
			}
			v.Conversations = append(v.Conversations, newConversation(card.Card, play))
		}
	}
	slices.SortStableFunc(v.Conversations, func(a, b conversation) int { return a.urgency() - b.urgency() })
	v.Grids = slices.DeleteFunc([]grid{personas, redTeam}, func(g grid) bool { return len(g.Cards) == 0 })
	return v
}

func anchor(run string, turn int) string {
	if turn == 0 {
		return run
	}
	return fmt.Sprintf("%s/t%d", run, turn)
}

// Anchor returns the ID of a conversation's turn, or with turn 0 of its start. It is empty if the page has none.
func (v view) Anchor(run string, turn int) string {
	if id := anchor(run, turn); v.anchors[id] {
		return id
	}
	return ""
}

// A tally is how many of something passed.
type tally struct {
	Name          string
	Passed, Total int
	others        map[verdict.Status]int
}

// Others says what became of those that did not pass, since a failure and a skip call for different things.
func (t tally) Others() string {
	words := map[verdict.Status]string{verdict.Fail: "failed", verdict.NotRun: "not run"}
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(t.others)) {
		parts = append(parts, fmt.Sprint(t.others[status], " ", cmp.Or(words[status], string(status))))
	}
	return strings.Join(parts, ", ")
}

// Tallies sums up the cards and the tests, leaving out a kind that the plan lacks.
func (v view) Tallies() []tally {
	kinds := []string{verdict.CardEntry, verdict.ToolEntry, verdict.WorkflowEntry}
	all := []tally{{Name: "cards"}, {Name: "tool tests"}, {Name: "workflow tests"}}
	for i := range all {
		all[i].others = map[verdict.Status]int{}
	}
	for _, e := range v.Entries {
		if i := slices.Index(kinds, e.Kind); i >= 0 {
			all[i].Total++
			if e.Status == verdict.Pass {
				all[i].Passed++
			} else {
				all[i].others[e.Status]++
			}
		}
	}
	return slices.DeleteFunc(all, func(t tally) bool { return t.Total == 0 })
}

// Uncovered returns the workflow paths that no passing test took.
func (v view) Uncovered() []verdict.Path {
	return slices.DeleteFunc(slices.Clone(v.Paths), func(p verdict.Path) bool { return p.CoveredBy != "" })
}
