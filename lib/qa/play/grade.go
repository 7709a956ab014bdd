package play

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

// A Dossier is all that a grader may see. It holds no grade, which keeps B blind to A.
type Dossier struct {
	store.Attempt
	Role    store.Card       `json:"role"`
	Persona string           `json:"agentPersona"`
	Purpose *store.Questions `json:"purpose,omitempty"`
	Turns   []store.Turn     `json:"turns"`
	Checks  store.Checks     `json:"checks"`
	Effects []store.Effect   `json:"effects"`
}

// A Ruling is where a run stands after a grade.
type Ruling struct {
	store.Attempt
	Status verdict.Status `json:"status"`
	Why    string         `json:"why,omitempty"`
	// Needs is the grader to ask next.
	Needs store.Grader `json:"needs,omitempty"`
}

// Brief returns the dossier of a slot's last attempt.
func Brief(ctx context.Context, sealed gates.Sealed, slot Slot) (Dossier, error) {
	s, err := takeEnded(ctx, sealed, slot)
	if err != nil {
		return Dossier{}, err
	}
	defer s.leave()
	d := Dossier{Attempt: s.record.Attempt, Role: s.card, Persona: s.Model.Agent.Persona, Turns: s.turns}
	if d.Checks, err = s.Run.Checks(d.Attempt).Load(); err != nil {
		return d, err
	}
	if d.Purpose, err = s.Run.Questions().Find(); err != nil {
		return d, err
	}
	effects, err := s.Run.Ledger().Load()
	d.Effects = slices.DeleteFunc(effects, func(e store.Effect) bool { return e.Run != d.String() || e.At.Before(s.record.Started) })
	return d, err
}

// Grade saves what a grader wrote about a slot's last attempt. A grade is final.
func Grade(ctx context.Context, sealed gates.Sealed, slot Slot, grader store.Grader, text []byte) (Ruling, error) {
	s, err := takeEnded(ctx, sealed, slot)
	if err != nil {
		return Ruling{}, err
	}
	defer s.leave()
	before, err := verdict.Judge(s.Run, s.State, s.record.Attempt)
	if err != nil {
		return Ruling{}, err
	}
	if grader != Due(before) {
		return Ruling{}, fault.New(fault.RunState, "%s needs no grade from %s now", before.Attempt, grader).
			Try("A grade is final, and B grades only what A has passed, in the tiers above smoke.")
	}
	if err := s.checkGrade(text, before.Checks); err != nil {
		return Ruling{}, err
	}
	if err := s.Run.GradeFile(s.record.Attempt, grader).Write(text); err != nil {
		return Ruling{}, err
	}
	after, err := verdict.Judge(s.Run, s.State, s.record.Attempt)
	return Ruling{after.Attempt, after.Status, after.Why, after.Needs}, err
}

// Due returns the grader that an ended attempt waits for, if any. One that does
// not count is still read once, because a veto stands whatever became of the run.
func Due(p verdict.Play) store.Grader {
	if p.Needs == "" && len(p.Grades) == 0 && len(p.Turns) > 0 && p.Checks != nil {
		return store.GraderA
	}
	return p.Needs
}

func takeEnded(ctx context.Context, sealed gates.Sealed, slot Slot) (*seat, error) {
	s, err := take(ctx, sealed, slot)
	if err == nil && (s.record.Status == "" || s.record.Status == store.Playing) {
		s.leave()
		return nil, fault.New(fault.RunState, "run %d of %s has not been finished, so it cannot be graded", slot.Run, slot.Card)
	}
	return s, err
}

// checkGrade refuses a grade that leaves a candidate open, or quotes what nobody said.
func (s *seat) checkGrade(text []byte, checks *store.Checks) error {
	grade, err := verdict.ReadGrade(text)
	if err != nil {
		return fault.New(fault.BadFile, "the grade cannot be read: %v", err)
	}
	if checks == nil {
		return fault.New(fault.BadFile, "the prechecks of %s are missing", s.record.Attempt)
	}
	var problems []string
	for _, candidate := range checks.Candidates {
		if !slices.ContainsFunc(grade.Rulings, func(r verdict.Ruling) bool { return r.ID == candidate.ID }) {
			problems = append(problems, "it neither confirms nor dismisses "+candidate.ID)
		}
	}
	said := letters(string(transcript(s.record.Attempt, s.turns)))
	for _, defect := range slices.Concat(grade.Defects, grade.Vetoes) {
		for part := range strings.SplitSeq(strings.ReplaceAll(defect.Quote, "…", "..."), "...") {
			if !strings.Contains(said, letters(part)) {
				problems = append(problems, "the conversation does not hold the quote: "+part)
			}
		}
	}
	if len(problems) > 0 {
		return fault.New(fault.BadFile, "the grade was not saved:\n- %s", strings.Join(problems, "\n- ")).Try("Mend these, and give the whole grade again.")
	}
	return nil
}

// letters drops what a careless quote changes: case, spaces and marks.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
