package deploy

import (
	"context"
	"slices"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
)

// maxSnapshots is how many agent versions one run makes before it gives up on getting a clean one.
const maxSnapshots = 2

// promote makes an agent version, and returns the commands that make the staged versions live with it.
// A persona version of 0 keeps the live one.
//
// A new agent version pins the newest push of everything, also a build that was rolled back
// or never committed. So other work goes along only as the committed code, restaged if need be.
// Where that is not possible, the staged versions are deployed alone.
func (p *preparation) promote(ctx context.Context, persona int, staged ...Target) ([]Release, error) {
	if persona != 0 {
		staged = append(staged, Target{Persona, "", itoa(persona)})
	} else if p.stagesPersona(ctx) {
		persona = number(p.now.live(Target{Kind: Persona}))
	}
	var releases []Release
	others := p.now.unreleased()
	for made := 0; ; made++ {
		stale, obstacle := p.vet(ctx, others)
		switch {
		case obstacle != nil:
			return p.deployAlone(ctx, staged, obstacle)
		case made > 0 && len(stale) == 0:
			return p.completed(ctx, releases, staged)
		case made == maxSnapshots:
			return nil, fault.New(OtherWork, "each new agent version holds a %s that is not the committed code",
				stale[0].label()).
				Try("Someone may be pushing to this agent: wait for them, then prepare again.")
		}
		for _, c := range stale {
			again, err := p.push(ctx, c.Kind, c.Name, true)
			if err != nil {
				return nil, err
			}
			p.note("The %s %s would have gone live too, and was rolled back or is not known to be the committed code. "+
				"That code is staged in its place, as %s.", c.label(), c.show(c.To), c.show(again.Version))
		}
		var err error
		if releases, err = p.takeSnapshot(ctx, persona); err != nil {
			return nil, err
		}
		// Only the snapshot shows the unlisted kinds, and what someone else has pushed meanwhile.
		others = releases[0].Carries
	}
}

// unreleased returns the change to its newest version for each primitive that has one.
func (p production) unreleased() (changes []Change) {
	for _, kind := range listed {
		for _, d := range p.Primitives[kind].Value {
			c := Change{kind, d.Name, p.live(Target{Kind: kind, Name: d.Name}), p.newest(kind, d.Name)}
			if c.From != c.To && !d.Dynamic {
				changes = append(changes, c)
			}
		}
	}
	return changes
}

// vet picks out the changes that must be restaged. It fails for one that restaging would not cure.
func (p *preparation) vet(ctx context.Context, changes []Change) (stale []Change, obstacle *fault.Error) {
	for _, c := range changes {
		i := slices.IndexFunc(p.staged, func(t Target) bool { return t.Kind == c.Kind && t.Name == c.Name })
		isStaged := i >= 0 && !isBehind(p.staged[i].Version, c.To)
		if isStaged || !luaexec.Stageable(c.Kind) || c.Name == "" || c.To == "" {
			continue
		}
		if _, compiled := p.current.build(c.Kind, c.Name); !compiled {
			return nil, fault.New(OtherWork, "a new agent version would make the %s %s live, "+
				"which is not in this project",
				c.label(), c.show(c.To)).Try("Pull its code, or delete it from the platform.")
		}
		if broken := p.brokenWork(c); broken != nil {
			return nil, broken
		}
		verdicts := p.rolledBackCode(ctx, c.Kind, c.Name)
		if i < 0 && slices.ContainsFunc(verdicts, func(m match) bool { return m != otherCode }) {
			return nil, fault.New(OtherWork, "a new agent version would bring back the %s, which was rolled back, "+
				"and whose code is not known to have changed since", c.label()).
				Try("Revert or fix it, or release it by name.")
		}
		if slices.Contains(p.rolledBack(ctx, c.Kind, c.Name), c.To) || p.compare(ctx, c.forward()) != sameCode {
			stale = append(stale, c)
		}
	}
	return stale, nil
}

// rolledBack returns the versions of a primitive that were once live, and are later than the live one.
func (s *survey) rolledBack(ctx context.Context, kind project.Kind, name string) []string {
	live := s.liveTarget(kind, name)
	if live.Version == s.newestOf(kind, name) && !slices.Contains(unlisted, kind) {
		return nil
	}
	var once []string
	for _, r := range s.record.Releases {
		for _, c := range r.changes() {
			if !c.same(Change{Kind: kind, Name: name}) {
				continue
			}
			if once = append(once, c.From); r.Stage == seen {
				once = append(once, c.To)
			}
		}
	}
	for _, v := range s.now.onceLive() {
		if v.CreatedAt.Before(s.now.created(live)) {
			break
		}
		held, _ := s.snapshot(ctx, v.Version) // one that cannot be read adds nothing to the record
		once = append(once, s.now.pinned(held, kind, name))
	}
	slices.Sort(once)
	return slices.DeleteFunc(slices.Compact(once), func(version string) bool {
		return version == "" || version == unknown || live.Version != "" && !isBehind(live.Version, version)
	})
}

// rolledBackCode compares the project's code with each version that was rolled back, unless it is the live code.
func (s *survey) rolledBackCode(ctx context.Context, kind project.Kind, name string) (verdicts []match) {
	versions := s.rolledBack(ctx, kind, name)
	if len(versions) == 0 || s.compare(ctx, s.liveTarget(kind, name)) == sameCode {
		return nil
	}
	for _, version := range versions {
		verdicts = append(verdicts, s.compare(ctx, Target{kind, name, version}))
	}
	return verdicts
}

// deployAlone releases the staged versions without an agent version, if lua-cli can.
func (p *preparation) deployAlone(ctx context.Context, staged []Target, obstacle *fault.Error) ([]Release, error) {
	if p.asked.Kind == AgentVersion || slices.ContainsFunc(staged,
		func(t Target) bool { return !p.canDeploy(ctx, t) }) {
		return nil, obstacle
	}
	p.note("This is deployed without an agent version, because %s", obstacle)
	return p.deployEach(ctx, staged...)
}

// completed adds a deploy for each staged version that the promote would not make
// live. lua-cli does nothing for the active agent version, even if a skill has left its pin.
func (p *preparation) completed(ctx context.Context, releases []Release, staged []Target) ([]Release, error) {
	held, err := p.snapshot(ctx, number(releases[0].To))
	if err != nil {
		return nil, err
	}
	after := p.now.after(changesOf(releases)...)
	for _, t := range staged {
		name := p.remoteName(p.now, t.Kind, t.Name)
		if pin := p.now.pinned(held, t.Kind, name); pin != "" && pin != t.Version && slices.Contains(tracked, t.Kind) {
			if isBehind(t.Version, pin) && slices.Contains(p.staged, Target{t.Kind, t.Name, pin}) {
				continue // it was restaged
			}
			return nil, fault.New(OtherWork, "agent version v%s holds %s of the %s, and not the %s that was staged",
				releases[0].To, printable(pin), t.label(), t.Version).
				Try("Check `lua version show " + releases[0].To + "`, then prepare again.")
		}
		if c, err := p.change(after, t); err == nil && c.From != c.To &&
			(slices.Contains(tracked, t.Kind) || t.Kind == Persona) {
			releases = append(releases, Release{Change: c})
		}
	}
	if releases[0].From == releases[0].To && len(releases) > 1 {
		return releases[1:], nil
	}
	return releases, nil
}

// takeSnapshot makes an agent version of all that is staged, and says what promoting it would change.
func (p *preparation) takeSnapshot(ctx context.Context, persona int) ([]Release, error) {
	if p.project.BackupVersion == 0 {
		if _, err := p.run(ctx, "Backing up the sources.", luaexec.Backup()); err != nil {
			return nil, err
		}
	}
	mark := stamp{after: p.now.activeVersion(), commit: p.repository.head}
	// What no stamp names yet goes first, since not all may fit.
	var again []string
	for _, t := range p.staged {
		if p.now.stampedCommit(t) == "" {
			mark.built = append(mark.built, t.stampName())
		} else {
			again = append(again, t.stampName())
		}
	}
	for _, c := range p.now.unreleased() {
		if !slices.Contains(p.staged, c.forward()) && p.compare(ctx, c.forward()) == sameCode {
			mark.built = append(mark.built, c.forward().stampName())
		}
	}
	mark.built = append(mark.built, again...)
	out, err := p.run(ctx, "Taking a snapshot.", luaexec.Snapshot(p.message+mark.String(), p.repository.head, persona))
	if err != nil {
		return nil, err
	}
	// With no changes since the newest version lua-cli creates none, and that one will do.
	p.now = p.read(ctx)
	return p.resolve(ctx, p.now, Target{Kind: AgentVersion, Version: wordAfter(out.Stdout, "Created v")})
}
