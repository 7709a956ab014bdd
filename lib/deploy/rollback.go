package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/project"
)

// maxLookBack bounds how many agent versions are searched for a primitive's earlier version.
const maxLookBack = 20

const guessNote = "This machine has no record of the release, so the earlier version is taken from the platform's history. Check that it is the one you want."

// Rollback plans the way back to what was live before. It stages nothing. With
// the zero target it undoes the last release, whatever that was.
func (a *Agent) Rollback(ctx context.Context, t Target) (Plan, error) {
	if t.Version != "" { // the user says where to go back to
		return a.Prepare(ctx, t, "")
	}
	n, err := a.record.read()
	if err != nil {
		return Plan{}, err
	}
	var done []Release
	var guessed bool
	if t.Kind == "" || t.Kind == All {
		done, guessed, err = a.lastReleases(ctx, n)
	} else if t, err = a.named(t); err == nil {
		done = make([]Release, 1)
		done[0], guessed, err = a.lastRelease(ctx, n, t)
	}
	if err != nil {
		return Plan{}, err
	}

	var back []Release
	for _, r := range done {
		if len(backwards(r)) == 0 {
			return Plan{}, fmt.Errorf("the %s is live at %s, and no version of it was live before. Fix it and deploy again", r.label(), r.show(r.To))
		}
	}
	for _, target := range backwards(done...) {
		release, err := a.resolveOne(ctx, target)
		if err != nil {
			return Plan{}, err
		}
		back = append(back, release)
	}
	if t.Kind == "" {
		t.Kind = All
	}
	plan := a.newPlan(ctx)
	plan.set(back, t)
	if guessed {
		plan.note(guessNote)
	}
	return *plan, a.record.note(ctx, offered, time.Now(), back)
}

// live returns what is live of one thing, as a target.
func (a *Agent) live(ctx context.Context, t Target) (Target, error) {
	if t.Kind == AgentVersion {
		versions, err := a.agentVersions(ctx)
		if t.Version = ""; versions.live() != 0 {
			t.Version = strconv.Itoa(versions.live())
		}
		return t, err
	}
	release, err := a.resolveOne(ctx, t)
	if errors.Is(err, errNoSuchVersion) {
		err = nil
	}
	return Target{release.Kind, release.Name, release.From}, err
}

// lastReleases returns the newest recorded releases that are live: several, if one line made them.
func (a *Agent) lastReleases(ctx context.Context, n notes) (done []Release, guessed bool, err error) {
	var when time.Time
	var seen []Change
	for _, r := range slices.Backward(n.Releases) {
		if len(done) > 0 && !r.At.Equal(when) {
			break
		}
		if slices.Contains(seen, r.Change) {
			continue
		}
		seen = append(seen, r.Change)
		live, err := a.live(ctx, r.forward())
		if err != nil && fault.CodeOf(err) != exchange.NotFound {
			return nil, false, err
		}
		if live == r.forward() {
			done, when = append(done, r.Release), r.At
		}
	}
	versions, err := a.agentVersions(ctx)
	if err != nil {
		return nil, false, err
	}
	t := Target{Kind: AgentVersion}
	switch {
	// An agent version from well after the recorded release is someone else's, and later.
	case len(done) > 0 && !versions.releasedAfter(when.Add(releaseTakes)):
		return done, false, nil
	case versions.live() == 0:
		if t, err = a.lastPushed(ctx); err != nil {
			return nil, false, err
		}
	}
	release, guessed, err := a.lastRelease(ctx, n, t)
	return []Release{release}, guessed, err
}

// lastPushed returns the project's primitive whose live version was pushed last.
func (a *Agent) lastPushed(ctx context.Context) (Target, error) {
	remote := catalog(a.client.Status(ctx, a.project.AgentID, tracked).Primitives)
	var lastPushed Target
	var pushed time.Time
	for _, p := range a.project.Primitives {
		d, err := remote.find(p)
		if err != nil {
			return Target{}, err
		}
		if live, ok := d.Versions.Value.Active(); ok && !live.CreatedAt.Before(pushed) {
			lastPushed, pushed = Target{Kind: p.Kind, Name: p.Name}, live.CreatedAt
		}
	}
	if lastPushed.Kind == "" {
		return Target{}, errors.New("nothing of this project is live, so there is nothing to roll back")
	}
	return lastPushed, nil
}

// releaseTakes is ample time for a direct deploy to make the agent version that goes with it.
const releaseTakes = 10 * time.Minute

func (vs agentVersions) releasedAfter(t time.Time) bool {
	return slices.ContainsFunc(vs, func(v platform.AgentVersion) bool { return v.Active() && v.CreatedAt.After(t) })
}

// lastRelease returns the release that made one thing what it is now: from the
// record, or else guessed from the platform's history.
func (a *Agent) lastRelease(ctx context.Context, n notes, t Target) (release Release, guessed bool, err error) {
	if t.Kind == project.WebApp || t.Kind == project.Voice { // they move with the agent version
		t = Target{Kind: AgentVersion}
	}
	live, err := a.live(ctx, t)
	if err != nil {
		return Release{}, false, err
	}
	change := Change{Kind: live.Kind, Name: live.Name, To: live.Version}
	if live.Version == "" || live.Version == disabled {
		return Release{}, false, fmt.Errorf("no %s is live, so there is nothing to roll back", change.label())
	}
	if r, found := n.leadingTo(live); found {
		if r.same(change) {
			return r.Release, false, nil
		}
		// It came with an agent version, which is undone whole while it is still the live one.
		whole, err := a.live(ctx, r.forward())
		if err != nil || whole == r.forward() && r.From != "" {
			return r.Release, false, err
		}
		if carried := r.Carries[slices.IndexFunc(r.Carries, change.same)]; carried.From != "" {
			return Release{Change: carried}, false, nil
		}
	}
	change.From, err = a.earlier(ctx, live)
	return Release{Change: change}, t.Kind != project.MCP, err
}

// earlier reads from the platform what was probably live before. Agent versions
// say which of them ever were; without those, it is the version pushed before.
func (a *Agent) earlier(ctx context.Context, live Target) (string, error) {
	if live.Version == Enabled {
		return disabled, nil
	}
	versions, err := a.agentVersions(ctx)
	if err != nil {
		return "", err
	}
	current := versions.live()
	versions = slices.DeleteFunc(versions, func(v platform.AgentVersion) bool {
		return v.Version >= current || v.Status == "staged" || v.Status == "deleted"
	})
	for _, v := range versions[:min(len(versions), maxLookBack)] {
		if live.Kind == AgentVersion {
			return strconv.Itoa(v.Version), nil
		}
		changes, err := a.between(ctx, v.Version, current)
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(changes, func(c Change) bool { return c.forward() == live }); i >= 0 {
			return changes[i].From, nil
		}
	}
	if live.Kind == AgentVersion {
		return "", nil
	}
	_, history, err := a.history(ctx, live)
	history = slices.DeleteFunc(newestFirst(history), func(v platform.Version) bool { return v.Status == "draft" })
	if i := slices.IndexFunc(history, func(v platform.Version) bool { return v.Version == live.Version }); i >= 0 && i+1 < len(history) {
		return history[i+1].Version, err
	}
	return "", err
}
