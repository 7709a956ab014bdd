package platform

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"

	"github.com/tidwall/gjson"
)

const (
	agentsScope = "agents:read"
	// maxAgentPages bounds one organisation's listing, at 100 agents to a page.
	maxAgentPages = 500
)

// An Identity is whom the platform takes a credential for.
type Identity struct {
	// Kind is "user", or "apiKey" for a scoped key.
	Kind string `json:"kind"`
	Orgs []Org  `json:"orgs"`
}

// An Org is an organisation that the credential can see.
type Org struct {
	ID   string `json:"orgId"`
	Name string `json:"name,omitempty"`
}

// Identity checks the credential against the platform, in one request.
func (c *Client) Identity(ctx context.Context) (Identity, error) {
	reply, err := get[struct {
		Principal struct {
			SubjectType string `json:"subjectType"`
		} `json:"authorizationPrincipal"`
		Orgs []Org `json:"orgs"`
	}](ctx, c, route{path: "/admin/me/authorization", scope: agentsScope})
	if err == nil && reply.Orgs == nil {
		err = misshapen()
	}
	return Identity{reply.Principal.SubjectType, reply.Orgs}, err
}

// An Agent is one entry in the list of agents.
type Agent struct {
	ID         string `json:"id" jsonschema:"The agent's id."`
	Name       string `json:"name" jsonschema:"Its name."`
	OrgID      string `json:"orgId" jsonschema:"Its organisation's id."`
	OrgName    string `json:"orgName" jsonschema:"Its organisation's name."`
	Visibility string `json:"visibility" jsonschema:"Who can see it, such as private."`
}

// Agents lists the agents of every organisation, in the platform's order. If
// one cannot be read, the error comes with the agents that could.
func (c *Client) Agents(ctx context.Context) ([]Agent, error) {
	identity, err := c.Identity(ctx)
	if err != nil {
		return nil, err
	}
	agents, errs := make([][]Agent, len(identity.Orgs)), make([]error, len(identity.Orgs))
	each(len(identity.Orgs), func(i int) { agents[i], errs[i] = c.agentsOf(ctx, identity.Orgs[i]) })
	return slices.Concat(agents...), cmp.Or(errs...)
}

type resourcePage struct {
	NextCursor string `json:"nextCursor"`
	Resources  []struct {
		ID         string `json:"resourceId"`
		Name       string `json:"name"`
		Visibility string `json:"visibility"`
	} `json:"resources"`
}

// agentsOf follows the cursor to its end. The platform filters a page after
// cutting it, so an empty page may have others behind it.
func (c *Client) agentsOf(ctx context.Context, org Org) ([]Agent, error) {
	var agents []Agent
	listed, followed := map[string]bool{}, map[string]bool{}
	query := url.Values{"kind": {"agent"}, "limit": {"100"}}
	for range maxAgentPages {
		page, err := get[resourcePage](ctx, c,
			route{"/admin/me/authorization/orgs/*/resources", []string{org.ID}, query, agentsScope})
		if err != nil {
			return agents, err
		}
		if page.Resources == nil {
			return agents, misshapen()
		}
		for _, r := range page.Resources {
			if !listed[r.ID] {
				listed[r.ID] = true
				agents = append(agents, Agent{r.ID, r.Name, org.ID, org.Name, r.Visibility})
			}
		}
		if page.NextCursor == "" {
			return agents, nil
		}
		if followed[page.NextCursor] {
			break
		}
		followed[page.NextCursor] = true
		query.Set("cursor", page.NextCursor)
	}
	return agents, badReply("the platform's list of agents does not end")
}

// Settings are the parts of an agent's record that may be shown.
type Settings struct {
	Name  string `json:"name"`
	Model string `json:"model,omitempty"`
	// Persona is the persona's text, or its JSON if it has several parts.
	Persona string `json:"persona,omitempty"`
}

// Settings reads one agent.
func (c *Client) Settings(ctx context.Context, agentID string) (Settings, error) {
	reply, err := get[struct {
		Name    scalar          `json:"name"`
		Model   json.RawMessage `json:"model"`
		Persona scalar          `json:"persona"`
	}](ctx, c, route{path: "/admin/agents/*", ids: []string{agentID}, scope: agentsScope})
	if err == nil && reply.Name == "" && reply.Model == nil && reply.Persona == "" {
		return Settings{}, misshapen()
	}
	settings := Settings{Name: string(reply.Name), Persona: string(reply.Persona)}
	_ = json.Unmarshal(reply.Model, &settings.Model) // only a name: an object may hold a provider's key
	return settings, err
}

// VariableNames lists the names of production's environment variables. Their values are never decoded.
func (c *Client) VariableNames(ctx context.Context, agentID string) ([]string, error) {
	data, err := get[json.RawMessage](ctx, c, route{"/developer/agents/*/env", []string{agentID}, nil, agentsScope})
	if err != nil {
		return nil, err
	}
	variables := gjson.GetBytes(data, "data")
	if !variables.IsObject() { // lua-cli also takes them without that wrapper
		variables = gjson.ParseBytes(data)
		if !variables.IsObject() || len(variables.Map()) == 0 || variables.Get("success").IsBool() {
			return nil, misshapen()
		}
	}
	return slices.Sorted(maps.Keys(variables.Map())), nil
}
