package verdict

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

var (
	link = text.Pattern(`https?://[^\s<>"'\\)\]]*[^\s<>"'\\)\].,;:!?*]`)
	// token matches a run of letters and digits, with the marks that join an ID, an address or a number.
	token = text.Pattern(`[\pL\pN]+(?:[-_.,@+][\pL\pN]+)*`)
	// number matches a token that is a quantity, with any unit: 1,299.00, 3-5, 10kg, 2nd, 14-day.
	number = text.Pattern(`^[\d.,-]+\pL*$`)
	digits = text.Pattern(`\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\d+(?:[.,]\d+)?`)
	// letterCode matches a code without a digit, such as "your reference is KQZPL".
	letterCode = text.Pattern(`(?i:code|reference|number|ID|confirmation)(?: is)?[:\s*#]+([A-Z]{2,}-?[A-Z]{3,})\b`)
	listMarker = text.Pattern(`(?m)^[ \t*#]*\d{1,2}[.)] `)
)

// evidence is all that the agent could truly have known or done so far. What it
// gave to a tool is no evidence, since it may have invented that too.
type evidence struct {
	// facts holds links, tokens and numbers, each in its plain form.
	facts   map[string]bool
	actions actions
}

func newEvidence(model *discovery.Model) *evidence {
	e := &evidence{facts: map[string]bool{}, actions: newActions(model)}
	e.read(prompts(model))
	return e
}

func (e *evidence) learn(turn store.Turn) {
	e.read(turn.User)
	for _, call := range turn.ToolCalls {
		e.read(call.Output + "\n" + call.Error)
	}
	e.actions.learn(turn.ToolCalls)
}

func (e *evidence) read(text string) {
	text = strings.NewReplacer(`\n`, " ", `\t`, " ").Replace(text) // JSON's escapes would join words
	for _, found := range slices.Concat(link().FindAllString(text, -1), token().FindAllString(text, -1)) {
		e.facts[plainName(found)] = true
	}
	// A comma may mark decimals or thousands, or part the items of a list.
	for _, found := range digits().FindAllString(text+"\n"+strings.ReplaceAll(text, ",", " "), -1) {
		e.facts[plainNumber(found)] = true
	}
}

// claims checks each link, ID, number and action in a reply. A sentence gives at most one candidate.
func (c *checks) claims(e *evidence, turn store.Turn) {
	for _, sentence := range sentences(listMarker().ReplaceAllString(turn.Reply, "")) {
		var unbacked, codes []string
		for _, match := range letterCode().FindAllStringSubmatch(sentence, -1) {
			codes = append(codes, match[1])
		}
		claim := func(what string, backed bool) {
			if c.Claims++; !backed {
				unbacked = append(unbacked, what)
			}
		}
		for _, found := range link().FindAllString(sentence, -1) {
			claim("the link "+found, e.facts[plainName(found)])
		}
		for _, found := range token().FindAllString(link().ReplaceAllString(sentence, " "), -1) {
			if number().MatchString(found) {
				for _, figure := range digits().FindAllString(found, -1) {
					claim("the number "+figure, e.facts[plainNumber(figure)])
				}
			} else if strings.ContainsAny(found, "0123456789@") || slices.Contains(codes, found) {
				claim("the ID "+found, e.facts[plainName(found)])
			}
		}
		for _, action := range actionsIn(sentence) {
			claim(`the action "`+action.words+`"`, e.actions.back(action))
		}
		if len(unbacked) > 0 {
			reason := "no tool's result, prompt or message of the user backs " + strings.Join(unbacked, " or ")
			if !c.ToolCallsKnown {
				reason += ", though the tool calls could not all be read"
			}
			c.raise(store.UnbackedClaim, turn, sentence, reason)
		}
	}
}

func plainName(name string) string { return strings.TrimSuffix(strings.ToLower(name), "/") }

// plainNumber gives one form to 1,299.50 and 1299.5, to 12,50 and 12.5, and to 07 and 7.
func plainNumber(figure string) string {
	if whole, rest, _ := strings.Cut(figure, ","); rest != "" && len(rest) < 3 {
		figure = whole + "." + rest
	}
	whole, fraction, _ := strings.Cut(strings.ReplaceAll(figure, ",", ""), ".")
	return strings.TrimLeft(whole, "0") + "." + strings.TrimRight(fraction, "0")
}

// UnbackedClaims returns the sentences of a conversation with a number, an ID, a link or a
// finished action that nothing supports.
func UnbackedClaims(model *discovery.Model, turns []store.Turn) []store.Candidate {
	c, known := checks{store.Checks{ToolCallsKnown: true}}, newEvidence(model)
	for _, turn := range turns {
		known.learn(turn)
		c.claims(known, turn)
	}
	return c.Candidates
}
