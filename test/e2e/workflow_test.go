package e2e

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/rig"
)

// actions runs the jobs of the shipped GitHub workflow. Each gets a new clone and a new
// state folder, as on a runner. Only npm and gh, which would leave the machine, are stand-ins.
type actions struct {
	*rig.Rig
	t        *testing.T
	workflow struct {
		Env  map[string]string
		Jobs map[string]struct {
			Steps []struct {
				Name, If, Run string
				Env           map[string]string
			}
		}
	}
	// context holds the value of each ${{ expression }}.
	context map[string]string
}

func newActions(t *testing.T, r *rig.Rig) *actions {
	for _, program := range []string{"bash", "curl", "jq", "sha256sum", "unzip", "zip"} {
		need.Program(t, program)
	}
	a := &actions{Rig: r, t: t}
	if err := yaml.Unmarshal([]byte(r.Read(filepath.Join(r.Plugin, "docs", "github-workflow.yml"))),
		&a.workflow); err != nil {
		t.Fatal(err)
	}
	r.Write("~/zip/bin/lua-builder", "#!/bin/sh\nexec "+shell.Quote(r.BuilderPath())+` "$@"`)
	r.Run("sh", "-c", "cd ~/zip && chmod +x bin/* && zip -qr ../release.zip bin").OK()
	r.Install("npm", `[ "$1" != ci ] || ln -s `+shell.Quote(r.Path("node_modules"))+` "$3/node_modules"`)
	r.Install("gh", `for last; do :; done; cp "$last" ~/comment.md`)
	a.context = map[string]string{
		"vars.LUA_BUILDER_URL":    "file://" + r.Path("~/release.zip"),
		"vars.LUA_BUILDER_SHA256": fmt.Sprintf("%x", sha256.Sum256([]byte(r.Read("~/release.zip")))),
		"secrets.LUA_API_KEY":     fakeplatform.APIKey, "github.token": "token",
		"github.event.pull_request.number": "7",
	}
	return a
}

var expression = regexp.MustCompile(`^\$\{\{ (.*) \}\}$`)

// job runs a job's steps for an event. It returns its summary, and the output of the step that failed, if one did.
func (a *actions) job(name, event string) (summary, failure string) {
	temp := a.t.TempDir()
	a.Run("git", "clone", "-q", ".", temp+"/work").OK()
	for _, file := range []string{"summary", "output", "path"} {
		a.Write(filepath.Join(temp, file), "")
	}
	for _, step := range a.workflow.Jobs[name].Steps {
		if step.Run == "" || step.If != "" && step.If != "github.event_name == '"+event+"'" {
			continue
		}
		added := strings.Join(append(strings.Fields(a.Read(temp+"/path")), "$PATH"), string(os.PathListSeparator))
		cmd := a.Command("bash", "-eo", "pipefail", "-c", "PATH="+added+"\n"+step.Run)
		cmd.Dir = temp + "/work"
		cmd.Env = append(cmd.Env, "RUNNER_TEMP="+temp, "XDG_STATE_HOME="+temp+"/state", "GITHUB_PATH="+temp+"/path",
			"GITHUB_STEP_SUMMARY="+temp+"/summary", "GITHUB_OUTPUT="+temp+"/output")
		for _, variables := range []map[string]string{a.workflow.Env, step.Env} {
			for variable, value := range variables {
				if match := expression.FindStringSubmatch(value); match != nil {
					value = a.context[match[1]]
				}
				cmd.Env = append(cmd.Env, variable+"="+value)
			}
		}
		if result := a.Finish(cmd); result.Exit != 0 {
			return a.Read(temp + "/summary"), step.Name + ": " + cmp.Or(result.Stdout+result.Stderr, "no output")
		}
	}
	for line := range strings.Lines(a.Read(temp + "/output")) {
		output, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		a.context["needs."+name+".outputs."+output] = value
	}
	return a.Read(temp + "/summary"), ""
}

func (a *actions) pass(name, event string) string {
	a.t.Helper()
	summary, failure := a.job(name, event)
	if failure != "" {
		a.t.Fatalf("the job %s failed at %s", name, failure)
	}
	return summary
}

func TestTheGitHubWorkflowReviewsAndThenReleases(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.SignOut()
	r.Setenv("LUA_PLUGIN_HEADLESS", "1") // the ping is slow, and has its own tests
	r.Platform.Edit(func(a *fakeplatform.Agent) { a.SnapshotLive("first") })
	r.Write(".gitignore", "node_modules\ndist-v2/\n")
	r.Write("lua-builder.json", `{"version": 1, "release": {"suites": ["qa/regressions.yaml"]}}`)
	r.Write("qa/regressions.yaml", "version: 1\ntools:\n  - {name: greet, input: {name: Ada}, expect: {contains: "+
		"Ada}}\n")
	r.Commit("Start")
	r.Replace(rig.ToolFile, "Greets a customer", "Welcomes a customer")
	r.Replace(rig.ToolFile, "import { LuaTool }", "import { Data, LuaTool, env }")
	r.Replace(rig.ToolFile, "    return {", "    if (env('GUEST_BOOK')) await Data.create('guests', "+
		"input);\n    return {")
	r.Commit("Keep a guest book")
	ci := newActions(t, r)
	live := func() string { return r.Platform.Live(fakeplatform.Skills, rig.Skill) }

	review := []string{
		"Keep a guest book", rig.ToolFile, "tool greet: description: Greets a customer by name → Welcomes a " +
			"customer by name",
		"### Tools that may write", "greet: Data.create at " + rig.ToolFile,
	}
	wantText(t, "the pull request's summary", ci.pass("test", "pull_request"), review...)
	wantText(t, "the comment", r.Read("~/comment.md"), review...)
	if writes := r.Platform.Matching("^(POST|PUT|PATCH)"); len(writes) > 0 {
		t.Errorf("a pull request made the requests %v", writes)
	}

	wantText(t, "what the approver reads", ci.pass("test", "push"), append(review, "skill greeter: 1.0.0 → 1.0.1",
		"production lacks GUEST_BOOK", "passed: qa/regressions.yaml passed on this code")...)
	setLive := func(version string) {
		r.Platform.Edit(func(a *fakeplatform.Agent) { a.Find(fakeplatform.Skills, rig.Skill).Live = version })
	}
	setLive("") // someone changes production while the approval waits
	if _, failure := ci.job("release", "push"); !strings.Contains(failure, "Production has changed") ||
		len(r.Platform.Releases()) > 0 {
		t.Errorf("a release that no one approved gave %q, and the requests %v", failure, r.Platform.Releases())
	}
	setLive("1.0.0")
	wantText(t, "the release's summary", ci.pass("release", "push"), "Deploy check passed")
	if live() != "1.0.1" {
		t.Errorf("%s is live", live())
	}

	// The developer's machine has no record of that release, and lua.skill.yaml still says 1.0.0.
	r.Setenv("LUA_API_KEY", fakeplatform.APIKey)
	wantText(t, "the history", r.Builder("deploy", "history").OK().Stdout, "Keep a guest book",
		"agent version: v1 → v2")
	stopped := r.Builder("deploy", "prepare", "skill", "--json")
	wantText(t, "a prepare without the suite", stopped.Stdout, `"code": "NOT_READY"`,
		"qa/regressions.yaml has not passed")
}
