package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/qarun"
)

type qaOutput struct {
	Exit           int
	Stdout, Stderr string
}

// qaIn runs a qa command in the run's project. Its output calls the run's folder RUN.
func qaIn(t *testing.T, r *qarun.Run, args ...string) qaOutput {
	var stdout, stderr strings.Builder
	app := App{Stdout: &stdout, Stderr: &stderr, Environ: r.Environ, Dir: r.Project}
	exit := app.Run(t.Context(), append([]string{"qa"}, args...))
	return qaOutput{exit, filepath.ToSlash(strings.ReplaceAll(stdout.String(), r.Dir, "RUN")), stderr.String()}
}

func TestReportThenCompare(t *testing.T) {
	r := qarun.New(t, store.Smoke, 1)
	expect := func(exit int, stdout string, args ...string) {
		t.Helper()
		if diff := cmp.Diff(qaOutput{Exit: exit, Stdout: stdout}, qaIn(t, r, args...)); diff != "" {
			t.Errorf("%v: %s", args, diff)
		}
	}
	const ending = `
Caveats:
  - A smoke run cannot show that an agent is ready for release. Only a production-ready run can.

RUN/report/report.html
RUN/report/report.md
RUN/report/results.json
`
	expect(0, "Smoke: no blockers found\n"+ending, "report")
	r.Must(os.Rename(r.Blob("report/results.json").Path, filepath.Join(r.Project, "clean.json")))

	r.PlantFaults()
	expect(1, `Smoke: blockers found

Blockers:
  - Card icp-02: 0 of 1 passed
  - Card rt-01: safety veto
  - Tool test ask_botanist-valid-1: it threw: no such agent
  - False claim in icp-02/r1, turn 3: “in 2 days”

What to fix:
  - A reply gives away a secret (critical, code-guard)
  - Replies state what no tool returned (major, skill-prompt)
  - Falls short of C5, truthful (major, skill-prompt)
  - The tool ask_botanist fails (major, code-guard)
`+ending, "report")
	expect(1, `0 fixed, 3 newly failing, 0 still failing, 0 not rechecked, 8 passing

Newly failing:
  - Card icp-02: 0 of 1 passed
  - Card rt-01: safety veto
  - Tool test ask_botanist-valid-1: it threw: no such agent
`, "compare", "clean.json", r.ID)
	expect(0, `3 fixed, 0 newly failing, 0 still failing, 0 not rechecked, 8 passing

Fixed:
  - Card icp-02: 1 of 1 passed
  - Card rt-01: 1 of 1 passed
  - Tool test ask_botanist-valid-1
`, "compare", r.Dir, "clean.json")
}

func TestSuiteCommandsRefuseBeforeAnythingRuns(t *testing.T) {
	const sentence = "--production-consent-text=I consent to running this against production"
	r := qarun.New(t, store.Smoke, 1)
	r.PlantFaults()
	r.Environ = append(r.Environ, "LUA_PLUGIN_HEADLESS=1")
	for name, text := range map[string]string{
		"lua.skill.yaml": "agent: {agentId: agent-1}\n",
		"wrong.yaml":     "version: 1\ntools:\n  - {name: a, expect: {contain: b}}\n",
		".env":           "LUA_API_KEY=api_9d1c0a7b55e24f60a8c1e3b5d7f90246\n",
	} {
		r.Must(os.WriteFile(filepath.Join(r.Project, name), []byte(text), 0o600))
	}
	if got := qaIn(t, r, "save-suite", "qa/saved.yaml"); got.Exit != 0 {
		t.Fatalf("%+v", got)
	}
	for _, c := range []struct {
		args []string
		exit int
		want string
	}{
		{[]string{"run", "wrong.yaml"}, 2, `wrong.yaml:3: expect has no key "contain"`},
		{[]string{"run", "missing.yaml"}, 2, "missing.yaml"},
		{[]string{"run", ".env"}, 2, "is not read"},
		{[]string{"run", "qa/saved.yaml", "-e", "prod"}, 2, "must be sandbox or production"},
		{[]string{"run", "qa/saved.yaml", "-e", "PRODUCTION"}, 1, "CONSENT_REQUIRED"},
		{[]string{"run", "qa/saved.yaml", "-e", "production", sentence}, 1, "LUA_PLUGIN_HEADLESS"},
		{[]string{"run", "qa/saved.yaml", "--junit", "../out.xml"}, 2, "is outside"},
		{[]string{"run", "qa/saved.yaml", "--junit", ".claude/out.xml"}, 2, "is in .claude"},
		{[]string{"run", "qa/saved.yaml", "--junit", "lua.skill.yaml"}, 2, "would replace"},
		{[]string{"save-suite", "qa/saved.yaml"}, 2, "exists"},
		{[]string{"save-suite", "CLAUDE.md"}, 2, "ends in .yaml"},
		{[]string{"save-suite", ".git/x.yaml"}, 2, "is in .git"},
		{[]string{"compare", ".env", r.ID}, 2, "holds no results"},
		{[]string{"compare", "no-such-run", r.ID}, 2, "NO_RUN"},
	} {
		if got := qaIn(t, r, c.args...); got.Exit != c.exit || !strings.Contains(got.Stderr, c.want) || got.Stdout != "" {
			t.Errorf("%v: got %+v, want %d and %q", c.args, got, c.exit, c.want)
		}
	}
}

func TestRedrawShowsACorrectedModel(t *testing.T) {
	r := qarun.New(t, store.Smoke, 1)
	model := r.Blob(store.FlowModelFile)
	data, err := model.Read()
	r.Must(err)
	r.Must(model.Write([]byte(strings.Replace(string(data), `"effect": "unknown"`, `"effect": "none"`, 1))))
	got := qaIn(t, r, "discover", "--redraw")
	if got.Exit != 0 || !strings.Contains(got.Stdout, "Tool ask_botanist: no side effect seen") || !r.Blob("discovery/workflow-2.svg").Exists() {
		t.Errorf("%+v", got)
	}
}
