package tools

import (
	"context"
	"slices"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/text"
)

type agentList struct {
	Agents []platform.Agent `json:"agents" jsonschema:"The agents, organisation by organisation."`
	remarks
}

func listAgents() Tool {
	return runBy(Tool{
		Name:        "list_agents",
		Title:       "List agents",
		Description: "Lists the Lua agents that the signed-in user can reach, in every organisation.",
	}, func(ctx context.Context, c *call, _ struct{}) (*agentList, error) {
		client, err := c.connect(ctx)
		if err != nil {
			return nil, err
		}
		agents, err := client.Agents(ctx)
		if err != nil && len(agents) == 0 {
			return nil, err
		}
		result := &agentList{Agents: fitting(clipped(agents), c.room)}
		if err != nil {
			result.lacks("Some agents could not be read. %s", inline(err))
		}
		if len(result.Agents) < len(agents) {
			result.lacks("Only the first %d of %d agents fit. get_agent finds any by its id, "+
				"and `lua agents --json` lists all.", len(result.Agents), len(agents))
		}
		return result, nil
	})
}

func clipped(agents []platform.Agent) []platform.Agent {
	for i, a := range agents {
		agents[i].Name, agents[i].OrgName = text.Clip(a.Name, LongestText), text.Clip(a.OrgName, LongestText)
	}
	return agents
}

type agentArguments struct {
	AgentID string `json:"agentId"`
}

type agentDetails struct {
	platform.Agent
	Model   string `json:"model,omitempty" jsonschema:"The model that answers."`
	Persona string `json:"persona,omitempty" jsonschema:"The persona's text, or its JSON if it has several parts."`
	remarks
}

func getAgent() Tool {
	return runBy(Tool{
		Name:        "get_agent",
		Title:       "Get an agent",
		Description: "Shows one Lua agent: its name, organisation, visibility, model and persona.",
		Parameters:  []Parameter{agentParameter},
	}, func(ctx context.Context, c *call, arguments agentArguments) (*agentDetails, error) {
		client, agentID, err := c.connectFor(ctx, arguments.AgentID)
		if err != nil {
			return nil, err
		}
		// Only the list knows the organisation's name.
		agents, err := client.Agents(ctx)
		i := slices.IndexFunc(agents, func(a platform.Agent) bool { return a.ID == agentID })
		switch {
		case i < 0 && err != nil:
			return nil, err
		case i < 0:
			return nil, fault.New(exchange.NotFound, "this account has no agent %q", text.Clip(agentID, longestEcho)).
				Try("list_agents shows the ids.")
		}
		settings, err := client.Settings(ctx, agentID)
		result := &agentDetails{Agent: clipped(agents)[i], Model: text.Clip(settings.Model, LongestText),
			Persona: fitText(settings.Persona, c.persona)}
		if err != nil {
			result.lacks("The model and the persona could not be read. %s", inline(err))
		}
		if result.Persona != settings.Persona {
			result.lacks("The persona is cut at %d KB.", c.persona>>10)
		}
		return result, nil
	})
}
