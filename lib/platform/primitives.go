package platform

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

const (
	automationsScope = "automations:read"
	workflowsScope   = "workflows:read"
)

// A collection is where the platform keeps one kind of primitive.
type collection struct {
	kind  project.Kind
	path  string
	keys  []string // under which a reply may hold the list
	scope string
}

var collections = [...]collection{
	{project.Skill, "/developer/skills/*", []string{"skills"}, automationsScope},
	{project.Webhook, "/developer/webhooks/*", []string{"webhooks"}, automationsScope},
	{project.Job, "/developer/jobs/*", []string{"jobs"}, automationsScope},
	{project.Trigger, "/developer/triggers/*", []string{"triggers"}, automationsScope},
	{project.Preprocessor, "/developer/preprocessors/*", []string{"preprocessors"}, automationsScope},
	{project.Postprocessor, "/developer/postprocessors/*", []string{"postprocessors"}, automationsScope},
	{project.Workflow, "/developer/workflows/*", []string{"workflows"}, workflowsScope},
	{project.Voice, "/developer/voice-agents/*", []string{"voices"}, automationsScope},
	{project.Device, "/developer/devices/*", []string{"devices"}, automationsScope},
	{project.DeviceTrigger, "/developer/device-triggers/*", []string{"deviceTriggers", "triggers"}, automationsScope},
	{project.MCP, "/developer/agents/*/mcp-servers", []string{"mcpServers"}, automationsScope},
}

func collectionOf(kind project.Kind) (collection, error) {
	for _, c := range collections {
		if c.kind == kind {
			return c, nil
		}
	}
	return collection{}, fault.New(exchange.NotFound, "the platform has no list of the kind %q", kind).
		Try("Check the kind.")
}

// A Primitive is a skill, webhook, job or the like, as the platform lists it.
// It has no URL on purpose: those of triggers and MCP servers hold secrets.
type Primitive struct {
	Kind project.Kind `json:"kind"`
	ID   string       `json:"id"`
	Name string       `json:"name"`
	// Enabled is false for one that is switched off, whatever its versions.
	Enabled bool `json:"enabled"`
	// Dynamic marks one that the agent made while running.
	Dynamic bool `json:"dynamic,omitempty"`
	// ActiveVersion and ActiveVersionID are what the list says is live. It may
	// say less than Versions does.
	ActiveVersion   string `json:"activeVersion,omitempty"`
	ActiveVersionID string `json:"activeVersionId,omitempty"`
}

type wirePrimitive struct {
	ID              scalar        `json:"id"`
	MongoID         scalar        `json:"_id"`
	Name            scalar        `json:"name"`
	Active          *bool         `json:"active"`
	Status          scalar        `json:"status"`
	Dynamic         bool          `json:"dynamic"`
	ActiveVersionID scalar        `json:"activeVersionId"`
	ActiveVersion   *wireVersion  `json:"activeVersion"`
	Versions        []wireVersion `json:"versions"`
}

func (w wirePrimitive) primitive(kind project.Kind) Primitive {
	live, _ := versionsOf(w.Versions, string(w.ActiveVersionID)).Active()
	if w.ActiveVersion != nil {
		live = w.ActiveVersion.version()
	}
	return Primitive{
		Kind:            kind,
		ID:              string(cmp.Or(w.ID, w.MongoID)),
		Name:            string(w.Name),
		Enabled:         (w.Active == nil || *w.Active) && w.Status != "inactive",
		Dynamic:         w.Dynamic,
		ActiveVersion:   live.Version,
		ActiveVersionID: cmp.Or(string(w.ActiveVersionID), live.ID),
	}
}

// Primitives lists an agent's primitives of one kind.
func (c *Client) Primitives(ctx context.Context, agentID string, kind project.Kind) ([]Primitive, error) {
	from, err := collectionOf(kind)
	if err != nil {
		return nil, err
	}
	list := route{path: from.path, ids: []string{agentID}, scope: from.scope}
	if kind == project.Workflow {
		list.query = url.Values{"includeDynamic": {"true"}}
	}
	data, err := get[json.RawMessage](ctx, c, list)
	if err != nil {
		return nil, err
	}
	rows, err := listIn[wirePrimitive](data, from.keys...)
	primitives := make([]Primitive, len(rows))
	for i, row := range rows {
		primitives[i] = row.primitive(kind)
	}
	return primitives, err
}

// Primitive finds a primitive by its name, or else by its id. If there is none,
// the code is NotFound, and the message lists the names that there are.
func (c *Client) Primitive(ctx context.Context, agentID string, kind project.Kind, name string) (Primitive, error) {
	const longestName, longestList = 100, 2000
	all, err := c.Primitives(ctx, agentID, kind)
	if err != nil {
		return Primitive{}, err
	}
	names := make([]string, len(all))
	for i, p := range all {
		if names[i] = p.Name; p.Name == name {
			return p, nil
		}
	}
	if i := slices.IndexFunc(all, func(p Primitive) bool { return p.ID == name }); i >= 0 {
		return all[i], nil
	}
	next := "It has none of that kind: push one first."
	if len(all) > 0 {
		next = "Use one of: " + text.Brief(strings.Join(names, ", "), longestList) + "."
	}
	return Primitive{}, fault.New(exchange.NotFound, "the agent has no %s named %q", kind,
		text.Brief(name, longestName)).
		Try(next)
}
