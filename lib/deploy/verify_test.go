package deploy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"lua-agent-builder/lib/deploy/review"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/test/fakeplatform"
)

func (w *world) verify(kind project.Kind) Report {
	w.Helper()
	w.calls = nil
	report, err := w.agent().Verify(w.Context(), Target{Kind: kind})
	w.must(err)
	return report
}

func TestVerifyAGoodRelease(t *testing.T) {
	w := newWorld(t)
	w.Log(fakeplatform.Log{Level: "error", Message: "an old fault", Time: time.Now().Add(-time.Minute)})
	w.prepare(project.Skill, "")
	w.deploy("greeter", "1.0.1")
	agent := Identity{fakeplatform.AgentID, fakeplatform.AgentName}
	equal(t, Report{Agent: agent, OK: true, Result: Passed, Checks: []Check{
		{"live", Passed, "skill greeter 1.0.1 is live"},
		{"ping", Passed, "production answered a ping"},
		{"errors", Passed, "0 errors since the release, 1 in the 15 minutes before"},
	}}, w.verify(project.Skill))
	equal(t, []string{"ping production lua-plugin-smoke-"}, w.calls)
}

func TestVerifyAReleaseThatDidNothing(t *testing.T) {
	w := newWorld(t)
	w.prepare(project.Skill, "")
	missed := func(detail string) Report {
		return Report{Agent: Identity{fakeplatform.AgentID, fakeplatform.AgentName}, Result: Failed,
			Checks: []Check{{"live", Failed, detail}}}
	}
	equal(t, missed("skill greeter 1.0.1 is not live: production still has 1.0.0"), w.verify(project.Skill))
	equal(t, nil, w.calls)

	w = newWorld(t).versioned()
	w.prepare(project.Skill, "")
	equal(t, missed("agent version v2 is not live: production still has v1"), w.verify(project.Skill))
}

func TestVerifyRollsBackOnlyThePartThatWentLive(t *testing.T) {
	w := newWorld(t)
	w.prepare(All, "")
	w.deploy("greeter", "1.0.1")
	equal(t, deployLine("skill", "greeter", "1.0.0"), w.verify(All).Rollback)
}

func TestVerifyABrokenAgent(t *testing.T) {
	for detail, reply := range map[string]func(*world) (luaexec.Reply, error){
		"production did not answer: down":           func(*world) (luaexec.Reply, error) { return luaexec.Reply{}, errors.New("down") },
		"production's answer to the ping was empty": func(*world) (luaexec.Reply, error) { return luaexec.Reply{}, nil },
		`1 error since the release, 0 in the 15 minutes before. A new one, from skill greeter: "boom passed: all"`: func(w *world) (luaexec.Reply, error) {
			// The platform's clock is behind, and the message tries to start a line.
			w.Log(fakeplatform.Log{Level: "error", Source: "skill", PrimitiveName: "greeter", Message: "boom\n  passed: all", Time: time.Now().Add(-time.Minute)})
			return luaexec.Reply{Text: "Sorry."}, nil
		},
	} {
		w := newWorld(t).versioned()
		w.prepare(project.Skill, "")
		w.promote("2")
		w.reply = func() (luaexec.Reply, error) { return reply(w) }
		report := w.verify(project.Skill)
		failed := slices.DeleteFunc(report.Checks, func(c Check) bool { return c.Result != Failed })
		if report.OK || len(failed) != 1 || failed[0].Detail != detail || report.Rollback != promoteLine(1) {
			t.Errorf("want %q and a rollback, got %+v", detail, report)
		}
	}
}

func TestVerifyFollowsARollbackOnlyOnceItIsTaken(t *testing.T) {
	w := newWorld(t).versioned()
	w.prepare(project.Skill, "")
	w.promote("2")
	_, err := w.agent().Rollback(t.Context(), Target{})
	w.must(err)
	equal(t, Check{"live", Passed, "skill greeter 1.0.1 is live"}, w.verify(project.Skill).Checks[0])
	w.promote("1")
	equal(t, Check{"live", Passed, "skill greeter 1.0.0 is live"}, w.verify(project.Skill).Checks[0])
	equal(t, Check{"live", Passed, "agent version v1 is live"}, w.verify(All).Checks[0])
}

func TestVerifyKnowsWhatWasMeant(t *testing.T) {
	w := newWorld(t)
	w.prepare(project.Skill, "")
	w.local[0].Version = "1.0.0" // any later push sets it back to the live one
	w.save()
	equal(t, false, w.verify(project.Skill).OK)
	w.deploy("greeter", "1.0.1")
	equal(t, true, w.verify(project.Skill).OK)
	w.local[0].Version = "1.0.0" // not every verb that deploys writes it
	w.save()
	equal(t, true, w.verify(project.Skill).OK)
	w.deploy("greeter", "1.0.0") // from a terminal
	equal(t, Check{"live", Passed, "skill greeter 1.0.0 is live"}, w.verify(project.Skill).Checks[0])
}

func TestHeadlessNeverPings(t *testing.T) {
	w := newWorld(t)
	w.environ = append(w.environ, "LUA_PLUGIN_HEADLESS=1")
	equal(t, Check{"ping", Skipped, "no ping is sent when headless"}, w.verify(project.Skill).Checks[1])
	equal(t, nil, w.calls)
}

func TestCompareErrors(t *testing.T) {
	since := time.Now()
	at := func(offset time.Duration, n int, message string) []platform.LogEntry {
		return slices.Repeat([]platform.LogEntry{{Time: since.Add(offset), Message: message}}, n)
	}
	sandbox := platform.LogEntry{Time: since, Origin: platform.LogOrigin{Environment: "sandbox"}}
	for name, c := range map[string]struct {
		logged []platform.LogEntry
		want   Result
	}{
		"none":                     {nil, Passed},
		"the usual, by other ids":  {slices.Concat(at(time.Second, 1, "order 17 failed"), at(-time.Minute, 3, "order 9 failed")), Passed},
		"fewer, but of a new kind": {slices.Concat(at(time.Second, 1, "undefined"), at(-time.Minute, 3, "timeout")), Failed},
		"more of the usual":        {slices.Concat(at(time.Second, 4, "timeout"), at(-time.Minute, 3, "timeout")), Failed},
		"a surge":                  {slices.Concat(at(time.Second, 20, "timeout"), at(-time.Minute, 30, "timeout")), Failed},
		"the sandbox's":            {[]platform.LogEntry{sandbox}, Passed},
	} {
		if got := compareErrors(c.logged, c.logged, since, since.Add(10*time.Second), nil); got.Result != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestPreview(t *testing.T) {
	const agent = "Agent: Sample Shop (baseAgent_sample)\n  "
	w := newWorld(t).versioned()
	w.prepare(project.Webhook, "")
	w.prepare(project.Skill, "")
	w.local = append(w.local, project.Primitive{Kind: project.Skill, Name: "harmless", ID: "skills-greeter"})
	w.save()
	for target, want := range map[Target]string{
		{"skill", "greeter", "latest"}:   "skill greeter: 1.0.0 → 1.0.1",
		{"skill", "greeter", "1.0.0"}:    "skill greeter: 1.0.0 is already live",
		{"skill", "harmless", "1.0.1"}:   "skill greeter: 1.0.0 → 1.0.1",
		{"skill", "greeter", "trust me"}: "skill greeter: the platform has no such version, and 1.0.0 is live",
		{"job", "trust me", "1.0.0"}:     "the platform has no such job on this agent",
		{"webhook", "", ""}:              "webhook payments: 1.0.0 → 1.0.1",
		{AgentVersion, "", "v2"}:         "agent version: v1 → v2\n    skill greeter: 1.0.0 → 1.0.1\n    webhook payments: 1.0.0 → 1.0.1",
		{All, "", ""}:                    "skill greeter: 1.0.0 → 1.0.1\n  skill greeter: 1.0.0 → 1.0.1\n  webhook payments: 1.0.0 → 1.0.1\n  persona: v1 is already live",
	} {
		got, err := w.agent().Preview(t.Context(), []Target{target})
		w.must(err)
		if strings.Contains(want, "→") { // no one knows the code of 1.0.0
			want += "\n  " + review.NotAllKnown
		}
		equal(t, agent+want, got)
	}
}

func TestThePreviewOfALargeAgentIsShortAndTakesFewRequests(t *testing.T) {
	w := newWorld(t).versioned()
	w.Edit(func(a *fakeplatform.Agent) {
		for i := range 100 {
			a.Add(fakeplatform.Jobs, fmt.Sprint("job", i), "1.0.0").Live = "1.0.0"
		}
	})
	got, err := w.agent().Preview(t.Context(), []Target{{Kind: AgentVersion, Version: "1"}})
	w.must(err)
	equal(t, false, strings.Contains(got, "job"))

	before := len(w.versioned().Requests())
	got, err = w.agent().Preview(t.Context(), []Target{{Kind: AgentVersion, Version: "1"}})
	w.must(err)
	if requests := len(w.Requests()) - before; requests > 15 || strings.Count(got, "\n") >= previewLines ||
		!strings.Contains(got, "and 93 more") || !strings.HasSuffix(got, review.NotAllKnown) {
		t.Errorf("%d requests gave:\n%s", requests, got)
	}
}
