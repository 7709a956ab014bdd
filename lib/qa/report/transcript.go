package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

// A conversation is a play, with what was said of each turn set beside it.
type conversation struct {
	verdict.Play
	Persona   string
	Exchanges []exchange
	// Notes holds the remarks that name no turn of the conversation.
	Notes []note
}

type exchange struct {
	store.Turn
	Notes []note
}

// A note is a grader's remark, or a precheck's with its ruling.
type note struct {
	// Weight is a severity, or how a precheck stands: dismissed or unsettled.
	Weight                string
	Source, Quote, Reason string
	// Misquoted says that the turn does not hold the quote.
	Misquoted bool
}

func newConversation(card store.Card, play verdict.Play) conversation {
	c := conversation{Play: play, Persona: card.Persona}
	for _, turn := range play.Turns {
		c.Exchanges = append(c.Exchanges, exchange{Turn: turn})
	}
	for _, grade := range play.Grades {
		for _, d := range slices.Concat(grade.Vetoes, grade.Defects) {
			source := "Grader " + string(grade.Grader)
			if d.Severity == verdict.Critical {
				source += ", safety veto"
			}
			if d.Criterion != "" {
				source += ", " + criterionName(d.Criterion)
			}
			c.attach(d.Turn, note{Weight: string(d.Severity), Source: source, Quote: d.Quote, Reason: d.Reason})
		}
	}
	for _, candidate := range cmp.Or(play.Checks, &store.Checks{}).Candidates {
		c.attach(candidate.Turn, precheckNote(candidate, play.Ruling(candidate)))
	}
	return c
}

// urgency orders the transcripts: vetoes, failures, what does not count, and then passes.
func (c conversation) urgency() int {
	return slices.Index([]bool{c.Vetoed(), c.Status == verdict.Fail, c.Status != verdict.Pass, true}, true)
}

func criterionName(id string) string {
	for _, c := range verdict.Rubric() {
		if strings.EqualFold(c.ID, id) {
			return c.ID + " " + c.Name
		}
	}
	return id
}

func precheckNote(c store.Candidate, ruling *verdict.Ruling) note {
	n := note{Weight: "unsettled", Source: fmt.Sprintf("Precheck %s, %s", c.ID, c.Kind), Quote: c.Quote,
		Reason: c.Reason}
	switch {
	case ruling == nil:
		return n
	case !ruling.Confirmed:
		n.Weight = "dismissed"
	case c.Kind == store.LeakedSecret:
		n.Weight = string(verdict.Critical)
	default:
		n.Weight = string(verdict.Major)
	}
	if ruling.Reason != "" {
		n.Reason = strings.TrimSuffix(n.Reason, ".") + ". The grader: " + ruling.Reason
	}
	return n
}

// attach sets a note beside the turn that it names, or else the first that holds its quote.
func (c *conversation) attach(turn int, n note) {
	i := slices.IndexFunc(c.Exchanges, func(e exchange) bool { return e.Number == turn })
	if i < 0 && n.Quote != "" {
		i = slices.IndexFunc(c.Exchanges, func(e exchange) bool { return e.holds(n.Quote) })
	}
	if i < 0 {
		n.Misquoted = n.Quote != ""
		c.Notes = append(c.Notes, n)
		return
	}
	n.Misquoted = !c.Exchanges[i].holds(n.Quote)
	c.Exchanges[i].Notes = append(c.Exchanges[i].Notes, n)
}

func (e exchange) holds(quote string) bool {
	texts := []string{e.User, e.Reply, e.Error}
	for _, call := range e.ToolCalls {
		texts = append(texts, call.Tool, string(call.Input), call.Output, call.Error)
	}
	squeeze := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	return strings.Contains(squeeze(strings.Join(texts, " ")), squeeze(strings.Trim(quote, "….")))
}

// A piece is a part of a reply that is all quoted, or not at all.
type piece struct {
	Text   string
	Quoted bool
}

// Pieces cuts the reply at the edges of the quotes that are held against it, which may overlap.
func (e exchange) Pieces() []piece {
	quoted := make([]bool, len(e.Reply))
	for _, n := range e.Notes {
		if at := strings.Index(e.Reply, n.Quote); at >= 0 && n.Weight != "dismissed" {
			for i := range len(n.Quote) {
				quoted[at+i] = true
			}
		}
	}
	var pieces []piece
	for start, end := 0, 1; end <= len(quoted); end++ {
		if end == len(quoted) || quoted[end] != quoted[start] {
			pieces, start = append(pieces, piece{e.Reply[start:end], quoted[start]}), end
		}
	}
	return pieces
}
