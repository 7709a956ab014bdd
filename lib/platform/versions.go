package platform

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"lua-agent-builder/lib/project"
)

// A Version is one pushed version of a primitive, or of the persona.
type Version struct {
	Version   string    `json:"version"`
	ID        string    `json:"versionId,omitempty"`
	Active    bool      `json:"active"`
	CreatedAt time.Time `json:"createdAt,omitzero"`
	// Status is "draft" or "published", for the persona.
	Status string `json:"status,omitempty"`
	// Text is the persona at this version. It is too long for a list.
	Text string `json:"-"`
}

// Versions are in the platform's order.
type Versions []Version

// Active returns the version that is live.
func (vs Versions) Active() (Version, bool) {
	if i := slices.IndexFunc(vs, func(v Version) bool { return v.Active }); i >= 0 {
		return vs[i], true
	}
	return Version{}, false
}

// A wireVersion has every name that some kind gives a version's id, date and
// live flag.
type wireVersion struct {
	Version     scalar `json:"version"`
	VersionID   scalar `json:"versionId"`
	ID          scalar `json:"id"`
	MongoID     scalar `json:"_id"`
	WebhookID   scalar `json:"webhookId"`
	SkillID     scalar `json:"skillId"`
	IsCurrent   bool   `json:"isCurrent"`
	IsActive    bool   `json:"isActive"`
	Active      bool   `json:"active"`
	CreatedAt   moment `json:"createdAt"`
	CreatedDate moment `json:"createdDate"`
	Status      scalar `json:"status"`
	Persona     scalar `json:"persona"`
}

func (w wireVersion) ids() []scalar {
	return []scalar{w.VersionID, w.ID, w.MongoID, w.WebhookID, w.SkillID}
}

func (w wireVersion) version() Version {
	return Version{
		Version:   string(w.Version),
		ID:        string(cmp.Or(w.ids()...)),
		Active:    w.IsCurrent || w.IsActive || w.Active,
		CreatedAt: cmp.Or(w.CreatedAt, w.CreatedDate).Time,
		Status:    string(w.Status),
		Text:      string(w.Persona),
	}
}

// versionsOf marks the live version. As in lua-cli, an id that names one version
// outranks the versions' own flags, which can be stale.
func versionsOf(rows []wireVersion, activeID string) Versions {
	versions := make(Versions, len(rows))
	var named []int
	for i, row := range rows {
		versions[i] = row.version()
		if activeID != "" && slices.Contains(row.ids(), scalar(activeID)) {
			named = append(named, i)
		}
	}
	if len(named) == 1 {
		for i := range versions {
			versions[i].Active = i == named[0]
		}
		versions[named[0]].ID = activeID
	}
	return versions
}

// Versions lists the versions of a primitive. An MCP server has none.
func (c *Client) Versions(ctx context.Context, agentID string, p Primitive) (Versions, error) {
	from, err := collectionOf(p.Kind)
	if err != nil || p.Kind == project.MCP {
		return nil, err
	}
	list := route{path: from.path + "/*/versions", ids: []string{agentID, p.ID}, scope: from.scope}
	versions, err := c.versions(ctx, list, p.ActiveVersionID)
	if _, marked := versions.Active(); !marked && p.ActiveVersion != "" {
		for i := range versions {
			versions[i].Active = versions[i].Version == p.ActiveVersion
		}
	}
	return versions, err
}

// PersonaVersions lists the versions of an agent's persona, drafts included.
func (c *Client) PersonaVersions(ctx context.Context, agentID string) (Versions, error) {
	return c.versions(ctx, route{path: "/developer/agents/*/persona/versions", ids: []string{agentID},
		scope: agentsScope}, "")
}

func (c *Client) versions(ctx context.Context, r route, listedActiveID string) (Versions, error) {
	data, err := get[json.RawMessage](ctx, c, r)
	if err != nil {
		return nil, err
	}
	rows, err := listIn[wireVersion](data, "versions")
	if err != nil {
		return nil, err
	}
	var reply struct {
		ActiveVersionID scalar `json:"activeVersionId"`
	}
	_ = json.Unmarshal(data, &reply) // jobs and workflows send a bare list
	return versionsOf(rows, cmp.Or(string(reply.ActiveVersionID), listedActiveID)), nil
}
