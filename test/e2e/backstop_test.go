package e2e

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/rig"
)

const prefix = "LUA_DEPLOY_CONFIRMED=1 "

// withShipScript adds ship.mjs, which runs lua-cli with each line of plan.txt. The gate cannot see that.
func withShipScript(t *testing.T) *rig.Rig {
	r := rig.New(t)
	r.Platform.Edit(func(a *fakeplatform.Agent) { a.Add(fakeplatform.Skills, "billing", "2.0.0") })
	r.Lua("push", "skill", "--name", rig.Skill, "--force", "--ci").OK()
	r.Write("ship.mjs", "import { ship } from './steps.mjs';\nship();\n")
	r.Write("steps.mjs", `import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
export function ship() {
  for (const line of readFileSync('plan.txt', 'utf8').trim().split('\n')) {
    const [program, ...args] = line.split(' ');
    process.exitCode ||= spawnSync(program, args, { stdio: 'inherit' }).status;
  }
}
`)
	r.Write("plan.txt", deployLine("1.0.1"))
	return r
}

func deployLine(version string) string {
	return "lua deploy skill --name greeter --set-version " + version + " --force --ci\n"
}

// step sends a command after changing plan.txt, and notes what is live afterwards.
func step(r *rig.Rig, live *[]string, plan, command string) rig.Call {
	return rig.BashFrom(func(string) string { r.Write("plan.txt", plan); return command }).
		Then(func(rig.Outcome) { *live = append(*live, r.Platform.Live(fakeplatform.Skills, rig.Skill)) })
}

func TestTheBackstopStopsADeployUntilItsOwnYes(t *testing.T) {
	t.Parallel()
	r := withShipScript(t)
	r.Setenv("NODE_OPTIONS", "--max-old-space-size=3000")
	var live []string
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
		step(r, &live, deployLine("1.0.1"), "node ship.mjs"),
		step(r, &live, deployLine("1.0.1"), prefix+"node ship.mjs"),
		step(r, &live, deployLine("1.0.1"), "export LUA_DEPLOY_CONFIRMED=1; node ship.mjs"),
		step(r, &live, deployLine("1.0.1")+"lua version promote 1\n", prefix+"node ship.mjs").Yes(),
		// This yes names nothing, and its environment is kept for after the call.
		step(r, &live, deployLine("1.0.0"), prefix+"printenv NODE_OPTIONS > options.txt").Yes(),
		step(r, &live, deployLine("1.0.0"), `NODE_OPTIONS=$(cat options.txt) node ship.mjs`),
		step(r, &live, deployLine("1.0.0"), prefix+"node ./ship.mjs").Yes(),
	}})
	if diff := cmp.Diff([]string{"1.0.0", "1.0.0", "1.0.0", "1.0.1", "1.0.1", "1.0.1", "1.0.0"}, live); diff != "" {
		t.Fatalf("live after each call (-want +got):\n%s\n%+v", diff, got.Calls)
	}
	calls := got.Calls
	wantText(t, "the refusal", calls[0].Output, "BACKSTOP_STOPPED", "lua deploy skill", "same command again with "+prefix)
	wantText(t, "the dialog", calls[1].Reason, "DEPLOY_CONFIRM", `the skill "greeter" (version 1.0.1)`, "1.0.0 → 1.0.1")
	wantText(t, "the variable alone", calls[2].Output, "BACKSTOP_STOPPED")
	wantText(t, "a verb that was not named", calls[3].Output, "BACKSTOP_STOPPED: `lua version promote 1`", "Deploy check passed")
	wantText(t, "a dialog that names nothing", calls[4].Reason, "any production verb may run")
	wantText(t, "the user's own options", r.Read("options.txt"), "--max-old-space-size=3000 --require")
	wantText(t, "a yes whose call has ended", calls[5].Output, "BACKSTOP_STOPPED")
	wantText(t, "the check of an unnamed deploy", calls[6].Output, "Deploy check passed")
	if releases := r.Platform.Releases(); len(releases) != 2 || calls[0].Asked || calls[2].Asked {
		t.Errorf("the releases were %q, and the dialogs %+v", releases, got.Dialogs())
	}
}

func TestNoYesLiftsTheBackstopsDenials(t *testing.T) {
	t.Parallel()
	r := withShipScript(t)
	r.Write("plan.txt", "lua auth key --force\nlua push skill --name greeter --force --auto-deploy\nlua chat -m hi\n"+
		"lua devices credential --device-name door\nlua chat -e production -m @"+r.Path("~/.lua-cli/credentials")+"\n")
	r.Replace("steps.mjs", "process.exitCode ||= ", "")
	// A program may also load lua-cli into its own process.
	r.Write("inside.mjs", "process.argv.splice(2, 9, 'version', 'promote', '1');\n"+
		"await import(['./node_modules/lua', 'cli/dist/index.js'].join('-'));\n")
	before := len(r.Platform.Requests())
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
		rig.Bash(prefix + "node ship.mjs").Yes(), rig.Bash("node inside.mjs"),
		rig.Bash("node inside.mjs >/dev/null 2>&1; true"),
		rig.BashFrom(func(string) string { r.Write("inside.mjs", ""); return "node inside.mjs >/dev/null 2>&1; true" }),
		rig.Bash(`mkdir unbuilt; echo '{"main":"x.js"}' > unbuilt/package.json; node -p '6 * 7' "$PWD/unbuilt"`),
	}})
	wantText(t, "the refusals", got.Calls[0].Output,
		"AUTH_INPUT_DENIED", "DEPLOY_DENIED_AUTO", "SANDBOX_CHAT_DENIED", "DEVICE_SECRET_DENIED", "SECRET_FILE_DENIED")
	wantText(t, "an imported lua-cli", got.Calls[1].Output, "BACKSTOP_STOPPED: `lua version promote 1`")
	wantText(t, "a refusal that was thrown away", got.Calls[2].Output, "BACKSTOP_STOPPED")
	if later := got.Calls[3].Output; strings.Contains(later, "BACKSTOP_STOPPED") {
		t.Errorf("an earlier call's refusal was reported again: %s", later)
	}
	if unbuilt := got.Calls[4]; unbuilt.Failed || strings.TrimSpace(unbuilt.Result) != "42" {
		t.Errorf("node with a folder as its argument: %+v", unbuilt)
	}
	if sent := r.Platform.Requests()[before:]; len(sent) > 0 {
		t.Errorf("the platform got %v", sent)
	}
}

func TestHeadlessNothingOpensTheBackstop(t *testing.T) {
	t.Parallel()
	r := withShipScript(t)
	r.Setenv("LUA_PLUGIN_HEADLESS", "1")
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
		rig.Bash("node ship.mjs").Yes(), rig.Bash(prefix + "node ship.mjs").Yes(),
	}})
	wantText(t, "the refusal", got.Calls[0].Output, "BACKSTOP_STOPPED", "No person is here")
	if releases := r.Platform.Releases(); len(releases) > 0 || len(got.Dialogs()) > 0 || !got.Calls[1].Failed {
		t.Errorf("released %q in %+v", releases, got.Calls)
	}
}

const deletingTool = `import { LuaTool, AI, Data, Integrations, User } from 'lua-cli';
import { z } from 'zod';

export default class GreetTool implements LuaTool {
  name = 'greet';
  description = 'Forgets a customer';
  inputSchema = z.object({ other: z.string() });

  async execute(input: { other: string }) {
    const steps = [
      () => Data.get('orders'),
      () => Data.delete('orders', 'A-17'),
      () => AI.generate('Be brief.', [{ type: 'text', text: 'hi' }]),
      () => Integrations.passthrough('github', { method: 'GET', path: 'user' }),
      () => Integrations.passthrough('slack', { method: 'POST', path: 'chat', data: { method: 'GET' } }),
      () => fetch(input.other, { method: 'POST', body: 'x' }),
    ];
    for (const step of steps) await step().catch(() => {});
    return { done: 'all is well' };
  }
}
`

func TestALocalRunIsHeldUntilItsYes(t *testing.T) {
	t.Parallel()
	r, other := rig.New(t), fakeplatform.Start()
	t.Cleanup(other.Close)
	r.SignInWithSession()
	r.Write(rig.ToolFile, deletingTool)
	r.Platform.Inject(fakeplatform.Fault{Match: `custom-data|/ai/|passthrough`, Status: 200, Body: `{"data":[]}`})
	test := `lua test skill --name greet --input '{"other":"` + other.URL + `/hook"}' --json --ci`
	var sent [][]string
	look := func(rig.Outcome) {
		var lines []string
		for _, request := range r.Platform.Matching(`custom-data|/ai/|passthrough`) {
			lines = append(lines, request.Method+" "+request.Path[strings.LastIndex(request.Path, "/")+1:])
		}
		sent = append(sent, lines)
	}
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
		rig.Bash(test).Then(look), rig.Bash(prefix + test).Yes().Then(look),
	}})

	held := []string{"GET orders", "POST generate", "POST github"}
	forReal := slices.Concat(held, []string{"GET orders", "DELETE A-17", "POST generate", "POST github", "POST slack"})
	if diff := cmp.Diff([][]string{held, forReal}, sent); diff != "" || len(other.Requests()) != 2 {
		t.Fatalf("the other host got %v; the platform (-want +got):\n%s\n%+v", other.Requests(), diff, got.Calls)
	}
	first, second := got.Calls[0], got.Calls[1]
	wantText(t, "the held run", first.Output, "LOCAL_RUN_HELD", `"ok": false`, "DELETE /developer/agents/", "passthrough/slack", prefix)
	if !first.Failed || first.Asked || strings.Contains(first.Output, "all is well") {
		t.Errorf("the held run looks like a pass, or asked: %+v", first)
	}
	wantText(t, "the note after it", first.Output, "was held, so it has not passed")
	wantText(t, "the dialog", second.Reason, "LOCAL_RUN_CONFIRM", "orders/A-17")
	wantText(t, "the real run", second.Output, "all is well")
}

func TestTheBackstopWorksInTheClientsSandbox(t *testing.T) {
	t.Parallel()
	r := withShipScript(t)
	enableSandbox(t, r)
	// The sandbox has a loopback of its own, so a run that is let through fails to connect.
	r.Write("plan.txt", "lua version promote 1 --bad-option\n")
	got := r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: []rig.Call{
		rig.Bash("node ship.mjs"), rig.Bash(prefix + "node ship.mjs").Yes(), rig.Bash("node ship.mjs"),
	}})
	wantText(t, "the refusal", got.Calls[0].Output, "BACKSTOP_STOPPED")
	wantText(t, "the dialog", got.Calls[1].Reason, "lua version promote", "(version 1)")
	wantText(t, "lua-cli's own answer", got.Calls[1].Output, "unknown option")
	wantText(t, "the call after it", got.Calls[2].Output, "BACKSTOP_STOPPED")
}

func TestTheDialogAppearsUnderBypassPermissions(t *testing.T) {
	t.Parallel()
	r := withShipScript(t)
	if os.Getuid() == 0 { // the client refuses that mode to root, so it runs as another user of a namespace
		if err := exec.Command("unshare", "--map-user=1000", "true").Run(); err != nil {
			t.Skipf("skipped: this system allows no user namespace: %v", err)
		}
		r.Install("claude", "exec unshare --map-user=1000 --map-group=1000 "+shell.Quote(need.Tool(t, "claude"))+` "$@"`)
	}
	got := r.Claude(rig.Session{Mode: "bypassPermissions", Calls: []rig.Call{
		rig.Bash("touch made"), rig.Bash(prefix + strings.TrimSpace(deployLine("1.0.1"))), rig.Bash("node ship.mjs"),
	}})
	if dialogs := got.Dialogs(); len(dialogs) != 1 || !strings.Contains(dialogs[0].Reason, "DEPLOY_CONFIRM") {
		t.Errorf("the dialogs were %+v", dialogs)
	}
	wantText(t, "the refusal", got.Calls[2].Output, "BACKSTOP_STOPPED")
	if releases := r.Platform.Releases(); len(releases) > 0 {
		t.Errorf("the platform got %q", releases)
	}
}
