package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
)

// maxLookups bounds the primitives that are read at once.
const maxLookups = 8

// A Change is one thing that moves from one version to another. An empty
// version means that it is not live.
type Change struct {
	Kind project.Kind `json:"kind"`
	Name string       `json:"name,omitempty"`
	From string       `json:"from"`
	To   string       `json:"to"`
}

func (c Change) same(other Change) bool { return c.Kind == other.Kind && c.Name == other.Name }

func (c Change) forward() Target { return Target{c.Kind, c.Name, c.To} }

func (c Change) backward() Target { return Target{c.Kind, c.Name, cmp.Or(c.From, disabled)} }

// A Release is what one command does.
type Release struct {
	Change
	// Carries lists what an agent version changes.
	Carries []Change `json:"carries,omitempty"`

	created time.Time // when the version To was pushed
}

func (r Release) changes() []Change { return append([]Change{r.Change}, r.Carries...) }

// errNoSuchVersion does not repeat the version, which may be the model's word.
var errNoSuchVersion = errors.New("the platform has no such version")

// errUnlisted reports a kind whose live version cannot be read.
var errUnlisted = errors.New("the platform does not list the live version of this kind")

// resolve asks the platform what a target would change. A target that leaves
// the choice to lua-cli's menu stands for all that could be chosen.
func (a *Agent) resolve(ctx context.Context, t Target) ([]Release, error) {
	targets := a.expand(t)
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s lists no %s", project.ConfigFile, t.Kind)
	}
	releases := make([]Release, len(targets))
	var group errgroup.Group
	group.SetLimit(maxLookups)
	for i, target := range targets {
		group.Go(func() (err error) {
			releases[i], err = a.resolveOne(ctx, target)
			if t.Kind == All && (errors.Is(err, errNoSuchVersion) || platform.FaultOf(err) == platform.NotFound) {
				releases[i] = Release{} // lua-cli skips what was never pushed
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(releases, func(r Release) bool { return r.Kind == "" }), err
}

func (a *Agent) expand(t Target) []Target {
	var targets []Target
	switch {
	case t.Kind == All:
		for _, kind := range published {
			targets = append(targets, a.expand(Target{Kind: kind})...)
		}
		return append(targets, Target{Kind: Persona})
	case t.Name != "", t.Kind == Persona, t.Kind == AgentVersion, t.Kind == project.WebApp:
		return []Target{t}
	}
	for _, p := range a.project.OfKind(t.Kind) {
		targets = append(targets, Target{t.Kind, p.Name, t.Version})
	}
	return targets
}

func (a *Agent) resolveOne(ctx context.Context, t Target) (Release, error) {
	switch t.Kind {
	case AgentVersion:
		return a.resolveAgentVersion(ctx, t.Version)
	case project.WebApp:
		return Release{}, errUnlisted
	}
	p, versions, err := a.history(ctx, t)
	if err != nil {
		return Release{}, err
	}
	release := Release{Change: Change{Kind: t.Kind, Name: p.Name}}
	if t.Kind == project.MCP || t.Version == Enabled || t.Version == disabled {
		release.From, release.To = disabled, cmp.Or(t.Version, Enabled)
		if p.Enabled {
			release.From = Enabled
		}
		return release, nil
	}
	live, _ := versions.Active()
	wanted, found := pick(versions, t)
	release.From, release.To, release.created = live.Version, wanted.Version, wanted.CreatedAt
	if !found {
		return release, fmt.Errorf("%s: %w, and %s is live", release.label(), errNoSuchVersion, cmp.Or(release.show(live.Version), "nothing"))
	}
	return release, nil
}

// history finds a primitive as lua-cli will: `lua deploy` goes by the id in
// lua.skill.yaml, whatever the platform calls it, and the other verbs by name.
func (a *Agent) history(ctx context.Context, t Target) (platform.Primitive, platform.Versions, error) {
	if t.Kind == Persona {
		versions, err := a.client.PersonaVersions(ctx, a.project.AgentID)
		return platform.Primitive{}, versions, err
	}
	key := t.Name
	if local, ok := a.project.Primitive(t.Kind, t.Name); ok && slices.Contains(published, t.Kind) {
		key = cmp.Or(local.ID, key)
	}
	p, err := a.client.Primitive(ctx, a.project.AgentID, t.Kind, key)
	if err != nil {
		return p, nil, err
	}
	versions, err := a.client.Versions(ctx, a.project.AgentID, p)
	return p, versions, err
}

func isLatest(version string) bool { return version == "" || strings.EqualFold(version, "latest") }

// pick chooses as lua-cli does: "latest" is the last created, not the highest.
func pick(versions platform.Versions, t Target) (platform.Version, bool) {
	for _, v := range newestFirst(versions) {
		if isLatest(t.Version) || v.Version == t.Version || t.Kind == project.Workflow && v.ID == t.Version {
			return v, true
		}
	}
	return platform.Version{}, false
}

func newestFirst(versions platform.Versions) platform.Versions {
	return slices.SortedStableFunc(slices.Values(versions), func(a, b platform.Version) int { return b.CreatedAt.Compare(a.CreatedAt) })
}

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

// between lists what differs from one agent version to another. Version 0 holds nothing.
func (a *Agent) between(ctx context.Context, from, to int) ([]Change, error) {
	var changes []Change
	switch from {
	case to:
		return nil, nil
	case 0:
		pins, err := a.client.Snapshot(ctx, a.project.AgentID, to)
		for _, pin := range pins {
			changes = append(changes, Change{pin.Kind, a.nameOf(pin.Kind, pin.ID, pin.Name), "", cmp.Or(pin.Version, Enabled)})
		}
		return changes, err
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

// lines joins the commands for several releases into one line, and so one dialog.
func lines(releases []Release, target func(Change) Target) string {
	var commands []string
	for _, r := range releases {
		if line := target(r.Change).line(); line != "" && r.From != r.To {
			commands = append(commands, line)
		}
	}
	return strings.Join(commands, " && ")
}
