package deploy

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
)

// An Overview lists what is ahead of production.
type Overview struct {
	Agent Identity  `json:"agent"`
	Ahead []Pending `json:"ahead"`
	Notes []string  `json:"notes"`
}

// Pending is one thing that has work which is not live.
type Pending struct {
	Kind project.Kind `json:"kind"`
	Name string       `json:"name,omitempty"`
	// Live is empty if nothing is, and Staged if no later version has been pushed.
	Live   string `json:"live"`
	Staged string `json:"staged"`
	// Edited says that the sources have changed since the last push.
	Edited bool `json:"edited"`
}

// Ahead compiles the project and compares it with production. It sends nothing.
func (a *Agent) Ahead(ctx context.Context) (Overview, error) {
	s, err := a.survey(ctx)
	if err != nil {
		return Overview{}, err
	}
	overview := Overview{Agent: a.Identify(ctx), Ahead: []Pending{}, Notes: []string{}}
	notes, err := a.checkDrift(s, nil)
	if overview.Notes = append(overview.Notes, notes...); err != nil {
		overview.Notes = append(overview.Notes, fmt.Sprintf("Nothing can be prepared yet: %v.", err))
	}
	for _, compiled := range s.manifest.Primitives {
		p, _ := a.project.Primitive(compiled.Kind, compiled.Name)
		p.Kind, p.Name = compiled.Kind, compiled.Name // an MCP server is listed only once it is registered
		if _, listed := s.remote[p.Kind]; !listed {
			continue
		}
		d, err := s.remote.find(p)
		if pending, ahead := a.pending(s, p, d); ahead && err == nil {
			overview.Ahead = append(overview.Ahead, pending)
		}
	}
	if s.personaIsAhead() {
		live, _ := s.personas.Value.Active()
		pushed, found := s.pushedPersona()
		overview.Ahead = append(overview.Ahead, Pending{Kind: Persona, Live: live.Version, Staged: pushed.Version, Edited: !found})
	}
	if live := s.versions.live(); len(s.versions) > 0 && s.versions[0].Version != live {
		pending := Pending{Kind: AgentVersion, Staged: strconv.Itoa(s.versions[0].Version)}
		if live != 0 {
			pending.Live = strconv.Itoa(live)
		}
		overview.Ahead = append(overview.Ahead, pending)
	}
	return overview, nil
}

func (a *Agent) pending(s survey, p project.Primitive, d platform.Deployment) (Pending, bool) {
	pending := Pending{Kind: p.Kind, Name: p.Name}
	if p.Kind == project.MCP {
		return pending, !d.Enabled
	}
	live, _ := d.Versions.Value.Active()
	newest, pushed := pick(d.Versions.Value, Target{})
	pending.Live, pending.Edited = live.Version, !pushed || a.editedSince(s, p, newest)
	if newest.Version != live.Version {
		pending.Staged = newest.Version
	}
	return pending, pending.Edited || pending.Staged != ""
}

// editedSince compares the code with a pushed version's fingerprint. If lua-cli
// pushed it directly from this project, there are only the files' dates to go by.
func (a *Agent) editedSince(s survey, p project.Primitive, pushed platform.Version) bool {
	if recorded := s.notes.fingerprint(p.Kind, p.Name, pushed.Version); recorded != "" {
		return recorded != s.fingerprint(p.Kind, p.Name)
	}
	return a.project.BackupVersion > 0 && slices.ContainsFunc(s.parts(p.Kind, p.Name), func(part project.Compiled) bool {
		info, err := os.Stat(part.SourcePath)
		return err == nil && info.ModTime().After(pushed.CreatedAt)
	})
}
