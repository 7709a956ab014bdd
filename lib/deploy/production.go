package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/project"
)

// production is what is live, as read at one moment. It is read from each
// primitive itself: after a skill's direct deploy, the active agent version pins another.
type production struct {
	platform.Status
	settings platform.Reading[platform.Settings]
	// active is what the live agent version holds. It is read only for the unlisted kinds.
	active platform.Reading[platform.Snapshot]
	// assumed are changes that are taken to have happened since, oldest first.
	assumed []Change
}

// read asks the platform for all that is live, and for every version.
func (a *Agent) read(ctx context.Context) production {
	return a.readFor(ctx, []Target{{Kind: All}})
}

// readFor reads only what some targets need, so that a preview is quick.
func (a *Agent) readFor(ctx context.Context, targets []Target) production {
	has := func(kind project.Kind) bool {
		return slices.ContainsFunc(targets, func(t Target) bool { return t.Kind == kind })
	}
	lists := slices.DeleteFunc(slices.Clone(listed), func(kind project.Kind) bool {
		return !has(All) && !has(AgentVersion) && !has(kind)
	})
	inFull := func(p platform.Primitive) bool {
		return has(All) || slices.ContainsFunc(targets, func(t Target) bool {
			local, _ := a.project.Primitive(t.Kind, t.Name)
			return t.Kind == p.Kind && (t.Name == "" || t.Name == p.Name || local.ID == p.ID)
		})
	}
	var p production
	var settings sync.WaitGroup
	settings.Go(func() { p.settings.Value, p.settings.Err = a.client.Settings(ctx, a.project.AgentID) })
	p.Status = a.client.StatusOf(ctx, a.project.AgentID, lists, inFull)
	settings.Wait()
	slices.SortFunc(p.AgentVersions.Value, func(a, b platform.AgentVersion) int { return b.Version - a.Version })
	if active := p.activeVersion(); active != 0 && (has(All) || slices.ContainsFunc(unlisted, has)) {
		p.active.Value, p.active.Err = a.snapshot(ctx, active)
	}
	return p
}

// after returns production as it would be with these changes.
func (p production) after(changes ...Change) production {
	p.assumed = slices.Concat(p.assumed, changes)
	return p
}

// versioned reports whether the agent has an agent version.
func (p production) versioned() bool { return len(p.AgentVersions.Value) > 0 }

// activeVersion returns the number of the agent version that was read as live, or 0.
func (p production) activeVersion() int {
	if i := slices.IndexFunc(p.AgentVersions.Value, platform.AgentVersion.Active); i >= 0 {
		return p.AgentVersions.Value[i].Version
	}
	return 0
}

// deployment returns a primitive by its name on the platform. One that is not there has no ID.
func (p production) deployment(kind project.Kind, name string) (platform.Deployment, error) {
	for _, d := range p.Primitives[kind].Value {
		if d.Name == name {
			return d, d.Versions.Err
		}
	}
	return platform.Deployment{}, p.Primitives[kind].Err
}

// versions lists the versions of one thing, the last made first.
func (p production) versions(kind project.Kind, name string) (platform.Versions, error) {
	versions, err := p.Persona.Value, p.Persona.Err
	switch kind {
	case Persona:
	case AgentVersion:
		versions, err = nil, p.AgentVersions.Err
		for _, v := range p.AgentVersions.Value {
			if v.Status != "deleted" {
				versions = append(versions, platform.Version{
					Version: strconv.Itoa(v.Version), Active: v.Active(), CreatedAt: v.CreatedAt,
				})
			}
		}
		return versions, err
	default:
		var d platform.Deployment
		d, err = p.deployment(kind, name)
		versions = d.Versions.Value
	}
	lastFirst := func(a, b platform.Version) int { return b.CreatedAt.Compare(a.CreatedAt) }
	return slices.SortedStableFunc(slices.Values(versions), lastFirst), err
}

// newest returns the version that was pushed last, which is lua-cli's "latest", or "".
func (p production) newest(kind project.Kind, name string) string {
	if versions, _ := p.versions(kind, name); len(versions) > 0 {
		return versions[0].Version
	}
	return ""
}

// created returns when a version was made, if the platform says.
func (p production) created(t Target) time.Time {
	versions, _ := p.versions(t.Kind, t.Name)
	if i := slices.IndexFunc(versions, func(v platform.Version) bool { return v.Version == t.Version }); i >= 0 {
		return versions[i].CreatedAt
	}
	return time.Time{}
}

// live returns what is live of the thing that a target names: its version or,
// if the target is a switch, whether it is on.
func (p production) live(t Target) string {
	for _, c := range slices.Backward(p.assumed) {
		if c.same(Change{Kind: t.Kind, Name: t.Name, To: t.Version}) {
			return c.To
		}
	}
	switch d, _ := p.deployment(t.Kind, t.Name); {
	case isSwitch(t.Version) && d.Enabled:
		return Enabled
	case isSwitch(t.Version):
		return Disabled
	case t.Kind == model:
		return p.settings.Value.Model
	case slices.Contains(unlisted, t.Kind):
		if _, holdsKind := p.active.Value.Pins[t.Kind]; !holdsKind {
			return unknown
		}
		return p.pinned(p.active.Value, t.Kind, t.Name)
	}
	versions, _ := p.versions(t.Kind, t.Name)
	live, _ := versions.Active()
	return live.Version
}

// pinned returns the version of a primitive that an agent version holds, or "".
func (p production) pinned(s platform.Snapshot, kind project.Kind, name string) string {
	d, _ := p.deployment(kind, name)
	for _, pin := range s.Pins[kind] {
		if pin.ID != "" && d.ID != "" && pin.ID == d.ID || pin.Name == name && (pin.ID == "" || d.ID == "") {
			return pin.Version
		}
	}
	return ""
}

// holds reports whether a release is still what is live, as far as that can be read.
func (p production) holds(r Release) bool {
	return !slices.ContainsFunc(r.changes(), func(c Change) bool {
		readable := c == r.Change || slices.Contains(tracked, c.Kind)
		return readable && p.live(c.forward()) != c.To
	})
}

// errNoSuchVersion does not repeat the version, which may be the model's word.
var errNoSuchVersion = errors.New("the platform has no such version")

func isMissing(err error) bool { return fault.CodeOf(err) == exchange.NotFound }

// remoteName returns the platform's name for a primitive. `lua deploy` goes by the
// id in lua.skill.yaml, whatever the platform calls it, and the other verbs by name.
func (a *Agent) remoteName(p production, kind project.Kind, name string) string {
	local, _ := a.project.Primitive(kind, name)
	for _, d := range p.Primitives[kind].Value {
		if d.ID == local.ID && slices.Contains(published, kind) {
			return d.Name
		}
	}
	return name
}

// resolveLine says what the commands of one line would change, each after those before it.
func (a *Agent) resolveLine(ctx context.Context, p production, targets ...Target) (all []Release, err error) {
	for _, t := range targets {
		releases, err := a.resolve(ctx, p.after(changesOf(all)...), t)
		if err != nil {
			return nil, err
		}
		all = append(all, releases...)
	}
	return all, nil
}

// resolve says what a target would change. A target that leaves the choice to
// lua-cli's menu stands for all that could be chosen.
func (a *Agent) resolve(ctx context.Context, p production, t Target) (releases []Release, err error) {
	targets := a.expand(t)
	if len(targets) == 0 {
		return nil, fault.New(exchange.NotFound, "%s lists no %s", project.ConfigFile, t.Kind)
	}
	for _, target := range targets {
		change, err := a.change(p, target)
		if t.Kind == All && isMissing(err) {
			continue // lua-cli skips what was never pushed
		}
		release := Release{Change: change}
		if err == nil && release.isPromote() {
			release.Carries, err = a.carried(ctx, p, number(change.To))
		}
		if err != nil {
			return nil, err
		}
		releases = append(releases, release)
	}
	return releases, nil
}

func (a *Agent) expand(t Target) []Target {
	var targets []Target
	switch {
	case t.Kind == All:
		for _, kind := range published {
			targets = append(targets, a.expand(Target{Kind: kind})...)
		}
		return append(targets, Target{Kind: Persona})
	case t.Name != "", !slices.Contains(listed, t.Kind):
		return []Target{t}
	}
	for _, p := range a.project.OfKind(t.Kind) {
		targets = append(targets, Target{t.Kind, p.Name, t.Version})
	}
	return targets
}

// change returns the step from what is live to one target.
func (a *Agent) change(p production, t Target) (Change, error) {
	if t.Name = a.remoteName(p, t.Kind, t.Name); t.Kind == project.MCP {
		t.Version = cmp.Or(t.Version, Enabled)
	}
	c := Change{t.Kind, t.Name, p.live(t), t.Version}
	if slices.Contains(unlisted, t.Kind) {
		c.To = cmp.Or(c.To, "latest")
		return c, nil
	}
	versions, err := p.versions(t.Kind, t.Name)
	if d, _ := p.deployment(t.Kind, t.Name); err == nil && d.ID == "" && slices.Contains(listed, t.Kind) {
		err = fault.New(exchange.NotFound, "the agent has no %s", c.label()).Try("Check the name, or push it first.")
	}
	if err != nil || c.isSwitch() && isSwitch(t.Version) {
		return c, err
	}
	for _, v := range versions {
		byNumber := t.Kind == AgentVersion && number(t.Version) == number(v.Version)
		byID := t.Kind == project.Workflow && v.ID == t.Version
		if isLatest(t.Version) || v.Version == t.Version || byNumber || byID {
			c.To = v.Version
			return c, nil
		}
	}
	cause := fmt.Errorf("%s: %w, and %s is live", c.label(), errNoSuchVersion, cmp.Or(c.show(c.From), "nothing"))
	return c, fault.New(exchange.NotFound, "%w", cause)
}

func isLatest(version string) bool { return version == "" || strings.EqualFold(version, "latest") }
