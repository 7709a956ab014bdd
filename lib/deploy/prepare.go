package deploy

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"lua-agent-builder/lib/check"
	"lua-agent-builder/lib/deploy/review"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/project"
)

// A Plan is a release that is ready, and the lines that make and undo it.
type Plan struct {
	Agent Identity `json:"agent"`
	// Changes are what was asked for, and Carried is other staged work that goes live with it.
	Changes []Change      `json:"changes"`
	Carried []Change      `json:"carried"`
	Review  review.Review `json:"review"`
	Checks  []Check       `json:"checks"`
	Notes   []string      `json:"notes"`
	// Steps must run before Command. They touch production, so the gate asks for each.
	Steps []string `json:"steps"`
	// Command is empty if there is nothing to release, and Rollback if no line undoes it.
	Command  string `json:"command"`
	Rollback string `json:"rollback"`
}

// A preparation is one plan in the making.
type preparation struct {
	*survey
	plan    Plan
	asked   Target
	message string // describes an agent version
	// staged are the versions that this run pushed, or found to have the project's code.
	staged []Target
	// code is what `lua-builder check` found, unless codeErr says why it could not run.
	code    check.Report
	codeErr error
}

func newPreparation(s *survey, asked Target) *preparation {
	return &preparation{survey: s, asked: asked, plan: Plan{
		Changes: []Change{}, Carried: []Change{}, Review: review.New(), Checks: []Check{},
		Notes: []string{}, Steps: []string{},
	}}
}

func (p *preparation) note(format string, args ...any) {
	p.plan.Notes = append(p.plan.Notes, fmt.Sprintf(format, args...))
}

// Prepare does every step of a release that is not live. A target with a version
// is one that the platform already has, so nothing is compiled or staged for it.
func (a *Agent) Prepare(ctx context.Context, t Target, message string) (Plan, error) {
	if t.Version != "" {
		return a.prepareExisting(ctx, t, intended)
	}
	unlock, err := a.lock(ctx)
	if err != nil {
		return Plan{}, err
	}
	defer unlock()
	s, err := a.newSurvey(ctx)
	if err != nil {
		return Plan{}, err
	}
	p := newPreparation(s, t)
	if err := p.check(ctx, message); err != nil {
		return Plan{}, err
	}
	releases, err := p.stage(ctx)
	if err != nil {
		return Plan{}, err
	}
	for _, c := range changesOf(net(releases)) {
		live := Target{c.Kind, c.Name, c.From}
		replaces := slices.Contains(tracked, c.Kind) && c.From != "" && !c.isSwitch()
		if replaces && !p.isOriginal(ctx, live) && !p.isOwn(ctx, live) {
			p.note("Nothing proves that the live %s %s came from this project. If it is a colleague's work, "+
				"this release replaces it.", c.label(), c.show(c.From))
		}
	}
	return p.finish(ctx, releases, intended)
}

func (a *Agent) prepareExisting(ctx context.Context, t Target, s stage) (Plan, error) {
	t, err := a.named(t)
	if err != nil {
		return Plan{}, err
	}
	if t.Kind == project.WebApp && !a.canDeploy(ctx, t) {
		return Plan{}, fault.New(OldCLI, "a web app can be deployed alone from lua-cli %s", webAppDeploySince).
			Try("Update lua-cli, or name an agent version that holds it.")
	}
	survey, _ := a.newSurvey(ctx) // without Git, the review says less
	p := newPreparation(survey, t)
	p.now = a.read(ctx)
	releases, err := a.resolveLine(ctx, p.now, t)
	if err != nil {
		return Plan{}, err
	}
	if s != offered {
		p.plan.Checks = append(p.plan.Checks, p.checkExisting(ctx, changesOf(releases))...)
	}
	return p.finish(ctx, releases, s)
}

// check does all that can refuse a release, before anything is sent.
func (p *preparation) check(ctx context.Context, message string) (err error) {
	var commit string
	if p.repository.exists {
		if err := p.repository.checkClean(ctx, p.project.AgentID); err != nil {
			return err
		}
		commit, _ = p.repository.git(ctx, "", "log", "-1", "--format=%h %s") // there may be none yet
	} else {
		p.note("The project is not in a Git repository, so no commit records what goes live.")
	}
	if err := p.compileAndCheck(ctx); err != nil {
		return err
	}
	if p.asked, err = p.named(p.asked); err != nil {
		return err
	}
	p.message = p.redact(cmp.Or(message, strings.TrimSpace(commit), "Deploy "+p.asked.label()))
	releasing := []project.Kind{p.asked.Kind}
	if p.asked.isWhole() {
		releasing = tracked
	}
	notes, err := p.checkDrift(ctx, releasing)
	if p.plan.Notes = append(p.plan.Notes, notes...); err != nil {
		return err
	}
	return p.runChecks(ctx)
}

// finish completes the plan for the commands of one line, and notes it in the record.
func (p *preparation) finish(ctx context.Context, releases []Release, s stage) (Plan, error) {
	outcome := net(releases)
	for _, r := range outcome {
		if r.From == r.To {
			p.note("The %s is already live at %s.", r.label(), r.show(r.To))
			continue
		}
		p.plan.Changes = append(p.plan.Changes, r.Change)
		for _, c := range r.Carries {
			if p.asked.isWhole() || c.Kind == p.asked.Kind && (c.Name == p.asked.Name || c.Name == "") {
				p.plan.Changes = append(p.plan.Changes, c)
			} else {
				p.plan.Carried = append(p.plan.Carried, c)
			}
		}
	}
	changes := changesOf(outcome)
	if len(changes) > 0 {
		back, err := p.planWayBack(ctx, outcome)
		if err != nil {
			return Plan{}, err
		}
		p.plan.Command, p.plan.Rollback, p.plan.Review = oneLine(releases), oneLine(back), p.review(ctx, changes)
		p.noteMissingIDs(slices.Concat(releases, back))
	}
	after := p.now.after(changes...)
	for _, c := range after.switchedOff(outcome) {
		p.note("The %s is switched off, and a deploy leaves it so. To switch it on: %s", c.label(), c.forward().line())
	}
	p.record.note(ctx, s, time.Now(), outcome)
	p.plan.Agent, p.plan.Notes = p.identity(p.now), append(p.plan.Notes, p.record.warnings()...)
	return p.plan, nil
}

func (p *preparation) planWayBack(ctx context.Context, outcome []Release) ([]Release, error) {
	back, lost, err := p.wayBack(ctx, p.now.after(changesOf(outcome)...), outcome)
	active := p.now.activeVersion()
	if err == nil && len(back) == 0 && len(lost) == 1 && slices.Contains(unlisted, lost[0].Kind) && active != 0 {
		// Its deploy makes an agent version, which the active one undoes if that is what is live.
		if strays, err := p.carried(ctx, p.now, active); err == nil && len(strays) == 0 {
			return []Release{{Change: Change{Kind: AgentVersion, To: strconv.Itoa(active)}}}, nil
		}
	}
	for _, c := range lost {
		if c.From == "" {
			p.note("This is the first release of the %s, so no line undoes it.", c.label())
		} else {
			p.note("No line undoes this change: %s.", c)
		}
	}
	return back, err
}

// noteMissingIDs warns of a line that lua-cli would refuse, as on a clone that has never pushed.
func (p *preparation) noteMissingIDs(releases []Release) {
	var missing []string
	for _, r := range releases {
		if local, _ := p.project.Primitive(r.Kind, r.Name); local.ID == "" && slices.Contains(published, r.Kind) {
			missing = append(missing, r.label())
		}
	}
	if slices.Sort(missing); len(missing) > 0 {
		p.note("lua.skill.yaml has no id for the %s, without which lua-cli refuses the line. "+
			"Pull the commit that lists it first.",
			abridge(slices.Compact(missing)))
	}
}

// switchedOff returns the change that would switch on each primitive of these releases that is off.
func (p production) switchedOff(releases []Release) (switches []Change) {
	for _, r := range releases {
		for _, c := range r.changes() {
			on := Change{c.Kind, c.Name, Disabled, Enabled}
			d, _ := p.deployment(c.Kind, c.Name) // one that could not be read is not known to be off
			isDeploy := slices.Contains(tracked, c.Kind) && c.To != "" && !c.isSwitch()
			if isDeploy && d.ID != "" && p.live(on.forward()) == Disabled {
				switches = append(switches, on)
			}
		}
	}
	return switches
}

// named checks a target's name against the project, and fills it in if there is only one to choose.
func (a *Agent) named(t Target) (Target, error) {
	if t.Kind == Persona || t.isWhole() {
		return t, nil
	}
	names := a.names(t.Kind)
	switch choose := "Name one of " + abridge(names) + "."; {
	case slices.Contains(unlisted, t.Kind) && t.Name != "" && t.Version != "": // no file need list it
	case len(names) == 0:
		return t, fault.New(NoTarget, "the project has no %s", t.Kind).
			Try("Register one in src/index.ts, or choose another kind.")
	case t.Name == "" && len(names) == 1:
		t.Name = names[0]
	case t.Name == "":
		return t, fault.New(NoTarget, "the project has %d of the kind %s", len(names), t.Kind).Try(choose)
	case !slices.Contains(names, t.Name):
		return t, fault.New(NoTarget, "the project has no %s named %q", t.Kind, t.Name).Try(choose)
	}
	return t, nil
}

// names lists the project's primitives of one kind: those that this command has
// compiled, or else all that any of its files lists.
func (a *Agent) names(kind project.Kind) []string {
	var names []string
	manifest, _ := project.LoadManifest(a.project.Dir)
	for _, compiled := range manifest.OfKind(kind) {
		names = append(names, compiled.Name)
	}
	if a.hasCompiled {
		return names
	}
	for _, p := range a.project.OfKind(kind) {
		names = append(names, p.Name)
	}
	if kind == project.WebApp {
		apps, _ := os.ReadDir(filepath.Join(a.project.Dir, project.AppsDir))
		for _, app := range apps {
			if app.IsDir() {
				names = append(names, app.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
