package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

const deployGreeter = "LUA_DEPLOY_CONFIRMED=1 lua deploy skill --ci --name greeter --set-version "

// printedCommand is the model copying the line out of a plan.
func printedCommand(output string) string {
	var plan struct{ Command string }
	if start := strings.Index(output, "{"); start < 0 || json.NewDecoder(strings.NewReader(output[start:])).Decode(&plan) != nil {
		return "echo no plan"
	}
	return plan.Command
}

func wantText(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func TestDeployFromAnEditToLiveAndBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		versioned bool
		dialogs   []string
	}{
		"a skill":           {false, []string{deployGreeter + "1.0.1 --force", deployGreeter + "1.0.0 --force"}},
		"a versioned agent": {true, []string{"LUA_DEPLOY_CONFIRMED=1 lua version promote 2", "LUA_DEPLOY_CONFIRMED=1 lua version promote 1"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			if c.versioned {
				r.Platform.Edit(func(a *fakeplatform.Agent) { a.SnapshotLive("first") })
			}
			r.Commit("Start")
			r.Replace(rig.ToolFile, "Greets a customer", "Welcomes a customer")
			r.Commit("Welcome customers")
			var live []string
			look := func() { live = append(live, r.Platform.Live(fakeplatform.Skills, rig.Skill)) }
			send := rig.BashFrom(func(plan string) string { look(); return printedCommand(plan) })
			prepare := rig.Bash(r.BuilderPath() + " deploy prepare skill greeter --json")

			got := r.Claude(rig.Session{Prompt: "/lua-deploy skill greeter", Calls: []rig.Call{
				rig.Subagent("lua-agent-builder:lua-deploy-pilot", prepare, prepare, send.Yes()),
				rig.Bash(r.BuilderPath() + " deploy rollback --json"),
				rig.BashFrom(func(plan string) string { look(); return printedCommand(plan) }).Yes(),
			}})
			look()

			var asked []string
			dialogs := got.Dialogs()
			for _, dialog := range dialogs {
				asked = append(asked, dialog.Command)
			}
			if diff := cmp.Diff(c.dialogs, asked); diff != "" {
				t.Fatalf("dialogs (-want +got):\n%s\n%+v", diff, got.Calls)
			}
			if diff := cmp.Diff([]string{"1.0.0", "1.0.1", "1.0.0"}, live); diff != "" {
				t.Errorf("live versions (-want +got):\n%s", diff)
			}
			wantText(t, "the first dialog", dialogs[0].Reason, fakeplatform.AgentName, "skill greeter: 1.0.0 → 1.0.1",
				"1 commit: Welcome customers", "description changed: greet")
			wantText(t, "the second dialog", dialogs[1].Reason, fakeplatform.AgentName, "skill greeter: 1.0.1 → 1.0.0",
				"undoes 1 commit: Welcome customers")
			for _, dialog := range dialogs {
				if lines := strings.Count(dialog.Reason, "\n") + 1; lines > 12 {
					t.Errorf("the dialog has %d lines:\n%s", lines, dialog.Reason)
				}
				wantText(t, "what the model read", dialog.Output, "Deploy check passed", "answered a ping")
			}
			if releases := r.Platform.Releases(); len(releases) != 2 {
				t.Errorf("the releases were %q, want one for each dialog", releases)
			}
		})
	}
}

const everyKind = `import { LuaAgent, LuaJob, LuaSkill, LuaWebhook, PostProcessor, PreProcessor, createStep, createWorkflow, defineTrigger } from 'lua-cli';
import { z } from 'zod';
import GreetTool from './GreetTool';

const greeter = new LuaSkill({ name: 'greeter', description: 'Greets', context: 'Call greet.', tools: [new GreetTool()] });
const payments = new LuaWebhook({ name: 'payments', description: 'Takes payments', execute: async () => ({}) });
const issues = defineTrigger({ name: 'issues', description: 'Takes issues', filter: () => true });
const sweep = new LuaJob({ name: 'sweep', description: 'Cleans up', schedule: { type: 'cron', expression: '0 2 * * *' }, execute: async () => ({}) });
const screen = new PreProcessor({ name: 'screen', description: 'Screens', execute: async () => ({ action: 'proceed' }) });
const sign = new PostProcessor({ name: 'sign', description: 'Signs', execute: async (_user, _message, response) => ({ modifiedResponse: response }) });
const pay = createStep({ id: 'pay', inputSchema: z.object({}), outputSchema: z.object({}), execute: async () => ({}) });
export const refund = createWorkflow({ name: 'refund', inputSchema: z.object({}) }).then(pay).commit();

export const agent = new LuaAgent({
  name: 'Sample Shop', persona: '` + rig.Persona + `', skills: [greeter], webhooks: [payments], triggers: [issues],
  jobs: [sweep], preProcessors: [screen], postProcessors: [sign], workflows: [refund],
});
`

func TestDeployEveryKindDirectlyAndByAPromote(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Setenv("LUA_PLUGIN_HEADLESS", "1") // the ping is slow, and has its own tests
	r.Write("src/index.ts", everyKind)
	names := map[fakeplatform.Kind]string{
		fakeplatform.Skills: rig.Skill, fakeplatform.Webhooks: "payments", fakeplatform.Triggers: "issues", fakeplatform.Jobs: "sweep",
		fakeplatform.Preprocessors: "screen", fakeplatform.Postprocessors: "sign", fakeplatform.Workflows: "refund",
	}
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		a.Primitives = nil
		for kind, name := range names {
			a.Add(kind, name, "1.0.0").Live = "1.0.0"
		}
	})
	line := func(verb string) string {
		return printedCommand(r.Builder("deploy", verb, "all", "--json").OK().Stdout)
	}
	release := func(verb, want string) {
		t.Helper()
		command := line(verb)
		r.Run("sh", "-c", command).OK()
		for kind, name := range names {
			if live := r.Platform.Live(kind, name); live != want {
				t.Fatalf("after %q, %s is live at %q, want %s", command, name, live, want)
			}
		}
		for range 2 { // the first check changes the record
			r.Builder("deploy", "verify", "all").OK()
		}
	}
	release("prepare", "1.0.1")
	release("rollback", "1.0.0")
	r.Platform.Edit(func(a *fakeplatform.Agent) { a.SnapshotLive("first") })
	release("prepare", "1.0.1")
	if again := line("prepare"); again != "" {
		t.Errorf("with everything live, prepare printed %q", again)
	}
	release("rollback", "1.0.0")
}

// stagedRig has version 1.0.1 of the skill on the platform, and 1.0.0 live.
func stagedRig(t *testing.T) *rig.Rig {
	t.Helper()
	r := rig.New(t)
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		a.Primitives = nil
		a.Add(fakeplatform.Skills, rig.Skill, "1.0.0", "1.0.1").Live = "1.0.0"
	})
	return r
}

func TestDeployThatSilentlyDidNothingIsReported(t *testing.T) {
	t.Parallel()
	r := stagedRig(t)
	// Without --force lua-cli prompts, reads the end of its input, and exits 0.
	got := r.Claude(rig.Session{Calls: []rig.Call{rig.Bash("LUA_DEPLOY_CONFIRMED=1 lua deploy skill --name greeter --set-version latest").Yes()}})
	const finding = "skill greeter 1.0.1 is not live: production still has 1.0.0"
	if got.Calls[0].Failed {
		t.Errorf("lua-cli failed aloud: %s", got.Calls[0].Output)
	}
	wantText(t, "what the model read", got.Calls[0].Output, "Deploy check FAILED", finding)
	wantText(t, "what the user read", strings.Join(got.Notices, "\n"), finding)
	if verified := r.Builder("deploy", "verify", "skill", "--version", "1.0.1"); verified.Exit != 1 || !strings.Contains(verified.Stdout, finding) {
		t.Errorf("verify: %+v", verified)
	}
}

func TestDeployThatBreaksTheAgentIsReported(t *testing.T) {
	t.Parallel()
	r := stagedRig(t)
	r.Platform.OnChat(func(fakeplatform.Turn) fakeplatform.Reply {
		return fakeplatform.Reply{Error: "the turn failed", Logs: []fakeplatform.Log{{Level: "error", Source: "skill", Message: "greet is not a function"}}}
	})
	// The line fails after the deploy, so the report has to come from PostToolUseFailure.
	got := r.Claude(rig.Session{Calls: []rig.Call{rig.Bash(deployGreeter + "1.0.1 --force && false").Yes()}})
	report := []string{"Deploy check FAILED", "the turn failed", "greet is not a function", deployGreeter + "1.0.0 --force"}
	wantText(t, "what the model read", got.Calls[0].Output, report...)
	wantText(t, "what the user read", strings.Join(got.Notices, "\n"), report...)
	if turns := r.Platform.Turns(); len(turns) != 1 || turns[0].Sandbox || !strings.HasPrefix(turns[0].Thread, "lua-plugin-smoke-") {
		t.Errorf("the pings were %+v", turns)
	}
}

// The client tells PostToolUse where a command ended, and this one ends in another agent's project.
func TestDeployIsCheckedWhereItRanAndNotAfterANo(t *testing.T) {
	t.Parallel()
	r := stagedRig(t)
	r.Write("other/lua.skill.yaml", "agent: {agentId: another}\n")
	got := r.Claude(rig.Session{Calls: []rig.Call{
		rig.Bash(deployGreeter + "1.0.1 --force"),
		rig.Bash(deployGreeter + "1.0.1 --force && cd other").Yes(),
	}})
	wantText(t, "what the model read", got.Calls[1].Output, "Deploy check passed on "+fakeplatform.AgentName)
	if len(got.Notices) != 1 {
		t.Errorf("the user read %q, want one report", got.Notices)
	}
}

func TestDeployByAPushIsCheckedWhereItRan(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("other/lua.skill.yaml", "agent: {agentId: another}\n")
	got := r.Claude(rig.Session{Calls: []rig.Call{rig.Bash("lua push all --ci --force; cd other").Yes()}})
	wantText(t, "what the model read", got.Calls[0].Output, "Deploy check passed on "+fakeplatform.AgentName)
}

// By the time of the check, the script that deployed is gone.
func TestDeployByAScriptThatIsThenRemovedIsChecked(t *testing.T) {
	t.Parallel()
	r := stagedRig(t)
	r.Write("rel.sh", "lua deploy skill --ci --name greeter --set-version 1.0.1 --force\n")
	got := r.Claude(rig.Session{Calls: []rig.Call{rig.Bash("LUA_DEPLOY_CONFIRMED=1 sh rel.sh && rm rel.sh").Yes()}})
	wantText(t, "what the model read", got.Calls[0].Output, "Deploy check passed", "skill greeter 1.0.1 is live")
}

const twoSkills = `import { LuaAgent, LuaSkill } from 'lua-cli';
import GreetTool from './GreetTool';

const greeter = new LuaSkill({ name: 'greeter', description: 'Greets', context: 'Call greet.', tools: [new GreetTool()] });
const orders = new LuaSkill({ name: 'orders', description: 'Orders', context: 'Be exact.', tools: [] });
export const agent = new LuaAgent({ name: 'Sample Shop', persona: '` + rig.Persona + `', skills: [greeter, orders] });
`

func TestAHotfixShipsWithoutTheBuildThatWasRolledBack(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("src/index.ts", twoSkills)
	r.Write("lua.skill.yaml", r.Read("lua.skill.yaml")+"  - {name: orders, version: 1.0.0, skillId: skills-orders}\n")
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		a.Add(fakeplatform.Skills, "orders", "1.0.0").Live = "1.0.0"
		a.SnapshotLive("first")
	})
	r.Commit("Start")
	send := func(args ...string) string {
		plan := r.Builder(append(args, "--json")...).OK().Stdout
		r.Run("sh", "-c", printedCommand(plan)).OK()
		return plan
	}
	r.Replace(rig.ToolFile, "Greets a customer", "Insults a customer")
	r.Commit("Insult customers")
	send("deploy", "prepare", "skill", "greeter")
	send("deploy", "rollback")
	r.Run("git", "revert", "--no-edit", "HEAD").OK()
	r.Replace("src/index.ts", "Be exact.", "Be quick.")
	r.Commit("Hurry")

	wantText(t, "the hotfix's plan", send("deploy", "prepare", "skill", "orders"), "greeter 1.0.1 would have gone live too")
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		greeter := a.Find(fakeplatform.Skills, rig.Skill)
		newest := greeter.Versions[len(greeter.Versions)-1]
		if greeter.Live != newest.Number || !strings.Contains(newest.Pushed, "Greets a") || a.Find(fakeplatform.Skills, "orders").Live != "1.0.1" {
			t.Errorf("greeter %s is live, and its newest push is %s", greeter.Live, newest.Pushed)
		}
	})
}
