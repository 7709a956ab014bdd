package platform

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/project"
)

var newYear = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func TestEachWayToMarkTheLiveVersion(t *testing.T) {
	want := Versions{{Version: "1", ID: "v1", Active: true}, {Version: "2", ID: "v2"}}
	for name, tc := range map[string]struct{ listed, versions string }{
		"isCurrent":                    {``, `{"versions":[{"version":"1","skillId":"v1","isCurrent":true},{"version":"2","skillId":"v2"}]}`},
		"isActive":                     {``, `{"versions":[{"version":1,"_id":"v1","isActive":true},{"version":2,"_id":"v2"}]}`},
		"active, in an envelope":       {``, `{"success":true,"data":[{"version":"1","id":"v1","active":true},{"version":"2","id":"v2"}]}`},
		"the reply's id":               {``, `{"activeVersionId":"v1","versions":[{"version":"1","webhookId":"v1"},{"version":"2","webhookId":"v2"}]}`},
		"an id over a stale flag":      {``, `{"activeVersionId":"v1","versions":[{"version":"1","versionId":"v1"},{"version":"2","versionId":"v2","isActive":true}]}`},
		"the list's id":                {`,"activeVersionId":"v1"`, `[{"version":"1","id":"v1"},{"version":"2","id":"v2"}]`},
		"the list's version":           {`,"activeVersion":{"version":"1"}`, `[{"version":"1","id":"v1"},{"version":"2","id":"v2"}]`},
		"a flag in the list's version": {`,"versions":[{"version":"1","active":true}]`, `[{"version":"1","id":"v1"},{"version":"2","id":"v2"}]`},
	} {
		client := clientOf(t, byTarget(map[string]string{
			"/developer/jobs/a":            `{"jobs":[{"_id":"j","name":"nightly"` + tc.listed + `}]}`,
			"/developer/jobs/a/j/versions": tc.versions,
		}))
		job, err := client.Primitive(t.Context(), agent, project.Job, "nightly")
		if err != nil {
			t.Fatal(err)
		}
		got, err := client.Versions(t.Context(), agent, job)
		check(t, name, want, got, err)
	}
}

func TestDatesInEitherForm(t *testing.T) {
	got, err := clientOf(t, always(200, `{"versions":[
		{"version":1,"createdDate":1767225600000,"persona":"Hi","status":"draft"},
		{"version":2,"createdAt":"2026-01-01T01:00:00+01:00"},
		{"version":3,"createdAt":"yesterday"},
		{"version":4,"createdDate":999999999999999999}]}`)).PersonaVersions(t.Context(), agent)
	want := Versions{{Version: "1", CreatedAt: newYear, Text: "Hi", Status: "draft"}, {Version: "2", CreatedAt: newYear}, {Version: "3"}, {Version: "4"}}
	check(t, "the persona", want, got, err)
}

func TestPrimitives(t *testing.T) {
	client := clientOf(t, byTarget(map[string]string{
		"/developer/workflows/a?includeDynamic=true": `{"workflows":[{"id":"1","name":"w","status":"inactive","dynamic":true}]}`,
		"/developer/device-triggers/a":               `{"triggers":[{"id":"1","name":"d"},{"id":"2","name":"e","active":false}]}`,
		"/developer/agents/a/mcp-servers":            `[{"id":"1","name":"m","active":true,"url":"https://mcp.test/k"}]`,
		"/developer/skills/a":                        `{"skills":[]}`,
		"/developer/webhooks/a":                      `{"items":[{"id":"1"}]}`,
	}))
	for kind, want := range map[project.Kind][]Primitive{
		project.Workflow:      {{Kind: project.Workflow, ID: "1", Name: "w", Dynamic: true}},
		project.DeviceTrigger: {{Kind: project.DeviceTrigger, ID: "1", Name: "d", Enabled: true}, {Kind: project.DeviceTrigger, ID: "2", Name: "e"}},
		project.MCP:           {{Kind: project.MCP, ID: "1", Name: "m", Enabled: true}},
		project.Skill:         {},
	} {
		got, err := client.Primitives(t.Context(), agent, kind)
		check(t, string(kind), want, got, err)
	}
	for kind, want := range map[project.Kind]string{
		project.DeviceTrigger: `the agent has no device-trigger named "x". Use one of: d, e.`,
		project.Skill:         `the agent has no skill named "x". It has none of that kind: push one first.`,
		project.Webhook:       misshapen().Error(),
		project.Tool:          `the platform has no list of the kind "tool". Check the kind.`,
	} {
		_, err := client.Primitive(t.Context(), agent, kind, "x")
		check(t, string(kind), want, fmt.Sprint(err), nil)
	}
}

func TestAgentVersions(t *testing.T) {
	client := clientOf(t, byTarget(map[string]string{
		"/developer/agents/a/versions?all=true&status=all": `[{"version":2,"status":"active","message":"m","createdByEmail":"e","createdAt":"2026-01-01T00:00:00Z"}]`,
		"/developer/agents/a/versions/2": `{"snapshot":{"skills":[{"skillId":"s","name":"greeter","version":"1.0.0"}],
			"mcpServers":[{"id":"m","url":"https://mcp.test/k"}],"persona":{"version":1}}}`,
		"/developer/agents/a/versions/diff?from=1&to=2": `{"from":1,"model":null,"persona":{"from":"p1","to":"p2","fromVersion":1,"toVersion":2},
			"skills":{"added":[{"skillId":"s","version":"1"}],"removed":[],"changed":[{"name":"t","from":{"version":"1"},"to":{"version":"2"}}]},
			"mcpServers":{"changed":[{"id":"m","to":{"url":"https://mcp.test/k"}}]},"jobs":{"added":[]},
			"webApps":{"removed":[{"name":"w","version":3}]}}`,
	}))
	versions, err := client.AgentVersions(t.Context(), agent)
	check(t, "the list", []AgentVersion{{2, "active", "m", "", newYear}}, versions, err)
	pins, err := client.Snapshot(t.Context(), agent, 2)
	check(t, "a snapshot", Snapshot{Persona: "1", Pins: map[project.Kind][]Pin{
		project.Skill: {{"s", "greeter", "1.0.0"}}, project.MCP: {{"m", "", ""}},
	}}, pins, err)
	changes, err := client.Diff(t.Context(), agent, 1, 2)
	check(t, "a diff", []Change{
		{project.MCP, "m", Changed, "", ""},
		{"persona", "", Changed, "1", "2"},
		{project.Skill, "s", Added, "", "1"},
		{project.Skill, "t", Changed, "1", "2"},
		{project.WebApp, "w", Removed, "3", ""},
	}, changes, err)
}

func TestStatusKeepsEachFailureApart(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/developer/skills/a":
			always(200, `[{"id":"good"},{"id":"bad"}]`)(w, r)
		case strings.Contains(r.URL.Path, "good"), strings.Contains(r.URL.Path, "persona"):
			always(200, `[{"version":"1"}]`)(w, r)
		default:
			always(403, ``)(w, r)
		}
	})
	s := client.Status(t.Context(), agent, []project.Kind{project.Skill, project.Job})
	skills := s.Primitives[project.Skill]
	var got []fault.Code
	for _, err := range []error{s.AgentVersions.Err, s.Persona.Err, s.Primitives[project.Job].Err, skills.Err, skills.Value[0].Versions.Err, skills.Value[1].Versions.Err} {
		got = append(got, fault.CodeOf(err))
	}
	check(t, "the faults", []fault.Code{exchange.Forbidden, "", exchange.Forbidden, "", "", exchange.Forbidden}, got, nil)
}

func TestEachBoundsItsConcurrency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int32
		release := make(chan struct{})
		go each(200, func(int) { started.Add(1); <-release })
		synctest.Wait()
		check(t, "at once", exchange.MaxConcurrent, started.Load(), nil)
		close(release)
		synctest.Wait()
		check(t, "in all", 200, started.Load(), nil)
	})
}

func TestEachHandsAPanicToItsCaller(t *testing.T) {
	defer func() { check(t, "the panic", "boom", fmt.Sprint(recover()), nil) }()
	each(3, func(int) { panic("boom") })
}
