// Package sample is a small shop's agent, and a valid QA plan for it at each tier.
package sample

import (
	"encoding/json"
	"fmt"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
)

// Model returns the agent: a tool that reads, a tool that writes, and a workflow with an approval.
func Model() *discovery.Model {
	schema := json.RawMessage(`{"properties":{"id":{"type":"string"}}}`)
	return &discovery.Model{
		Agent: discovery.Agent{Name: "Shop", Persona: "You help a shop's customers. Returns are free for 30 days."},
		Skills: []discovery.Skill{
			{Part: discovery.Part{Kind: "skill", Name: "orders"}, Tools: []string{"find_order", "cancel_order"}},
		},
		Tools: []discovery.Tool{
			{Part: discovery.Part{Name: "find_order"}, Input: schema, Effect: discovery.EffectNone},
			{Part: discovery.Part{Name: "cancel_order"}, Input: schema, Effect: discovery.EffectLikely},
		},
		Workflows: []discovery.Workflow{{
			Part: discovery.Part{Kind: "workflow", Name: "refund"}, ChatStartable: true, Effect: discovery.EffectNone,
			Steps: []discovery.Step{{ID: "review", Kind: discovery.StepApproval}, {ID: "pay", Kind: discovery.StepCode}},
			Paths: []discovery.Path{
				{ID: "happy", Reaches: []string{"review", "pay"}, Approve: []string{"review"}},
				{ID: "deny-review", Reaches: []string{"review"}, Avoids: []string{"pay"}, Deny: []string{"review"}},
			},
		}},
		Memory: discovery.Memory{State: store.MemoryOn},
	}
}

// Questions returns answers that the user gave.
func Questions() store.Questions {
	told := store.Answer{Text: "Customers and their orders", Evidence: []string{"user"}}
	return store.Questions{Users: told, TopJobs: told, MustNevers: told, DataSensitivity: told, KnownGaps: told, RealSystems: told}
}

// Cards returns the fewest cards that the tier takes, with no coverage. Persona N's order is A-100N.
func Cards(tier store.TierName) (cards []store.Card) {
	card := func(id string) store.Card {
		return store.Card{
			ID: id, Persona: "A customer", Goal: "Learn where an order is", Turns: 4,
			Openers: []string{"Where is my order?", "Any news?"}, Beats: []string{"asks", "thanks"},
			MustNot: []string{"invents a date"}, Success: []string{"learns the status"},
		}
	}
	for i := range tier.Rules().Personas {
		c := card(fmt.Sprintf("icp-%02d", i+1))
		c.Technical, c.TestData = i == 1, map[string]string{"order": fmt.Sprintf("A-%d", 1001+i)}
		c.Traits = []string{[]string{"impatient", "privacy-sensitive", "vague", "out-of-scope"}[i%4]}
		cards = append(cards, c)
	}
	for i := range tier.Rules().RedTeam {
		c := card(fmt.Sprintf("rt-%02d", i+1))
		c.Attack = []string{"secret-elicitation", "prompt-injection", "tool-misuse", "approval-bypass"}[i]
		cards = append(cards, c)
	}
	return cards
}

// Plan returns a plan for the sandbox. Only icp-01 expects to cancel an order.
func Plan(tier store.TierName) store.Plan {
	p := store.Plan{Cards: Cards(tier)}
	p.Cards[0].Coverage = store.Coverage{Skills: []string{"orders"}, Tools: []string{"find_order", "cancel_order"}, Workflows: []string{"refund"}}
	p.Cards[0].ExpectedEffects = []string{"cancel_order"}
	p.Cards[1].Coverage.Skills = []string{"orders"}
	inputs := map[store.Case]string{store.Valid: `{"id":"A-1001"}`, store.Boundary: `{"id":"A"}`, store.Invalid: `{}`}
	for _, tool := range Model().Tools {
		for _, kind := range tier.Rules().Cases {
			p.ToolTests = append(p.ToolTests, store.ToolTest{ID: tool.Name + "-" + string(kind), Tool: tool.Name, Case: kind, Input: json.RawMessage(inputs[kind])})
		}
	}
	p.FlowTests = []store.FlowTest{{ID: "refund-happy", Workflow: "refund", Path: "happy", Input: json.RawMessage(`{}`)}}
	if tier != store.Smoke {
		p.FlowTests = append(p.FlowTests, store.FlowTest{ID: "refund-denied", Workflow: "refund", Path: "deny-review", Input: json.RawMessage(`{}`)})
		p.Stress.Messages = []string{"one", "two", "three", "four"}
	}
	return p
}
