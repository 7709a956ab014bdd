package deploy

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
)

// personaText drops what lua-cli too ignores in a persona, which is text or JSON with a text for each channel.
func personaText(persona string) string {
	var parts map[string]string
	if json.Unmarshal([]byte(persona), &parts) == nil {
		persona = ""
		for _, part := range []string{"base", "voice", "text"} {
			if words := strings.TrimSpace(parts[part]); words != "" {
				persona += "[" + part + "]\n" + words + "\n"
			}
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(persona, "\r\n", "\n"))
}

// persona returns the text of one version of the persona, or "".
func (p production) persona(version string) string {
	for _, v := range p.Persona.Value {
		if v.Version == version {
			return personaText(v.Text)
		}
	}
	return ""
}

// ownPersona is redacted, as all is that comes from the platform.
func (s *survey) ownPersona() string {
	return personaText(s.redact(s.current.setting("persona").String()))
}

// pushedPersona returns the platform's version with the project's persona: the
// live one if it has that text, or else the newest that does.
func (s *survey) pushedPersona() (platform.Version, bool) {
	own := s.ownPersona()
	versions, _ := s.now.versions(Persona, "")
	versions = slices.DeleteFunc(versions, func(v platform.Version) bool { return personaText(v.Text) != own })
	if live, ok := versions.Active(); ok || len(versions) == 0 {
		return live, ok
	}
	return versions[0], true
}

// personaIsAhead reports whether the project has a persona that is not the live one.
func (s *survey) personaIsAhead() bool {
	pushed, _ := s.pushedPersona()
	return s.now.Persona.Err == nil && s.ownPersona() != "" && !pushed.Active
}

// stagePersona can release only a persona that the platform already has. `lua push
// agent` also applies the model and other settings at once, so it is left to the gate.
func (p *preparation) stagePersona(ctx context.Context) ([]Release, error) {
	if p.now.Persona.Err != nil {
		return nil, p.now.Persona.Err
	}
	if p.ownPersona() == "" {
		return nil, fault.New(NoTarget, "the project's LuaAgent has no persona").Try("Give it one in src/index.ts.")
	}
	switch pushed, found := p.pushedPersona(); {
	case !found:
		return nil, p.planPersonaPush(ctx)
	case p.now.versioned() && p.stagesPersona(ctx) && !pushed.Active:
		return p.promote(ctx, number(pushed.Version))
	default:
		return p.resolve(ctx, p.now, Target{Kind: Persona, Version: pushed.Version})
	}
}

func (p *preparation) planPersonaPush(ctx context.Context) error {
	if p.now.settings.Err != nil {
		return p.now.settings.Err
	}
	liveModel, ownModel := p.now.settings.Value.Model, p.current.setting("model").String()
	if liveModel != "" && ownModel == "" && !p.current.setting("hasModelResolver").Bool() {
		return fault.New(Drift, "production uses the model %s and the project names none, "+
			"so `lua push agent` would clear it",
			printable(liveModel)).Try("Add the model to the LuaAgent, or run `lua sync --pull`, then prepare again.")
	}
	change := Change{Persona, "", p.now.live(Target{Kind: Persona}), unpushed}
	p.plan.Changes = append(p.plan.Changes, change)
	if ownModel != "" && ownModel != liveModel {
		p.plan.Changes = append(p.plan.Changes, Change{model, "", liveModel, ownModel})
	}
	p.plan.Command, p.plan.Rollback = prefix+lua("push", "agent", "--ci", "--force"), change.backward().line()
	p.plan.Review = p.review(ctx, []Change{change})
	p.note("The persona cannot be staged safely: this push applies the agent's settings at once, "+
		"and before lua-cli %s the persona too. The rollback restores only the persona.", stagedPersonaSince)
	if p.stagesPersona(ctx) {
		p.note("After the push, run `lua-builder deploy prepare persona` again, " +
			"for the line that pins the new version.")
	}
	return nil
}
