package deploy

import (
	"cmp"
	"context"
	"slices"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
)

const guessNote = "This machine has no record of the release, so the earlier version is taken from the " +
	"platform's history. Check that it is the one you want."

// Rollback plans the way back to what was live before. It stages nothing. With
// the zero target it undoes the last release, whatever that was.
func (a *Agent) Rollback(ctx context.Context, t Target) (Plan, error) {
	if t.Version != "" { // the user says where to go back to
		return a.prepareExisting(ctx, t, offered)
	}
	t.Kind = cmp.Or(t.Kind, All)
	t, err := a.named(t)
	if err != nil {
		return Plan{}, err
	}
	s, _ := a.newSurvey(ctx) // without Git, the review says less
	p := newPreparation(s, t)
	p.now = a.read(ctx)
	done, guessed := make([]Release, 1), false
	if t.Kind == All {
		done, guessed, err = a.lastReleases(ctx, p.now)
	} else {
		done[0], guessed, err = a.lastRelease(ctx, p.now, t)
	}
	if err != nil {
		return Plan{}, err
	}
	back, lost, err := a.wayBack(ctx, p.now, done)
	if err != nil {
		return Plan{}, err
	}
	if len(changesOf(back)) == 0 {
		return Plan{}, fault.New(NoWayBack, "the %s is live at %s, and no version of it was live before",
			done[0].label(), done[0].show(done[0].To)).Try("Fix it and deploy again, or name a version with --version.")
	}
	for _, c := range lost {
		p.note("No line undoes this change, so it stays: %s.", c)
	}
	if guessed {
		p.note(guessNote)
	}
	return p.finish(ctx, back, offered)
}

// lastReleases returns the newest release that is live: several, if one line made them.
func (a *Agent) lastReleases(ctx context.Context, now production) (done []Release, guessed bool, err error) {
	if err := cmp.Or(now.AgentVersions.Err, now.Primitives[project.Skill].Err); err != nil {
		return nil, false, err
	}
	var when time.Time
	for _, r := range slices.Backward(a.record.Releases) {
		if len(done) > 0 && !r.At.Equal(when) {
			break
		}
		if now.holds(r.Release) && !slices.ContainsFunc(done, func(d Release) bool { return d.Change == r.Change }) {
			done, when = append(done, r.Release), r.At
		}
	}
	last := now.lastPushed()
	_, noted := a.record.leadingTo(last)
	active := Target{AgentVersion, "", now.live(Target{Kind: AgentVersion})}
	// What was made after the recorded release, and is live, is someone else's later release.
	overtaken := !noted && now.created(last).After(when) || now.created(active).After(when.Add(releaseTakes))
	if len(done) > 0 && !overtaken {
		return done, false, nil
	}
	if active.Version != "" {
		// A skill that has left its pin was deployed after the last promote.
		strays, err := a.carried(ctx, now, number(active.Version))
		if err != nil {
			return nil, false, err
		}
		last = active
		isLiveSkill := func(c Change) bool { return c.Kind == project.Skill && c.From != "" }
		if i := slices.IndexFunc(strays, isLiveSkill); i >= 0 {
			last = strays[i].backward()
		}
	}
	if last.Kind == "" {
		return nil, false, fault.New(NoWayBack, "nothing of this project is live, so there is nothing to roll back")
	}
	release, guessed, err := a.lastRelease(ctx, now, last)
	return []Release{release}, guessed, err
}

// releaseTakes is ample time for a direct deploy to make the agent version that goes with it.
const releaseTakes = 10 * time.Minute

// liveVersions returns the live version of each primitive that a person has deployed.
func (p production) liveVersions() (targets []Target) {
	for _, kind := range tracked {
		for _, d := range p.Primitives[kind].Value {
			if live := p.live(Target{Kind: kind, Name: d.Name}); live != "" && !d.Dynamic {
				targets = append(targets, Target{kind, d.Name, live})
			}
		}
	}
	return targets
}

// lastPushed returns the live version that was pushed last.
func (p production) lastPushed() (last Target) {
	for _, t := range p.liveVersions() {
		if !p.created(t).Before(p.created(last)) {
			last = t
		}
	}
	return last
}

// lastRelease returns the release that made one thing what it is now: from the
// record, or else guessed from the platform's history.
func (a *Agent) lastRelease(ctx context.Context, now production, t Target) (release Release, guessed bool, err error) {
	if t.Kind == project.MCP {
		t.Version = Enabled
	} else if !isSwitch(t.Version) {
		t.Version = "latest"
	}
	if !a.canDeploy(ctx, t) { // it moves with the agent version
		t = Target{Kind: AgentVersion}
	}
	t.Name = a.remoteName(now, t.Kind, t.Name)
	if _, err := now.versions(t.Kind, t.Name); err != nil {
		return Release{}, false, err
	}
	c := Change{Kind: t.Kind, Name: t.Name, To: now.live(t)}
	// Switching off is how a first release is rolled back, so that may be the thing's last release.
	lastSwitch, _ := a.record.last(func(r noted) bool {
		return r.Kind == c.Kind && r.Name == c.Name && now.holds(r.Release)
	})
	switch {
	case lastSwitch.isSwitch():
		return lastSwitch.Release, false, nil
	case c.To == unknown:
		return Release{}, false, fault.New(NoWayBack, "the platform does not say which version of the %s is live",
			c.label()).Try("Name the one to go back to with --version.")
	case c.To == "" || c.To == Disabled:
		return Release{}, false, fault.New(NoWayBack, "no %s is live, so there is nothing to roll back", c.label())
	case c.To == Enabled:
		return Release{Change: Change{c.Kind, c.Name, Disabled, Enabled}}, false, nil
	}
	if r, found := a.record.leadingTo(c.forward()); found {
		// One that came with an agent version is undone whole while all of that is still live.
		if now.holds(r.Release) && (r.same(c) || r.From != "") {
			return r.Release, false, nil
		}
		if i := slices.IndexFunc(r.Carries, c.same); i >= 0 && r.Carries[i].From != "" {
			return Release{Change: r.Carries[i]}, false, nil
		}
		if r.same(c) {
			r.Carries = slices.DeleteFunc(slices.Clone(r.Carries),
				func(c Change) bool { return !now.holds(Release{Change: c}) })
			return r.Release, false, nil
		}
	}
	if c.Kind == AgentVersion {
		release, err = a.guessPromote(ctx, now)
		return release, true, err
	}
	c.From, err = a.guessEarlier(ctx, now, c.forward())
	return Release{Change: c}, true, err
}

// guessPromote returns the promote that probably made the active agent version live.
func (a *Agent) guessPromote(ctx context.Context, now production) (Release, error) {
	active := now.activeVersion()
	r := Release{Change: Change{Kind: AgentVersion, To: itoa(active)}}
	before := now.before(active)
	if before == 0 {
		return r, nil
	}
	r.From = itoa(before)
	back, err := a.carried(ctx, now, before)
	for _, c := range back {
		r.Carries = append(r.Carries, c.reversed())
	}
	return r, err
}

// before returns the agent version that was live when another was made, or 0. Without a
// stamp to say so, it is the highest below it that has been live.
func (p production) before(version int) int {
	for _, v := range p.AgentVersions.Value {
		if s, _, stamped := stampOf(v); v.Version == version && stamped {
			return s.after
		}
		if v.Version < version && v.WasLive() {
			return v.Version
		}
	}
	return 0
}

// guessEarlier reads from the platform what was probably live before. Agent versions
// say what has been; without those, it is the version pushed before.
func (a *Agent) guessEarlier(ctx context.Context, now production, live Target) (string, error) {
	version := now.activeVersion()
	for reads := 0; version != 0 && reads < maxLookBack && live.Kind != Persona; reads++ {
		held, err := a.snapshot(ctx, version)
		if pin := now.pinned(held, live.Kind, live.Name); err != nil || pin != live.Version {
			return pin, err
		}
		version = now.before(version)
	}
	history, err := now.versions(live.Kind, live.Name)
	history = slices.DeleteFunc(history, func(v platform.Version) bool { return v.Status == "draft" })
	if i := slices.IndexFunc(history, func(v platform.Version) bool { return v.Active }); i >= 0 && i+1 < len(history) {
		return history[i+1].Version, err
	}
	return "", err
}
