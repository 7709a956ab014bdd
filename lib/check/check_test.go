package check

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/test/fakeplatform"
)

func TestWhatTheRealCompileLeavesOut(t *testing.T) {
	sources := archive(t, "compiled.txtar")
	dir, env := newProject(t, sources)
	report, err := Run(t.Context(), env, dir)
	if err != nil || report.OK || len(report.Unchecked) > 0 {
		t.Fatalf("got %+v, %v", report, err)
	}
	compareFindings(t, sources.wanted(), report.Findings)
	for _, rule := range allRules() {
		isMissing := func(example string) bool { return !strings.Contains(sources["src/index.ts"], example) }
		lacksOne := isMissing(rule.Miss) || rule.Code != compileFailed && isMissing(rule.Hit)
		if slices.Contains(compiledRules, rule.Code) && lacksOne {
			t.Errorf("compiled.txtar lacks an example of %s", rule.Code)
		}
	}

	errorsIn := func(kind project.Kind, name string) []string {
		return places(report.Errors(func(k project.Kind, n string) bool { return k == kind && n == name }))
	}
	got := map[string][]string{
		"inline":   errorsIn(project.Job, "inline"),
		"sound":    errorsIn(project.Skill, "sound"),
		"tally":    errorsIn(project.Workflow, "tally"),
		"named":    errorsIn(project.Workflow, "named"),
		"unnamed":  errorsIn(project.Workflow, "unnamed"),
		"Shop":     errorsIn(project.Agent, "Shop"),
		"not used": places(slices.DeleteFunc(report.Findings, func(f Finding) bool { return f.Ships })),
	}
	want := map[string][]string{
		"sound":   {"src/total.ts:1 TYPE_ERROR"},
		"tally":   {"src/workflows/tally.workflow.script.js:2 LITERAL_SECRET"},
		"named":   nil,
		"unnamed": {"src/index.ts:31 WORKFLOW_NOT_PUSHABLE"},
		"Shop": {
			"src/index.ts:38 SETTING_NOT_COMPILED", "src/index.ts:39 UNKNOWN_MODEL",
		},
		"inline":   {"src/index.ts:44 NOT_COMPILED"},
		"not used": {"src/scratch.ts:1 TYPE_ERROR"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("whose errors they are (-want +got):\n%s", diff)
	}
}

func TestAFailedCompileIsAnErrorAtItsLine(t *testing.T) {
	dir, env := newProject(t, files{
		"tsconfig.json": `{"compilerOptions": {"noLib": true, "types": [], "moduleResolution": "classic"}}`,
		"src/index.ts":  "// lua-builder-ignore COMPILE_FAILED: no use\nconst ping = " + compileRules[0].Hit,
	})
	p := newPass(dir, &ts.Program{}, redact.Redactor{})
	p.compile = compile(t.Context(), env, dir)
	p.lines["src/index.ts"] = []string{"// lua-builder-ignore COMPILE_FAILED: no use", ""}
	report := p.run()
	want := "src/index.ts:2: error COMPILE_FAILED: " +
		"Trigger must define at least one of verify, filter, transform, or tool"
	if report.OK || len(report.Findings) != 1 || report.Findings[0].String() != want {
		t.Errorf("got %v, want %s", report.Findings, want)
	}
}

func TestWhatCouldNotBeCheckedIsSaid(t *testing.T) {
	p := newPass(t.TempDir(), &ts.Program{}, redact.Redactor{})
	p.compile.Err, p.catalogueErr = errors.New("no lua-cli"), errors.New("not signed in")
	want := []string{
		"the compile, and what it leaves out: no lua-cli",
		"model codes, as the catalogue could not be read: not signed in",
	}
	if diff := cmp.Diff(want, p.run().Unchecked); diff != "" {
		t.Errorf("unchecked (-want +got):\n%s", diff)
	}
}

func TestAProjectThatCannotBeReadDoesNotPass(t *testing.T) {
	for missing, want := range map[string]fault.Code{"node_modules": ts.NotInstalled, "tsconfig.json": ts.Failed} {
		dir, env := newProject(t, nil)
		if err := os.Remove(filepath.Join(dir, missing)); err != nil {
			t.Fatal(err)
		}
		if report, err := Run(t.Context(), env, dir); report.OK || fault.CodeOf(err) != want {
			t.Errorf("without %s: got %+v, %v; want %s", missing, report, err, want)
		}
	}
}

func TestAPlatformThatDoesNotAnswerIsNotWaitedFor(t *testing.T) {
	platform, dir := fakeplatform.Start(), t.TempDir()
	defer platform.Close()
	platform.Inject(fakeplatform.Fault{Delay: time.Hour})
	files{"lua.skill.yaml": "agent: {agentId: a1}"}.write(t, dir)
	env := host.Env{"HOME=" + dir, "LUA_API_KEY=" + fakeplatform.APIKey, "LUA_API_URL=" + platform.URL}
	p := &Pending{compiled: make(chan struct{})}
	close(p.compiled)
	if codes, err := p.fetchCatalogue(t.Context(), env, dir); err == nil || !strings.Contains(err.Error(), "in time") {
		t.Errorf("got %q, %v", codes, err)
	}
}
