package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform/exchange"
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
	// Rollback is set on a failure, if something went live and a line leads back from it.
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
		if targets, err = a.expected(ctx, n, t); err != nil {
			return Report{}, err
		}
	}
	return a.check(ctx, n, targets, time.Time{}), nil
}

// Smoke checks what a command that began at a given time has just made live.
// With no targets it checks only that the agent is well.
func (a *Agent) Smoke(ctx context.Context, targets []Target, began time.Time) Report {
	n, _ := a.record.read() // without the record, the platform's history will do
	if len(targets) == 0 {  // a push of the agent's settings may have served a new persona
		if r, err := a.resolveOne(ctx, Target{Kind: Persona}); err == nil && r.From == r.To && r.created.After(began) {
			targets = []Target{r.forward()}
		}
	}
	return a.check(ctx, n, targets, began)
}

// expected works out which versions should be live.
func (a *Agent) expected(ctx context.Context, n notes, t Target) ([]Target, error) {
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
				targets = append(targets, a.expectedOne(ctx, n, Target{Kind: p.Kind, Name: p.Name}))
			}
		}
		return targets, nil
	}
	return []Target{a.expectedOne(ctx, n, t)}, nil
}

// expectedOne goes by the last note on a thing, unless a version was pushed since.
// Then it goes by lua.skill.yaml, where a push and a direct deploy leave theirs.
func (a *Agent) expectedOne(ctx context.Context, n notes, t Target) Target {
	newest, err := a.resolveOne(ctx, t)
	if err != nil {
		return t // the check will say why
	}
	var change Change
	last, found := n.last(func(r noted) bool {
		i := slices.IndexFunc(r.changes(), newest.same)
		if i < 0 {
			return false
		}
		change = r.changes()[i]
		return r.Stage != offered || change.To == newest.From
	})
	local, listed := a.project.Primitive(t.Kind, t.Name)
	undoneByHand := listed && last.Stage == seen && last.Kind != AgentVersion && local.Version == last.From && newest.From == last.From
	switch {
	case !found, last.At.Before(newest.created), undoneByHand:
		t.Version = local.Version
		return t
	case change.To == newest.From:
		return change.forward()
	}
	return last.forward()
}

// An inspection is one run of the checks.
type inspection struct {
	*Agent
	notes  notes
	report Report
	// Each target is missed, or was reached by a release that is known or guessed.
	missed, known, guessed []Release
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
	// The report matters more than these notes, so their errors are dropped.
	if !began.IsZero() {
		in.since = began
		_ = a.record.note(ctx, attempted, began, in.missed)
	}
	_ = a.record.markSeen(ctx, in.known, began)
	if in.changed {
		in.report.Checks = append(in.report.Checks, a.health(ctx, in.since)...)
	}
	in.report.OK = !slices.ContainsFunc(in.report.Checks, func(c Check) bool { return c.Result == Failed })
	if !in.report.OK { // a release that did not go live needs no rollback
		in.report.Rollback = oneLine(backwards(slices.Concat(in.known, in.guessed)...))
		in.report.Guessed = len(backwards(in.guessed...)) > 0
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
		in.changed = in.changed || !errors.Is(err, errNoSuchVersion) && fault.CodeOf(err) != exchange.NotFound
		return
	}
	for _, r := range found {
		if r.From != r.To {
			add(Failed, "%s", r.missing())
			in.missed = append(in.missed, r)
			continue
		}
		add(Passed, "%s", r.reached())
		noted, _ := in.notes.leadingTo(r.forward())
		in.changed, in.since = true, slices.MaxFunc([]time.Time{in.since, noted.At, r.created}, time.Time.Compare)
		switch release, guessed, err := in.lastRelease(ctx, in.notes, r.forward()); {
		case err != nil: // what it replaced is not to be had, which fails no check
		case guessed:
			in.guessed = append(in.guessed, release)
		default:
			in.known = append(in.known, release)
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
