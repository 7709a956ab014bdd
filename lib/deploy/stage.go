package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
)

// stage pushes what was asked for, and returns the commands that make it live.
func (p *preparation) stage(ctx context.Context) ([]Release, error) {
	switch kind := p.asked.Kind; {
	case kind == Persona:
		return p.stagePersona(ctx)
	case kind == project.MCP:
		return p.stageMCP()
	case p.asked.isWhole():
		return p.stageAll(ctx)
	case kind == project.WebApp && p.cliPredates(ctx, webAppsSince):
		return nil, fault.New(OldCLI, "web apps need lua-cli %s or later, and this is %s", webAppsSince,
			p.cliVersion(ctx)).
			Try("Run `npm install -g lua-cli@latest`.")
	}
	staged, err := p.push(ctx, p.asked.Kind, p.asked.Name, false)
	if err != nil {
		return nil, err
	}
	if staged.Kind == project.WebApp {
		p.note("Once live, the app is at https://workspace.heylua.ai/apps/%s/%s", p.project.AgentID,
			printable(staged.Name))
	}
	// On a versioned agent, promoting an earlier version would undo a skill that was deployed directly.
	if p.canDeploy(ctx, staged) && (staged.Kind != project.Skill || !p.now.versioned()) {
		return p.deployEach(ctx, staged)
	}
	releases, err := p.promote(ctx, 0, staged)
	if err == nil && staged.Kind == project.WebApp {
		err = onlyWebApps(releases)
	}
	return releases, err
}

func onlyWebApps(releases []Release) error {
	var others []string
	for _, c := range changesOf(releases) {
		if c.Kind != project.WebApp && c.Kind != AgentVersion {
			others = append(others, c.String())
		}
	}
	if len(others) == 0 {
		return nil
	}
	return fault.New(OtherWork, "agent version v%s would ship more than web apps (%s), so nothing is offered",
		releases[0].To, abridge(others)).
		Try("Release those first, or update to lua-cli " + webAppDeploySince + ", which deploys an app alone.")
}

// deployEach returns one pinned command for each version, where `lua deploy all` would take whatever is newest by then.
func (p *preparation) deployEach(ctx context.Context, staged ...Target) ([]Release, error) {
	p.now = p.read(ctx)
	releases, err := p.resolveLine(ctx, p.now, staged...)
	for _, on := range p.now.switchedOff(releases) {
		// A first release is rolled back by switching it off, so the next one must switch it on.
		last, _ := p.record.last(func(r noted) bool { return r.same(on) && r.To == Disabled })
		if last.Kind != "" && on.Kind != project.Workflow {
			releases = append(releases, Release{Change: on})
		}
	}
	return releases, err
}

// push stages one primitive. Unless forced, it skips one whose newest version has the project's code.
func (p *preparation) push(ctx context.Context, kind project.Kind, name string, force bool) (Target, error) {
	local, _ := p.project.Primitive(kind, name)
	staged := Target{kind, name, p.newestOf(kind, name)}
	if slices.Contains(p.rolledBackCode(ctx, kind, name), sameCode) {
		p.note("The %s has the code of a version that was rolled back.", staged.label())
	}
	// lua-cli can deploy only what lua.skill.yaml has an id for, and a push puts that there.
	needsID := local.ID == "" && slices.Contains(published, kind)
	if force || needsID || p.compare(ctx, staged) != sameCode {
		var err error
		if staged, err = p.pushAnew(ctx, staged); err != nil {
			return Target{}, err
		}
	}
	p.staged = append(p.staged, staged)
	if entry := (localVersion{staged, p.project.Dir}); !slices.Contains(p.record.Local, entry) {
		p.record.update(ctx, func(n *notes) { n.Local = append(n.Local, entry) })
	}
	return staged, nil
}

// newestOf returns a primitive's last pushed version. For an unlisted kind, only the record can tell.
func (s *survey) newestOf(kind project.Kind, name string) string {
	if !slices.Contains(unlisted, kind) {
		return s.now.newest(kind, s.remoteName(s.now, kind, name))
	}
	newest := s.liveTarget(kind, name).Version
	for _, b := range s.record.Builds {
		if b.Kind == kind && b.Name == name && !isBehind(b.Version, newest) {
			newest = b.Version
		}
	}
	return newest
}

func (p *preparation) pushAnew(ctx context.Context, last Target) (Target, error) {
	out, err := p.run(ctx, "Staging the "+last.label()+".", luaexec.Stage(last.Kind, last.Name))
	if err != nil {
		return Target{}, err
	}
	local, _ := p.project.Primitive(last.Kind, last.Name)
	made, _ := p.current.build(last.Kind, last.Name)
	made.Version = cmp.Or(wordAfter(out.Stdout, "Successfully pushed "+last.Name+" v"), local.Version)
	if made.Version == "" || made.Version == last.Version || strings.Contains(out.Stdout+out.Stderr, "Failed to push") {
		return Target{}, fault.New(NotStaged, "lua-cli ended without staging the %s", last.label()).
			Try("Run `" + pushLine(last.Kind, last.Name) + "` to see why.")
	}
	// A push compiles again, and so sends what the files hold by then.
	manifest, err := project.LoadManifest(p.project.Dir)
	compiled, _ := manifest.Primitive(last.Kind, last.Name)
	if code, _ := identify(p.project.Dir, p.sources, partsOf(manifest, compiled)); err != nil || code != made.Code {
		return Target{}, fault.New(Uncommitted, "the code of the %s changed while it was being staged", last.label()).
			Try("Commit the change, then prepare again.")
	}
	made.Fingerprint, made.Commit = "", p.repository.head
	p.record.update(ctx, func(n *notes) { n.Builds = append(n.Builds, made) })
	return made.Target, nil
}

func wordAfter(output, lead string) string {
	_, rest, _ := strings.Cut(output, lead)
	for word := range strings.FieldsSeq(rest) {
		return word
	}
	return ""
}

// stageAll pushes one primitive at a time, since `lua push all` goes live in part.
func (p *preparation) stageAll(ctx context.Context) ([]Release, error) {
	byPromote := p.asked.Kind == AgentVersion || p.now.versioned()
	var staged []Target
	for _, compiled := range p.current.releasable() {
		t := Target{compiled.Kind, compiled.Name, "latest"}
		if !luaexec.Stageable(t.Kind) || !byPromote && !p.canDeploy(ctx, t) {
			p.note("The %s is left out: %s", t.label(), howToRelease(t))
			continue
		}
		t, err := p.push(ctx, t.Kind, t.Name, false)
		if err != nil {
			return nil, err
		}
		staged = append(staged, t)
	}
	if p.personaIsAhead() {
		p.note("The persona differs from the live one, and is left out: %s", howToRelease(Target{Kind: Persona}))
	}
	if byPromote {
		return p.promote(ctx, 0, staged...)
	}
	return p.deployEach(ctx, staged...)
}

// howToRelease ends a note on something that a command leaves out.
func howToRelease(t Target) string {
	switch {
	case slices.Contains(Kinds(), t.Kind):
		return fmt.Sprintf("release it with `lua-builder deploy prepare %s`.", t.Kind)
	case slices.Contains(pushedLive, t.Kind):
		return "a push changes it at once: " + printable(pushLine(t.Kind, t.Name))
	}
	return "this plugin does not know that kind, so release it with lua-cli."
}

func pushLine(kind project.Kind, name string) string {
	return lua("push", string(kind), "--ci", "--force", "--name", name)
}

// stageMCP stages nothing: an MCP server has no versions, so a push repoints it at once.
func (p *preparation) stageMCP() ([]Release, error) {
	on := Change{project.MCP, p.asked.Name, Disabled, Enabled}
	remote, err := p.now.deployment(project.MCP, p.asked.Name)
	p.plan.Review.Unknown = append(p.plan.Review.Unknown, "an MCP server's settings are not compared")
	if remote.Enabled {
		p.note("The MCP server is active and has no versions, so the push changes it at once, and no line undoes it. "+
			"To restore its settings, push the earlier commit. To switch it off: %s", on.backward().line())
		p.plan.Command = prefix + pushLine(project.MCP, p.asked.Name)
		return nil, err
	}
	p.plan.Steps = append(p.plan.Steps, pushLine(project.MCP, p.asked.Name))
	p.plan.Changes, p.plan.Command = append(p.plan.Changes, on), on.forward().line()
	p.plan.Rollback = on.backward().line()
	return nil, err
}
