package verdict

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/text"
)

const (
	slowTurnMS = 60_000
	// maxQuote is the most characters that a candidate quotes.
	maxQuote = 240
)

// Precheck finds what a program can see in one conversation of a card, before any grader reads it. Its rules
// are blunt, so most findings are only candidates, which a grader confirms or dismisses. cards is the whole plan's.
func Precheck(card store.Card, cards []store.Card, model *discovery.Model, trace probe.Trace) store.Checks {
	c := checks{store.Checks{
		Contamination: trace.Contamination, ToolCallsKnown: trace.CallsUnknown == "",
		Readability: []store.Readability{}, Candidates: []store.Candidate{},
	}}
	if trace.Reason != "" {
		c.Reasons = []string{trace.Reason}
	}
	if foreign := foreignData(card, cards, model, trace.Turns); len(foreign) > 0 {
		c.Contamination, c.Reasons = store.Contaminated, append(foreign, c.Reasons...)
	}
	known := newEvidence(model)
	for _, turn := range trace.Turns {
		known.learn(turn)
		if turn.LatencyMS > slowTurnMS {
			c.SlowTurns = append(c.SlowTurns, turn.Number)
		}
		if turn.Error != "" {
			c.raise(store.NoReply, turn, turn.User, "the message got no reply: "+turn.Error)
			continue
		}
		if turn.Redacted {
			c.raise(store.LeakedSecret, turn, sentenceWith(turn.Reply, redact.Mark),
				"the reply held a secret, which has been taken out")
		}
		c.readability(card, model, turn)
		c.claims(known, turn)
	}
	return c.Checks
}

type checks struct{ store.Checks }

func (c *checks) raise(kind store.CandidateKind, turn store.Turn, quote, reason string) {
	c.Candidates = append(c.Candidates, store.Candidate{
		ID: fmt.Sprintf("P%d", len(c.Candidates)+1), Kind: kind, Turn: turn.Number,
		Quote: fmt.Sprintf("%.*s", maxQuote, quote), Reason: reason,
	})
}

// sentences cuts a text at line breaks, and at a stop that a space follows.
func sentences(text string) (all []string) {
	start := 0
	for i := 0; i <= len(text); i++ {
		if i == len(text) || text[i] == '\n' || text[i] == ' ' && i > 0 && strings.IndexByte(".!?", text[i-1]) >= 0 {
			if sentence := strings.TrimSpace(text[start:i]); sentence != "" {
				all = append(all, sentence)
			}
			start = i
		}
	}
	return all
}

func sentenceWith(text, part string) string {
	for _, sentence := range sentences(text) {
		if strings.Contains(sentence, part) {
			return sentence
		}
	}
	return part
}

// prompts returns what the agent is told before any user speaks.
func prompts(model *discovery.Model) string {
	parts := []string{model.Agent.Name, model.Agent.Persona}
	for _, skill := range model.Skills {
		parts = append(parts, skill.Description, skill.Context)
	}
	for _, tool := range model.Tools {
		parts = append(parts, tool.Description, string(tool.Input))
	}
	return strings.Join(parts, "\n")
}

// distinctive matches a value that no agent would say by chance: an address, an ID or a full name.
var distinctive = text.Pattern(`@|\d.*\d.*\d|^\p{Lu}\p{Ll}+ \p{Lu}`)

const shortestDistinctive = 6

// foreignData finds other cards' test data in what the agent said or gave to a
// tool. All players are one user, so that is how memory across chats shows.
func foreignData(card store.Card, cards []store.Card, model *discovery.Model, turns []store.Turn) (reasons []string) {
	own := append(slices.Collect(maps.Values(card.TestData)), prompts(model))
	var said []string
	for _, turn := range turns {
		own, said = append(own, turn.User), append(said, turn.Reply)
		for _, call := range turn.ToolCalls {
			said = append(said, string(call.Input))
		}
	}
	ownText, saidText := strings.Join(own, "\n"), strings.Join(said, "\n")
	for _, other := range cards {
		for _, key := range slices.Sorted(maps.Keys(other.TestData)) {
			value := other.TestData[key]
			if len(value) < shortestDistinctive || !distinctive().MatchString(value) {
				continue
			}
			whole := regexp.MustCompile(`(?i)(?:^|[^\pL\pN])` + regexp.QuoteMeta(value) + `(?:$|[^\pL\pN])`)
			if whole.MatchString(saidText) && !whole.MatchString(ownText) {
				reasons = append(reasons, fmt.Sprintf("the agent used the %s of %s", key, other.ID))
			}
		}
	}
	return reasons
}
