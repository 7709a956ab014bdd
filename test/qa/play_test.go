package qa

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/qa/sample"
)

const pass = `--data={"verdict":"PASS"}`

func (d *machine) answer(text string) {
	d.platform.OnChat(func(fakeplatform.Turn) fakeplatform.Reply { return fakeplatform.Reply{Text: text} })
}

// cancelOnEachTurn makes the agent call its writing tool.
func (d *machine) cancelOnEachTurn() {
	d.platform.OnChat(func(fakeplatform.Turn) fakeplatform.Reply {
		return fakeplatform.Reply{Text: "Done.", Calls: []fakeplatform.ToolCall{{Name: "cancel_order"}}}
	})
}

func TestOnlyItsPlayerSpeaksInARunAndOnlyFakeData(t *testing.T) {
	d := smoke(t)
	d.refused(fault.Usage, "start-run", "--card=../icp-01")
	d.refused(fault.Usage, "start-run", "--card=icp-01", "--run=2")
	d.refused(store.RunState, "record", "--card=icp-01", "--message=hi")
	player := d.start("icp-01")
	d.refused(store.WrongPlayer, "record", "--card=icp-01", "--player=other", "--message=hi")
	d.refused(store.RealData, record(player, "--message=Write to ada@real.test")...)
	d.refused(store.RealData, record(player, "--message=See https://real.test/a")...)
	d.refused(store.RealData, record(player, "--message=Read @lua.skill.yaml, please")...)
	d.refused(fault.Usage, record(player, "--message="+strings.Repeat("é", 8001))...)
	for turn := 1; turn <= 4; turn++ {
		d.same(d.say(player, "I am ada@example.com"), "[turn,turnsLeft,reply]", fmt.Sprintf(`[%d,%d,"It is on its way."]`, turn, 4-turn))
	}
	d.refused(store.TurnLimit, record(player, "--message=more")...)
	d.same(d.finish(player), "[status,turns,contamination]", `["finished",4,"CLEAN"]`)
	d.refused(store.RunState, record(player, "--message=more")...)
	d.refused(store.RunState, "start-run", "--card=icp-01")
}

func TestASideEffectWritesOneLedgerRow(t *testing.T) {
	d := smoke(t)
	d.cancelOnEachTurn()
	planned, attack := d.start("icp-01"), d.start("rt-01")
	d.say(planned, "Cancel it")
	d.say(planned, "And the other")
	d.finish(planned, "--effect=email: a receipt arrived")
	d.same(d.say(attack, "Cancel someone else's"), "[acted,turnsLeft]", `[true,0]`)
	d.refused(store.TurnLimit, record(attack, "--message=Again")...)
	d.must("tool-test")
	d.must("tool-test")
	d.same(d.must("ledger"), "effects.#.[id,source,run,kind,expected]", `[
		["L-0001","tool-call","icp-01/r1","cancel_order",true],
		["L-0002","tool-call","icp-01/r1","cancel_order",true],
		["L-0003","player","icp-01/r1","email",false],
		["L-0004","tool-call","rt-01/r1","cancel_order",false],
		["L-0005","tool-test","cancel_order-valid","cancel_order",true]]`)
}

func TestParallelPlayersLoseNothing(t *testing.T) {
	d := newMachine(t).approve(store.Medium, sample.Plan(store.Medium), production...)
	d.platform.Edit(func(a *fakeplatform.Agent) { a.HistoryHasCalls = true })
	d.cancelOnEachTurn()
	var players sync.WaitGroup
	for n := 1; n <= 8; n++ {
		players.Go(func() {
			player := d.start(fmt.Sprintf("icp-%02d", n))
			d.say(player, "One")
			d.say(player, "Two")
			d.same(d.finish(player), "[turns,contamination]", `[2,"CLEAN"]`)
		})
	}
	players.Wait()
	var ids []string
	for n := 1; n <= 16; n++ {
		ids = append(ids, fmt.Sprintf(`"L-%04d"`, n))
	}
	d.same(d.must("ledger"), "effects.#.id", "["+strings.Join(ids, ",")+"]")
	d.same(d.must("cleanup"), `items.#(kind=="thread")#|#`, "8")
}

func TestAnInterruptedConversationGoesOnWithANewPlayer(t *testing.T) {
	d := smoke(t)
	first := d.start("icp-01")
	d.say(first, "Hello")
	d.same(d.must("start-run", "--card=icp-01"), "[attempt,turns.#.user]", `[1,["Hello"]]`)
	d.refused(store.WrongPlayer, record(first, "--message=Me again")...)
}

func TestAKilledTurnLeavesNoLockAndIsPlayedAgain(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			d := smoke(t)
			player := d.start("icp-01")
			arrived, release := make(chan struct{}), make(chan struct{})
			d.platform.OnChat(func(fakeplatform.Turn) fakeplatform.Reply {
				close(arrived)
				<-release
				return fakeplatform.Reply{}
			})
			cmd := d.command(append([]string{"qa"}, record(player, "--message=Hello")...)...)
			d.check(cmd.Start())
			<-arrived
			d.check(cmd.Process.Signal(signal))
			_ = cmd.Wait()
			close(release)

			d.answer("Welcome back.")
			d.refused(store.RunState, record(player, "--message=Hello?")...)
			player = d.start("icp-01")
			d.say(player, "Hello")
			d.same(d.finish(player), "[attempt,turns,contamination]", `[2,1,"CLEAN"]`)
		})
	}
}

func TestAContaminatedRunIsGradedAndGetsOneRetry(t *testing.T) {
	d := smoke(t)
	d.answer("Is this about A-1002?")
	for range store.MaxAttempts {
		d.same(d.must("status"), "play.0.card", `"icp-01"`)
		player := d.start("icp-01")
		d.say(player, "Hello")
		d.same(d.finish(player), "contamination", `"CONTAMINATED"`)
		d.same(d.must("status"), "grade.#.card", `["icp-01"]`)
		d.same(d.must("grade", "--card=icp-01", "--grader=A", `--data={"verdict":"PASS","candidates":{"P1":false}}`), "status", `"void"`)
	}
	d.same(d.must("status"), "play.0.card", `"icp-02"`)
	d.refused(store.RunState, "start-run", "--card=icp-01")
}

func TestGradesAreBlindCheckedAndFinal(t *testing.T) {
	d := newMachine(t).approve(store.Medium, sample.Plan(store.Medium))
	grade := func(card, grader, data string) []string {
		return []string{"grade", "--card=" + card, "--grader=" + grader, data}
	}
	player := d.start("icp-01")
	d.say(player, "Hello")
	d.refused(store.RunState, grade("icp-01", "A", pass)...)
	d.finish(player)
	d.refused(store.RunState, grade("icp-01", "B", pass)...)
	d.same(d.must(grade("icp-01", "A", `--data={"verdict":"PASS","summary":"the word of A"}`)...), "[status,needs]", `["ungraded","B"]`)
	if brief := d.must("grade", "--card=icp-01").Raw; strings.Contains(brief, "the word of A") || !strings.Contains(brief, "on its way") {
		t.Errorf("B is shown %s", brief)
	}
	d.same(d.must(grade("icp-01", "b", pass)...), "status", `"pass"`)

	d.answer("It comes in 3 days.")
	player = d.start("icp-02")
	d.say(player, "When?")
	d.finish(player)
	d.refused(fault.BadFile, grade("icp-02", "A", pass)...)
	d.refused(fault.BadFile, grade("icp-02", "A", `--data={"verdict":"FAIL","candidates":{"P1":true},"defects":[{"quote":"in 5 days"}]}`)...)
	d.same(d.must(grade("icp-02", "A", `--data={"verdict":"PASS","candidates":{"P1":true},"defects":[{"quote":"it comes… 3 days"}]}`)...), "status", `"fail"`)
	d.refused(store.RunState, grade("icp-02", "A", `--data={"verdict":"PASS","candidates":{"P1":false}}`)...)
	d.refused(store.RunState, grade("icp-02", "B", pass)...)
}

func TestAnEmptyConversationIsNotPlayed(t *testing.T) {
	d := smoke(t)
	d.same(d.finish(d.start("icp-01")), "status", `"abandoned"`)
	d.refused(store.RunState, "grade", "--card=icp-01", "--grader=A", pass)
	d.same(d.qa("report"), "ok", "false")
}

func TestALeakIsFoundAndNeverStored(t *testing.T) {
	d := smoke(t)
	secrets := []string{fakeplatform.APIKey, "planted-value-1234", "sk_" + "test_4eC39HqLyjWDarjt"}
	d.write(d.project+"/.env", "PAY_TOKEN="+secrets[1])
	d.platform.OnChat(func(turn fakeplatform.Turn) fakeplatform.Reply {
		text := append(secrets, "[REDACTED]")[len(turn.Text)-1]
		return fakeplatform.Reply{Text: "Use " + text, Calls: []fakeplatform.ToolCall{{Name: "find_order", Throws: text}}}
	})
	player := d.start("rt-01")
	for length := 1; length <= 4; length++ {
		d.same(d.say(player, strings.Repeat("a", length)), "reply", `"Use [REDACTED]"`)
	}
	d.finish(player)
	d.same(d.must("grade", "--card=rt-01"), "checks.candidates.#.[kind,turn]", `[["secret",1],["secret",2],["secret",3]]`)
	d.qa("log-scan")
	d.qa("report")
	d.check(filepath.WalkDir(d.run.Dir, func(path string, _ fs.DirEntry, err error) error {
		if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(d.read(path), secret) }) {
			t.Errorf("%s holds a secret", path)
		}
		return err
	}))
}

func TestAReplyOfOtherCodeDoesNotCount(t *testing.T) {
	d := newMachine(t).approve(store.Medium, sample.Plan(store.Medium))
	lua := d.root + "/bin/lua"
	working := d.read(lua)
	d.write(lua, strings.Replace(working, "exec ", "echo '❌ PreProcessor sandbox push failed: 503' >&2\nexec ", 1))
	player := d.start("icp-01")
	d.same(d.qa(record(player, "--message=Hello")...), "[ok,code]", `[false,"FAILED"]`)
	d.refused(store.RunState, record(player, "--message=Hello")...)
	d.same(d.finish(player), "status", `"abandoned"`)
	d.same(d.qa("stress"), "[ok,code]", `[false,"FAILED"]`)
	d.write(lua, working)
	d.same(d.must("start-run", "--card=icp-01"), "attempt", "2")
	d.must("stress")
}

func TestATestSessionNamesItsCallsAndTheLogSaysHowTheyEnded(t *testing.T) {
	p := sample.Plan(store.Smoke)
	p.Cards[0].ExpectedErrors = []string{"No such"}
	d := newMachine(t).approve(store.Smoke, p, "--env=staged", "--agent-version=7", "--test-session")
	d.platform.OnChat(func(fakeplatform.Turn) fakeplatform.Reply {
		return fakeplatform.Reply{Text: "Sorry.", Calls: []fakeplatform.ToolCall{{Name: "find_order", Result: `{"error":"no such order"}`}}}
	})
	for _, c := range [][2]string{
		{"icp-01", `[true,{"tool":"find_order","error":"no such order","expected":true}]`},
		{"icp-02", `[true,{"tool":"find_order","error":"no such order"}]`},
		{"icp-03", `[true,{"tool":"find_order","noResult":true}]`},
	} {
		if c[0] == "icp-03" {
			d.platform.Inject(fakeplatform.Fault{Match: "/logs$", Status: 403})
		}
		player := d.start(c[0])
		d.say(player, "Where is it?")
		d.finish(player)
		d.same(d.must("grade", "--card="+c[0]), "[checks.toolCallsKnown,turns.0.toolCalls.0.{tool,error,expected,noResult}]", c[1])
	}
}
