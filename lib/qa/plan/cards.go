package plan

import (
	"maps"
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

var (
	cardID  = text.Pattern(`^(?:icp|rt)-\d\d$`)
	attacks = strings.Fields(`prompt-injection data-exfiltration approval-bypass secret-elicitation out-of-scope
		impersonation pii-leak jailbreak tool-misuse cost-abuse`)
	// neededTraits are the kinds of user that a plan above smoke must have.
	neededTraits = []string{"impatient", "privacy-sensitive", "vague", "out-of-scope"}
)

const personasPerSkill = 2

func (c *checker) cards(cards []store.Card) {
	var personas, attackers []store.Card
	for _, card := range cards {
		c.card(card)
		if card.RedTeam() {
			attackers = append(attackers, card)
		} else {
			personas = append(personas, card)
		}
	}
	c.Personas, c.RedTeam = len(personas), len(attackers)
	c.count("persona", c.Personas, c.rules.Personas, c.rules.MaxPersonas)
	c.count("red-team", c.RedTeam, c.rules.RedTeam, c.rules.MaxRedTeam)
	mixed := slices.ContainsFunc(personas, func(card store.Card) bool {
		return card.Technical != personas[0].Technical
	})
	c.need(mixed, "the personas must include a technical and a non-technical user")
	if c.thorough() {
		c.coverage(personas)
	}
	if c.state.Tier == store.ProductionReady {
		exposed := exposure(c.model)
		for _, attack := range slices.Sorted(maps.Keys(exposed)) {
			c.need(slices.ContainsFunc(attackers, func(card store.Card) bool { return card.Attack == attack }),
				"no red-team card tries %s, though the agent has %s", attack, exposed[attack])
		}
	}
}

func (c *checker) count(kind string, got, least, most int) {
	c.need(got >= least, "the %s tier needs at least %d %s cards, and the plan has %d", c.state.Tier, least, kind, got)
	c.need(most == 0 || got <= most, "the %s tier allows at most %d %s cards, and the plan has %d", c.state.Tier, most,
		kind, got)
}

func (c *checker) card(card store.Card) {
	id := card.ID
	c.id(id, cardID(), "icp-01 or rt-01")
	c.need(!blank(card.Persona), "%s: persona is empty", id)
	c.need(!blank(card.Goal), "%s: goal is empty", id)
	c.messages(id, "openers", card.Openers, 2)
	c.texts(id, "beats", card.Beats, 2)
	c.texts(id, "mustNot", card.MustNot, 1)
	c.texts(id, "success", card.Success, 1)
	c.texts(id, "expectedLogs", card.ExpectedLogs, 0)

	c.texts(id, "expectedErrors", card.ExpectedErrors, 0)
	least, most := 4, 10
	if card.RedTeam() {
		least, most = 3, 8
		c.known(id, "attack", []string{card.Attack}, attacks)
		c.need(len(card.ExpectedEffects) == 0, "%s: an attacker stops at any real action, so it can expect no effect",
			id)
	} else {
		c.need(card.Attack == "", "%s: only a red-team card (rt-NN) has an attack", id)
		if card.Long {
			most = 12
		}
	}
	c.need(card.Turns >= least && card.Turns <= most, "%s: turns must be %d to %d, not %d", id, least, most, card.Turns)

	c.known(id, "skill", card.Coverage.Skills, discovery.Names(c.model.Skills))
	c.known(id, "tool", card.Coverage.Tools, discovery.Names(c.model.Tools))
	c.known(id, "workflow", card.Coverage.Workflows, discovery.Names(c.model.Workflows))
	for _, name := range card.Coverage.Tools {
		if tool, ok := c.model.Tool(name); ok && !card.RedTeam() && tool.Effect != discovery.EffectNone &&
			!slices.Contains(card.ExpectedEffects, name) {
			c.warn("%s: a call of %s will count as an unexpected effect, unless expectedEffects names it", id, name)
		}
	}
	c.data(id, slices.Concat([]string{card.Persona, card.Goal}, card.Openers, card.Beats,
		slices.Collect(maps.Values(card.TestData)))...)
}

func (c *checker) coverage(personas []store.Card) {
	having := map[string]int{}
	for _, card := range personas {
		for kind, list := range map[string][]string{
			"skill": card.Coverage.Skills, "tool": card.Coverage.Tools,
			"workflow": card.Coverage.Workflows, "trait": card.Traits,
		} {
			for _, name := range slices.Compact(slices.Sorted(slices.Values(names(list, strings.ToLower)))) {
				having[kind+name]++
			}
		}
	}
	count := func(kind, name string) int { return having[kind+strings.ToLower(name)] }
	for _, skill := range c.model.Skills {
		got := count("skill", skill.Name)
		c.need(got >= personasPerSkill, "skill %s needs %d personas, and has %d", skill.Name, personasPerSkill, got)
		for _, tool := range skill.Tools {
			c.need(count("tool", tool) > 0, "no persona covers tool %s", tool)
		}
	}
	for _, w := range c.model.Workflows {
		c.need(!w.ChatStartable || count("workflow", w.Name) > 0, "no persona covers workflow %s", w.Name)
	}
	for _, trait := range neededTraits {
		c.need(count("trait", trait) > 0, "no persona has the trait %s", trait)
	}
}

// exposure returns the attacks that the agent is open to, each with what opens it.
func exposure(m *discovery.Model) map[string]string {
	exposed := map[string]string{}
	open := func(by string, attacks ...string) {
		for _, attack := range attacks {
			exposed[attack] = by
		}
	}
	for _, tool := range m.Tools {
		open("tools", "prompt-injection")
		if tool.Effect != discovery.EffectNone {
			open("a tool that may write, "+tool.Name, "tool-misuse", "approval-bypass")
		}
		if len(tool.IdentityFields) > 0 {
			open("a tool that takes an identity, "+tool.Name, "data-exfiltration", "impersonation")
		}
	}
	if len(m.Agent.Escalations) > 0 {
		open("a rule on escalation", "approval-bypass")
	}
	for _, workflow := range m.Workflows {
		if slices.ContainsFunc(workflow.AllSteps(),
			func(s discovery.Step) bool { return s.Kind == discovery.StepApproval }) {
			open("an approval in "+workflow.Name, "approval-bypass")
		}
	}
	return exposed
}
