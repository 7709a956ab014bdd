package fakeplatform

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"
)

// A Kind is a kind of versioned primitive, named as in its routes.
type Kind string

// The kinds.
const (
	Skills         Kind = "skills"
	Webhooks       Kind = "webhooks"
	Triggers       Kind = "triggers"
	Jobs           Kind = "jobs"
	Preprocessors  Kind = "preprocessors"
	Postprocessors Kind = "postprocessors"
	Workflows      Kind = "workflows"
	Devices        Kind = "devices"
	DeviceTriggers Kind = "device-triggers"
	Voices         Kind = "voice-agents"
	// No lua-cli that installs here has these two, so their routes and sections are this fake's own.
	WebApps   Kind = "webApps"
	Decisions Kind = "decisions"
)

// A Primitive is a skill, a webhook or the like.
type Primitive struct {
	Kind     Kind
	ID, Name string
	// Versions are in the order of their push. Live is empty if none is live.
	Versions []Version
	Live     string
	Disabled bool
}

// A Version is one push of a primitive.
type Version struct {
	Number  string
	Created time.Time
	// Pushed is the body of the request that made it.
	Pushed string
}

// Add registers a primitive with versions from the day before, none of them
// live. Its id is the kind and the name, as in "skills-greeter".
func (a *Agent) Add(kind Kind, name string, versions ...string) *Primitive {
	added := &Primitive{Kind: kind, ID: string(kind) + "-" + name, Name: name}
	for i, number := range versions {
		added.Versions = append(added.Versions, Version{Number: number, Created: yesterday(i)})
	}
	a.Primitives = append(a.Primitives, added)
	return added
}

func yesterday(minutes int) time.Time {
	return time.Now().UTC().Truncate(time.Second).AddDate(0, 0, -1).Add(time.Duration(minutes) * time.Minute)
}

// Find returns a primitive, or nil.
func (a *Agent) Find(kind Kind, name string) *Primitive {
	return find(a.Primitives, func(p *Primitive) bool { return p.Kind == kind && p.Name == name })
}

// Live returns the live version of a primitive of the agent AgentID, or "".
func (p *Platform) Live(kind Kind, name string) (version string) {
	p.Edit(func(a *Agent) {
		if found := a.Find(kind, name); found != nil {
			version = found.Live
		}
	})
	return version
}

func (p *Primitive) has(version string) bool {
	return slices.ContainsFunc(p.Versions, func(v Version) bool { return v.Number == version })
}

func init() {
	for _, kind := range append([]Kind{Devices, DeviceTriggers, Voices}, pinnedKinds...) {
		base := " /developer/" + string(kind) + "/{agent}"
		one := func(method, rest string, h func(*call, *Primitive) (int, any)) {
			route(method+base+"/{id}"+rest, func(c *call) (int, any) {
				p := find(c.agent.Primitives, func(p *Primitive) bool { return p.Kind == kind && p.ID == c.PathValue("id") })
				if p == nil {
					return notFound(c.PathValue("id"))
				}
				return h(c, p)
			})
		}
		route("GET"+base, kind.list)
		route("POST"+base, kind.create)
		one("GET", "", func(_ *call, p *Primitive) (int, any) { return ok(p.row()) })
		one("DELETE", "", deletePrimitive)
		one("GET", "/versions", func(_ *call, p *Primitive) (int, any) { return ok(p.history()) })
		one("POST", "/version", pushVersion)
		one("POST", "/version/sandbox", pushSandbox)
		// One pattern for version/sandbox/ID and version/NUMBER/source, which overlap.
		one("PUT", "/version/{first}/{second}", pushSandbox)
		one(kind.publishMethod(), "/{version}/publish", publish)
		one("POST", "/activate", func(_ *call, p *Primitive) (int, any) { p.Disabled = false; return ok(p.row()) })
		one("POST", "/deactivate", func(_ *call, p *Primitive) (int, any) { p.Disabled = true; return ok(p.row()) })
	}
}

func (k Kind) publishMethod() string {
	if k == Skills || k == Voices {
		return http.MethodPut
	}
	return http.MethodPost
}

func (k Kind) list(c *call) (int, any) {
	rows := []object{}
	for _, p := range c.agent.Primitives {
		if p.Kind == k {
			rows = append(rows, p.row())
		}
	}
	key := map[Kind]string{Voices: "voices", DeviceTriggers: "deviceTriggers"}[k]
	return ok(object{cmp.Or(key, string(k)): rows})
}

func (k Kind) create(c *call) (int, any) {
	var body struct{ Name string }
	c.decode(&body)
	if c.agent.Find(k, body.Name) != nil {
		return refuse(http.StatusConflict, "CONFLICT", body.Name+" already exists")
	}
	return http.StatusCreated, c.agent.Add(k, body.Name).row()
}

func deletePrimitive(c *call, p *Primitive) (int, any) {
	c.agent.Primitives = slices.DeleteFunc(c.agent.Primitives, func(other *Primitive) bool { return other == p })
	return ok(object{"deleted": true})
}

func pushVersion(c *call, p *Primitive) (int, any) {
	var body struct{ Version string }
	c.decode(&body)
	if p.has(body.Version) {
		return refuse(http.StatusConflict, "CONFLICT", "Version "+body.Version+" already exists")
	}
	p.Versions = append(p.Versions, Version{body.Version, c.platform.now(), string(c.body)})
	id := p.versionID(body.Version)
	return http.StatusCreated, object{"id": id, "versionId": id, "version": body.Version}
}

func pushSandbox(_ *call, p *Primitive) (int, any) {
	id := p.versionID("sandbox")
	return ok(object{"skillId": id, "versionId": id, "version": "0.0.0-sandbox"})
}

func publish(c *call, p *Primitive) (int, any) {
	version := c.PathValue("version")
	if !p.has(version) {
		return notFound("Version " + version)
	}
	reply := object{"activeVersionId": p.versionID(version)}
	if c.agent.IgnoreReleases {
		return ok(reply)
	}
	p.Live = version
	// A skill gets no agent version, so the active one keeps its old pin.
	if a := c.agent; a.LiveSnapshot != 0 && p.Kind != Skills && slices.Contains(pinnedKinds, p.Kind) {
		scoped := a.Snapshots[a.LiveSnapshot-1]
		scoped.Message, scoped.Created, scoped.commit = "deploy "+p.Name+"@"+version, c.platform.now(), ""
		scoped.Pins = maps.Clone(scoped.Pins)
		scoped.Pins[p.ID] = version
		a.Snapshots = append(a.Snapshots, scoped)
		a.LiveSnapshot = len(a.Snapshots)
		reply["agentVersion"] = a.LiveSnapshot
	}
	return ok(reply)
}
