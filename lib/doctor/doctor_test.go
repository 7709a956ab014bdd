package doctor

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/permissions"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
)

const (
	registry = `{"hooks": {"PreToolUse": [{"matcher": "Bash|Monitor",
		"hooks": [{"command": "${CLAUDE_PLUGIN_ROOT}/hooks/launch", "args": ["confirm-deploy"]}]}]}}`
	launcher     = "#!/bin/sh\nif [ $1 = lua-builder ]; then : >$CLAUDE_ENV_FILE; exit; fi\n"
	workingShell = "#!/bin/sh\ncase $2 in *deploy*) echo BACKSTOP_STOPPED; exit 77 ;; esac\n"
	workingGate  = launcher + `read -r payload
case $payload in
*CONFIRMED*) echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}' ;;
*"lua deploy"*) exit 2 ;;
esac`
	absent = "\x00"
	ownCLI = "work/node_modules/lua-cli/package.json"
	// agentUnknown follows from a sign-in that does not work.
	agentUnknown = "\nwarn project: it is not known whether you can reach the agent " + fakeplatform.AgentID
)

// examine checks a healthy machine of stand-ins with some files changed, and
// returns the checks that are not OK.
func examine(t *testing.T, platform *fakeplatform.Platform, dir string, changes map[string]string) (bool, []string) {
	t.Helper()
	root := t.TempDir()
	if err := os.Mkdir(root+"/work", 0o755); err != nil {
		t.Fatal(err)
	}
	if _, err := permissions.Merge(root + "/work"); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{
		"bin/bash":                workingShell + "echo [REDACTED]; exit 3",
		"bin/node":                "#!/bin/sh\necho v22.1.0",
		"bin/lua":                 "#!/bin/sh\necho 3.37.0",
		"bin/claude":              "#!/bin/sh\necho '2.1.358 (Claude Code)'",
		".lua-cli/credentials":    fakeplatform.APIKey,
		"work/lua.skill.yaml":     "agent: {agentId: " + fakeplatform.AgentID + "}",
		ownCLI:                    `{"name": "lua-cli", "version": "3.37.0"}`,
		"plugin/hooks/hooks.json": registry,
		"plugin/hooks/launch":     workingGate,
	}
	maps.Copy(files, changes)
	for name, text := range files {
		if text == absent {
			continue
		}
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	env := map[string]string{"HOME": root, "PATH": root + "/first:" + root + "/bin", "LUA_API_URL": platform.URL}
	env["SHELL"] = root + "/bin/bash"
	m := Machine{Dir: filepath.Join(root, dir), Plugin: root + "/plugin", Environ: need.Env(env)}

	report := m.Examine(t.Context())
	var findings []string
	for _, c := range report.Checks {
		if (c.Status == OK) != (c.Fix == "") {
			t.Errorf("%+v: a check has a fix exactly if it is not OK", c)
		}
		if c.Status != OK {
			findings = append(findings, string(c.Status)+" "+c.Name+": "+strings.ReplaceAll(c.Detail, root+"/", ""))
		}
	}
	return report.OK, findings
}

func TestEachFaultIsFound(t *testing.T) {
	need.Unix(t)
	platform := fakeplatform.Start()
	defer platform.Close()
	if ok, findings := examine(t, platform, "work", nil); !ok || findings != nil {
		t.Fatalf("a healthy machine has %q", findings)
	}

	for _, c := range []struct{ file, text, want string }{
		{"bin/node", absent, "fail node: Node.js is not on the PATH\nwarn backstop: the backstop was not tried, since it runs in Node.js"},
		{"bin/node", "#!/bin/sh\necho v20.19.5", "fail node: Node.js 20.19.5 is too old"},
		{"bin/node", "#!/bin/sh\nexit 3", "fail node: `bin/node --version` failed: exit status 3"},
		{"bin/lua", absent, "fail lua-cli: lua-cli is not on the PATH"},
		{"bin/lua", "LUA_INIT", "fail lua-cli: lua-cli is not on the PATH, and bin/lua is the Lua interpreter"},
		{"first/lua", "LUA_INIT", "fail lua-cli: the Lua interpreter first/lua shadows lua-cli at bin/lua"},
		{"bin/lua", "#!/bin/sh\necho 3.4.0", "fail lua-cli: lua-cli 3.4.0 is older than 3.37.0"},
		{"bin/lua", "#!/bin/sh\necho hello", "fail lua-cli: bin/lua printed no version"},
		{"bin/claude", absent, "warn claude-code: claude is not on the PATH, so its version is not known"},
		{"bin/claude", "#!/bin/sh\necho 2.1.99", "fail claude-code: Claude Code 2.1.99 is older than 2.1.295, and runs a command even if the gate crashes"},
		{".lua-cli/credentials", absent, "fail sign-in: not signed in to Lua" + agentUnknown},
		{".lua-cli/credentials", "a-key-that-was-revoked", "fail sign-in: UNAUTHORIZED: the platform refused lua-cli's stored API key (HTTP 401: Invalid credentials)" + agentUnknown},
		{"work/.env", "LUA_AUTH_URL=http://127.0.0.1:9",
			`fail sign-in: the project's .env names the host "http://127.0.0.1:9", and lua-cli would send it lua-cli's stored API key`},
		{"work/lua.skill.yaml", absent, "warn project: no lua.skill.yaml in or above work"},
		{"work/lua.skill.yaml", "skills: []", "fail project: lua.skill.yaml names no agent"},
		{"work/lua.skill.yaml", "agent: {agentId: theirs}",
			"fail project: your sign-in cannot reach the agent theirs that lua.skill.yaml names"},
		{ownCLI, absent, "fail project: the project's packages are not installed: lua-cli"},
		{"work/package.json", `{"dependencies": {"zod": "^3", "lua-cli": "^3"}}`,
			"fail project: the project's packages are not installed: zod"},
		{ownCLI, `{"name": "lua-cli", "version": "3.16.0"}`,
			"warn lua-cli: lua-cli 3.37.0 is on the PATH, but the project's types and npm scripts use its own 3.16.0"},
		{".claude/settings.json", `{"permissions": {"ask": ["Bash(lua deploy*)"]}}`,
			`warn rules: rules of your own work against the gate: "Bash(lua deploy*)" in .claude/settings.json`},
		{"work/.claude/settings.local.json", `{"disableAllHooks": true}`, `fail hooks: "disableAllHooks: true" in work/.claude/settings.local.json`},
		{"plugin/hooks/hooks.json", strings.Replace(registry, `"args"`, `"if": "Bash(lua *)", "args"`, 1),
			"fail gate: plugin/hooks/hooks.json does not run confirm-deploy before every Bash call"},
		{"plugin/hooks/launch", launcher, "fail gate: the gate's decision on `lua deploy all --force` was \"none\", and must be \"deny\""},
		{"plugin/hooks/launch", launcher + "exit 2",
			"fail gate: the gate's decision on `LUA_DEPLOY_CONFIRMED=1 lua deploy all --force` was \"deny\", and must be \"ask\""},
		{"plugin/hooks/launch", launcher + "exit 1", "fail gate: the gate's hook failed: exit status 1"},
		{"bin/bash", workingShell + "echo $LUA_API_KEY; exit 3", "fail filter: the output filter does not work: a trial key was not redacted"},
		{"bin/bash", "#!/bin/sh\ncase $2 in *deploy*) exit ;; esac; echo [REDACTED]; exit 3",
			"fail backstop: the backstop does not work: a trial deploy was not stopped"},
	} {
		ok, findings := examine(t, platform, "work", map[string]string{c.file: c.text})
		if diff := cmp.Diff(strings.Split(c.want, "\n"), findings); diff != "" || ok != strings.HasPrefix(c.want, "warn") {
			t.Errorf("%s as %q: healthy %t (-want +got):\n%s", c.file, c.text, ok, diff)
		}
	}
}

func TestASubfolderHasTheProjectsKeyAndSettings(t *testing.T) {
	need.Unix(t)
	platform := fakeplatform.Start()
	defer platform.Close()
	_, findings := examine(t, platform, "work/src", map[string]string{
		".lua-cli/credentials":             absent,
		"work/.env":                        "LUA_API_KEY=" + fakeplatform.APIKey,
		"work/.claude/settings.local.json": `{"disableAllHooks": true}`,
		"work/src/index.ts":                "",
	})
	want := []string{`fail hooks: "disableAllHooks: true" in work/.claude/settings.local.json`}
	if diff := cmp.Diff(want, findings); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
