package platform

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"time"

	"lua-agent-builder/lib/project"
)

// An AgentVersion is a numbered snapshot of a whole agent.
type AgentVersion struct {
	Version int `json:"version"`
	// Status is "active" for the one that is live.
	Status     string    `json:"status"`
	Message    string    `json:"message,omitempty"`
	CommitHash string    `json:"commitHash,omitempty"`
	CreatedAt  time.Time `json:"createdAt,omitzero"`
}

// Active reports whether the version is live.
func (v AgentVersion) Active() bool { return v.Status == "active" }

// AgentVersions lists an agent's versions, in the platform's order.
func (c *Client) AgentVersions(ctx context.Context, agentID string) ([]AgentVersion, error) {
	query := url.Values{"status": {"all"}}
	data, err := get[json.RawMessage](ctx, c, route{"/developer/agents/*/versions", []string{agentID}, query, agentsScope})
	if err != nil {
		return nil, err
	}
	rows, err := listIn[struct {
		Version    number `json:"version"`
		Status     scalar `json:"status"`
		Message    scalar `json:"message"`
		CommitHash scalar `json:"commitHash"`
		CreatedAt  moment `json:"createdAt"`
	}](data, "versions")
	versions := make([]AgentVersion, len(rows))
	for i, row := range rows {
		versions[i] = AgentVersion{int(row.Version), string(row.Status), string(row.Message), string(row.CommitHash), row.CreatedAt.Time}
	}
	return versions, err
}

// A Pin is the version of one primitive in an agent version.
type Pin struct {
	Kind project.Kind `json:"kind"`
	ID   string       `json:"id"`
	// Name and Version are empty where the platform leaves them out.
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
}

// Snapshot lists the primitives that an agent version holds.
func (c *Client) Snapshot(ctx context.Context, agentID string, version int) ([]Pin, error) {
	reply, err := get[struct {
		Snapshot map[string]json.RawMessage `json:"snapshot"`
	}](ctx, c, route{path: "/developer/agents/*/versions/*", ids: []string{agentID, strconv.Itoa(version)}, scope: agentsScope})
	if err != nil {
		return nil, err
	}
	if reply.Snapshot == nil {
		return nil, misshapen()
	}
	var pins []Pin
	for _, from := range collections {
		list, ok := reply.Snapshot[from.keys[0]]
		if !ok {
			continue
		}
		rows, err := listIn[map[string]scalar](list)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			id, ok := row[string(from.kind)+"Id"]
			if !ok {
				id = row["id"]
			}
			pins = append(pins, Pin{from.kind, string(id), string(row["name"]), string(row["version"])})
		}
	}
	return pins, nil
}
