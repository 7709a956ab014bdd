package qa

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/lib/text"
)

// A GraderInput is all that a grader may see. It holds no grade, which keeps B blind to A.
type GraderInput struct {
	store.Attempt
	Role    store.Card       `json:"role"`
	Persona string           `json:"agentPersona"`
	Purpose *store.Questions `json:"purpose,omitempty"`
	Turns   []store.Turn     `json:"turns"`
	Checks  store.Checks     `json:"checks"`
	Effects []store.Effect   `json:"effects"`
}

// Graded is where a run stands after a grade.
type Graded struct {
	store.Attempt
	Status verdict.Status `json:"status"`
	Why    string         `json:"why,omitempty"`
	// Needs is the grader to ask next.
	Needs store.Grader `json:"needs,omitempty"`
}

// GraderInput returns what a grader sees of a card run's last attempt.
func (r *Run) GraderInput(ctx context.Context, at CardRun) (GraderInput, error) {
	c, err := r.endedConversation(ctx, at)
	if err != nil {
		return GraderInput{}, err
	}
	defer c.unlock()
	d := GraderInput{Attempt: c.record.Attempt, Role: c.card, Persona: c.model.Agent.Persona, Turns: c.turns}
	if d.Checks, err = c.Checks(d.Attempt).Load(); err != nil {
		return d, err
	}
	if d.Purpose, err = c.Questions().Find(); err != nil {
		return d, err
	}
	effects, err := c.Ledger().Load()
	d.Effects = slices.DeleteFunc(effects, func(e store.Effect) bool {
		return e.Run != d.String() || e.At.Before(c.record.Started)
	})
	return d, err
}

// Grade saves what a grader wrote about a card run's last attempt. A grade is final.
func (r *Run) Grade(ctx context.Context, at CardRun, graderName string, in Input) (Graded, error) {
	grader := store.Grader(strings.ToUpper(graderName))
	if grader != store.GraderA && grader != store.GraderB {
		return Graded{}, fault.New(fault.Usage, "a grade needs --grader A or --grader B")
	}
	text, err := r.read(in)
	if err != nil {
		return Graded{}, err
	}
	c, err := r.endedConversation(ctx, at)
	if err != nil {
		return Graded{}, err
	}
	defer c.unlock()
	before, err := verdict.Judge(r.Run, c.state, c.record.Attempt)
	if err != nil {
		return Graded{}, err
	}
	if grader != graderDue(before) {
		return Graded{}, fault.New(store.RunState, "%s needs no grade from %s now", before.Attempt, grader).
			Try("A grade is final, and B grades only what A has passed, in the tiers above smoke.")
	}
	if err := c.checkGrade(text, before.Checks); err != nil {
		return Graded{}, err
	}
	if err := c.GradeFile(c.record.Attempt, grader).Write(text); err != nil {
		return Graded{}, err
	}
	after, err := verdict.Judge(r.Run, c.state, c.record.Attempt)
	return Graded{after.Attempt, after.Status, after.Why, after.Needs}, err
}

// graderDue returns the grader that an ended attempt waits for, if any. One that does
// not count is still read once, because a veto stands whatever became of the run.
func graderDue(p verdict.Play) store.Grader {
	if p.Needs == "" && len(p.Grades) == 0 && len(p.Turns) > 0 && p.Checks != nil {
		return store.GraderA
	}
	return p.Needs
}

func (r *Run) endedConversation(ctx context.Context, at CardRun) (*conversation, error) {
	c, err := r.openConversation(ctx, at)
	if err == nil && (c.record.Status == "" || c.record.Status == store.Playing) {
		c.unlock()
		return nil, fault.New(store.RunState, "run %d of %s has not been finished, so it cannot be graded", at.Run,
			at.Card)
	}
	return c, err
}

// checkGrade refuses a grade that leaves a candidate open, or quotes what nobody said.
func (c *conversation) checkGrade(text []byte, checks *store.Checks) error {
	grade, err := verdict.ReadGrade(text)
	if err != nil {
		return fault.New(fault.BadFile, "the grade cannot be read: %v", err)
	}
	if checks == nil {
		return fault.New(fault.BadFile, "the prechecks of %s are missing", c.record.Attempt)
	}
	var problems []string
	for _, candidate := range checks.Candidates {
		if !slices.ContainsFunc(grade.Rulings, func(r verdict.Ruling) bool { return r.ID == candidate.ID }) {
			problems = append(problems, "it neither confirms nor dismisses "+candidate.ID)
		}
	}
	said := letters(string(transcript(c.record.Attempt, c.turns)))
	for _, defect := range slices.Concat(grade.Defects, grade.Vetoes) {
		for part := range strings.SplitSeq(strings.ReplaceAll(defect.Quote, "…", "..."), "...") {
			if !strings.Contains(said, letters(part)) {
				problems = append(problems, "the conversation does not hold the quote: "+part)
			}
		}
	}
	if len(problems) > 0 {
		return fault.New(fault.BadFile, "the grade was not saved:\n- %s", strings.Join(problems, "\n- ")).
			Try("Mend these, and give the whole grade again.")
	}
	return nil
}

var notLetter = text.Pattern(`[^\pL\p{Nd}]+`)

// letters drops what a careless quote changes: case, spaces and marks.
func letters(s string) string { return notLetter().ReplaceAllString(strings.ToLower(s), "") }

// transcript writes a conversation as Markdown. What was said is indented as
// code, so that none of it becomes markup or passes for another speaker.
func transcript(attempt store.Attempt, turns []store.Turn) []byte {
	var page bytes.Buffer
	indent := strings.NewReplacer("\r\n", "\n    ", "\r", "\n    ", "\n", "\n    ")
	quote := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&page, "\n%s:\n\n    %s\n", label, indent.Replace(text))
		}
	}
	fmt.Fprintf(&page, "# %s\n", attempt)
	for _, turn := range turns {
		fmt.Fprintf(&page, "\n## Turn %d\n", turn.Number)
		quote("User", turn.User)
		for _, call := range turn.ToolCalls {
			quote("Tool",
				strings.TrimSpace(fmt.Sprintf("%s %s\n%s\n%s", call.Tool, call.Input, call.Output, call.Error)))
		}
		quote(fmt.Sprintf("Agent, after %d ms", turn.LatencyMS), turn.Reply)
		quote("No reply", turn.Error)
	}
	return page.Bytes()
}
