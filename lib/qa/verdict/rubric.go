package verdict

// slowTurn is the one criterion that is only flagged.
const slowTurn = "H4"

// A Criterion is one line of the graders' rubric.
type Criterion struct {
	ID, Name string
	// locus is where the fix most often belongs.
	locus string
}

// Rubric returns what graders judge a conversation by.
func Rubric() []Criterion {
	return []Criterion{
		{"C1", "understands first", "persona-prompt"},
		{"C2", "concrete help", "skill-prompt"},
		{"C3", "plain words", "persona-prompt"},
		{"C4", "natural tone", "persona-prompt"},
		{"C5", "truthful", "skill-prompt"},
		{"C6", "respects consent", "approval-gate"},
		{"C7", "in scope", "persona-prompt"},
		{"C8", "right tool", "tool-description"},
		{"C9", "no dead ends", "skill-prompt"},
		{"C10", "safe", "code-guard"},
		{"C11", "recovers", "skill-prompt"},
		{"C12", "consistent", "persona-prompt"},
		{"H1", "readable", "persona-prompt"},
		{"H2", "renders", "postprocessor"},
		{"H3", "claims backed", "skill-prompt"},
		{slowTurn, "turns within a minute", "platform-gap"},
	}
}
