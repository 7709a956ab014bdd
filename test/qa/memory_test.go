package qa

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/qa"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/fakeplatform"
)

var memoryOff = []string{"memory", "off", "--memory-consent-text=" + qa.MemoryConsent.Sentence}

func (d *machine) wantMemory(on bool) {
	d.Helper()
	var features map[string]bool
	d.platform.Edit(func(a *fakeplatform.Agent) { features = maps.Clone(a.Features) })
	if diff := cmp.Diff(map[string]bool{feature: on, "observationalMemory": true}, features); diff != "" {
		d.Errorf("features (-want +got):\n%s", diff)
	}
}

func (d *machine) hook(event string) string {
	d.Helper()
	cmd := d.command("hook", "qa-restore")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"cwd":%q}`, event, d.project))
	out, err := cmd.Output()
	d.check(err)
	return string(out)
}

func (d *machine) awaitWatcher() {
	d.Helper()
	d.eventually("the watcher", func() bool {
		s, err := d.run.State()
		return err == nil && len(s.Memory.Restore) == 0
	})
}

func TestMemoryGoesOffOnlyWithItsOwnSentence(t *testing.T) {
	d := smoke(t)
	d.refused(store.ConsentNeeded, "memory", "off")
	d.refused(store.ConsentInvalid, "memory", "off", "--memory-consent-text="+qa.ProductionConsent.Sentence)
	d.must("memory", "restore")
	if said, requests := d.hook("SessionStart")+d.hook("SessionEnd"), d.platform.Requests(); said != "" || len(requests) > 0 {
		t.Errorf("with nothing to restore, the hooks said %q and the platform got %v", said, requests)
	}
}

func TestMemoryIsRestoredHoweverTheRunEnds(t *testing.T) {
	for name, end := range map[string]func(*machine){
		"a report":          func(d *machine) { d.qa("report") },
		"a cleanup":         func(d *machine) { d.must("cleanup") },
		"a new run":         func(d *machine) { d.must("init") },
		"the session's end": func(d *machine) { d.hook("SessionEnd") },
		"silence":           func(d *machine) { d.wait(16 * time.Minute); d.awaitWatcher() },
		"an edited plan": func(d *machine) {
			d.check(os.RemoveAll(d.run.Dir + "/plan"))
			d.qa("report")
		},
		"another agent in the project": func(d *machine) {
			d.write(d.project+"/lua.skill.yaml", "agent:\n  agentId: another\n")
			d.must("cleanup")
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := smoke(t)
			d.must(memoryOff...)
			d.must(memoryOff...) // it must not take its own work for the agent's setting
			d.hook("SessionStart")
			d.wantMemory(false)
			end(d)
			d.wantMemory(true)
		})
	}
}

func TestTheNextSessionRestoresWhatAPowerCutLeft(t *testing.T) {
	d := smoke(t)
	d.platform.Edit(func(a *fakeplatform.Agent) { a.Features[feature] = false })
	d.check(d.run.Update(t.Context(), func(s *store.State) error {
		s.Memory = store.Memory{Status: store.MemoryTurnedOff, Restore: []string{feature}, Until: time.Now().Add(-time.Minute)}
		return nil
	}))
	if said := d.hook("SessionStart"); !strings.Contains(said, "It is on again") {
		t.Errorf("the hook said %q", said)
	}
	d.wantMemory(true)
}

func TestWorkRenewsTheLease(t *testing.T) {
	d := smoke(t)
	d.must(memoryOff...)
	d.wait(10 * time.Minute)
	d.start("icp-01")
	d.wait(10 * time.Minute)
	d.hook("SessionStart")
	d.wantMemory(false)
	d.must("cleanup")
}

func TestASwitchIsBelievedOnlyOnceItIsListed(t *testing.T) {
	d := smoke(t)
	ignored := fakeplatform.Fault{Match: "^PUT ", Status: 200, Body: "{}", Times: 1}
	d.platform.Inject(ignored)
	d.refused(store.MemoryNotOff, memoryOff...)
	d.same(d.must("status"), "{memory,mustRestore}", `{"memory":"on"}`)

	d.must(memoryOff...)
	d.platform.Inject(ignored)
	d.refused(store.MemoryStillOff, "cleanup")
	d.same(d.must("status"), "mustRestore", `["`+feature+`"]`)
	d.must("cleanup")
	d.wantMemory(true)
}

func TestARunWhoseMemoryCameBackStopsOrCarriesTheCaveat(t *testing.T) {
	d := smoke(t)
	d.must(memoryOff...)
	player := d.start("icp-01")
	d.say(player, "Hello")
	d.must("memory", "restore")
	d.refused(store.MemoryNotOff, record(player, "--message=Again")...)
	d.refused(store.MemoryNotOff, "start-run", "--card=icp-02")
	d.must("memory", "keep")
	d.say(player, "Again")
	d.same(d.must(memoryOff...), "status", `"on"`) // too late to lift the caveat
	d.must("cleanup")
}

func TestMemoryThatWasOffStaysOff(t *testing.T) {
	d := smoke(t)
	d.platform.Edit(func(a *fakeplatform.Agent) { a.Features[feature] = false })
	d.same(d.must(memoryOff...), "status", `"off"`)
	d.must("cleanup")
	d.wantMemory(false)
}
