package tools

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/test/fakeplatform"
)

const denied = "MCP_FORBIDDEN: the platform denied access (HTTP 403: Forbidden). This needs the scope %s and access to the agent. " +
	"Ask an admin for them, or use a credential that has them."

func TestAgents(t *testing.T) {
	const (
		org    = `"orgId":"org_sample","orgName":"Sample Org","visibility":"private"`
		sample = `"id":"baseAgent_sample","name":"Sample Shop",` + org
	)
	f := start(t)
	f.AddAgent(fakeplatform.Agent{ID: "b", Name: "B"})
	f.AddAgent(fakeplatform.Agent{ID: "c/d", Name: "C", Model: "m"})
	f.Edit(func(a *fakeplatform.Agent) { a.AddPersona("Be <kind>.") })
	f.wantJSON("list_agents", `{}`, `{"agents":[{`+sample+`},{"id":"b","name":"B",`+org+`},{"id":"c/d","name":"C",`+org+`}],"partial":false}`)
	f.wantJSON("get_agent", `{"agentId":""}`, `{`+sample+`,"persona":"Be <kind>.","partial":false}`)
	f.wantJSON("get_agent", `{"agentId":"c/d"}`, `{"id":"c/d","name":"C",`+org+`,"model":"m","partial":false}`)

	f.Inject(fakeplatform.Fault{Match: "/admin/agents/", Status: 403})
	reason := "The model and the persona could not be read. " + fmt.Sprintf(denied, "agents:read")
	f.wantJSON("get_agent", `{}`, `{`+sample+`,"partial":true,"partialReason":"`+reason+`"}`)
}

func TestVersionsOfEveryType(t *testing.T) {
	f := start(t)
	for _, kind := range versionedKinds {
		route := fakeplatform.Kind(strings.Replace(string(kind), "voice", "voice-agent", 1) + "s")
		f.add(route, "x", "1.0", "1.0", "1.1")
		f.wantJSON("list_primitive_versions", fmt.Sprintf(`{"type":%q,"name":"x"}`, kind), fmt.Sprintf(`{
			"agentId":"baseAgent_sample","type":%q,"name":"x","activeVersion":"1.0","activeVersionId":"%[2]s-x-1.0","partial":false,"versions":[
			{"version":"1.0","versionId":"%[2]s-x-1.0","active":true,"createdAt":"2026-01-01T00:00:00Z"},
			{"version":"1.1","versionId":"%[2]s-x-1.1","active":false,"createdAt":"2026-01-01T01:00:00Z"}]}`, kind, route))
	}
	f.Edit(func(a *fakeplatform.Agent) {
		a.Personas = []fakeplatform.Persona{{Text: []byte(`"Hi"`), Created: newYear}}
	})
	f.wantJSON("list_primitive_versions", `{"type":"persona"}`, `{"agentId":"baseAgent_sample","type":"persona","activeVersion":null,"activeVersionId":null,
		"partial":false,"versions":[{"version":"1","active":false,"createdAt":"2026-01-01T00:00:00Z","status":"draft"}]}`)
	f.equal(`MCP_NOT_FOUND: the agent has no job named "y". Use one of: x.`, f.call("list_primitive_versions", `{"type":"job","name":"y"}`))
}

func TestDeploymentStatus(t *testing.T) {
	f := start(t)
	f.add(fakeplatform.Skills, "live", "1", "1", "2")
	f.add(fakeplatform.Jobs, "staged", "", "1")
	f.add(fakeplatform.Webhooks, "unread", "1", "1")
	f.Edit(func(a *fakeplatform.Agent) {
		a.SnapshotLive("first")
		a.Snapshots[0].Created = newYear
		a.MCPServers = []*fakeplatform.MCPServer{{ID: "m", Name: "crm"}}
	})
	f.Inject(fakeplatform.Fault{Match: "/workflows/|unread/versions", Status: 403})
	f.Inject(fakeplatform.Fault{Match: "/voice-agents/", Status: 404})
	f.wantJSON("get_deployment_status", `{}`, fmt.Sprintf(`{
		"agentId":"baseAgent_sample",
		"agentVersion":{"activeVersion":"1","activeVersionCreatedAt":"2026-01-01T00:00:00Z","versionCount":1},
		"persona":{"activeVersion":null,"versionCount":0},
		"primitives":{
			"skill":[{"name":"live","id":"skills-live","activeVersion":"1","activeVersionId":"skills-live-1",
				"activeVersionCreatedAt":"2026-01-01T00:00:00Z","versionCount":2,"enabled":true}],
			"job":[{"name":"staged","id":"jobs-staged","activeVersion":null,"versionCount":1,"enabled":true}],
			"webhook":[{"name":"unread","id":"webhooks-unread","activeVersion":"1","activeVersionId":"webhooks-unread-1","enabled":true,"error":"%[1]s"}],
			"mcp":[{"name":"crm","id":"m","activeVersion":null,"versionCount":0,"enabled":false}],
			"trigger":[],"preprocessor":[],"postprocessor":[],"voice":[],"device":[],"device-trigger":[]},
		"errors":{"workflow":"%[2]s"},
		"partial":true,"partialReason":"2 of the reads failed, as the error fields show. The first: %[1]s"}`,
		fmt.Sprintf(denied, "automations:read"), fmt.Sprintf(denied, "workflows:read")))

	f.Heal()
	f.equal("MCP_NOT_FOUND: NOT_FOUND: the platform has no such thing (HTTP 404: Agent not found). Check the agent's id and the name.",
		f.call("get_deployment_status", `{"agentId":"x"}`))
}

func TestLargeResultsAreCutAndSaySo(t *testing.T) {
	f := start(t)
	var versions []string
	for i := range 1000 {
		versions = append(versions, strconv.Itoa(i))
		f.add(fakeplatform.Skills, strconv.Itoa(i), "1", "1")
	}
	for _, id := range versions[:299] {
		f.AddAgent(fakeplatform.Agent{ID: id, Name: strings.Repeat("n", 300)})
	}
	f.add(fakeplatform.Jobs, "j", "0", versions...)
	f.Edit(func(a *fakeplatform.Agent) { a.AddPersona(strings.Repeat("\x01", 1<<20)) })

	agents := decode[agentList](f, f.call("list_agents", `{}`))
	f.equal(remarks{true, fmt.Sprintf("Only the first %d of 300 agents fit. get_agent finds any by its id, and `lua agents --json` lists all.", len(agents.Agents)), ""}, agents.remarks)

	f.equal(remarks{true, "The persona is cut at 8 KB.", ""}, decode[agentDetails](f, f.call("get_agent", `{}`)).remarks)

	job := decode[versionList](f, f.call("list_primitive_versions", `{"type":"job","name":"j"}`))
	f.equal(remarks{true, fmt.Sprintf("Only the newest %d of 1000 versions fit.", len(job.Versions)), ""}, job.remarks)
	f.equal([]string{"999", "0"}, []string{job.Versions[0].Version, *job.ActiveVersion})

	status := decode[deploymentStatus](f, f.call("get_deployment_status", `{}`))
	skills := len(status.Primitives[project.Skill])
	f.equal(remarks{true, fmt.Sprintf("Only %d of the 1000 of type skill fit; list_primitive_versions reads any by name.", skills), ""}, status.remarks)
	if jobs := len(status.Primitives[project.Job]); skills < 200 || jobs != 1 {
		t.Errorf("the status has %d skills and %d jobs", skills, jobs)
	}
}

// logEachMinute writes the entries 0 to count-1, at so many minutes into the year.
func (f *fixture) logEachMinute(count int, padding string) {
	for i := range count {
		f.Log(fakeplatform.Log{Time: newYear.Add(time.Duration(i) * time.Minute), Level: "info", Source: "job", Message: strconv.Itoa(i) + padding})
	}
}

func TestLogPages(t *testing.T) {
	f := start(t)
	f.logEachMinute(60, "")
	f.Log(fakeplatform.Log{Time: newYear, Level: "error", Source: "skill", PrimitiveName: "greeter", Message: "failed"})
	f.wantJSON("tail_logs", `{"type":"skill","name":"greeter","logType":"error","limit":5.0}`, `{"agentId":"baseAgent_sample","partial":false,
		"logs":[{"timestamp":"2026-01-01T00:00:00Z","subType":"error","message":"failed",
			"metadata":{"logSource":"skill","primitiveName":"greeter","channel":"dev","userId":"user_sample"}}],
		"pagination":{"currentPage":1,"totalPages":1,"totalCount":1,"hasNextPage":false,"hasPrevPage":false,"nextPage":null,"prevPage":null}}`)
	f.equal(50, len(decode[logList](f, f.call("tail_logs", `{"type":"all"}`)).Logs))
	f.equal(11, len(decode[logList](f, f.call("tail_logs", `{"page":2}`)).Logs))
}

func TestLogWindows(t *testing.T) {
	f := start(t)
	f.logEachMinute(600, "")
	for arguments, want := range map[string]string{
		`{"since":"2026-01-01T01:00:00Z","until":"2026-01-01T04:00:00+01:00"}`: "121 from 180: ",
		`{"since":"2026-01-01T09:58","limit":2}`:                               "2 from 599: ",
		`{"until":"2026-01-01 02:00:00"}`:                                      "50 from 120: The window has more than these 50 entries. For older ones, call again with until=2026-01-01T01:11:00Z.",
	} {
		got := decode[logList](f, f.call("tail_logs", arguments))
		f.equal(want, fmt.Sprintf("%d from %s: %s", len(got.Logs), got.Logs[0].Message, got.PartialReason))
	}

	// Following the advice of each partial result reads the whole window.
	seen := map[string]bool{}
	for until, partial := "", true; partial; {
		got := decode[logList](f, f.call("tail_logs", `{"since":"2026-01-01","until":"`+until+`"}`))
		for _, entry := range got.Logs {
			seen[entry.Message] = true
		}
		_, until, partial = strings.Cut(strings.TrimSuffix(got.PartialReason, "."), "until=")
	}
	f.equal(600, len(seen))
}

func TestLongMessagesAreCutBeforeAnyEntryIsDropped(t *testing.T) {
	f := start(t)
	f.logEachMinute(100, strings.Repeat("é", 5000))
	got := decode[logList](f, f.call("tail_logs", `{"limit":100}`))
	f.equal(100, len(got.Logs))
	f.equal("0"+strings.Repeat("é", 127)+"…", got.Logs[99].Message)
	f.equal("Long messages are cut at 256 bytes, and end in …. Fewer entries leave more room for each.", got.PartialReason)
	f.equal(remarks{}, decode[logList](f, f.call("tail_logs", `{"limit":5}`)).remarks)
}

func TestTimeOf(t *testing.T) {
	for text, age := range map[string]time.Duration{
		"90s": 90 * time.Second, "15M": 15 * time.Minute, "1h30m": 90 * time.Minute, "7d": 7 * 24 * time.Hour,
		"2025-12-31": 24 * time.Hour, "2025-12-31T23:59:59.5Z": time.Second / 2, "2026-01-01T01:00+02:00": time.Hour,
	} {
		if got, err := timeOf("since", text, newYear); err != nil || newYear.Sub(got) != age {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{" ", "15", "-5m", "d", "1.5d", "99999999d", "01/02/2026", "2026-13-01", "9999-12-31T23:59:59-10:00"} {
		if got, err := timeOf("since", text, newYear); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
