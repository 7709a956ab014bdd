package fakeplatform

import (
	"slices"
)

// An Agent is all that the platform holds for one agent.
type Agent struct {
	ID, Name, Model string
	Primitives      []*Primitive
	// Personas are the persona's versions, numbered from 1. LivePersona is 0 if
	// none is live.
	Personas    []Persona
	LivePersona int
	// Snapshots are the agent's versions, numbered from 1. Once one is live the
	// agent is versioned, and a publish of anything but a skill makes a new one.
	Snapshots    []Snapshot
	LiveSnapshot int
	MCPServers   []*MCPServer
	Env          map[string]string
	// Logs may be in any order. They are served newest first.
	Logs []Log
	// IgnoreReleases makes a publish or a promote succeed and change nothing.
	IgnoreReleases bool
	QA

	turns   []Turn
	backups int
}

// AddAgent adds an agent to the account.
func (p *Platform) AddAgent(a Agent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.agents = append(p.agents, &a)
}

// Edit calls f on the agent AgentID, with the platform locked.
func (p *Platform) Edit(f func(*Agent)) { p.EditAgent(AgentID, f) }

// EditAgent is Edit for any agent of the account.
func (p *Platform) EditAgent(id string, f func(*Agent)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f(p.agent(id))
}

func (p *Platform) agent(id string) *Agent {
	return find(p.agents, func(a *Agent) bool { return a.ID == id })
}

func find[T any](list []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return nil
}

func init() {
	route("GET /admin/agents/{agent}", func(c *call) (int, any) {
		a := c.agent
		body := object{"agentId": a.ID, "name": a.Name, "model": a.Model, "persona": ""}
		if a.LivePersona != 0 {
			body["persona"] = a.Personas[a.LivePersona-1].Text
		}
		return ok(body)
	})
	route("PATCH /agents/{base}/sub-agent", updateAgent)
	route("GET /developer/agents/{agent}/env", func(c *call) (int, any) {
		if c.agent.Env == nil {
			return ok(object{"data": object{}})
		}
		return ok(object{"data": c.agent.Env})
	})
	route("POST /developer/agents/{agent}/env", func(c *call) (int, any) {
		c.agent.Env = nil
		c.decode(&c.agent.Env)
		return ok(object{"data": c.agent.Env})
	})
	route("DELETE /developer/agents/{agent}/env/{key}", func(c *call) (int, any) {
		delete(c.agent.Env, c.PathValue("key"))
		return ok(object{})
	})
}

// updateAgent gets the agent's id in two parts, split at the first underscore.
func updateAgent(c *call) (int, any) {
	var change struct {
		ID          string
		Name, Model *string
	}
	c.decode(&change)
	a := c.platform.agent(c.PathValue("base") + "_" + change.ID)
	if a == nil {
		return notFound("Agent")
	}
	if change.Name != nil {
		a.Name = *change.Name
	}
	if change.Model != nil {
		a.Model = *change.Model
	}
	return ok(object{})
}
