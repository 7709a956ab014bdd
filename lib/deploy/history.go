package deploy

import (
	"cmp"
	"context"
	"slices"
	"time"

	"lua-agent-builder/lib/platform"
)

// A History lists an agent's releases, newest first.
type History struct {
	Agent    Identity `json:"agent"`
	Releases []Past   `json:"releases"`
	Notes    []string `json:"notes"`
}

// A Past is one release that went live.
type Past struct {
	// Time is when it was released, if Source is "record". If Source is "platform",
	// it is when the version was made, and a rollback has none.
	Time   time.Time `json:"time,omitzero"`
	Source string    `json:"source"`
	// Commit and Message are empty where they are not known.
	Commit  string   `json:"commit"`
	Message string   `json:"message"`
	Changes []Change `json:"changes"`
	// Check is Passed, Failed or Unknown.
	Check Result `json:"check"`
	// Rollback marks a release that went back, and RolledBack one that a later release undid.
	Rollback   bool `json:"rollback"`
	RolledBack bool `json:"rolledBack"`

	// order is a time that puts it in its place.
	order time.Time
}

// History lists the newest releases: from this machine's record, and from the platform for those made elsewhere.
func (a *Agent) History(ctx context.Context, limit int) (History, error) {
	now := a.read(ctx)
	if now.AgentVersions.Err != nil {
		return History{}, now.AgentVersions.Err
	}
	recorded := a.recordedReleases(now)
	elsewhere, err := a.promotedElsewhere(ctx, now, recorded, limit)
	if err != nil {
		return History{}, err
	}
	releases := slices.Concat([]Past{}, recorded, elsewhere)
	for _, live := range now.liveVersions() {
		if !leadsTo(releases, live) {
			made := now.created(live)
			change := Change{live.Kind, live.Name, unknown, live.Version}
			releases = append(releases, Past{Time: made, Source: "platform", Changes: []Change{change}, order: made})
		}
	}
	slices.SortStableFunc(releases, func(a, b Past) int { return b.order.Compare(a.order) })
	for i := range releases {
		a.complete(now, &releases[i], releases[:i])
	}
	h := History{a.identity(now), append([]Past{}, releases[:min(len(releases), limit)]...),
		append([]string{}, a.record.warnings()...)}
	for _, kind := range tracked {
		if err := now.Primitives[kind].Err; err != nil && !isMissing(err) {
			h.Notes = append(h.Notes, "Production's "+string(kind)+"s could not be read: "+err.Error())
		}
	}
	return h, nil
}

func leadsTo(releases []Past, t Target) bool {
	return slices.ContainsFunc(releases, func(r Past) bool {
		return slices.ContainsFunc(r.Changes, func(c Change) bool { return c.forward() == t })
	})
}

// recordedReleases returns the noted releases that went live, oldest first. Those of one line are one.
func (a *Agent) recordedReleases(now production) (releases []Past) {
	for i, r := range a.record.Releases {
		if !wentLive(now, r, a.record.Releases[i+1:]) {
			continue
		}
		if last := len(releases) - 1; last >= 0 && releases[last].Time.Equal(r.At) {
			releases[last].Changes = append(releases[last].Changes, r.changes()...)
			continue
		}
		releases = append(releases, Past{Time: r.At, Source: "record", Changes: r.changes(), Check: r.Check,
			order: r.At})
	}
	return releases
}

// wentLive reports whether a noted release was made. One that no check saw was made if the next
// note on the same thing starts from it, if it is live now, or if its new agent version has been.
func wentLive(now production, r noted, later []noted) bool {
	if r.Stage == seen || r.Stage == attempted {
		return r.Stage == seen
	}
	promoted := r.Stage == intended && r.isPromote() && !r.goesBack() &&
		slices.ContainsFunc(now.onceLive(), func(v platform.AgentVersion) bool { return v.Version == number(r.To) })
	for _, next := range later {
		if i := slices.IndexFunc(next.changes(), r.same); i >= 0 {
			c := next.changes()[i]
			return c.From == r.To || promoted && c.To != r.To
		}
	}
	return promoted || now.live(r.forward()) == r.To
}

// promotedElsewhere returns the promotes that the record lacks, with the rollbacks that must have come between them.
func (a *Agent) promotedElsewhere(ctx context.Context, now production, recorded []Past, limit int) ([]Past, error) {
	var releases []Past
	add := func(from, to int, made, order time.Time) error {
		promote := Change{AgentVersion, "", itoa(from), itoa(to)}
		changes, err := a.between(ctx, from, to)
		// A webhook's deploy is noted as such, and the platform makes an agent version of it.
		isNoted := func(r Past) bool {
			first := r.Changes[0]
			isPromote := first == promote || !made.IsZero() && first.forward() == promote.forward() && !first.goesBack()
			return isPromote || len(changes) == 1 && slices.Contains(r.Changes, changes[0]) &&
				first.Kind != AgentVersion
		}
		if !slices.ContainsFunc(recorded, isNoted) {
			releases = append(releases, Past{Time: made, Source: "platform",
				Changes: append([]Change{promote}, changes...), order: order})
		}
		return err
	}
	// next is the version that was live after the one at hand had its turn.
	next, until := now.activeVersion(), time.Now()
	for _, v := range now.AgentVersions.Value {
		if !v.WasLive() || len(releases) >= limit {
			continue
		}
		if next != 0 && next != v.Version {
			if err := add(v.Version, next, time.Time{}, until.Add(-time.Nanosecond)); err != nil {
				return nil, err
			}
		}
		next, until = now.before(v.Version), v.CreatedAt
		if err := add(next, v.Version, v.CreatedAt, v.CreatedAt); err != nil {
			return nil, err
		}
	}
	return releases, nil
}

// between lists what differs from one agent version to another. What was live before the first is not known.
func (a *Agent) between(ctx context.Context, from, to int) (changes []Change, err error) {
	if from == 0 {
		held, err := a.snapshot(ctx, to)
		for _, kind := range slices.Concat(tracked, unlisted) {
			for _, pin := range held.Pins[kind] {
				changes = append(changes, Change{kind, a.nameOf(kind, cmp.Or(pin.Name, pin.ID)), unknown, pin.Version})
			}
		}
		return changes, err
	}
	differences, err := a.client.Diff(ctx, a.project.AgentID, from, to)
	for _, d := range differences {
		changes = append(changes, a.changeOf(d))
	}
	if isMissing(err) { // one of the two was deleted
		err = nil
	}
	return changes, err
}

// complete adds what the agent version, the builds and the later releases say of a release.
func (a *Agent) complete(now production, r *Past, later []Past) {
	first := r.Changes[0]
	r.Check, r.Rollback = cmp.Or(r.Check, Unknown), first.goesBack()
	if noted, _ := a.record.build(first.forward()); !noted.Assumed {
		r.Commit = noted.Commit
	}
	isIt := func(v platform.AgentVersion) bool { return first.Kind == AgentVersion && v.Version == number(first.To) }
	if i := slices.IndexFunc(now.AgentVersions.Value, isIt); i >= 0 {
		_, r.Message, _ = stampOf(now.AgentVersions.Value[i])
		r.Commit = now.AgentVersions.Value[i].CommitHash
	}
	r.RolledBack = !r.Rollback && slices.ContainsFunc(later, func(next Past) bool {
		return next.Rollback && slices.ContainsFunc(next.Changes, func(undo Change) bool {
			return slices.ContainsFunc(r.Changes, func(c Change) bool {
				switchedOff := undo.To == Disabled && c.From == ""
				return c.Kind == undo.Kind && c.Name == undo.Name && (undo.From == c.To || switchedOff)
			})
		})
	})
}
