package deploy

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
)

// maxLookBack bounds how many agent versions are read in one search.
const maxLookBack = 20

// snapshot reads what an agent version holds, which never changes.
func (a *Agent) snapshot(ctx context.Context, version int) (platform.Snapshot, error) {
	s, known := a.snapshots[version]
	if known {
		return s, nil
	}
	s, err := a.client.Snapshot(ctx, a.project.AgentID, version)
	if err == nil {
		a.snapshots[version] = s
	}
	return s, err
}

// carried lists what a promote of an agent version would change. Whatever can be
// read live is compared with that. Only the rest is left to the platform's own
// comparison with the active agent version.
func (a *Agent) carried(ctx context.Context, p production, version int) ([]Change, error) {
	active := number(p.live(Target{Kind: AgentVersion}))
	var differences []platform.Change
	var diff errgroup.Group
	if active != 0 && active != version {
		diff.Go(func() (err error) {
			differences, err = a.client.Diff(ctx, a.project.AgentID, active, version)
			return err
		})
	}
	s, err := a.snapshot(ctx, version)
	if err := cmp.Or(err, diff.Wait()); err != nil {
		return nil, err
	}

	var changes []Change
	compared := map[project.Kind]bool{Persona: s.Persona != "", model: s.Model != "" && p.settings.Err == nil}
	for _, kind := range tracked {
		if _, compared[kind] = s.Pins[kind]; compared[kind] {
			ofKind, err := a.againstLive(p, s, kind)
			// Only a skill can leave its pin, so another kind that cannot be read need not stop a rollback.
			if compared[kind] = err == nil; err != nil && (kind == project.Skill || active == 0) {
				return nil, err
			}
			changes = append(changes, ofKind...)
		}
	}
	if live := p.live(Target{Kind: Persona}); number(s.Persona) != 0 && s.Persona != live {
		changes = append(changes, Change{Persona, "", unlessFailed(live, p.Persona.Err), s.Persona})
	}
	if live := p.live(Target{Kind: model}); compared[model] && s.Model != live {
		changes = append(changes, Change{model, "", live, s.Model})
	}
	for _, d := range differences {
		if !compared[d.Kind] {
			changes = append(changes, a.changeOf(d))
		}
	}
	for _, kind := range unlisted {
		for _, pin := range s.Pins[kind] {
			if active == 0 {
				changes = append(changes, Change{kind, cmp.Or(pin.Name, pin.ID), unknown, pin.Version})
			}
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Kind == Persona && !a.stagesPersona(ctx) }), nil
}

func unlessFailed(version string, err error) string {
	if err != nil {
		return unknown
	}
	return version
}

// againstLive compares the pins of one kind with each primitive's live version.
func (a *Agent) againstLive(p production, s platform.Snapshot, kind project.Kind) (changes []Change, err error) {
	list := p.Primitives[kind]
	if list.Err != nil && (len(s.Pins[kind]) > 0 || !isMissing(list.Err)) {
		return nil, list.Err
	}
	for _, d := range list.Value {
		if d.Versions.Err != nil {
			return nil, d.Versions.Err
		}
		c := Change{kind, d.Name, p.live(Target{Kind: kind, Name: d.Name}), p.pinned(s, kind, d.Name)}
		if c.From != c.To && (c.To != "" || !d.Dynamic) { // what the agent made itself is in no version
			changes = append(changes, c)
		}
	}
	for _, pin := range s.Pins[kind] {
		exists := func(d platform.Deployment) bool { return d.ID == pin.ID || pin.ID == "" && d.Name == pin.Name }
		if !slices.ContainsFunc(list.Value, exists) {
			changes = append(changes, Change{kind, a.nameOf(kind, cmp.Or(pin.Name, pin.ID)), "", pin.Version})
		}
	}
	return changes, nil
}

func (a *Agent) changeOf(d platform.Change) Change {
	c := Change{d.Kind, a.nameOf(d.Kind, d.Name), d.From, d.To}
	switch {
	case d.Edit == platform.Added:
		c.To = cmp.Or(c.To, Enabled)
	case d.Edit == platform.Removed:
		c.From = cmp.Or(c.From, Enabled)
	case c.From == c.To: // it has no versions
		c.From, c.To = "current settings", "other settings"
	}
	return c
}

// nameOf names a primitive of which the platform may have given only the id.
func (a *Agent) nameOf(kind project.Kind, nameOrID string) string {
	for _, p := range a.project.OfKind(kind) {
		if p.ID != "" && p.ID == nameOrID {
			return p.Name
		}
	}
	return nameOrID
}

// onceLive returns the newest agent versions that are or were live.
func (p production) onceLive() []platform.AgentVersion {
	versions := slices.DeleteFunc(slices.Clone(p.AgentVersions.Value), func(v platform.AgentVersion) bool {
		return !v.WasLive()
	})
	return versions[:min(len(versions), maxLookBack)]
}
