package deploy

import (
	"context"
	"slices"
	"time"

	"lua-agent-builder/lib/project"
)

const (
	// recent is the furthest back that errors count against a release whose time is not known.
	recent = 5 * time.Minute
	// looks is how often the platform is asked before a version is declared not live.
	looks = 3
)

// A Report is the outcome of checking a release: what is "live", the "ping", and "errors".
type Report struct {
	Agent Identity `json:"agent"`
	// OK is whether no check failed. Result is Passed only if the checks also show something.
	OK     bool    `json:"ok"`
	Result Result  `json:"result"`
	Checks []Check `json:"checks"`
	// Rollback is set on a failure, if something went live and a line leads back from it.
	Rollback string `json:"rollback"`
	// Guessed says that Rollback rests on the platform's history, for lack of a record.
	Guessed bool `json:"guessed"`
}

// Verify checks the release of one target, at any time after it. Without a
// version, it checks the one that was last meant to go live.
func (a *Agent) Verify(ctx context.Context, t Target) (Report, error) {
	t, err := a.named(t)
	if err != nil {
		return Report{}, err
	}
	now := a.read(ctx)
	if t.Version != "" {
		return a.check(ctx, now, []Target{t}, time.Time{}), nil
	}
	if now.AgentVersions.Err != nil {
		return Report{}, now.AgentVersions.Err
	}
	return a.check(ctx, now, a.expected(now, t), time.Time{}), nil
}

// Smoke checks what a command that began at a given time has just made live.
// With no targets it checks only that the agent is well.
func (a *Agent) Smoke(ctx context.Context, targets []Target, began time.Time) Report {
	now := a.read(ctx)
	// A push of the agent's settings may have served a new persona.
	persona := Target{Persona, "", now.live(Target{Kind: Persona})}
	if len(targets) == 0 && now.created(persona).After(began) {
		targets = []Target{persona}
	}
	return a.check(ctx, now, targets, began)
}

// expected works out which versions should be live.
func (a *Agent) expected(now production, t Target) (targets []Target) {
	byPromote := now.versioned() && (t.Kind == All || t.Kind == project.Voice)
	if byPromote {
		targets = append(targets, a.expectedOne(now, Target{Kind: AgentVersion}))
	}
	if t.Kind != All && !byPromote {
		return []Target{a.expectedOne(now, t)}
	}
	for _, p := range a.project.Primitives {
		t := Target{Kind: p.Kind, Name: p.Name}
		last, _, _ := a.lastNote(now, t)
		if slices.Contains(tracked, p.Kind) && (!byPromote || last.Kind == p.Kind) {
			targets = append(targets, a.expectedOne(now, t))
		}
	}
	return targets
}

// lastNote returns the newest noted release of a thing, and its change to it. A rollback counts once it is taken.
func (a *Agent) lastNote(now production, t Target) (last noted, change Change, found bool) {
	name := a.remoteName(now, t.Kind, t.Name)
	last, found = a.record.last(func(r noted) bool {
		i := slices.IndexFunc(r.changes(), func(c Change) bool {
			return c.Kind == t.Kind && c.Name == name && (c.To != Enabled || c.Kind == project.MCP)
		})
		if i < 0 {
			return false
		}
		change = r.changes()[i]
		isLive := now.live(change.forward()) == change.To
		return isLive || r.Stage != offered && change.To != Disabled
	})
	return last, change, found
}

// expectedOne goes by the last note on a thing, unless a version was pushed since.
// Then it goes by lua.skill.yaml, where a push and a direct deploy leave theirs.
func (a *Agent) expectedOne(now production, t Target) Target {
	newest, err := a.change(now, t)
	if err != nil {
		return t // the check will say why
	}
	last, change, found := a.lastNote(now, t)
	local, listed := a.project.Primitive(t.Kind, t.Name)
	undoneByHand := listed && last.Stage == seen && last.Kind != AgentVersion &&
		local.Version == last.From && newest.From == last.From
	switch {
	case found && !last.At.Before(now.created(newest.forward())) && !undoneByHand:
		if change.To != "" && (now.holds(Release{Change: change}) || now.holds(Release{Change: last.Change})) {
			return change.forward()
		}
		return last.forward()
	case slices.Contains(unlisted, t.Kind) && local.Version == "":
		t.Version = newest.From
	default:
		t.Version = local.Version
	}
	return t
}

// An inspection is one run of the checks.
type inspection struct {
	*Agent
	now    production
	report Report
	// Each target is missed, or was reached by a release that is known or guessed.
	missed, known, guessed []Release
	// changed says that production may have changed, at since or later.
	changed bool
	since   time.Time
}

// check runs the checks. began is when the command started, if that is known.
func (a *Agent) check(ctx context.Context, now production, targets []Target, began time.Time) Report {
	for look := 1; look < looks && a.isPending(now, targets); look++ {
		a.pause(ctx)
		now = a.read(ctx)
	}
	in := inspection{Agent: a, now: now, changed: len(targets) == 0, since: time.Now().Add(-recent)}
	in.report.Agent = a.identity(now)
	for _, t := range targets {
		in.confirm(ctx, t)
	}
	if !began.IsZero() {
		in.since = began
		a.record.note(ctx, attempted, began, in.missed)
	}
	if in.changed {
		in.report.Checks = append(in.report.Checks, a.health(ctx, in.since)...)
	}
	in.report.Result = overall(in.report.Checks)
	if in.report.OK = in.report.Result != Failed; !in.report.OK {
		// Only what went live needs a way back. If none is found, the failure is still reported.
		back, _, _ := a.wayBack(ctx, now, slices.Concat(in.known, in.guessed))
		in.report.Rollback = oneLine(back)
		in.report.Guessed = in.report.Rollback != "" && len(in.guessed) > 0
	}
	// The checks may have used up the time, and their result must still be noted.
	a.record.markSeen(context.WithoutCancel(ctx), in.known, in.report.Result, began)
	return in.report
}

// overall is Unknown if no check could be made, or the release could not be confirmed as live.
func overall(checks []Check) Result {
	unconfirmed := func(c Check) bool { return c.Name == "live" && (c.Result == Skipped || c.Result == Unknown) }
	passed := func(c Check) bool { return c.Result == Passed }
	switch {
	case slices.ContainsFunc(checks, hasFailed):
		return Failed
	case slices.ContainsFunc(checks, unconfirmed), !slices.ContainsFunc(checks, passed):
		return Unknown
	}
	return Passed
}

// isPending reports whether the platform may only need a moment to show a target as live.
func (a *Agent) isPending(now production, targets []Target) bool {
	return slices.ContainsFunc(targets, func(t Target) bool {
		return slices.ContainsFunc(a.expand(t), func(t Target) bool {
			c, err := a.change(now, t)
			return err == nil && c.From != c.To && c.From != unknown
		})
	})
}

func (in *inspection) add(result Result, format string, args ...any) {
	in.report.Checks = append(in.report.Checks, finding("live", result, format, args...))
}

// confirm checks that one target is live.
func (in *inspection) confirm(ctx context.Context, t Target) {
	found, err := in.resolve(ctx, in.now, t)
	if err != nil {
		in.add(Failed, "not confirmed as live: %v", err)
		in.changed = in.changed || !isMissing(err)
	}
	for _, r := range found {
		switch off := in.now.switchedOff([]Release{r}); {
		case r.From == unknown || r.To == "latest":
			in.add(Skipped, "%s: the platform does not list the versions of this kind", r.label())
			in.changed = true
			continue
		case r.From != r.To:
			in.add(Failed, "%s", r.missing())
			in.missed = append(in.missed, r)
			continue
		case len(off) > 0:
			in.add(Failed, "%s %s is deployed, but switched off. To switch it on: %s", r.label(), r.show(r.To),
				off[0].forward().line())
		default:
			in.add(Passed, "%s", r.reached())
		}
		if r.Kind == AgentVersion {
			in.comparePins(ctx, r)
		}
		in.noteRelease(ctx, r.forward())
	}
}

// comparePins warns where production is not what the active agent version says.
func (in *inspection) comparePins(ctx context.Context, r Release) {
	strays, err := in.carried(ctx, in.now, number(r.To))
	if err != nil {
		in.add(Unknown, "what it holds could not be compared with production: %v", err)
	}
	for _, c := range strays {
		in.add(Warning, "it holds %s of the %s, and production has %s", orNone(c.show(c.To)), c.label(),
			orNone(c.show(c.From)))
	}
	noted, _ := in.record.leadingTo(r.forward())
	for _, on := range in.now.switchedOff([]Release{noted.Release}) {
		in.add(Warning, "the %s is switched off", on.label())
	}
}

// noteRelease finds the release that made a target live, and when that was at the earliest.
func (in *inspection) noteRelease(ctx context.Context, t Target) {
	noted, _ := in.record.leadingTo(t)
	in.changed, in.since = true, slices.MaxFunc([]time.Time{in.since, noted.At, in.now.created(t)}, time.Time.Compare)
	release, guessed, err := in.lastRelease(ctx, in.now, t)
	isListed := func(r Release) bool { return r.Change == release.Change }
	switch {
	case err != nil, slices.ContainsFunc(slices.Concat(in.known, in.guessed), isListed):
	case guessed:
		in.guessed = append(in.guessed, release)
	default:
		in.known = append(in.known, release)
	}
}

func (a *Agent) pause(ctx context.Context) {
	select {
	case <-time.After(a.settle):
	case <-ctx.Done():
	}
}
