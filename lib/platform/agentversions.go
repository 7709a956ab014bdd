package platform

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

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

// WasLive reports whether the version is live, or once was.
func (v AgentVersion) WasLive() bool { return v.Status != "staged" && v.Status != "deleted" }

// AgentVersions lists an agent's versions, in the platform's order.
func (c *Client) AgentVersions(ctx context.Context, agentID string) ([]AgentVersion, error) {
	query := url.Values{"status": {"all"}, "all": {"true"}} // without all, the list is cut short
	data, err := get[json.RawMessage](ctx, c, route{"/developer/agents/*/versions", []string{agentID}, query,
		agentsScope})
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
		versions[i] = AgentVersion{int(row.Version), string(row.Status), string(row.Message), string(row.CommitHash),
			row.CreatedAt.Time}
	}
	return versions, err
}

// A Pin is the version of one primitive in an agent version.
type Pin struct {
	ID string
	// Name and Version are empty where the platform leaves them out.
	Name, Version string
}

// A Snapshot is what an agent version holds.
type Snapshot struct {
	// Pins has an entry, though perhaps an empty one, for each kind that the platform gave a list of.
	Pins map[project.Kind][]Pin
	// Persona is the number of the persona's version. It and Model are empty if the platform does not say.
	Persona, Model string
}

// Snapshot reads an agent version. It reads every list, known or not, so that nothing goes live unseen.
func (c *Client) Snapshot(ctx context.Context, agentID string, version int) (Snapshot, error) {
	ids := []string{agentID, strconv.Itoa(version)}
	reply, err := get[struct {
		Snapshot map[string]json.RawMessage `json:"snapshot"`
	}](ctx, c, route{path: "/developer/agents/*/versions/*", ids: ids, scope: agentsScope})
	if err != nil {
		return Snapshot{}, err
	}
	s := Snapshot{
		Pins:    map[project.Kind][]Pin{},
		Persona: gjson.GetBytes(reply.Snapshot["persona"], "version").String(),
		Model:   gjson.ParseBytes(reply.Snapshot["model"]).Str, // only a name: an object may hold a provider's key
	}
	for section, list := range reply.Snapshot {
		rows, err := listIn[sectionRow](list)
		if err != nil {
			continue // a setting
		}
		pins := make([]Pin, len(rows))
		for i, row := range rows {
			pins[i] = Pin{row.id(section), string(row["name"]), string(row["version"])}
		}
		s.Pins[kindOf(section)] = pins
	}
	if s.Pins[project.Skill] == nil {
		return Snapshot{}, misshapen()
	}
	return s, nil
}

// kindOf turns a heading of a snapshot or a diff, such as "webApps", into a kind.
func kindOf(section string) project.Kind {
	if section == "mcpServers" {
		return project.MCP
	}
	return project.Kind(strings.TrimSuffix(strings.ToLower(section), "s"))
}

// A sectionRow is one primitive under such a heading.
type sectionRow map[string]scalar

func (r sectionRow) id(section string) string {
	return string(cmp.Or(r[strings.TrimSuffix(section, "s")+"Id"], r["id"]))
}
