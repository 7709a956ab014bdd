package platform

import (
	"context"

	"lua-agent-builder/lib/project"
)

// A Reading is a value, or the reason why it could not be read.
type Reading[T any] struct {
	Value T
	Err   error
}

func reading[T any](value T, err error) Reading[T] { return Reading[T]{value, err} }

// A Status is what an agent has on the platform. Each part can fail alone.
type Status struct {
	AgentVersions Reading[[]AgentVersion]
	Persona       Reading[Versions]
	// Primitives has an entry for each kind that was asked for.
	Primitives map[project.Kind]Reading[[]Deployment]
}

// A Deployment is a primitive with its versions.
type Deployment struct {
	Primitive
	Versions Reading[Versions]
}

// Status reads an agent's versions, its persona, and every primitive of the
// given kinds with its versions, several requests at a time. What is left when
// ctx ends fails with a Timeout.
func (c *Client) Status(ctx context.Context, agentID string, kinds []project.Kind) Status {
	return c.StatusOf(ctx, agentID, kinds, func(Primitive) bool { return true })
}

// StatusOf is Status in fewer requests. Of a primitive that is not wanted in full,
// it gives only the live version, if the list names that.
func (c *Client) StatusOf(ctx context.Context, agentID string, kinds []project.Kind,
	inFull func(Primitive) bool) Status {
	var status Status
	lists := make([]Reading[[]Primitive], len(kinds))
	reads := []func(){
		func() { status.AgentVersions = reading(c.AgentVersions(ctx, agentID)) },
		func() { status.Persona = reading(c.PersonaVersions(ctx, agentID)) },
	}
	for i, kind := range kinds {
		reads = append(reads, func() { lists[i] = reading(c.Primitives(ctx, agentID, kind)) })
	}
	each(len(reads), func(i int) { reads[i]() })

	status.Primitives = make(map[project.Kind]Reading[[]Deployment], len(kinds))
	var all []*Deployment
	for i, list := range lists {
		deployments := make([]Deployment, len(list.Value))
		for j, p := range list.Value {
			deployments[j].Primitive = p
			if p.ActiveVersion != "" && !inFull(p) {
				deployments[j].Versions.Value = Versions{{Version: p.ActiveVersion, ID: p.ActiveVersionID,
					Active: true}}
				continue
			}
			all = append(all, &deployments[j])
		}
		status.Primitives[kinds[i]] = reading(deployments, list.Err)
	}
	each(len(all), func(i int) { all[i].Versions = reading(c.Versions(ctx, agentID, all[i].Primitive)) })
	return status
}
