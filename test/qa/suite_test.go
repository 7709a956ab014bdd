package qa

import (
	"fmt"
	"strings"
	"testing"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/qa/sample"

	door "lua-agent-builder/lib/qa"
)

func TestTheNewestVerdictKnowsItsCode(t *testing.T) {
	d := newMachine(t)
	want := func(want string) {
		t.Helper()
		got := "none"
		tested, err := door.Caller{Env: d.env, Dir: d.project}.Newest()
		if d.check(err); tested != nil {
			got = fmt.Sprint(tested.Verdict, ", ", tested.Code)
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	want("none")
	d.approve(store.Smoke, sample.Plan(store.Smoke))
	want("Smoke: blockers found, unknown")
	d.must("tool-test")
	want("Smoke: blockers found, same")
	d.write(d.project+"/src/index.ts", "export const edited = 1")
	want("Smoke: blockers found, other")
	d.must("flow-test")
	d.must("init")
	want("Smoke: blockers found, other") // a part of it still ran on the old code
}

func TestAPartOfASuiteRunsAgainAndCountsForARelease(t *testing.T) {
	d := newMachine(t)
	const suite = `version: 1
conversations:
  - {name: Greets, turns: [{say: hi, expect: {contains: Hello}}]}
tools:
  - {name: find_order, input: {id: A}}
  - {name: cancel_order, skip: it is real}
`
	blocker := func(want string) {
		t.Helper()
		got, err := door.Caller{Env: d.env, Dir: d.project}.SuiteBlocker(d.project + "/s.yaml")
		if got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
	d.write(d.project+"/s.yaml", suite)
	blocker("it has not been run on this machine")
	d.refused(fault.Usage, "run", "s.yaml", "--failed")
	d.refused(fault.Usage, "run", "s.yaml", "--only=refund")
	d.same(d.must("run", "s.yaml", "--only=FIND"), "[entries.#.name,leftOut]", `[["find_order"],2]`)
	blocker(`the conversation "Greets" has not been run as it is now written`)
	d.same(d.qa("run", "s.yaml"), "[ok,entries.#.status]", `[false,["fail","pass","skipped"]]`)
	blocker(`the conversation "Greets" did not pass when it was last run`)
	d.answer("Hello")
	d.same(d.must("run", "s.yaml", "--failed"), "entries.#.name", `["Greets"]`)
	blocker("")
	d.write(d.project+"/s.yaml", strings.Replace(suite, "id: A", "id: B", 1))
	blocker(`the tool "find_order" has not been run as it is now written`)
	d.same(d.must(append([]string{"run", "s.yaml", "--failed"}, production...)...), "entries.#", "3")
	blocker(`the conversation "Greets" last passed on other code`)
	d.must("run", "s.yaml")
	d.write(d.project+"/src/index.ts", "export const edited = 1")
	blocker(`the conversation "Greets" last passed on other code`)
}

func TestAMisspeltToolStopsASuiteBeforeItRuns(t *testing.T) {
	d := newMachine(t)
	d.write(d.project+"/s.yaml",
		"version: 1\nconversations: [{name: a, turns: [{say: hi, expect: {neverCalls: cancle_order}}]}]")
	refusal := d.qa("run", "s.yaml")
	if refusal.Get("code").Str != "USAGE" || !strings.Contains(refusal.Raw, "s.yaml:2: there is no tool") ||
		len(d.platform.Turns()) > 0 {
		t.Errorf("got %s after %v", refusal, d.platform.Turns())
	}
}
