package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
)

// agentVersions are an agent's versions, the highest first. An agent that has any is versioned.
type agentVersions []platform.AgentVersion

func (a *Agent) agentVersions(ctx context.Context) (agentVersions, error) {
	versions, err := a.client.AgentVersions(ctx, a.project.AgentID)
	return sorted(versions), err
}

func sorted(versions []platform.AgentVersion) agentVersions {
	return slices.SortedFunc(slices.Values(versions), func(a, b platform.AgentVersion) int { return b.Version - a.Version })
}

// live returns the active version's number, or 0.
func (vs agentVersions) live() int {
	if i := slices.IndexFunc(vs, platform.AgentVersion.Active); i >= 0 {
		return vs[i].Version
	}
	return 0
}

func (a *Agent) resolveAgentVersion(ctx context.Context, version string) (Release, error) {
	versions, err := a.agentVersions(ctx)
	if err != nil {
		return Release{}, err
	}
	release, live := Release{Change: Change{Kind: AgentVersion}}, versions.live()
	if live != 0 {
		release.From = strconv.Itoa(live)
	}
	i := slices.IndexFunc(versions, func(v platform.AgentVersion) bool { return isLatest(version) || v.Version == number(version) })
	if i < 0 {
		return release, fmt.Errorf("%s: %w, and %s is live", release.label(), errNoSuchVersion, cmp.Or(release.show(release.From), "none"))
	}
	release.To, release.created = strconv.Itoa(versions[i].Version), versions[i].CreatedAt
	release.Carries, err = a.between(ctx, live, versions[i].Version)
	return release, err
}

// between lists what differs from one agent version to another. Version 0 is what is live without one.
func (a *Agent) between(ctx context.Context, from, to int) ([]Change, error) {
	var changes []Change
	switch from {
	case to:
		return nil, nil
	case 0:
		return a.againstLive(ctx, to)
	}
	differences, err := a.client.Diff(ctx, a.project.AgentID, from, to)
	for _, d := range differences {
		kind := kindOfSection(d.Section)
		c := Change{kind, a.nameOf(kind, d.Name, d.Name), d.From, d.To}
		switch {
		case d.Edit == platform.Added:
			c.To = cmp.Or(c.To, Enabled)
		case d.Edit == platform.Removed:
			c.From = cmp.Or(c.From, Enabled)
		case c.From == c.To: // it has no versions
			c.From, c.To = "current settings", "other settings"
		}
		changes = append(changes, c)
	}
	return changes, err
}

// againstLive lists what an agent's first promote changes.
func (a *Agent) againstLive(ctx context.Context, version int) ([]Change, error) {
	pins, err := a.client.Snapshot(ctx, a.project.AgentID, version)
	if err != nil {
		return nil, err
	}
	remote := catalog(a.client.Status(ctx, a.project.AgentID, tracked).Primitives)
	var changes []Change
	for _, pin := range pins {
		d, err := remote.find(project.Primitive{Kind: pin.Kind, ID: pin.ID, Name: pin.Name})
		if err != nil {
			return nil, err
		}
		if live, _ := d.Versions.Value.Active(); live.Version != pin.Version {
			changes = append(changes, Change{pin.Kind, cmp.Or(d.Name, pin.Name, pin.ID), live.Version, pin.Version})
		}
	}
	return changes, nil
}

// kindOfSection turns a heading of the platform's diff, such as "webApps", into a kind.
func kindOfSection(section string) project.Kind {
	switch kind := project.Kind(strings.TrimSuffix(strings.ToLower(section), "s")); {
	case kind == "mcpserver":
		return project.MCP
	case slices.Contains(Kinds(), kind):
		return kind
	}
	return project.Kind(section)
}

// nameOf names a primitive that the platform may have given only an id.
func (a *Agent) nameOf(kind project.Kind, id, name string) string {
	for _, p := range a.project.OfKind(kind) {
		if p.ID == id && (name == "" || name == id) {
			return p.Name
		}
	}
	return cmp.Or(name, id)
}
