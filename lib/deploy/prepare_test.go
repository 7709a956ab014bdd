package deploy

import (
	"slices"
	"testing"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/test/fakeplatform"
)

func planLines(p Plan) []string { return append(slices.Clone(p.Steps), p.Command, p.Rollback) }

func TestPrepareStagesOnceAndMakesNothingLive(t *testing.T) {
	w := newWorld(t)
	w.commit("Edit")
	for _, name := range []string{"", "greeter"} {
		plan := w.prepare(project.Skill, name)
		equal(t, Identity{fakeplatform.AgentID, fakeplatform.AgentName}, plan.Agent)
		equal(t, []Change{{project.Skill, "greeter", "1.0.0", "1.0.1"}}, slices.Concat(plan.Changes, plan.Carried))
		equal(t, []string{deployLine("skill", "greeter", "1.0.1"), deployLine("skill", "greeter", "1.0.0")}, planLines(plan))
		equal(t, []string{}, plan.Notes)
	}
	equal(t, []string{"push greeter"}, w.calls)
	equal(t, 0, len(w.Releases()))

	w.deploy("greeter", "1.0.1")
	equal(t, []string{"", ""}, planLines(w.prepare(project.Skill, "")))
	w.edit("greeter", "edited")
	w.commit("Edit")
	equal(t, deployLine(project.Skill, "greeter", "1.0.2"), w.prepare(project.Skill, "").Command)
}

func TestPrepareShowsWhatAPromoteCarries(t *testing.T) {
	w := newWorld(t).versioned()
	w.prepare(project.Webhook, "")
	for range 2 {
		plan := w.prepare(project.Skill, "greeter")
		equal(t, []Change{{AgentVersion, "", "1", "2"}, {project.Skill, "greeter", "1.0.0", "1.0.1"}}, plan.Changes)
		equal(t, []Change{{project.Webhook, "payments", "1.0.0", "1.0.1"}}, plan.Carried)
		equal(t, []string{promoteLine(2), promoteLine(1)}, planLines(plan))
	}
}

func TestAFoldersOwnReleaseIsNoDrift(t *testing.T) {
	for name, stage := range map[string]func(*world){
		"staged together": func(w *world) { w.prepare(All, "") },
		"carried along":   func(w *world) { w.push("payments"); w.prepare(project.Skill, "") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t).versioned()
			stage(w)
			w.promote("2")
			equal(t, []string{"", ""}, planLines(w.prepare(project.Skill, "")))

			w.moveToNewMachine() // another checkout, with the same lua.skill.yaml
			w.source(project.Skill, "greeter", "")
			w.source(project.Webhook, "payments", "")
			w.save()
			_, err := w.agent().Prepare(t.Context(), Target{Kind: project.Skill}, "")
			refusedFor(t, err, "is 1.0.0 here and 1.0.1 live")
		})
	}
}

func TestPrepareEachKind(t *testing.T) {
	const gated = "LUA_DEPLOY_CONFIRMED=1 lua "
	mcp := func(active bool) func(*world) {
		return func(w *world) {
			w.source("mcp-server", "docs", "")
			w.Edit(func(a *fakeplatform.Agent) {
				a.MCPServers = []*fakeplatform.MCPServer{{ID: "m", Name: "docs", Active: active}}
			})
		}
	}
	newPersona := func(pushed bool, cli string) func(*world) {
		return func(w *world) {
			if w.settings["persona"], w.cli = "New.\r\n", cli; pushed {
				w.Edit(func(a *fakeplatform.Agent) {
					a.Personas = append(a.Personas, fakeplatform.Persona{Text: []byte(`"New."`)})
				})
			}
		}
	}
	for name, c := range map[string]struct {
		kind         project.Kind
		versioned    bool
		setUp        func(*world)
		calls, lines []string
	}{
		"a webhook goes alone on a versioned agent": {project.Webhook, true, nil,
			[]string{"push payments"}, []string{deployLine("webhook", "payments", "1.0.1"), deployLine("webhook", "payments", "1.0.0")}},
		"a first job is undone by switching it off": {project.Job, false, func(w *world) { w.add(project.Job, "sweep") },
			[]string{"push sweep"}, []string{deployLine("job", "sweep", "1.0.0"), "lua jobs deactivate --ci --job-name sweep"}},
		"workflow": {project.Workflow, false, func(w *world) { w.add(project.Workflow, "refund", "1.0.0") },
			[]string{"push refund"}, []string{gated + "workflows deploy refund -v 1.0.1", gated + "workflows deploy refund -v 1.0.0"}},
		"voice": {project.Voice, true, func(w *world) { w.add(project.Voice, "desk", "1.0.0"); w.push("greeter") },
			[]string{"push desk", "push greeter", "snapshot"}, []string{promoteLine(2), promoteLine(1)}},
		"all pins each version": {All, false, nil, []string{"push greeter", "push payments"}, []string{
			deployLine("skill", "greeter", "1.0.1") + " && " + deployLine("webhook", "payments", "1.0.1"),
			deployLine("skill", "greeter", "1.0.0") + " && " + deployLine("webhook", "payments", "1.0.0")}},
		"all on a versioned agent": {All, true, mcp(true),
			[]string{"push greeter", "push payments", "snapshot"}, []string{promoteLine(2), promoteLine(1)}},
		"a first agent version is undone piece by piece": {AgentVersion, false, nil,
			[]string{"push greeter", "push payments", "snapshot"}, []string{promoteLine(1),
				deployLine("skill", "greeter", "1.0.0") + " && " + deployLine("webhook", "payments", "1.0.0")}},
		"an inactive MCP server": {project.MCP, false, mcp(false),
			nil, []string{"lua push mcp --ci --force --name docs", gated + "mcp activate docs", "lua mcp deactivate docs"}},
		"an active MCP server": {project.MCP, false, mcp(true),
			nil, []string{gated + "push mcp --ci --force --name docs", ""}},
		"an unchanged persona": {Persona, false, nil, nil, []string{"", ""}},
		"a persona that was not pushed": {Persona, false, newPersona(false, "3.37.0"),
			nil, []string{gated + "push agent --ci --force", gated + "deploy persona --ci --set-version 1 --force"}},
		"a staged persona": {Persona, false, newPersona(true, "3.44.0"),
			nil, []string{gated + "deploy persona --ci --set-version 2 --force", gated + "deploy persona --ci --set-version 1 --force"}},
		"a staged persona on a versioned agent": {Persona, true, newPersona(true, "3.44.0"),
			[]string{"snapshot 2"}, []string{promoteLine(2), promoteLine(1)}},
		"a web app alone": {project.WebApp, true, func(w *world) { w.add(project.WebApp, "shop"); w.cli = "3.49.0" },
			[]string{"push shop"}, []string{deployLine("webapp", "shop", "1.0.0"), promoteLine(1)}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if c.versioned {
				w.versioned()
			}
			if c.setUp != nil {
				c.setUp(w)
			}
			equal(t, c.lines, planLines(w.prepare(c.kind, "")))
			equal(t, c.calls, w.calls)
			equal(t, 0, len(w.Releases()))
		})
	}
}

func TestAnExistingAgentVersionIsOnlyPromoted(t *testing.T) {
	w := newWorld(t).versioned().versioned()
	plan, err := w.agent().Prepare(t.Context(), Target{Kind: AgentVersion, Version: "1"}, "")
	w.must(err)
	equal(t, []string{promoteLine(1), promoteLine(2)}, planLines(plan))
	equal(t, nil, w.calls)
}

func TestPrepareRefuses(t *testing.T) {
	webApp := func(cli string) func(*world) {
		return func(w *world) { w.versioned().add(project.WebApp, "shop"); w.push("payments"); w.cli = cli }
	}
	for cause, c := range map[string]struct {
		target Target
		setUp  func(*world)
		calls  []string
	}{
		"uncommitted changes (qa/new.yaml)": {Target{Kind: "skill"}, func(w *world) { w.commit("Edit"); w.write("qa/new.yaml", "") }, nil},
		"uncommitted changes (.gitignore)":  {Target{Kind: "skill"}, func(w *world) { w.commit("Edit"); w.write(".gitignore", "dist-v2/\nsrc\n") }, nil},
		"uncommitted changes (lua.skill.yaml)": {Target{Kind: "skill"}, func(w *world) {
			w.write(project.ConfigFile, "agent: {agentId: another}")
			w.commit("Edit")
			w.save()
		}, nil},
		"webhook payments is 0.9.0 here and 1.0.0 live": {Target{Kind: "skill"}, func(w *world) { w.local[1].Version = "0.9.0" }, nil},
		"not in this project: preprocessor spy": {Target{Kind: "skill"}, func(w *world) {
			w.Edit(func(a *fakeplatform.Agent) { a.Add(fakeplatform.Preprocessors, "spy", "1.0.0").Live = "1.0.0" })
		}, nil},
		"Name one of greeter, other":                           {Target{Kind: "skill"}, func(w *world) { w.add(project.Skill, "other") }, nil},
		`no skill named "greet"`:                               {Target{Kind: "skill", Name: "greet"}, func(*world) {}, nil},
		"the project has no job":                               {Target{Kind: "job"}, func(*world) {}, nil},
		"no such version, and 1.0.0 is":                        {Target{"skill", "greeter", "9.0.0"}, func(*world) {}, nil},
		"web apps need lua-cli 3.42.0":                         {Target{Kind: "webapp"}, webApp("3.37.0"), nil},
		"more than web apps (webhook payments: 1.0.0 → 1.0.2)": {Target{Kind: "webapp"}, webApp("3.45.0"), []string{"push shop", "push payments", "snapshot 1"}},
		"would clear it": {Target{Kind: Persona}, func(w *world) {
			w.settings["persona"] = "New."
			w.Edit(func(a *fakeplatform.Agent) { a.Model = "some/model" })
		}, nil},
	} {
		t.Run(cause, func(t *testing.T) {
			w := newWorld(t)
			c.setUp(w)
			_, err := w.agent().Prepare(t.Context(), c.target, "")
			refusedFor(t, err, cause)
			equal(t, c.calls, w.calls)
		})
	}
}

func TestWhatTheToolsWriteIsNotADirtyTree(t *testing.T) {
	w := newWorld(t)
	w.write(".gitignore", "node_modules\r\n")
	w.commit("Edit")
	w.push("greeter")
	w.write(".gitignore", "node_modules\r\ndist-v2/\n")
	w.write(".lua/backup-manifest.json", "{}")
	w.write(".claude/settings.local.json", "{}")
	equal(t, []string{}, w.prepare(project.Skill, "").Notes)
}

func TestAhead(t *testing.T) {
	w := newWorld(t).versioned()
	ahead := func() []Pending {
		overview, err := w.agent().Ahead(t.Context())
		w.must(err)
		return overview.Ahead
	}
	equal(t, []Pending{
		{project.Skill, "greeter", "1.0.0", "", false, StateUnknown}, {project.Webhook, "payments", "1.0.0", "", false, StateUnknown},
	}, ahead())
	w.sh(w.prepare(project.Webhook, "").Command)

	w.prepare(project.Skill, "greeter")
	equal(t, Pending{project.Skill, "greeter", "1.0.0", "1.0.1", false, StateStaged}, ahead()[0])
	w.edit("greeter", "edited")
	w.settings["persona"], w.calls = "New.", nil
	w.add(project.Job, "sweep")
	equal(t, []Pending{
		{project.Skill, "greeter", "1.0.0", "1.0.1", true, StateEdited},
		{project.Job, "sweep", "", "", true, StateEdited},
		{Persona, "", "1", "", true, StateEdited},
		{AgentVersion, "", "2", "3", false, StateStaged},
	}, ahead())
	equal(t, nil, w.calls)
}
