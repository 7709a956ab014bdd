package fakeplatform

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// pinnedKinds are the kinds that an agent version holds.
var pinnedKinds = []Kind{Skills, Webhooks, Jobs, Preprocessors, Postprocessors, Triggers, Workflows, WebApps, Decisions}

// ListedSnapshots is how many agent versions are listed without all=true. The real number is not known.
const ListedSnapshots = 20

// A Snapshot is one agent version.
type Snapshot struct {
	Message string
	Created time.Time
	// Pins maps the id of each primitive to its version.
	Pins    map[string]string
	Persona int
	Model   string

	commit   string
	promoted bool
}

// SnapshotLive records what is live as a new, live agent version, and returns
// its number. It is how a test makes an agent versioned.
func (a *Agent) SnapshotLive(message string) int {
	s := a.snapshot(message, a.LivePersona, func(p *Primitive) string { return p.Live })
	s.promoted = true
	a.Snapshots = append(a.Snapshots, s)
	a.LiveSnapshot = len(a.Snapshots)
	return a.LiveSnapshot
}

func (a *Agent) snapshot(message string, persona int, pin func(*Primitive) string) Snapshot {
	s := Snapshot{Message: message, Created: time.Now().UTC(), Pins: map[string]string{}, Persona: persona, Model: a.Model}
	for _, p := range a.Primitives {
		if len(p.Versions) > 0 && slices.Contains(pinnedKinds, p.Kind) && pin(p) != "" {
			s.Pins[p.ID] = pin(p)
		}
	}
	return s
}

func init() {
	const base = " /developer/agents/{agent}/versions"
	one := func(method, rest string, h func(*call, int) (int, any)) {
		route(method+base+"/{number}"+rest, func(c *call) (int, any) {
			if n, found := c.index(len(c.agent.Snapshots)); found {
				return h(c, n)
			}
			return notFound("Version")
		})
	}
	route("GET"+base, listSnapshots)
	route("POST"+base, createSnapshot)
	route("GET"+base+"/diff", diffSnapshots)
	one("GET", "", showSnapshot)
	one("POST", "/promote", promote)
	one("PATCH", "/commit-hash", func(c *call, n int) (int, any) {
		var body struct{ CommitHash string }
		c.decode(&body)
		c.agent.Snapshots[n-1].commit = body.CommitHash
		return ok(object{})
	})
}

func (a *Agent) snapshotRow(n int) object {
	s, status := a.Snapshots[n-1], "staged"
	if n == a.LiveSnapshot {
		status = "active"
	} else if s.promoted {
		status = "superseded"
	}
	return object{
		"version": n, "status": status, "message": s.Message, "createdBy": UserID, "createdByEmail": Email,
		"createdAt": s.Created, "commitHash": s.commit, "sourceManifestVersion": 1,
	}
}

func listSnapshots(c *call) (int, any) {
	wanted := c.URL.Query().Get("status")
	rows := []object{}
	for n := len(c.agent.Snapshots); n > 0; n-- {
		if row := c.agent.snapshotRow(n); wanted == "" || wanted == "all" || wanted == row["status"] {
			rows = append(rows, row)
		}
	}
	if c.URL.Query().Get("all") != "true" {
		rows = rows[:min(len(rows), ListedSnapshots)]
	}
	return ok(rows[:min(len(rows), c.number("limit", len(rows)))])
}

// createSnapshot pins the newest push of everything, also one that was rolled back.
func createSnapshot(c *call) (int, any) {
	var body struct {
		Message, CommitHash string
		PersonaVersion      int
	}
	c.decode(&body)
	a := c.agent
	newest := func(p *Primitive) string { return p.Versions[len(p.Versions)-1].Number }
	s := a.snapshot(body.Message, cmp.Or(body.PersonaVersion, len(a.Personas)), newest)
	s.commit, s.Created = body.CommitHash, c.platform.now()
	if n := len(a.Snapshots); n > 0 && maps.Equal(s.Pins, a.Snapshots[n-1].Pins) && s.Persona == a.Snapshots[n-1].Persona {
		return refuse(http.StatusBadRequest, "NO_STAGED_CHANGES", "No staged changes since the last version")
	}
	a.Snapshots = append(a.Snapshots, s)
	return http.StatusCreated, a.snapshotRow(len(a.Snapshots))
}

func promote(c *call, n int) (int, any) {
	a := c.agent
	if n == a.LiveSnapshot {
		return refuse(http.StatusConflict, "VERSION_ALREADY_ACTIVE", "The version is already active")
	}
	reply := object{"promoted": n, "previousActive": nil}
	if a.LiveSnapshot != 0 {
		reply["previousActive"] = a.LiveSnapshot
	}
	if a.IgnoreReleases {
		return ok(reply)
	}
	s := &a.Snapshots[n-1]
	a.LiveSnapshot, s.promoted = n, true
	a.Model = s.Model
	if c.stagesPersona() {
		a.publishPersona(s.Persona)
	}
	for _, p := range a.Primitives {
		if slices.Contains(pinnedKinds, p.Kind) {
			p.Live = s.Pins[p.ID]
		}
	}
	return ok(reply)
}

func (p *Primitive) pin(version string) object {
	key := strings.TrimSuffix(string(p.Kind), "s") + "Id"
	if p.Kind == Preprocessors || p.Kind == Postprocessors {
		key = "id"
	}
	return object{key: p.ID, "name": p.Name, "version": version}
}

func showSnapshot(c *call, n int) (int, any) {
	s := c.agent.Snapshots[n-1]
	content := object{
		"model": s.Model, "mcpServers": []object{},
		"persona": object{"version": s.Persona, "versionId": "persona-" + strconv.Itoa(s.Persona)},
	}
	for _, kind := range pinnedKinds {
		pins := []object{}
		for _, p := range c.agent.Primitives {
			if version := s.Pins[p.ID]; p.Kind == kind && version != "" {
				pins = append(pins, p.pin(version))
			}
		}
		content[string(kind)] = pins
	}
	row := c.agent.snapshotRow(n)
	row["snapshot"] = content
	return ok(row)
}

func diffSnapshots(c *call) (int, any) {
	a := c.agent
	i, j := c.number("from", 0), c.number("to", 0)
	if min(i, j) < 1 || max(i, j) > len(a.Snapshots) {
		return notFound("Version")
	}
	from, to := a.Snapshots[i-1], a.Snapshots[j-1]
	diff := object{"persona": nil, "model": nil}
	if from.Model != to.Model {
		diff["model"] = object{"from": from.Model, "to": to.Model}
	}
	if from.Persona != to.Persona {
		diff["persona"] = object{"fromVersion": from.Persona, "toVersion": to.Persona}
	}
	for _, kind := range append(slices.Clone(pinnedKinds), "mcpServers") {
		changes := map[string][]object{"added": {}, "removed": {}, "changed": {}}
		for _, p := range a.Primitives {
			switch before, after := from.Pins[p.ID], to.Pins[p.ID]; {
			case p.Kind != kind, before == after:
			case before == "":
				changes["added"] = append(changes["added"], p.pin(after))
			case after == "":
				changes["removed"] = append(changes["removed"], p.pin(before))
			default:
				change := p.pin(after)
				delete(change, "version")
				change["from"], change["to"] = p.pin(before), p.pin(after)
				changes["changed"] = append(changes["changed"], change)
			}
		}
		diff[string(kind)] = changes
	}
	return ok(diff)
}
