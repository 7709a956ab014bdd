package tools

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

// liveState is what is live of one thing that has versions.
type liveState struct {
	ActiveVersion          *string   `json:"activeVersion"`
	ActiveVersionID        string    `json:"activeVersionId,omitempty"`
	ActiveVersionCreatedAt time.Time `json:"activeVersionCreatedAt,omitzero"`
	VersionCount           *int      `json:"versionCount,omitempty"`
	Error                  string    `json:"error,omitempty"`
}

type primitiveState struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	liveState
	Enabled bool `json:"enabled"`
	Dynamic bool `json:"dynamic,omitempty"`
}

type deploymentStatus struct {
	AgentID      string                            `json:"agentId" jsonschema:"The agent that was read."`
	AgentVersion liveState                         `json:"agentVersion" jsonschema:"The promoted snapshot of the whole agent."`
	Persona      liveState                         `json:"persona" jsonschema:"The persona."`
	Primitives   map[project.Kind][]primitiveState `json:"primitives" jsonschema:"The primitives, by type. activeVersion is null where nothing is live."`
	Errors       map[project.Kind]string           `json:"errors,omitempty" jsonschema:"The types whose list could not be read, and why."`
	remarks
}

func getDeploymentStatus() Tool {
	return runBy(Tool{
		Name:  "get_deployment_status",
		Title: "Get the deployment status",
		Description: "Shows what is live on a Lua agent: its agent version, its persona, " +
			"and every primitive with its live version.",
		Parameters: []Parameter{agentParameter},
	}, func(ctx context.Context, c *call, arguments agentArguments) (*deploymentStatus, error) {
		client, agentID, err := c.connectFor(ctx, arguments.AgentID)
		if err != nil {
			return nil, err
		}
		kinds := append(slices.Clone(versionedKinds), project.MCP)
		status := client.Status(ctx, agentID, kinds)
		if err := totalFailure(status); err != nil {
			return nil, err
		}
		result := summarize(agentID, kinds, status)
		result.fit(c.room)
		return result, nil
	})
}

// totalFailure returns an error if nothing at all could be read.
func totalFailure(status platform.Status) error {
	if status.AgentVersions.Err == nil || status.Persona.Err == nil {
		return nil
	}
	for _, list := range status.Primitives {
		if list.Err == nil {
			return nil
		}
	}
	return status.Primitives[project.Skill].Err
}

func summarize(agentID string, kinds []project.Kind, status platform.Status) *deploymentStatus {
	result := &deploymentStatus{
		AgentID:      agentID,
		AgentVersion: stateOf(asVersions(status.AgentVersions.Value), unlessAbsent(status.AgentVersions.Err)),
		Persona:      stateOf(status.Persona.Value, unlessAbsent(status.Persona.Err)),
		Primitives:   map[project.Kind][]primitiveState{},
		Errors:       map[project.Kind]string{},
	}
	failures := []string{result.AgentVersion.Error, result.Persona.Error}
	for _, kind := range kinds {
		list := status.Primitives[kind]
		if err := unlessAbsent(list.Err); err != nil {
			result.Errors[kind] = inline(err)
			failures = append(failures, inline(err))
			continue
		}
		states := make([]primitiveState, len(list.Value))
		for i, deployment := range list.Value {
			states[i] = primitiveStateOf(deployment)
			failures = append(failures, states[i].Error)
		}
		result.Primitives[kind] = states
	}
	if failures = slices.DeleteFunc(failures, func(f string) bool { return f == "" }); len(failures) > 0 {
		result.lacks("%d of the reads failed, as the error fields show. The first: %s", len(failures), failures[0])
	}
	return result
}

// fit shares the room among the types, the shortest list first, so that a long
// one cannot crowd out the others.
func (s *deploymentStatus) fit(room int) {
	sizes := map[project.Kind]int{}
	for kind, states := range s.Primitives {
		sizes[kind] = len(encode(states))
	}
	kinds := slices.SortedFunc(maps.Keys(sizes),
		func(a, b project.Kind) int { return cmp.Or(cmp.Compare(sizes[a], sizes[b]), cmp.Compare(a, b)) })
	room -= len(encode(s.Errors))
	for i, kind := range kinds {
		all := s.Primitives[kind]
		kept := fitting(all, room/(len(kinds)-i))
		s.Primitives[kind], room = kept, room-len(encode(kept))
		if len(kept) < len(all) {
			s.lacks("Only %d of the %d of type %s fit; list_primitive_versions reads any by name.", len(kept),
				len(all), kind)
		}
	}
}

// unlessAbsent lets a missing list count as an empty one. Other reads have
// worked, so the agent is there, and the platform lacks only that feature.
func unlessAbsent(err error) error {
	if fault.CodeOf(err) == exchange.NotFound {
		return nil
	}
	return err
}

func stateOf(versions platform.Versions, err error) liveState {
	if err != nil {
		return liveState{Error: inline(err)}
	}
	live, _ := versions.Active()
	return liveState{orNull(live.Version), text.Clip(live.ID, LongestText), live.CreatedAt, new(len(versions)), ""}
}

func primitiveStateOf(d platform.Deployment) primitiveState {
	state := stateOf(d.Versions.Value, d.Versions.Err)
	if d.Versions.Err != nil { // the list may still know what is live
		state.ActiveVersion, state.ActiveVersionID = orNull(d.ActiveVersion), d.ActiveVersionID
	}
	return primitiveState{text.Clip(d.Name, LongestText), d.ID, state, d.Enabled, d.Dynamic}
}

func asVersions(agentVersions []platform.AgentVersion) platform.Versions {
	versions := make(platform.Versions, len(agentVersions))
	for i, v := range agentVersions {
		versions[i] = platform.Version{Version: strconv.Itoa(v.Version), Active: v.Active(), CreatedAt: v.CreatedAt}
	}
	return versions
}
