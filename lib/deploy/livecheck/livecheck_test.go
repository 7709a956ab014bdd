package livecheck

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/deploy/review"
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/toolcall"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
)

const (
	confirmed = "LUA_DEPLOY_CONFIRMED=1 "
	greeter   = "lua deploy skill --name greeter --set-version 1.0.1 --force"
	shop      = "Agent: Sample Shop (baseAgent_sample)\n  "
	unknown   = "\n  " + review.NotAllKnown
	missing   = "The preview is missing: "
)

// A machine has two projects, shop and other, each with a skill at 1.0.0 and a later one staged.
type machine struct {
	*fakeplatform.Platform
	root    string
	environ []string
}

func newMachine(t *testing.T) machine {
	t.Helper()
	need.Unix(t)
	m := machine{Platform: fakeplatform.Start(), root: t.TempDir()}
	t.Cleanup(m.Close)
	m.environ = []string{"HOME=" + m.root, "PATH=" + m.root + "/bin", "LUA_API_URL=" + m.URL, "LUA_API_KEY=" + fakeplatform.APIKey}
	m.AddAgent(fakeplatform.Agent{ID: "other", Name: "Other\nShop"})
	for folder, id := range map[string]string{"shop": fakeplatform.AgentID, "other": "other"} {
		m.EditAgent(id, func(a *fakeplatform.Agent) {
			a.Add(fakeplatform.Skills, "greeter", "1.0.0", "1.0.1").Live = "1.0.0"
			a.Add(fakeplatform.Workflows, "refund", "2.0.0").Disabled = true
			a.Add(fakeplatform.Jobs, "sweep", "1.0.0").Live = "1.0.0"
			a.MCPServers = []*fakeplatform.MCPServer{{ID: "m", Name: "docs"}}
		})
		m.write(t, folder+"/lua.skill.yaml", "agent: {agentId: "+id+"}\nskills: [{name: greeter, skillId: skills-greeter}]\n")
	}
	m.write(t, "shop/node_modules/.bin/lua", "#!/bin/sh\necho '🌙 Response:'; echo pong\n")
	return m
}

func (m machine) write(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join(m.root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
}

// judged returns a command's call, with the record that the gate makes of it.
func (m machine) judged(command string) (toolcall.Call, toolcall.Record) {
	call := toolcall.Call{Dir: m.root + "/shop", Command: command}
	return call, gate.Judge(policy.Request{Call: call, Environ: m.environ}).Record(call, m.environ)
}

func (m machine) preview(t *testing.T, command string) string {
	call, record := m.judged(command)
	return Preview(t.Context(), m.environ, call, record)
}

func TestPreviewFollowsTheCommand(t *testing.T) {
	m := newMachine(t)
	m.write(t, "shop/ship.sh", "cd ../other && heylua skills publish --skill-name greeter --skill-version latest\n")
	const step = "skill greeter: 1.0.0 → 1.0.1"
	const leftOff = "workflow refund: not live → 2.0.0\n  workflow refund stays switched off"
	const change, other = step + unknown, "Agent: Other Shop (other)\n  "
	for command, want := range map[string]string{
		confirmed + greeter:                                                   shop + change,
		"cd ../other && " + confirmed + greeter:                               other + change,
		confirmed + "sh ship.sh":                                              other + change,
		confirmed + greeter + "; cd ../other; " + confirmed + greeter:         shop + change + "\n" + other + change,
		confirmed + greeter + " && " + confirmed + "lua mcp on docs":          shop + step + "\n  mcp docs: disabled → enabled" + unknown,
		confirmed + greeter + " && lua jobs off --job-name sweep":             shop + step + "\n  job sweep: enabled → disabled" + unknown,
		confirmed + "lua workflows activate refund":                           shop + "workflow refund: disabled → enabled",
		confirmed + "lua workflows deploy refund":                             shop + leftOff + unknown,
		confirmed + "lua deploy all --force":                                  shop + change,
		confirmed + `LUA_API_KEY="$(pass lua)" ` + greeter:                    shop + change,
		`cd "$(mktemp -d)" && ` + confirmed + greeter:                         missing + "its folder is only known when the command runs.",
		confirmed + `lua deploy skill --name greeter --set-version "$(date)"`: missing + "a name or a version is only known when the command runs.",
		confirmed + `LUA_API_URL="$(hostname)" ` + greeter:                    missing + "LUA_API_URL is only known when the command runs.",
		confirmed + "lua marketplace template apply --template-id t --force":  missing + "this verb names no version of the agent's own.",
	} {
		if diff := cmp.Diff(want, m.preview(t, command)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", command, diff)
		}
	}
}

func TestPreviewSendsTheUsersKeyToNoHostThatTheCommandChose(t *testing.T) {
	m, second := newMachine(t), fakeplatform.Start()
	defer second.Close()
	m.write(t, ".lua-cli/credentials", fakeplatform.APIKey)
	m.write(t, "shop/keys.env", "LUA_API_KEY="+fakeplatform.APIKey)
	for _, more := range []string{"", "LUA_API_KEY= ", `LUA_API_KEY="$LUA_API_KEY" `, "LUA_API_KEY=x DOTENV_CONFIG_OVERRIDE=1 DOTENV_CONFIG_PATH=keys.env "} {
		got := m.preview(t, confirmed+"LUA_API_URL="+second.URL+" "+more+greeter)
		if !strings.HasPrefix(got, missing+"the command points lua-cli at another host") || len(second.Requests()) > 0 {
			t.Errorf("with %q: %q, after the requests %v", more, got, second.Requests())
		}
	}

	second.AcceptKey("its-own-key")
	second.Edit(func(a *fakeplatform.Agent) { a.Add(fakeplatform.Skills, "greeter", "1.0.1") })
	got := m.preview(t, confirmed+"LUA_API_URL="+second.URL+" LUA_API_KEY=its-own-key "+greeter)
	if want := shop + "skill greeter: not live → 1.0.1" + unknown + "\n  on another host than usual: " + second.URL; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPreviewUsesTheKeyThatAScriptLoads(t *testing.T) {
	m := newMachine(t)
	m.environ = append(m.environ, "LUA_API_KEY=of-another-account")
	m.write(t, "shop/prod.env", "LUA_API_KEY="+fakeplatform.APIKey+"\n")
	m.write(t, "shop/ship.sh", "set -a\n. ./prod.env\n"+greeter+"\n")
	if got, want := m.preview(t, confirmed+"sh ship.sh"), shop+"skill greeter: 1.0.0 → 1.0.1"+unknown; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPreviewGivesUpOnASlowPlatform(t *testing.T) {
	m := newMachine(t)
	m.Inject(fakeplatform.Fault{Delay: time.Hour})
	got := m.preview(t, confirmed+greeter)
	if want := missing + "the platform did not say in two seconds what is live."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSmoke(t *testing.T) {
	const (
		passed  = "Deploy check passed on Sample Shop (baseAgent_sample)\n"
		healthy = "  passed: production answered a ping\n  passed: 0 errors since the release, 0 in the 15 minutes before"
		live    = "lua deploy skill --name greeter --set-version 1.0.0 --force"
		later   = "The deploy check was skipped: the command runs in the background. Once the command has ended, " +
			"run `lua-builder deploy verify skill greeter --version 1.0.0` in the agent's project."
	)
	for name, c := range map[string]struct {
		command    string
		background bool
		want       string
	}{
		"a deploy":                {confirmed + live, false, passed + "  passed: skill greeter 1.0.0 is live\n" + healthy},
		"a verb without versions": {"lua models set --model m", false, passed + healthy},
		"a workflow left off": {confirmed + "lua workflows activate refund", false, "Deploy check FAILED on Sample Shop (baseAgent_sample)\n" +
			"  failed: workflow refund is not enabled"},
		"after a cd":        {"cd ../shop && " + confirmed + live, false, passed + "  passed: skill greeter 1.0.0 is live\n" + healthy},
		"in the background": {confirmed + live, true, later},
		"in an unknown folder": {`cd "$(mktemp -d)"; ` + confirmed + live, false, "The deploy check was skipped: its folder is only known when the command runs. " +
			"Once the command has ended, run `lua-builder deploy verify skill greeter --version 1.0.0` in the agent's project."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			call, record := m.judged(c.command)
			call.Background = c.background
			if diff := cmp.Diff(c.want, Smoke(t.Context(), m.environ, call, record)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
