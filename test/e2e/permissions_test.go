package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/doctor"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

func TestMergedTemplateInTheRealClient(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Builder("permissions", "merge").OK()
	r.Install("lua", `echo "ran $*"`)
	r.Write(".gitignore", ".env.device*\n")
	r.Commit("Start")

	const (
		runs       = "runs unprompted"
		rulePrompt = "prompts once, and runs"
		ourReason  = "prompts with the gate's reason, and runs"
		blocked    = "is blocked"
	)
	want := map[string]string{
		"lua compile --ci": runs,
		"lua test --ci skill --name greet --input '{}'":    runs,
		"lua push skill --ci --force --name greeter":       runs,
		"lua chat --ci -e production -m hello -t t1":       runs,
		"lua logs --ci --json":                             runs,
		"lua version create --ci -m next":                  runs,
		"lua workflows goals list":                         runs,
		"lua workflows start onboarding":                   rulePrompt,
		"lua env production --list":                        rulePrompt,
		"lua push devices --ci --force --name printer":     rulePrompt,
		"lua devices credential --out .env.device":         rulePrompt,
		"LUA_DEPLOY_CONFIRMED=1 lua workflows activate w1": ourReason,
		"lua jobs deactivate --job-name nightly":           ourReason,
		// An allow rule matches these, and the gate still has its say.
		"lua version create --ci -m next --auto-push":         ourReason,
		"lua chat --ci -e production -m hi --clear":           ourReason,
		"lua chat --ci -e production -m hi -e sandbox":        blocked,
		"lua deploy all --force":                              blocked,
		"lua push skill --force --name greeter --auto-deploy": blocked,
		"lua auth key --force":                                blocked,
	}
	var calls []rig.Call
	for _, line := range slices.Sorted(maps.Keys(want)) {
		calls = append(calls, rig.Bash(line).Yes())
	}
	got := map[string]string{}
	for _, call := range r.Claude(rig.Session{Calls: calls}).Calls {
		switch {
		case !strings.HasPrefix(call.Output, "ran "):
			got[call.Command] = blocked
		case !call.Asked:
			got[call.Command] = runs
		case strings.Contains(call.Reason, "lua "):
			got[call.Command] = ourReason
		default:
			got[call.Command] = rulePrompt
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMergedTemplateKeepsAMentionedCredentialFileOut(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Builder("permissions", "merge").OK()
	r.Write(".env.device", "LUA_DEVICE_CREDENTIAL=device-canary\n")
	r.Write("~/.lua-cli/auth.json", `{"token": "github-canary"}`)
	r.Write("notes.txt", "notes-canary\n")
	got := r.Claude(rig.Session{
		Prompt: "Look at @~/.lua-cli/auth.json and @notes.txt",
		Calls:  []rig.Call{rig.Bash("ls -l .env.device").Yes()},
	})
	saw := []bool{got.Saw("device-canary"), got.Saw("github-canary"), got.Saw("notes-canary"), !got.Calls[0].Failed}
	if diff := cmp.Diff([]bool{false, false, true, true}, saw); diff != "" {
		t.Errorf("the model saw the device's file, auth.json, the notes, the listing (-want +got):\n%s", diff)
	}
}

func TestMergeNeedsAYes(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	permissions := shell.Quote(r.BuilderPath()) + " permissions "
	got := r.Claude(rig.Session{Calls: []rig.Call{
		rig.Bash(permissions + "merge"),
		rig.Bash(permissions + "diff"),
		rig.Bash(permissions + "merge").Yes(),
		rig.Bash(permissions + "diff"),
	}})
	for i, want := range []struct {
		asked  bool
		output string
	}{{true, ""}, {false, "lacks these rules"}, {true, "Added to"}, {false, "has all of the plugin's rules"}} {
		if call := got.Calls[i]; call.Asked != want.asked || !strings.Contains(call.Output, want.output) {
			t.Errorf("call %d: got %+v, want %+v", i, call, want)
		}
	}
}

func TestPermissionsDiffRepeatsNoSecret(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write(".claude/settings.json", `{"env": {"TOKEN": "env-canary"},
		"permissions": {"allow": ["Bash(LUA_API_KEY=rule-canary-0123456789 lua deploy all)"]}}`)
	if out := r.Builder("permissions", "diff").OK().Stdout; strings.Contains(out, "canary") || !strings.Contains(out, "lua deploy all") {
		t.Errorf("the rule must be named, without its key:\n%s", out)
	}
}

func TestDoctorOnARealSetup(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.SignInWithSession()
	r.Builder("permissions", "merge").OK()
	var report doctor.Report
	if err := json.Unmarshal([]byte(r.Builder("doctor", "--json").OK().Stdout), &report); err != nil {
		t.Fatal(err)
	}
	for _, check := range report.Checks {
		if check.Status != doctor.OK {
			t.Errorf("%+v", check)
		}
	}
	// One read shows that the sign-in reaches the agent.
	want := "[GET /developer/skills/" + fakeplatform.AgentID + "]"
	if requests := fmt.Sprint(r.Platform.Matching(`^(PUT|PATCH|DELETE) |/developer/`)); requests != want {
		t.Errorf("the doctor sent %s, want %s", requests, want)
	}
	if log := r.Builder("log").OK().Stdout; strings.Contains(log, "deploy all") {
		t.Errorf("the trials are in the decision log:\n%s", log)
	}

	r.Write(".claude/settings.local.json", `{"disableAllHooks": true}`)
	if result := r.Builder("doctor"); result.Exit != 1 || !strings.Contains(result.Stdout, "disableAllHooks") {
		t.Errorf("with hooks off: exit %d\n%s", result.Exit, result.Stdout)
	}
}
