package deploy

import (
	"context"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
)

// An Overview lists what is ahead of production.
type Overview struct {
	Agent Identity  `json:"agent"`
	Ahead []Pending `json:"ahead"`
	Notes []string  `json:"notes"`
}

// Pending is one thing that has, or may have, work which is not live.
type Pending struct {
	Kind project.Kind `json:"kind"`
	Name string       `json:"name,omitempty"`
	// Live is empty if nothing is, and Staged if no later version has been pushed.
	Live   string `json:"live"`
	Staged string `json:"staged"`
	// Edited is whether State is StateEdited.
	Edited bool  `json:"edited"`
	State  State `json:"state"`
}

// A State says how the project's code stands to the last push.
type State string

// The states.
const (
	StateEdited  State = "edited"  // it differs
	StateStaged  State = "staged"  // it is pushed, and not live
	StateUnknown State = "unknown" // nothing proves what the last push was made from
)

// Ahead compiles the project and compares it with production. It sends nothing.
func (a *Agent) Ahead(ctx context.Context) (Overview, error) {
	s, err := a.compiledSurvey(ctx)
	if err != nil {
		return Overview{}, err
	}
	overview := Overview{Agent: a.identity(s.now), Ahead: []Pending{}, Notes: s.driftNotes(ctx)}
	add := func(live Target, newest string, state State) {
		pending := Pending{live.Kind, live.Name, live.Version, "", state == StateEdited, state}
		if newest != live.Version {
			pending.Staged = newest
		}
		overview.Ahead = append(overview.Ahead, pending)
	}
	for _, p := range s.current.releasable() {
		live, newest := s.liveTarget(p.Kind, p.Name), s.newestOf(p.Kind, p.Name)
		switch d, err := s.now.deployment(p.Kind, p.Name); {
		case err != nil:
			add(Target{p.Kind, p.Name, unknown}, unknown, StateUnknown)
		case p.Kind == project.MCP && d.ID == "":
			add(live, "", StateEdited)
		case p.Kind == project.MCP && !d.Enabled:
			add(live, "", StateStaged)
		case !luaexec.Stageable(p.Kind):
			overview.Notes = append(overview.Notes,
				"The "+live.label()+" is not compared with production: "+howToRelease(live))
		case newest == "":
			add(live, "", StateEdited)
		case s.compare(ctx, live) != sameCode:
			states := map[match]State{otherCode: StateEdited, sameCode: StateStaged, unknownCode: StateUnknown}
			add(live, newest, states[s.compare(ctx, Target{p.Kind, p.Name, newest})])
		}
	}
	persona := Target{Persona, "", s.now.live(Target{Kind: Persona})}
	switch pushed, found := s.pushedPersona(); {
	case s.now.Persona.Err != nil && s.ownPersona() != "":
		add(Target{Persona, "", unknown}, unknown, StateUnknown)
	case s.personaIsAhead() && found:
		add(persona, pushed.Version, StateStaged)
	case s.personaIsAhead():
		add(persona, persona.Version, StateEdited)
	}
	// A version that was rolled back is not waiting to go live.
	if versions := s.now.AgentVersions.Value; len(versions) > 0 && versions[0].Status == "staged" {
		add(Target{AgentVersion, "", s.now.live(Target{Kind: AgentVersion})}, itoa(versions[0].Version), StateStaged)
	}
	return overview, nil
}
