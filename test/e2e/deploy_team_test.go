package e2e

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

const teamsAgent = `import { LuaAgent, LuaJob, LuaSkill, LuaWebhook } from 'lua-cli';
import GreetTool from './GreetTool';

const greeter = new LuaSkill({ name: 'greeter', description: 'Greets', context: 'Greet.', tools: [new GreetTool()] });
const payments = new LuaWebhook({ name: 'payments', description: 'Takes payments', execute: async () => ({}) });
const sweep = new LuaJob({
  name: 'sweep', description: 'Cleans up', schedule: { type: 'cron', expression: '0 2 * * *' },
  execute: async () => ({}),
});
export const agent = new LuaAgent({
  name: 'Sample Shop', persona: '` + rig.Persona + `', skills: [greeter], webhooks: [payments], jobs: [sweep],
});
`

// Each step starts from what the last one left, since a run of lua-cli takes seconds.
func TestATeamsReleasesAreToldTruly(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Setenv("LUA_PLUGIN_HEADLESS", "1") // the ping is slow, and has its own tests
	r.Write("src/index.ts", teamsAgent)
	r.Write("lua.skill.yaml", r.Read("lua.skill.yaml")+
		"webhooks: [{name: payments, version: 1.0.0, webhookId: webhooks-payments}]\n"+
		"jobs: [{name: sweep, version: 1.0.0, jobId: jobs-sweep}]\n")
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		a.Add(fakeplatform.Webhooks, "payments", "1.0.0").Live = "1.0.0"
		a.Add(fakeplatform.Jobs, "sweep", "1.0.0").Live = "1.0.0"
		for range fakeplatform.ListedSnapshots + 1 {
			a.SnapshotLive("earlier")
		}
		a.LiveSnapshot = 1
	})
	r.Commit("Start")
	for _, step := range []func(*testing.T, *rig.Rig){
		releaseWithoutAHomeBeyondTheListsCap, prepareTwiceAtOnce, switchTheJobOff,
		lookAheadOnAClone, pushAfterAColleague,
	} {
		step(t, r)
	}
}

func wantField(t *testing.T, document, path, want string) {
	t.Helper()
	if got := gjson.Get(document, path).String(); got != want {
		t.Errorf("%s is %q, want %q:\n%s", path, got, want, document)
	}
}

func releaseWithoutAHomeBeyondTheListsCap(t *testing.T, r *rig.Rig) {
	// Node.js would turn to the account's own home, which a test must leave alone.
	node := r.Read(filepath.Join(filepath.Dir(r.Home), "bin", "node"))
	r.Install("node", "export HOME=${HOME-"+shell.Quote(r.Home)+"}\n"+node)
	r.Setenv("LUA_API_KEY", fakeplatform.APIKey)
	r.Unsetenv("HOME")
	defer r.Setenv("HOME", r.Home)

	const back = "LUA_DEPLOY_CONFIRMED=1 lua version promote 1"
	plan := r.Builder("deploy", "prepare", "skill", "--json").OK().Stdout
	wantText(t, "the plan", plan, "The record of releases cannot be used")
	wantField(t, plan, "rollback", back)
	r.Run("sh", "-c", printedCommand(plan)).OK()
	wantField(t, r.Builder("deploy", "rollback", "--json").OK().Stdout, "command", back)
	made := r.Run("git", "ls-files", "--others", "--directory", "--exclude=/dist-v2", "--exclude=/.lua",
		"--exclude=/node_modules", "--exclude=/.gitignore").OK().Stdout
	if made != "" {
		t.Errorf("without a home, the project gained:\n%s", made)
	}
}

func prepareTwiceAtOnce(t *testing.T, r *rig.Rig) {
	const line = "LUA_DEPLOY_CONFIRMED=1 lua deploy job --ci --name sweep --set-version 1.0.1 --force"
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { wantField(t, r.Builder("deploy", "prepare", "job", "--json").Stdout, "command", line) })
	}
	both.Wait()
	if pushes := r.Platform.Matching(`^POST .*/jobs-sweep/version$`); len(pushes) != 1 {
		t.Errorf("two prepares pushed %d times", len(pushes))
	}
	r.Run("sh", "-c", line).OK()
}

func switchTheJobOff(t *testing.T, r *rig.Rig) {
	r.Lua("jobs", "deactivate", "--ci", "--job-name", "sweep").OK()
	report := r.Builder("deploy", "verify", "job", "--json").Stdout
	wantField(t, report, "ok", "false")
	_, on, found := strings.Cut(gjson.Get(report, "checks.0.detail").Str, "switched off. To switch it on: ")
	if !found {
		t.Fatalf("the check does not say how to switch the job on:\n%s", report)
	}
	r.Run("sh", "-c", on).OK()
	wantField(t, r.Builder("deploy", "verify", "job", "--json").Stdout, "checks.0.detail", "job sweep 1.0.1 is live")
}

// An agent version proves the skill's code, and Git the webhook's edit. Only the record knew the job's code.
func lookAheadOnAClone(t *testing.T, r *rig.Rig) {
	r.Replace("src/index.ts", "Takes payments", "Takes refunds")
	r.Commit("Take refunds")
	clone := filepath.Join(t.TempDir(), "clone")
	r.Run("git", "clone", "-q", ".", clone).OK()
	r.Run("ln", "-sfn", r.Path("node_modules"), clone+"/node_modules").OK()
	r.Setenv("XDG_STATE_HOME", t.TempDir())
	defer r.Unsetenv("XDG_STATE_HOME")
	overview := r.Builder("-C", clone, "deploy", "prepare", "--json").OK().Stdout
	for name, state := range map[string]string{rig.Skill: "", "payments": "edited", "sweep": "unknown"} {
		wantField(t, overview, `ahead.#(name=="`+name+`").state`, state)
	}
}

func pushAfterAColleague(t *testing.T, r *rig.Rig) {
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		greeter := a.Find(fakeplatform.Skills, rig.Skill)
		theirs := greeter.Versions[len(greeter.Versions)-1]
		theirs.Number = "1.0.7"
		greeter.Versions, greeter.Live = append(greeter.Versions, theirs), theirs.Number
	})
	r.Lua("push", "webhook", "--ci", "--force", "--name", "payments").OK()
	wantText(t, "lua.skill.yaml after a push", r.Read("lua.skill.yaml"), "1.0.7")
	refusal := r.Builder("deploy", "prepare", "skill", "--json").Stdout
	wantField(t, refusal, "code", "DRIFT")
	wantText(t, "the refusal", refusal, "skill greeter is 1.0.1 here and 1.0.7 live")
}
