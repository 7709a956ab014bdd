package deploy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/mod/semver"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
)

// A survey is the compiled project beside what the platform and the record hold.
type survey struct {
	manifest project.Manifest
	notes    notes
	versions agentVersions
	personas platform.Reading[platform.Versions]
	remote   catalog
}

// A catalog is the platform's primitives, with their versions.
type catalog map[project.Kind]platform.Reading[[]platform.Deployment]

func (a *Agent) survey(ctx context.Context) (survey, error) {
	if _, err := a.run(ctx, "Compiling.", luaexec.Compile()); err != nil {
		return survey{}, err
	}
	a.tell("Comparing with production.")
	status := a.client.Status(ctx, a.project.AgentID, append(slices.Clone(tracked), project.Voice, project.MCP))
	manifest, manifestErr := project.LoadManifest(a.project.Dir)
	n, recordErr := a.record.read()
	s := survey{manifest, n, sorted(status.AgentVersions.Value), status.Persona, status.Primitives}
	return s, cmp.Or(manifestErr, recordErr, status.AgentVersions.Err)
}

// find returns a primitive of the project as the platform has it, if it does.
func (c catalog) find(p project.Primitive) (platform.Deployment, error) {
	list := c[p.Kind]
	for _, d := range list.Value {
		if p.ID != "" && d.ID == p.ID || d.Name == p.Name {
			return d, d.Versions.Err
		}
	}
	return platform.Deployment{}, list.Err
}

// checkDrift refuses a project that production has moved past. A kind that the
// credential may not read gives a note, unless it is among those being released.
func (a *Agent) checkDrift(s survey, releasing []project.Kind) (notes []string, err error) {
	var behind, orphans []string
	for _, p := range a.project.Primitives {
		d, err := s.remote.find(p)
		live, _ := d.Versions.Value.Active()
		switch {
		case err != nil && slices.Contains(releasing, p.Kind):
			return nil, err
		case err != nil:
			notes = append(notes, fmt.Sprintf("The %s %s could not be compared with production: %v", p.Kind, printable(p.Name), err))
		case isBehind(p.Version, live.Version) && !slices.Contains(s.notes.Local, localVersion{Target{p.Kind, p.Name, live.Version}, a.project.Dir}):
			behind = append(behind, printable(fmt.Sprintf("%s %s is %s here and %s live", p.Kind, p.Name, p.Version, live.Version)))
		}
	}
	for _, kind := range []project.Kind{project.Preprocessor, project.Postprocessor} {
		for _, d := range s.remote[kind].Value {
			if _, known := a.project.Primitive(kind, d.Name); !known && d.Enabled && !d.Dynamic {
				orphans = append(orphans, fmt.Sprintf("%s %s (`%s`)", kind, printable(d.Name), printable(Target{Kind: kind, Name: d.Name}.switchOff())))
			}
		}
	}
	switch {
	case len(behind) > 0:
		err = fmt.Errorf("the project is behind production (%s), so a release could undo someone's work. "+
			"Pull their commit or run `lua sync --pull`, then prepare again", abridge(behind))
	case len(orphans) > 0:
		err = errors.New("production passes every message through code that is not in this project: " + abridge(orphans) +
			". Bring it into the project or deactivate it, then prepare again")
	}
	return notes, err
}

func isBehind(local, live string) bool {
	return semver.IsValid("v"+local) && semver.Compare("v"+local, "v"+live) < 0
}

// parts returns a compiled primitive and, for a skill, its tools.
func (s survey) parts(kind project.Kind, name string) []project.Compiled {
	compiled, ok := s.manifest.Primitive(kind, name)
	if !ok {
		return nil
	}
	parts := []project.Compiled{compiled}
	for _, tool := range s.manifest.OfKind(project.Tool) {
		if slices.Contains(compiled.Tools, tool.Name) {
			parts = append(parts, tool)
		}
	}
	return parts
}

// fingerprint identifies all that a push would send. It is "" where the manifest
// does not cover that: a web app's pages, or the values that a workflow takes along.
func (s survey) fingerprint(kind project.Kind, name string) string {
	parts := s.parts(kind, name)
	if len(parts) == 0 || kind == project.WebApp || gjson.GetBytes(parts[0].Raw, "envTemplateKeys.#").Int() > 0 {
		return ""
	}
	sum := sha256.New()
	for _, part := range parts {
		sum.Write(part.Raw)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}

// setting returns a field of the compiled agent.
func (s survey) setting(field string) gjson.Result {
	for _, agent := range s.manifest.OfKind(project.Agent) {
		return gjson.GetBytes(agent.Raw, field)
	}
	return gjson.Result{}
}

// pushedPersona returns the platform's version with the project's persona: the
// live one if it has that text, or else the newest that does.
func (s survey) pushedPersona() (platform.Version, bool) {
	local := canonical(s.setting("persona").String())
	matching := slices.DeleteFunc(newestFirst(s.personas.Value), func(v platform.Version) bool { return canonical(v.Text) != local })
	if live, ok := matching.Active(); ok || len(matching) == 0 {
		return live, ok
	}
	return matching[0], true
}

// personaIsAhead reports whether the project has a persona that is not the live one.
func (s survey) personaIsAhead() bool {
	pushed, _ := s.pushedPersona()
	return s.personas.Err == nil && s.setting("persona").String() != "" && !pushed.Active
}

// canonical drops what lua-cli too ignores in a persona, which is text or JSON with several texts.
func canonical(persona string) string {
	var parts map[string]string
	if json.Unmarshal([]byte(persona), &parts) == nil {
		persona = strings.Join([]string{strings.TrimSpace(parts["base"]), strings.TrimSpace(parts["voice"]), strings.TrimSpace(parts["text"])}, "\x00")
	}
	return strings.TrimSpace(strings.ReplaceAll(persona, "\r\n", "\n"))
}
