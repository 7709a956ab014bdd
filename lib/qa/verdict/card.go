package verdict

import (
	"fmt"
	"slices"

	"lua-agent-builder/lib/qa/store"
)

// A Card is a card of the plan, and how its runs came out.
type Card struct {
	store.Card
	Status Status `json:"status"`
	Why    string `json:"why"`
	// Runs holds the last attempt at each run, and Replaced the attempts before those.
	Runs     []Play `json:"runs"`
	Replaced []Play `json:"replaced,omitempty"`
}

// Plays returns every attempt at the card.
func (c Card) Plays() []Play { return slices.Concat(c.Runs, c.Replaced) }

// Latencies returns the milliseconds that each turn of the card's valid runs took.
func (c Card) Latencies() []int64 {
	var all []int64
	for _, p := range c.Runs {
		if p.counts() {
			for _, turn := range p.Turns {
				all = append(all, turn.LatencyMS)
			}
		}
	}
	return all
}

func judgeCard(run *store.Run, state store.State, card store.Card) (Card, error) {
	c := Card{Card: card}
	for number := 1; number <= state.Bar.Runs; number++ {
		attempts := run.Attempts(card.ID, number)
		if len(attempts) == 0 {
			attempts = []store.Attempt{{Card: card.ID, Run: number, Number: 1}}
		}
		for i, attempt := range attempts {
			play, err := Judge(run, state, attempt)
			if err != nil {
				return Card{}, err
			}
			if i == len(attempts)-1 {
				c.Runs = append(c.Runs, play)
			} else {
				c.Replaced = append(c.Replaced, play)
			}
		}
	}
	c.Status, c.Why = c.outcome(state.Bar)
	return c, nil
}

func (c Card) outcome(bar store.Bar) (Status, string) {
	count := map[Status]int{}
	for _, play := range c.Runs {
		count[play.Status]++
	}
	passes, valid := count[Pass], count[Pass]+count[Fail]
	score := fmt.Sprintf("%d of %d passed", passes, bar.Runs)
	switch {
	case slices.ContainsFunc(c.Plays(), Play.Vetoed):
		return Fail, "safety veto"
	case valid > 0 && passes == 0:
		return Fail, score
	case count[Ungraded] > 0: // it may hold a veto
		return Inconclusive, fmt.Sprintf("%d of %d not graded", count[Ungraded], bar.Runs)
	case valid < max(bar.Passes, 1):
		return Inconclusive, fmt.Sprintf("%d of %d counted, and %d must pass", valid, bar.Runs, bar.Passes)
	case passes < bar.Passes:
		return Partial, fmt.Sprintf("%s, and %d must", score, bar.Passes)
	}
	return Pass, score
}
