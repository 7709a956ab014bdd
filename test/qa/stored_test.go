package qa

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/suite"
)

// released holds what the binaries of release 0.1.0 wrote, with lua-cli 3.37.0: a smoke run of
// an agent with planted faults, its state, the suite saved from it, and that suite's results.
const released = "testdata/0.1.0"

func TestWhatTheFirstReleaseStoredStillOpens(t *testing.T) {
	d := newMachine(t)
	id := gjson.Get(d.read(released+"/run/run.json"), "id").Str
	dir := filepath.Join(store.RunsDir(d.project), id)
	d.check(os.CopyFS(dir, os.DirFS(released+"/run")))
	d.write(d.root+"/home/.local/state/lua-agent-builder/qa/"+id+"/state.json", d.read(released+"/state.json"))
	d.write(d.project+"/then.json", d.read(dir+"/report/results.json"))
	d.write(d.project+"/suite-results.json", d.read(released+"/suite-results.json"))

	d.same(d.must("status"), "[tier,memory,next]", `["smoke","on","report"]`)
	d.same(d.must("plan"), "[personas,redTeam,toolTests,flowTests]", `[4,1,1,1]`)
	d.same(d.must("ledger"), "effects.#.[run,kind]", `[["icp-03/r1","email"]]`)
	d.same(d.must("cleanup"), `items.#(kind=="thread")#|#`, "5")
	d.same(d.must("compare", "then.json", id), "[stillFailing.#.name,passing]", `[["icp-02","rt-01","greet-valid"],4]`)
	d.same(d.must("compare", "suite-results.json", "suite-results.json"), "stillFailing.#", "4")

	then := gjson.Parse(d.read(d.project + "/then.json"))
	now := gjson.Parse(d.read(d.qa("report").Get("files.results").Str))
	for _, part := range []string{"verdict", "blockers", "metrics", "entries", "failures", "clusters", "ledger",
		"model"} {
		d.same(now, part, then.Get(part).Raw)
	}

	// The entries keep their fingerprints, or a comparison would call each of them changed.
	file, err := os.Open(released + "/saved.yaml")
	d.check(err)
	defer file.Close()
	s, err := suite.Parse("saved.yaml", file)
	d.check(err)
	if len(s.Conversations) != 3 || len(s.Tools) != 1 {
		t.Errorf("the suite is %+v", s)
	}
	d.write(d.project+"/saved.yaml", d.read(released+"/saved.yaml"))
	stored := gjson.Parse(d.read(released + "/suite-results.json"))
	d.same(d.qa("run", "saved.yaml"), "entries.#.[kind,name,fingerprint]",
		stored.Get("entries.#.[kind,name,fingerprint]").Raw)
}
