package platform

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

// An Edit is what a Change does.
type Edit string

// The edits.
const (
	Added   Edit = "added"
	Removed Edit = "removed"
	Changed Edit = "changed"
)

// A Change is one difference between two agent versions.
type Change struct {
	// Kind is a primitive's, or names a setting: persona, model and so on.
	Kind project.Kind `json:"kind"`
	// Name is the primitive's name or id. It is empty for a setting.
	Name string `json:"name,omitempty"`
	Edit Edit   `json:"edit"`
	// From and To are versions, or a setting's values, where there are any.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Diff lists what differs between two agent versions, by section name. It reads
// every section, known or not, so that nothing goes live unseen.
func (c *Client) Diff(ctx context.Context, agentID string, from, to int) ([]Change, error) {
	query := url.Values{"from": {strconv.Itoa(from)}, "to": {strconv.Itoa(to)}}
	sections, err := get[map[string]json.RawMessage](ctx, c,
		route{"/developer/agents/*/versions/diff", []string{agentID}, query, agentsScope})
	if err != nil {
		return nil, err
	}
	if sections["skills"] == nil {
		return nil, misshapen()
	}
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		// An unchanged setting is null, and the two version numbers are no objects.
		if !strings.HasPrefix(string(sections[name]), "{") {
			continue
		}
		var section wireSection
		if json.Unmarshal(sections[name], &section) != nil {
			return nil, misshapen()
		}
		changes = append(changes, section.changes(name)...)
	}
	return changes, nil
}

// A wireSection has the three lists if it is of primitives, and else the values
// of a setting.
type wireSection struct {
	Added       []sectionRow `json:"added"`
	Removed     []sectionRow `json:"removed"`
	Changed     []sectionRow `json:"changed"`
	From        scalar       `json:"from"`
	To          scalar       `json:"to"`
	FromVersion scalar       `json:"fromVersion"`
	ToVersion   scalar       `json:"toVersion"`
}

func (s wireSection) changes(section string) []Change {
	kind := kindOf(section)
	if s.Added == nil && s.Removed == nil && s.Changed == nil {
		const longestValue = 80
		from, to := string(cmp.Or(s.FromVersion, s.From)), string(cmp.Or(s.ToVersion, s.To))
		return []Change{{kind, "", Changed, text.Brief(from, longestValue), text.Brief(to, longestValue)}}
	}
	var changes []Change
	for _, row := range s.Added {
		changes = append(changes, Change{kind, row.name(section), Added, "", string(row["version"])})
	}
	for _, row := range s.Removed {
		changes = append(changes, Change{kind, row.name(section), Removed, string(row["version"]), ""})
	}
	for _, row := range s.Changed {
		changes = append(changes, Change{kind, row.name(section), Changed, row.versionAt("from"), row.versionAt("to")})
	}
	return changes
}

// name falls back on the id, which is all that old snapshots have.
func (r sectionRow) name(section string) string {
	return cmp.Or(string(r["name"]), r.id(section))
}

func (r sectionRow) versionAt(side string) string {
	var pinned struct {
		Version scalar `json:"version"`
	}
	_ = json.Unmarshal([]byte(r[side]), &pinned) // an MCP server has no versions
	return string(pinned.Version)
}
