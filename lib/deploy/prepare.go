package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"lua-agent-builder/lib/project"
)

// A Plan is a release that is ready, and the lines that make and undo it.
type Plan struct {
	Agent Identity `json:"agent"`
	// Changes are what was asked for, and Carried is other staged work that goes live with it.
	Changes []Change `json:"changes"`
	Carried []Change `json:"carried"`
	Notes   []string `json:"notes"`
	// Steps must run before Command. They touch production, so the gate asks for each.
	Steps []string `json:"steps"`
	// Command is empty if there is nothing to release, and Rollback if no line undoes it.
	Command  string `json:"command"`
	Rollback string `json:"rollback"`
}

func (a *Agent) newPlan(ctx context.Context) *Plan {
	return &Plan{Agent: a.Identify(ctx), Changes: []Change{}, Carried: []Change{}, Notes: []string{}, Steps: []string{}}
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// set makes the plan one for releases, of which asked picks out what the user named.
func (p *Plan) set(releases []Release, asked Target) {
	for _, r := range releases {
		if r.From == r.To {
			p.note("The %s is already live at %s.", r.label(), r.show(r.To))
			continue
		}
		p.Changes = append(p.Changes, r.Change)
		for _, c := range r.Carries {
			if asked.Kind == All || asked.Kind == AgentVersion || c.Kind == asked.Kind && (c.Name == asked.Name || c.Name == "") {
				p.Changes = append(p.Changes, c)
			} else {
				p.Carried = append(p.Carried, c)
			}
		}
		if len(backwards(r)) == 0 {
			p.note("This is the first release of the %s, so no line undoes it.", r.label())
		}
	}
	p.Command, p.Rollback = oneLine(forwards(releases)), oneLine(backwards(releases...))
}

// A preparation is one run of Prepare.
type preparation struct {
	*Agent
	survey  survey
	plan    *Plan
	asked   Target
	message string // describes a snapshot
}

// Prepare does every step of a release that is not live. A target with a version
// is one that the platform already has, so nothing is staged for it.
func (a *Agent) Prepare(ctx context.Context, t Target, message string) (Plan, error) {
	p := preparation{Agent: a, plan: a.newPlan(ctx), asked: t, message: message}
	var releases []Release
	var err error
	if t.Version != "" {
		if p.asked, err = a.named(t); err == nil {
			releases, err = a.resolve(ctx, p.asked)
		}
	} else if err = p.check(ctx); err == nil {
		releases, err = p.stage(ctx)
	}
	if err != nil {
		return Plan{}, err
	}
	if len(releases) > 0 {
		p.plan.set(releases, p.asked)
	}
	if p.plan.Rollback == "" && p.plan.Command != "" && p.survey.versions.live() != 0 && t.Kind != project.MCP {
		p.plan.Rollback = Target{Kind: AgentVersion, Version: strconv.Itoa(p.survey.versions.live())}.line()
	}
	return *p.plan, a.record.note(ctx, intended, time.Now(), releases)
}

// check does all that can refuse a release, before anything is sent.
func (p *preparation) check(ctx context.Context) error {
	commit, err := p.checkGit(ctx)
	if err != nil {
		return err
	}
	if commit == "" {
		p.plan.note("The project is not in a Git repository, so no commit records what goes live.")
	}
	if p.survey, err = p.Agent.survey(ctx); err != nil {
		return err
	}
	if p.asked, err = p.named(p.asked); err != nil {
		return err
	}
	p.message = cmp.Or(p.message, commit, "Deploy "+Change{Kind: p.asked.Kind, Name: p.asked.Name}.label())
	releasing := []project.Kind{p.asked.Kind}
	if p.asked.Kind == All || p.asked.Kind == AgentVersion {
		releasing = tracked
	}
	notes, err := p.checkDrift(p.survey, releasing)
	p.plan.Notes = append(p.plan.Notes, notes...)
	return err
}

// named checks a target's name against the project, and fills it in if there is only one to choose.
func (a *Agent) named(t Target) (Target, error) {
	if t.Kind == Persona || t.Kind == AgentVersion || t.Kind == All {
		return t, nil
	}
	names := a.names(t.Kind)
	switch {
	case len(names) == 0:
		return t, fmt.Errorf("the project has no %s: register one in src/index.ts, or choose another kind", t.Kind)
	case t.Name == "" && len(names) == 1:
		t.Name = names[0]
	case t.Name == "":
		return t, fmt.Errorf("the project has %d of the kind %s: name one of %s", len(names), t.Kind, abridge(names))
	case !slices.Contains(names, t.Name):
		return t, fmt.Errorf("the project has no %s named %q: name one of %s", t.Kind, t.Name, abridge(names))
	}
	return t, nil
}

func (p *preparation) stage(ctx context.Context) ([]Release, error) {
	var listed []Target
	for _, local := range p.project.Primitives {
		listed = append(listed, Target{local.Kind, local.Name, local.Version})
	}
	if err := p.record.noteLocal(ctx, p.project.Dir, listed...); err != nil {
		return nil, err
	}
	switch p.asked.Kind {
	case Persona:
		return p.stagePersona(ctx)
	case project.MCP:
		return p.stageMCP()
	case project.WebApp:
		return p.stageWebApp(ctx)
	case All, AgentVersion:
		return p.stageAll(ctx)
	}
	staged, err := p.push(ctx, p.asked.Kind, p.asked.Name)
	if err != nil {
		return nil, err
	}
	// On a versioned agent the next promote would undo a skill that was deployed directly.
	if staged.Kind == project.Voice || staged.Kind == project.Skill && len(p.survey.versions) > 0 {
		return p.snapshot(ctx, 0, staged)
	}
	if d, _ := p.survey.remote.find(project.Primitive{Kind: staged.Kind, Name: staged.Name}); staged.Kind == project.Workflow && d.ID != "" && !d.Enabled {
		p.plan.note("The workflow is switched off, and a deploy leaves it so. To switch it on: %s", Target{staged.Kind, staged.Name, Enabled}.line())
	}
	return p.resolve(ctx, staged)
}
