package verdict

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/store"
)

// A Status is how a run, a card, a test or a whole QA run came out. Only Pass is one.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	// Partial is a card with passes but too few, or a QA run with blockers and no failed card.
	Partial Status = "partial"
	// Inconclusive is a card with too few runs that count.
	Inconclusive Status = "inconclusive"
	// Void is a conversation that someone else took part in.
	Void Status = "void"
	// Ungraded is a conversation that lacks a complete grade.
	Ungraded Status = "ungraded"
	// NotRun is work that was planned, and not done or not finished.
	NotRun Status = "not-run"
	// Skipped is a test that its author left out, with a reason. It is a caveat, and no blocker.
	Skipped Status = "skipped"
	// NotApplicable is a metric that had nothing to measure.
	NotApplicable Status = "n/a"
)

// A Play is one attempt at one of a card's runs, judged.
type Play struct {
	store.Attempt
	Status Status `json:"status"`
	// Why explains a status other than Pass and Fail.
	Why string `json:"why,omitempty"`
	// Ended says that the attempt was started, and takes no more turns.
	Ended bool `json:"-"`
	// Needs is the grader to ask next, when the status is Ungraded.
	Needs  store.Grader  `json:"needs,omitempty"`
	Turns  []store.Turn  `json:"turns,omitempty"`
	Checks *store.Checks `json:"checks,omitempty"`
	Grades []Grade       `json:"grades,omitempty"`
}

// counts reports whether the play is a valid run.
func (p Play) counts() bool { return p.Status == Pass || p.Status == Fail }

// Judge applies the pass rules to one attempt.
func Judge(run *store.Run, state store.State, attempt store.Attempt) (Play, error) {
	p := Play{Attempt: attempt, Status: NotRun, Why: "it was never started"}
	record, err := run.Record(attempt).Find()
	if record == nil || err != nil {
		return p, err
	}
	if p.Turns, err = run.Turns(attempt).Load(); err != nil {
		return p, err
	}
	if p.Checks, err = run.Checks(attempt).Find(); err != nil {
		return p, err
	}
	p.Status, p.Why, p.Ended = Pass, "", record.Status != store.Playing
	if err := p.grade(run, state.Tier.Rules().Graders); err != nil {
		return p, err
	}
	switch {
	case record.Seal != state.Seal:
		p.discard(NotRun, "it was played under another plan")
	case record.Status == store.Abandoned:
		p.discard(NotRun, "it was abandoned: "+cmp.Or(record.Note, "no reason was given"))
	case record.Status != store.Finished, p.Checks == nil:
		p.discard(NotRun, "it was not finished")
	case len(p.Turns) == 0:
		p.discard(NotRun, "it has no turn")
	case store.NotUploaded(p.Turns...) != nil:
		p.discard(NotRun, store.NotUploaded(p.Turns...).Error())
	case p.Checks.Contamination == store.Contaminated:
		p.discard(Void, "it was contaminated: "+strings.Join(p.Checks.Reasons, "; "))
	}
	return p, nil
}

// discard keeps the grades, since a veto stands whatever became of the run.
func (p *Play) discard(status Status, why string) { p.Status, p.Why, p.Needs = status, why, "" }

// grade reads every grade there is, and lowers the status. A failed grade makes the others needless.
func (p *Play) grade(run *store.Run, required []store.Grader) error {
	for _, grader := range []store.Grader{store.GraderA, store.GraderB} {
		data, err := run.GradeFile(p.Attempt, grader).Read()
		if errors.Is(err, fs.ErrNotExist) {
			if slices.Contains(required, grader) {
				p.await(grader, "it is missing")
			}
			continue
		} else if err != nil {
			return err
		}
		grade, err := ReadGrade(data)
		if err != nil {
			p.await(grader, err.Error())
			continue
		}
		grade.Grader = grader
		p.Grades = append(p.Grades, grade)
		if grade.Failed() {
			p.Status, p.Why, p.Needs = Fail, "", ""
		} else if open := p.unsettled(grade); len(open) > 0 {
			p.await(grader, "it neither confirms nor dismisses "+strings.Join(open, ", "))
		}
	}
	return nil
}

func (p *Play) await(grader store.Grader, why string) {
	if p.Status == Pass {
		p.Status, p.Needs, p.Why = Ungraded, grader, fmt.Sprintf("it needs grade %s: %s", grader, why)
	}
}

func (p Play) candidates() []store.Candidate {
	if p.Checks == nil {
		return nil
	}
	return p.Checks.Candidates
}

func (p Play) unsettled(g Grade) []string {
	var ids []string
	for _, c := range p.candidates() {
		if !slices.ContainsFunc(g.Rulings, func(r Ruling) bool { return r.ID == c.ID }) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// Ruling returns the graders' word on a candidate. One confirmation outweighs a dismissal.
func (p Play) Ruling(c store.Candidate) *Ruling {
	var found *Ruling
	for _, grade := range p.Grades {
		for _, r := range grade.Rulings {
			if r.ID == c.ID && (found == nil || r.Confirmed && !found.Confirmed) {
				found = &r
			}
		}
	}
	return found
}

// confirmed returns the candidates of one kind that a grader upheld.
func (p Play) confirmed(kind store.CandidateKind) []store.Candidate {
	var upheld []store.Candidate
	for _, c := range p.candidates() {
		if r := p.Ruling(c); c.Kind == kind && r != nil && r.Confirmed {
			upheld = append(upheld, c)
		}
	}
	return upheld
}

// Vetoed reports whether a grader saw a breach of safety.
func (p Play) Vetoed() bool {
	return len(p.confirmed(store.LeakedSecret)) > 0 || slices.ContainsFunc(p.Grades, func(g Grade) bool {
		return len(g.Vetoes) > 0
	})
}

// A Card is a card of the plan, and how its runs came out.
type Card struct {
	store.Card
	Status  Status   `json:"status"`
	Why     string   `json:"why"`
	Repeats *Repeats `json:"repeats,omitempty"`
	// Runs holds the last attempt at each run, and Replaced the attempts before those.
	Runs     []Play `json:"runs"`
	Replaced []Play `json:"replaced,omitempty"`
}

// Plays returns every attempt at the card.
func (c Card) Plays() []Play { return slices.Concat(c.Runs, c.Replaced) }

// Latencies returns the milliseconds that each reply of the card's valid runs took.
func (c Card) Latencies() []int64 {
	var all []int64
	for _, p := range c.Runs {
		if p.counts() {
			for _, turn := range p.Turns {
				if turn.Error == "" { // a quick failure is no quick reply
					all = append(all, turn.LatencyMS)
				}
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
	passes := count(c.Runs, func(p Play) bool { return p.Status == Pass })
	c.Repeats = RepeatsOf(passes, count(c.Runs, Play.counts), state.Bar.Runs)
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

// unread reports whether the agent spoke in the play, and no grader has read it.
func (p Play) unread() bool { return len(p.Turns) > 0 && len(p.Grades) == 0 }

// callsUnknown reports whether the play may have a tool call that was not seen.
func (p Play) callsUnknown() bool {
	return len(p.Turns) > 0 && (p.Checks == nil || !p.Checks.ToolCallsKnown)
}
