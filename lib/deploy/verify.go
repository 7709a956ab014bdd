package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
)

const (
	// recent is the furthest back that errors count against a release whose time is not known.
	recent = 5 * time.Minute
	// looks is how often the platform is asked before a version is declared not live.
	looks = 3
)

// A Report is the outcome of checking a release.
type Report struct {
	Agent  Identity `json:"agent"`
	OK     bool     `json:"ok"`
	Checks []Check  `json:"checks"`
	// Rollback is set on a failure, if a line leads back to what was live before.
	Rollback string `json:"rollback"`
	// Guessed says that Rollback rests on the platform's history, for lack of a record.
	Guessed bool `json:"guessed"`
}

// A Check is one finding: on what is "live", on the "ping", or on "errors".
type Check struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
}

// A Result is how a check came out.
type Result string

// The results.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Skipped Result = "skipped"
)

// Verify checks the release of one target, at any time after it. Without a
// version, it checks the one that was last meant to go live.
func (a *Agent) Verify(ctx context.Context, t Target) (Report, error) {
	n, err := a.record.read()
	if err != nil {
		return Report{}, err
	}
	if t, err = a.named(t); err != nil {
		return Report{}, err
	}
	targets := []Target{t}
	if t.Version == "" {
		if targets, err = a.meant(ctx, n, t); err != nil {
			return Report{}, err
		}
	}
	return a.check(ctx, n, targets, time.Time{}), nil
}

// Smoke checks what a command that began at a given time has just made live.
// With no targets it checks only that the agent is well.
func (a *Agent) Smoke(ctx context.Context, targets []Target, began time.Time) Report {
	n, _ := a.record.read() // without the record, the platform's history will do
	return a.check(ctx, n, targets, began)
}

// meant works out which versions should be live.
func (a *Agent) meant(ctx context.Context, n notes, t Target) ([]Target, error) {
	versions, err := a.agentVersions(ctx)
	if err != nil {
		return nil, err
	}
	switch {
	case len(versions) > 0 && (t.Kind == All || t.Kind == project.Voice || t.Kind == project.WebApp):
		t = Target{Kind: AgentVersion}
	case t.Kind == All:
		var targets []Target
		for _, p := range a.project.Primitives {
			if slices.Contains(tracked, p.Kind) {
				targets = append(targets, Target{p.Kind, p.Name, p.Version})
			}
		}
		return targets, nil
	}
	newest, err := a.resolveOne(ctx, t)
	if err != nil {
		return []Target{t}, nil // the check will say why
	}
	last, found := n.last(func(r noted) bool {
		i := slices.IndexFunc(r.changes(), newest.same)
		return i >= 0 && (r.Stage != offered || r.changes()[i].To == newest.From)
	})
	local, listed := a.project.Primitive(t.Kind, t.Name)
	switch {
	// A push and a direct deploy both leave their version in lua.skill.yaml. A promote does not.
	case found && last.At.After(newest.created) && (!listed || last.Kind == AgentVersion):
		i := slices.IndexFunc(last.changes(), newest.same)
		if last.Kind == AgentVersion && last.changes()[i].To == newest.From && i > 0 {
			return []Target{last.changes()[i].forward()}, nil
		}
		return []Target{last.forward()}, nil
	case listed:
		t.Version = local.Version
	}
	return []Target{t}, nil
}

// An inspection is one run of the checks.
type inspection struct {
	*Agent
	notes  notes
	report Report
	// releases lead from what was live before to each target, and known are those that are no guess.
	releases, known []Release
	// changed says that production may have changed, at since or later.
	changed bool
	since   time.Time
}

// check runs the checks. began is when the command started, if that is known.
func (a *Agent) check(ctx context.Context, n notes, targets []Target, began time.Time) Report {
	in := inspection{Agent: a, notes: n, report: Report{Agent: a.Identify(ctx)}, changed: len(targets) == 0, since: time.Now().Add(-recent)}
	for _, t := range targets {
		in.confirm(ctx, t)
	}
	if !began.IsZero() {
		in.since = began
		_ = a.record.note(ctx, sent, began, in.known) // the report matters more, and the dialog's note stands
	}
	if in.changed {
		in.report.Checks = append(in.report.Checks, a.health(ctx, in.since)...)
	}
	in.report.OK = !slices.ContainsFunc(in.report.Checks, func(c Check) bool { return c.Result == Failed })
	if !in.report.OK {
		in.report.Rollback = lines(in.releases, Change.backward)
		in.report.Guessed = in.report.Rollback != "" && len(in.known) < len(in.releases)
	}
	return in.report
}

// confirm checks that one target is live.
func (in *inspection) confirm(ctx context.Context, t Target) {
	add := func(result Result, format string, args ...any) {
		in.report.Checks = append(in.report.Checks, finding("live", result, format, args...))
	}
	found, err := in.await(ctx, t)
	switch {
	case errors.Is(err, errUnlisted):
		add(Skipped, "%s: %v", t.Kind, err)
		in.changed = true
		return
	case err != nil:
		add(Failed, "not confirmed as live: %v", err)
		in.changed = in.changed || !errors.Is(err, errNoSuchVersion) && platform.FaultOf(err) != platform.NotFound
		return
	}
	for _, r := range found {
		guessed := false
		if r.From != r.To {
			add(Failed, "%s %s is not live: production still has %s", r.label(), r.show(r.To), cmp.Or(r.show(r.From), "no version of it"))
		} else {
			add(Passed, "%s %s is live", r.label(), r.show(r.To))
			noted, _ := in.notes.leadingTo(r.forward())
			in.changed, in.since = true, slices.MaxFunc([]time.Time{in.since, noted.At, r.created}, time.Time.Compare)
			if r, guessed, err = in.lastRelease(ctx, in.notes, r.forward()); err != nil {
				continue // what it replaced is not to be had, which fails no check
			}
		}
		if in.releases = append(in.releases, r); !guessed {
			in.known = append(in.known, r)
		}
	}
}

func finding(name string, result Result, format string, args ...any) Check {
	return Check{name, result, strings.TrimSuffix(fmt.Sprintf(format, args...), ".")}
}

// await resolves a target, giving the platform a moment to show it as live.
func (a *Agent) await(ctx context.Context, t Target) ([]Release, error) {
	for look := 1; ; look++ {
		releases, err := a.resolve(ctx, t)
		if err != nil || look == looks || !slices.ContainsFunc(releases, func(r Release) bool { return r.From != r.To }) {
			return releases, err
		}
		a.pause(ctx)
	}
}

func (a *Agent) pause(ctx context.Context) {
	select {
	case <-time.After(a.settle):
	case <-ctx.Done():
	}
}
