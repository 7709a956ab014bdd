package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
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
			if t.Kind == All && (errors.Is(err, errNoSuchVersion) || fault.CodeOf(err) == exchange.NotFound) {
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

// forwards returns the targets that make releases.
func forwards(releases []Release) []Target {
	var targets []Target
	for _, r := range releases {
		if r.From != r.To {
			targets = append(targets, r.forward())
		}
	}
	return targets
}

// backwards returns the targets that undo releases, as far as any can. There is no
// promoting back from a first agent version, so that is undone piece by piece.
func backwards(releases ...Release) []Target {
	var targets []Target
	for _, r := range releases {
		changes := []Change{r.Change}
		if r.Kind == AgentVersion && r.From == "" {
			changes = slices.DeleteFunc(slices.Clone(r.Carries), func(c Change) bool { return !slices.Contains(tracked, c.Kind) })
		}
		for _, c := range changes {
			if c.From != c.To && c.backward().line() != "" {
				targets = append(targets, c.backward())
			}
		}
	}
	return targets
}

// oneLine joins the commands for several targets, so that they take one dialog.
func oneLine(targets []Target) string {
	commands := make([]string, len(targets))
	for i, t := range targets {
		commands[i] = t.line()
	}
	return strings.Join(commands, " && ")
}
