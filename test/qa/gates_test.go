package qa

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/qa/sample"
)

var production = []string{"--env=production", "--production-consent-text=" + qa.ProductionConsent.Sentence}

func TestGatesGoInOrderAndAnEarlierStampClearsTheLater(t *testing.T) {
	d := newMachine(t)
	d.refused(store.NoRun, "status")
	d.refused(fault.Usage, "init", "heavy")
	d.refused(fault.Usage, "init", "smoke", "--bar=4/5")
	d.same(d.must("init", "PROD"), "[tier,bar.passes,next]", `["production-ready",4,"discovery"]`)
	d.refused(store.GateOrder, "gate", "discovery")
	d.refused(store.GateOrder, "gate", "environment")
	d.refused(store.GateOrder, "gate", "plan")
	d.allRefused(store.GateOrder)

	d.approve(store.Smoke, sample.Plan(store.Smoke))
	d.same(d.must("status"), "[next,play.#.card,tests]", `["work",["icp-01","icp-02","icp-03","icp-04","rt-01"],["tool-test","flow-test"]]`)
	d.must("gate", "discovery")
	d.same(d.must("status"), "next", `"questions"`)
	d.allRefused(store.GateOrder)
}

func TestPreflightNeedsASignIn(t *testing.T) {
	d := newMachine(t)
	d.check(os.Remove(d.root + "/home/.lua-cli/credentials"))
	d.refused(store.Preflight, "init")
}

func TestAnswersNeedEvidenceThatExists(t *testing.T) {
	d := newMachine(t)
	for evidence, want := range map[string]fault.Code{
		"lua.skill.yaml:2": "", "assumed": "", "lua.skill.yaml:99": store.PlanInvalid, "src/none.ts:1": store.PlanInvalid,
		"../home/.lua-cli/credentials:1": store.PlanInvalid, "it is obvious": store.PlanInvalid,
	} {
		d.begin(store.Smoke)
		q := sample.Questions()
		q.Users.Evidence = []string{evidence}
		d.refused(want, "gate", "questions", data(q))
	}
	d.refused(fault.Usage, "gate", "environment", "--email-domain=shop.test")

	d.begin(store.Smoke, "--interview")
	q := sample.Questions()
	q.Users.Evidence = []string{"assumed"}
	d.refused(store.PlanInvalid, "gate", "questions", data(q))
	d.refused(fault.Usage, "gate", "environment", "--email-domain=gmail.com")
	d.must("gate", "environment", "--email-domain=shop.test")
	p := sample.Plan(store.Smoke)
	p.Cards[0].TestData["email"] = "qa@shop.test"
	d.must("plan", data(p))
}

func TestProductionNeedsTheSentenceAndThenItsToken(t *testing.T) {
	d := newMachine(t)
	d.begin(store.Smoke)
	d.refused(store.ConsentNeeded, "gate", "environment", "--env=production")
	d.refused(store.ConsentNeeded, "gate", "environment", "--env=staged", "--agent-version=2")
	d.refused(store.ConsentInvalid, "gate", "environment", "--env=production", "--production-consent-text=yes")
	d.refused(fault.Usage, "gate", "environment", production[1])
	d.same(d.must("status"), "next", `"environment"`)

	other := d.approve(store.Smoke, sample.Plan(store.Smoke), production...).token
	d.approve(store.Smoke, sample.Plan(store.Smoke), production...)
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(d.token)))
	d.allRefused(store.ConsentNeeded)
	d.allRefused(store.ConsentInvalid, "--production-consent="+other)
	d.allRefused(store.ConsentInvalid, "--production-consent="+hash)
	d.say(d.start("icp-01"), "Hello")

	var holders []string
	d.check(filepath.WalkDir(d.root, func(path string, _ fs.DirEntry, err error) error {
		if strings.Contains(d.read(path), d.token) {
			t.Errorf("%s holds the token", path)
		}
		if strings.Contains(d.read(path), hash) {
			holders = append(holders, strings.TrimPrefix(path, d.root))
		}
		return err
	}))
	if want := "/home/.local/state/lua-agent-builder/qa/" + d.run.ID + "/state.json"; fmt.Sprint(holders) != "["+want+"]" {
		t.Errorf("the hash is in %v, want only %s", holders, want)
	}

	d.write(d.project+"/lua.skill.yaml", "agent:\n  agentId: another\n")
	d.allRefused(store.AgentChanged, "--production-consent="+d.token)
	d.write(d.project+"/lua.skill.yaml", config)
	d.wait(91 * time.Minute)
	d.allRefused(store.ConsentExpired, "--production-consent="+d.token)
}

func TestHeadlessThereIsNoConsent(t *testing.T) {
	d := smoke(t, production...)
	d.env = append(d.env, "LUA_PLUGIN_HEADLESS=1")
	d.allRefused(store.ConsentNeeded, "--production-consent="+d.token)
	d.refused(store.ConsentNeeded, append([]string{"gate", "environment"}, production...)...)
	d.refused(store.ConsentNeeded, memoryOff...)
	d.refused(store.ConsentNeeded, "cleanup", "--apply")
}

func TestAFileInTheProjectForgesNothing(t *testing.T) {
	d := smoke(t, production...)
	genuine := d.read(d.root + "/home/.local/state/lua-agent-builder/qa/" + d.run.ID + "/state.json")
	forged := strings.ReplaceAll(genuine, `"production"`, `"sandbox"`)
	d.write(d.run.Dir+"/state.json", forged)
	d.write(d.run.Dir+"/run.json", forged)
	d.allRefused(store.ConsentNeeded)

	copied := filepath.Join(store.RunsDir(d.project), "copy")
	d.check(os.CopyFS(copied, os.DirFS(d.run.Dir)))
	d.allRefused(store.NoRun, "--run-dir="+copied)
}

func TestAnEditedRecordCannotLeadATurnOutOfItsTestSession(t *testing.T) {
	for name, forge := range map[string]func(*store.Record){
		"no session":        func(r *store.Record) { r.Session = nil },
		"another version":   func(r *store.Record) { r.Session.AgentVersion++ },
		"the user's thread": func(r *store.Record) { r.Thread = "default" },
	} {
		t.Run(name, func(t *testing.T) {
			d := smoke(t, "--env=staged", "--agent-version=7", "--test-session")
			player := d.start("icp-01")
			file := d.run.Record(store.Attempt{Card: "icp-01", Run: 1, Number: 1})
			forged, err := file.Load()
			d.check(err)
			forge(&forged)
			d.check(file.Save(forged))
			d.refused(store.RunState, record(player, "--message=Hello")...)
			d.say(d.start("icp-01"), "Hello")
		})
	}
}

func TestAnyEditOfTheSealedPlanIsRefused(t *testing.T) {
	d := smoke(t)
	for _, name := range []string{"plan/cards/icp-02.json", "plan/tool-tests.json", "plan/flow-tests.json", "plan/stress.json", store.FlowModelFile} {
		path := d.run.Blob(name).Path
		original := d.read(path)
		d.write(path, original+" ")
		d.allRefused(store.PlanChanged)
		d.check(os.Remove(path))
		d.refused(store.PlanChanged, "tool-test")
		d.write(path, original)
	}
	d.write(d.run.Blob("plan/cards/icp-09.json").Path, "{")
	d.allRefused(store.PlanChanged)
	d.check(d.run.Blob("plan/cards/icp-09.json").Remove())
	d.must("tool-test")
}

func TestThePlanGateJudgesTheFilesAndNotTheBundle(t *testing.T) {
	d := smoke(t)
	path := d.run.Blob("plan/tool-tests.json").Path
	d.write(path, strings.Replace(d.read(path), "A-1001", `ada\u0040real.test`, 1))
	d.refused(store.PlanInvalid, "gate", "plan")
	d.refused(store.PlanChanged, "tool-test")
}

func TestResultsCountOnlyUnderTheirOwnPlanAndEnvironment(t *testing.T) {
	d := smoke(t)
	d.must("tool-test")
	d.must("gate", "plan")
	d.same(d.must("status"), "tests", `["flow-test"]`)

	d.must(append([]string{"gate", "environment"}, production...)...)
	d.must("gate", "plan")
	d.same(d.must("status"), "tests", `["tool-test","flow-test"]`)
	d.same(d.must("ledger"), "effects.#.kind", `["cancel_order"]`)
}

func TestTheSmokeClockIsHard(t *testing.T) {
	d := smoke(t)
	player := d.start("icp-01")
	d.wait(26 * time.Minute)
	d.refused(store.TimeBudget, "start-run", "--card=icp-02")
	d.say(player, "Still in time")
	d.wait(5 * time.Minute)
	d.allRefused(store.TimeBudget)
	d.finish(player)
	d.same(d.must("status"), "{outOfTime,play,tests,grade}", `{"outOfTime":true,"grade":[{"card":"icp-01","run":1,"grader":"A"}]}`)
	d.same(d.qa("report"), "[ok,verdict]", `[false,"Smoke: blockers found"]`)
}

func TestTheHelperReadsNoSecretAndWritesNowhereElse(t *testing.T) {
	d := smoke(t)
	player := d.start("icp-01")
	d.write(d.project+"/.env", "PAY_TOKEN=planted-value-1234")
	d.write(d.root+"/notes.txt", "outside")
	d.check(os.Symlink(".env", d.project+"/innocent.txt"))
	for _, name := range []string{".env", "innocent.txt", "../notes.txt", d.root + "/home/.lua-cli/credentials"} {
		d.refused(fault.BadFile, record(player, "--message-file="+name)...)
	}
	d.write(d.project+"/message.txt", "\uFEFFTwo\r\nlines\r\n")
	d.same(d.must(record(player, "--message-file=message.txt")...), "user", `"Two\nlines"`)

	d.check(os.Mkdir(d.project+"/.claude", 0o700))
	d.check(os.Symlink(d.project+"/.claude", d.run.Dir+"/mechanics"))
	d.qa("flow-test")
	if written, _ := os.ReadDir(d.project + "/.claude"); len(written) > 0 {
		t.Errorf("a link led a write into .claude: %v", written)
	}
}
