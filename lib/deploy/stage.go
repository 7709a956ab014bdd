package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
)

// The lua-cli releases that changed how a kind goes live.
const (
	webAppsSince       = "3.42.0"
	stagedPersonaSince = "3.44.0"
	webAppDeploySince  = "3.49.0"
)

// names lists the project's primitives of one kind.
func (a *Agent) names(kind project.Kind) []string {
	var names []string
	for _, p := range a.project.OfKind(kind) {
		names = append(names, p.Name)
	}
	// Not all kinds are in lua.skill.yaml before their first push.
	manifest, _ := project.LoadManifest(a.project.Dir)
	for _, compiled := range manifest.OfKind(kind) {
		names = append(names, compiled.Name)
	}
	if kind == project.WebApp {
		apps, _ := os.ReadDir(filepath.Join(a.project.Dir, "src", "apps"))
		for _, app := range apps {
			if app.IsDir() {
				names = append(names, app.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// push stages one primitive, unless its newest version was built from the same code.
func (p *preparation) push(ctx context.Context, kind project.Kind, name string) (Target, error) {
	local, _ := p.project.Primitive(kind, name)
	remote, _ := p.survey.remote.find(project.Primitive{Kind: kind, Name: name, ID: local.ID})
	newest, _ := pick(remote.Versions.Value, Target{})
	fingerprint := p.survey.fingerprint(kind, name)
	if fingerprint != "" && fingerprint == p.survey.notes.fingerprint(kind, name, newest.Version) {
		staged := Target{kind, name, newest.Version}
		return staged, p.record.noteLocal(ctx, p.project.Dir, staged)
	}

	label := Change{Kind: kind, Name: name}.label()
	out, err := p.run(ctx, "Staging the "+label+".", luaexec.Stage(kind, name))
	if err != nil {
		return Target{}, err
	}
	local, _ = p.project.Primitive(kind, name)
	staged := Target{kind, name, cmp.Or(wordAfter(out.Stdout, "Successfully pushed "+name+" v"), local.Version)}
	if staged.Version == "" || staged.Version == newest.Version || strings.Contains(out.Stdout+out.Stderr, "Failed to push") {
		return Target{}, fmt.Errorf("lua-cli ended without staging the %s: run `%s` to see why", label, pushLine(kind, name))
	}
	return staged, p.record.update(ctx, func(n *notes) {
		n.Builds, n.Local = append(n.Builds, build{staged, fingerprint}), append(n.Local, localVersion{staged, p.project.Dir})
	})
}

func wordAfter(text, lead string) string {
	_, rest, _ := strings.Cut(text, lead)
	for word := range strings.FieldsSeq(rest) {
		return word
	}
	return ""
}

// snapshot makes an agent version of all that is staged, and checks that it holds
// the given versions. A persona version of 0 leaves that choice to the platform.
func (p *preparation) snapshot(ctx context.Context, persona int, staged ...Target) ([]Release, error) {
	if p.project.BackupVersion == 0 {
		if _, err := p.run(ctx, "Backing up the sources.", luaexec.Backup()); err != nil {
			return nil, err
		}
	}
	out, err := p.run(ctx, "Taking a snapshot.", luaexec.Snapshot(p.message, persona))
	if err != nil {
		return nil, err
	}
	// With no changes since the newest version lua-cli creates none, and that one will do.
	release, err := p.resolveAgentVersion(ctx, wordAfter(out.Stdout, "Created v"))
	if err != nil {
		return nil, err
	}
	pins, err := p.client.Snapshot(ctx, p.project.AgentID, number(release.To))
	for _, pin := range pins {
		for _, t := range staged {
			if pin.Kind == t.Kind && p.nameOf(pin.Kind, pin.ID, pin.Name) == t.Name && pin.Version != t.Version {
				return nil, fmt.Errorf("agent version v%s holds %s of the %s, and not the %s that was staged. "+
					"Someone may have pushed in between: check `lua version show %[1]s`, then prepare again",
					release.To, printable(pin.Version), Change{Kind: t.Kind, Name: t.Name}.label(), t.Version)
			}
		}
	}
	return []Release{release}, err
}

// stageAll pushes one primitive at a time, since `lua push all` goes live in part.
func (p *preparation) stageAll(ctx context.Context) ([]Release, error) {
	whole := p.asked.Kind == AgentVersion || len(p.survey.versions) > 0
	var staged []Target
	for _, compiled := range p.survey.manifest.Primitives {
		switch kind, name := compiled.Kind, compiled.Name; {
		case slices.Contains(tracked, kind), whole && luaexec.Stageable(kind):
			t, err := p.push(ctx, kind, name)
			if err != nil {
				return nil, err
			}
			staged = append(staged, t)
		case slices.Contains(Kinds(), kind):
			p.plan.note("The %s is left out: release it with `lua-builder deploy prepare %s`.", Change{Kind: kind, Name: name}.label(), kind)
		case kind == project.Device, kind == project.DeviceTrigger:
			p.plan.note("The %s is left out, since a push changes it at once: %s", Change{Kind: kind, Name: name}.label(), pushLine(kind, name))
		}
	}
	if p.survey.personaIsAhead() {
		p.plan.note("The persona differs from the live one, and is not pushed here: release it with `lua-builder deploy prepare persona`.")
	}
	if whole {
		return p.snapshot(ctx, 0, staged...)
	}
	// One pinned line for each, where `lua deploy all` would take whatever is newest by then.
	var releases []Release
	for _, t := range staged {
		release, err := p.resolveOne(ctx, t)
		if err != nil {
			return nil, err
		}
		releases = append(releases, release)
	}
	return releases, nil
}

func pushLine(kind project.Kind, name string) string {
	return lua("push", string(kind), "--ci", "--force", "--name", name)
}

// stageMCP stages nothing: an MCP server has no versions, so a push repoints it at once.
func (p *preparation) stageMCP() ([]Release, error) {
	remote, err := p.survey.remote.find(project.Primitive{Kind: project.MCP, Name: p.asked.Name})
	if remote.Enabled {
		p.plan.note("The MCP server is active and has no versions, so the push changes it at once. To restore its settings, push the earlier commit.")
		p.plan.Command, p.plan.Rollback = prefix+pushLine(project.MCP, p.asked.Name), p.asked.switchOff()
		return nil, err
	}
	p.plan.Steps = append(p.plan.Steps, pushLine(project.MCP, p.asked.Name))
	return []Release{{Change: Change{project.MCP, p.asked.Name, disabled, Enabled}}}, err
}

// stagePersona can release only a persona that the platform already has. `lua push
// agent` also applies the model and other settings at once, so it is left to the gate.
func (p *preparation) stagePersona(ctx context.Context) ([]Release, error) {
	if p.survey.personas.Err != nil {
		return nil, p.survey.personas.Err
	}
	if p.survey.setting("persona").String() == "" {
		return nil, errors.New("the project's LuaAgent has no persona: give it one in src/index.ts")
	}
	installed, err := p.cliVersion(ctx)
	if err != nil {
		return nil, err
	}
	stages := !isBehind(installed, stagedPersonaSince)
	pushed, found := p.survey.pushedPersona()
	versioned := len(p.survey.versions) > 0
	switch {
	case !found:
		return nil, p.planPersonaPush(ctx, stages || versioned)
	case versioned && stages:
		return p.snapshot(ctx, number(pushed.Version))
	case versioned && pushed.Active:
		return p.snapshot(ctx, 0)
	}
	return p.resolve(ctx, Target{Kind: Persona, Version: pushed.Version})
}

func (p *preparation) planPersonaPush(ctx context.Context, again bool) error {
	settings, err := p.client.Settings(ctx, p.project.AgentID)
	if err != nil {
		return err
	}
	model := p.survey.setting("model").String()
	if settings.Model != "" && model == "" && !p.survey.setting("hasModelResolver").Bool() {
		return fmt.Errorf("production uses the model %s and the project names none, so `lua push agent` would clear it. "+
			"Add the model to the LuaAgent, or run `lua sync --pull`, then prepare again", printable(settings.Model))
	}
	live, _ := p.survey.personas.Value.Active()
	change := Change{Kind: Persona, From: live.Version, To: "new"}
	p.plan.Changes = append(p.plan.Changes, change)
	if model != "" && model != settings.Model {
		p.plan.Changes = append(p.plan.Changes, Change{Kind: "model", From: settings.Model, To: model})
	}
	p.plan.Command, p.plan.Rollback = prefix+lua("push", "agent", "--ci", "--force"), change.backward().line()
	p.plan.note("The persona cannot be staged safely: this push applies the agent's settings at once, "+
		"and before lua-cli %s the persona too. The rollback restores only the persona.", stagedPersonaSince)
	if again {
		p.plan.note("After the push, run `lua-builder deploy prepare persona` again, for the line that pins the new version.")
	}
	return nil
}

func (p *preparation) stageWebApp(ctx context.Context) ([]Release, error) {
	installed, err := p.cliVersion(ctx)
	if err != nil {
		return nil, err
	}
	if isBehind(installed, webAppsSince) {
		return nil, fmt.Errorf("web apps need lua-cli %s or later, and this is %s: run `npm install -g lua-cli@latest`", webAppsSince, installed)
	}
	staged, err := p.push(ctx, project.WebApp, p.asked.Name)
	if err != nil {
		return nil, err
	}
	p.plan.note("Once live, the app is at https://workspace.heylua.ai/apps/%s/%s", p.project.AgentID, printable(staged.Name))
	if !isBehind(installed, webAppDeploySince) {
		p.plan.Changes = append(p.plan.Changes, Change{staged.Kind, staged.Name, unknown, staged.Version})
		p.plan.Command = staged.line()
		return nil, nil
	}
	releases, err := p.snapshot(ctx, 0, staged)
	if err != nil {
		return nil, err
	}
	var others []string
	for _, c := range releases[0].Carries {
		if c.Kind != project.WebApp {
			others = append(others, c.String())
		}
	}
	if len(others) > 0 {
		return nil, fmt.Errorf("agent version v%s would ship more than web apps (%s), so nothing is offered. "+
			"Release those first, or update to lua-cli %s, which deploys an app alone", releases[0].To, abridge(others), webAppDeploySince)
	}
	return releases, nil
}

// cliVersion returns the installed lua-cli's version.
func (a *Agent) cliVersion(ctx context.Context) (string, error) {
	out, err := a.lua.Run(ctx, luaexec.Version())
	installed := strings.TrimSpace(out.Stdout)
	if err == nil && !semver.IsValid("v"+installed) {
		err = fmt.Errorf("lua-cli gave its version as %q: reinstall it with `npm install -g lua-cli`", printable(installed))
	}
	return installed, err
}
