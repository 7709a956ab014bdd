package fakeplatform

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/semver"
)

// A Persona is one version of an agent's persona.
type Persona struct {
	// Text is a JSON string, or an object with a text for each channel.
	Text      json.RawMessage
	Created   time.Time
	Published bool
}

// AddPersona adds a version from the day before, and makes it live.
func (a *Agent) AddPersona(text string) {
	encoded, _ := json.Marshal(text) // a string always encodes
	a.Personas = append(a.Personas, Persona{encoded, yesterday(len(a.Personas)), true})
	a.LivePersona = len(a.Personas)
}

func init() {
	const base = " /developer/agents/{agent}/persona/"
	route("GET"+base+"versions", listPersonas)
	route("POST"+base+"version", func(c *call) (int, any) {
		var body struct{ Persona json.RawMessage }
		c.decode(&body)
		c.agent.Personas = append(c.agent.Personas, Persona{Text: body.Persona, Created: c.platform.now()})
		if !c.stagesPersona() {
			c.agent.publishPersona(len(c.agent.Personas))
		}
		return ok(object{"version": len(c.agent.Personas)})
	})
	route("POST"+base+"version/{number}", func(c *call) (int, any) {
		n, found := c.index(len(c.agent.Personas))
		if !found {
			return notFound("Persona version")
		}
		if !c.agent.IgnoreReleases {
			c.agent.publishPersona(n)
		}
		return ok(object{"version": n})
	})
}

// stagesPersona reports a lua-cli of 3.44 or later. For an earlier one, a push
// serves the persona at once and a promote never changes it.
func (c *call) stagesPersona() bool {
	return semver.Compare("v"+strings.TrimPrefix(c.Header.Get("X-Lua-Client"), "cli/"), "v3.44.0") >= 0
}

func (a *Agent) publishPersona(n int) {
	if a.LivePersona = n; n != 0 {
		a.Personas[n-1].Published = true
	}
}

func listPersonas(c *call) (int, any) {
	wanted := c.URL.Query().Get("status")
	versions := []object{}
	for i, p := range c.agent.Personas {
		status := "draft"
		if p.Published {
			status = "published"
		}
		if wanted == "" || wanted == status {
			versions = append(versions, object{
				"version": i + 1, "persona": p.Text, "createdDate": p.Created.UnixMilli(),
				"isCurrent": i+1 == c.agent.LivePersona, "status": status,
			})
		}
	}
	return ok(object{"versions": versions})
}

// index reads the wildcard {number}, which counts from 1 to last.
func (c *call) index(last int) (int, bool) {
	n, err := strconv.Atoi(c.PathValue("number"))
	return n, err == nil && 1 <= n && n <= last
}
