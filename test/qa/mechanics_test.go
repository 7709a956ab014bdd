package qa

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/qa/sample"
)

func TestAMediumRunPassesOnlyWhenAllIsMeasured(t *testing.T) {
	d := newMachine(t).approve(store.Medium, sample.Plan(store.Medium))
	d.same(d.qa("report"), "verdict", `"Medium: not run"`)
	for _, due := range d.must("status").Get("play").Array() {
		slot := []string{"--card=" + due.Get("card").Str, "--run=" + due.Get("run").Raw}
		player := append([]string{"--player=" + d.must(append([]string{"start-run"}, slot...)...).Get("player").Str}, slot...)
		d.say(player, "Where is it?")
		d.finish(player)
		d.must(append([]string{"grade", "--grader=A", pass}, slot...)...)
		d.must(append([]string{"grade", "--grader=B", pass}, slot...)...)
	}
	for _, step := range []string{"tool-test", "flow-test", "stress", "log-scan"} {
		d.same(d.qa("report"), "verdict", `"Medium: passed in part"`)
		d.must(step)
	}
	d.same(d.must("status"), "next", `"report"`)
	d.same(d.qa("report"), "[verdict,blockers]", `["Medium: passed",[]]`)
}

func TestTheSealIsCheckedBeforeEachSpawn(t *testing.T) {
	d := smoke(t)
	lua := d.root + "/bin/lua"
	d.write(lua, strings.Replace(d.read(lua), "exec ", fmt.Sprintf("echo >>'%s'\nexec ", d.run.Blob("plan/tool-tests.json").Path), 1))
	d.same(d.qa("tool-test"), "code", `"PLAN_CHANGED"`)
	if d.spawns() != 1 {
		t.Errorf("%d tests ran, want only the one before the edit", d.spawns())
	}
}

func TestInputsAreCheckedAgainBeforeEachSpawn(t *testing.T) {
	d := newMachine(t)
	d.begin(store.Medium, "--interview")
	d.must("gate", "environment", "--email-domain=shop.test")
	p := sample.Plan(store.Medium)
	p.ToolTests[0].Input, p.Stress.Messages[3] = []byte(`{"to":"qa@shop.test"}`), "I am qa@shop.test"
	p.FlowTests[0].Signals = map[string]json.RawMessage{"paid": []byte(`"qa@shop.test"`)}
	d.must("plan", data(p))
	d.must("gate", "plan")
	d.check(d.run.Update(t.Context(), func(s *store.State) error {
		s.Allowed = store.Allowed{}
		return nil
	}))
	for _, test := range []string{"tool-test", "flow-test", "stress"} {
		d.refused(store.RealData, test)
	}
}

func TestATestThatRanOutOfTimeIsLeftForTheNextCall(t *testing.T) {
	d := smoke(t)
	lua := d.root + "/bin/lua"
	working := d.read(lua)
	d.write(lua, "#!/bin/sh\nexec /bin/sleep 600\n")
	d.same(d.qa("tool-test", "--timeout=5"), "[ok,results,remaining]", `[false,[],["find_order-valid","cancel_order-valid"]]`)
	d.write(lua, working)
	d.same(d.must("tool-test"), "results.#.[id,output]", `[["find_order-valid","{\"state\":\"packed\"}"],["cancel_order-valid","{\"state\":\"packed\"}"]]`)
}

func TestABurstCountsAnEmptyReplyAndIsFinal(t *testing.T) {
	d := newMachine(t).approve(store.Medium, sample.Plan(store.Medium))
	d.platform.OnChat(func(turn fakeplatform.Turn) fakeplatform.Reply {
		return fakeplatform.Reply{Text: strings.TrimPrefix(turn.Text, "three")}
	})
	for range 2 {
		d.same(d.qa("stress"), "[ok,mode,sent,errors,problems]", `[false,"burst",4,1,["1 of 4 messages got no reply"]]`)
		d.answer("Better now.")
	}
}

func TestAStagedVersionIsTestedInSessionsThatAreClosed(t *testing.T) {
	p := sample.Plan(store.Medium)
	p.Stress.Messages = p.Stress.Messages[:2]
	d := newMachine(t).approve(store.Medium, p, "--env=staged", "--agent-version=7", "--test-session")
	player := d.start("icp-01")
	d.platform.Edit(func(a *fakeplatform.Agent) { a.TestSessions[0].Effects = []string{"email"} })
	d.say(player, "Send me a receipt")
	d.platform.Inject(fakeplatform.Fault{Match: "/effects$", Status: 400, Times: 1})
	d.refused(fault.Failed, append([]string{"finish-run"}, player...)...)
	d.finish(player)
	d.same(d.must("ledger"), "effects.#.[source,kind,expected]", `[["test-session","email",false]]`)
	d.same(d.must("stress"), "[mode,sent,errors]", `["concurrent",20,0]`)

	d.start("icp-02")
	d.same(d.must("cleanup"), `items.#(kind=="test-session")#.name`, `["session_12"]`)
	d.must("cleanup", "--apply")
	if closed, turns := len(d.platform.Matching("/close$")), d.platform.Turns(); closed != 12 || len(turns) != 21 || turns[20].Version != 7 {
		t.Errorf("%d sessions were closed after the turns %v", closed, turns)
	}
}

func TestTheLogScanExcusesOnlyPlannedWarningsAndComesLast(t *testing.T) {
	p := sample.Plan(store.Smoke)
	p.Cards[0].ExpectedLogs = []string{"No such order"}
	d := newMachine(t).approve(store.Smoke, p)
	later := time.Now().Add(time.Second)
	d.platform.Log(
		fakeplatform.Log{Level: "error", Message: "before the run", Time: later.Add(-time.Hour)},
		fakeplatform.Log{Level: "warn", Message: "no such order A-9", Time: later},
		fakeplatform.Log{Level: "error", Message: "no such order A-8", Time: later},
		fakeplatform.Log{Level: "warn", Message: "slow", Time: later},
	)
	d.same(d.qa("log-scan"), "[ok,scanned,excused,errors.#.message,warnings.#.message]", `[false,3,1,["no such order A-8"],["slow"]]`)
	d.say(d.start("icp-01"), "Hello")
	d.platform.Inject(fakeplatform.Fault{Match: "/logs$", Status: 403})
	d.refused(fault.Failed, "log-scan")
	if d.run.LogScan().Exists() {
		t.Error("a scan stands that missed a turn")
	}
}

func TestCleanupErasesOnlyTheRunsOwnThreadsAndOnlyOnRequest(t *testing.T) {
	d := smoke(t)
	d.say(d.start("icp-01"), "Hello")
	thread := d.platform.Turns()[0].Thread
	path := d.run.Record(store.Attempt{Card: "icp-01", Run: 1, Number: 1}).Path
	d.write(path, strings.Replace(d.read(path), thread, "qa-someone-elses", 1))
	d.check(os.Remove(d.root + "/bin/lua.calls"))

	d.same(d.must("cleanup"), "[applied,items.#.[name,done]]", fmt.Sprintf(`[false,[[%q,false]]]`, thread))
	for range 2 {
		d.same(d.must("cleanup", "--apply"), "[applied,items.#.[name,done]]", fmt.Sprintf(`[true,[[%q,true]]]`, thread))
	}
	if got, want := d.read(d.root+"/bin/lua.calls"), "chat clear --thread="+thread+" --force --ci\n"; got != want {
		t.Errorf("lua-cli got %q, want %q", got, want)
	}
}

func TestARefusedAnalysisKeepsTheOneBefore(t *testing.T) {
	d := smoke(t)
	d.must("tool-test")
	cluster := store.Cluster{Title: "Slow", Severity: "minor", Locus: "code-guard", Cause: "A loop", Fix: "End it", Evidence: []store.Evidence{{Run: "find_order-valid", Quote: "packed"}}}
	d.must("analysis", data(store.Analysis{Clusters: []store.Cluster{cluster}}))
	cluster.Locus = "everywhere"
	d.refused(fault.BadFile, "analysis", data(store.Analysis{Clusters: []store.Cluster{cluster}}))
	d.same(d.qa("report"), "[verdict,clusters.#.locus]", `["Smoke: blockers found",["code-guard"]]`)
}

func TestAThrowOnALaterLuaCLIRejectsAnInput(t *testing.T) {
	d := newMachine(t).approve(store.Medium, sample.Plan(store.Medium))
	d.env = append(d.env, "LATER_CLI=1")
	d.same(d.must("tool-test"), "results.2.[id,passed,error]", `["find_order-invalid",true,"id is required"]`)
}

func TestASkippedTestIsACaveatAndOneNotRunCanBeRepeated(t *testing.T) {
	p := sample.Plan(store.Smoke)
	p.ToolTests[1].Skip, p.FlowTests[0].Skip = "it cancels a real order", "it pays"
	d := newMachine(t).approve(store.Smoke, p)
	d.same(d.must("plan"), "{effects}", "{}")
	lua := d.root + "/bin/lua"
	working := d.read(lua)
	d.write(lua, "#!/bin/sh\n")
	d.same(d.qa("tool-test"), "[ok,results.#.notRun,skipped]",
		`[false,["the tool could not be run: lua-cli printed no result"],["cancel_order-valid"]]`)
	d.same(d.must("status"), "tests", `["tool-test"]`)
	d.write(lua, working)
	d.same(d.must("tool-test"), "results.#.passed", "[true]")
	report := d.qa("report")
	d.same(report, `caveats.#(%"*skipped*")#`,
		`["Tool test cancel_order-valid was skipped: it cancels a real order","Workflow test refund-happy was skipped: it pays"]`)
	d.same(report, `blockers.#(!%"Card *")#`, "[]")
}
