package launcher

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"lua-agent-builder/lib/gate"
)

const (
	building = "The plugin is being built for its first use, which takes about a minute."
	deploy   = "LUA_DEPLOY_CONFIRMED=1 lua deploy all"
)

func blocked(status string) result {
	return result{Status: 2, Stderr: "GATE_UNAVAILABLE: Blocked, because the call names something that is guarded " +
		"and cannot be checked yet. " + status + "\n"}
}

func TestUnbuiltGateBlocksWhatNamesLuaCLI(t *testing.T) {
	p := newPlugin(t)
	p.hold()
	for command, isBlocked := range map[string]bool{
		deploy:                                           true,
		"lua":                                            true,
		"ls\nlua deploy":                                 true,
		"ls\t&&\theylua deploy":                          true,
		`"LUA" deploy`:                                   true,
		`\lua deploy`:                                    true,
		"npx lua-cli@3 deploy":                           true,
		"./node_modules/.bin/lua-ai deploy":              true,
		`C:\npm\lua.cmd deploy`:                          true,
		"${X:-lua} deploy":                               true,
		`echo "}" && lua deploy`:                         true,
		"cat ~/.lua-cli/credentials":                     true,
		"lua\\\n deploy":                                 true,
		"node lib/lua-cli/dist/index.js deploy":          true,
		"/p/bin/lua-builder permissions merge":           true,
		"run lua.":                                       true,
		`printf 'a\nlua deploy' | sh`:                    true,
		"cat .env":                                       true,
		"cat .lua/webhook-keys.env":                      true,
		"LUA_DEPLOY_CONFIRMED=1 node ship.mjs":           true,
		`curl -d x "$LUA_API_URL/developer"`:             true,
		"claude plugin disable lua-agent-builder":        true,
		"cat .env.device.kiosk":                          true,
		strings.Repeat("true; ", 200_000) + "lua deploy": true,

		"ls":                            false,
		"":                              false,
		"lua-client my-lua LUA_PATH":    false,
		"grep process.env .env.example": false,
		"ls lua/":                       false,
		"cat init.lua":                  false,
		"cat lua.skill.yaml":            false,
		"luajit evaluate.txt":           false,
		"cd lua-agent-builder":          false,
		"echo $LUA_API_URL":             false,
		`echo '"command":"' näive`:      false,
	} {
		if named := gate.Terms().In(command); named != isBlocked {
			t.Errorf("%.60q: the built gate's own fallback disagrees", command)
		}
		want := result{}
		if isBlocked {
			want = blocked(building)
		}
		if got := p.launch(bash(t, command), "confirm-deploy"); got != want {
			t.Errorf("%.60q: got %+v, want %+v", command, got, want)
		}
	}
}

func TestUnbuiltHooks(t *testing.T) {
	p := newPlugin(t)
	p.hold()
	p.expect(p.launch(bash(t, "lua push --auto-deploy"), "block-auto-deploy"), blocked(building))
	p.expect(p.launch(bash(t, "lua devices credential"), "block-device-secret"), blocked(building))
	p.expect(p.launch(bash(t, deploy), "redact-output"), result{})
	p.expect(p.launch("{}", "lua-builder", "hook", "prompt"), result{})

	for _, unseen := range []string{"", `{"cwd":"/home/ada","tool_in`} {
		if got := p.launch(unseen, "confirm-deploy"); !strings.Contains(got.Stdout, `"permissionDecision":"ask"`) {
			t.Errorf("%q: got %+v", unseen, got)
		}
	}

	refused := blocked(building)
	for path, want := range map[string]result{
		"/home/ada/.lua-cli/credentials":           refused,
		`C:\Users\ada\.lua-cli\sessions\prod.json`: refused,
		"/home/ada/lua/.env.device":                refused,
		"/home/ada/lua/.env":                       refused,
		`C:\shop\.claude\settings.json`:            refused,
		"/home/ada/lua":                            {},
		"/home/ada/lua/src/index.ts":               {},
	} {
		p.expect(p.launch(payload(t, map[string]string{"file_path": path}), "guard-files"), want)
	}
}

func TestEmptyExecutableLetsNoDeployThrough(t *testing.T) {
	p := newPlugin(t)
	p.ship("confirm-deploy", "")
	check(t, os.RemoveAll(filepath.Join(p.root, "cmd")))
	p.expect(p.launch(bash(t, deploy), "confirm-deploy"),
		blocked("This copy of the plugin has neither confirm-deploy nor its source. Install the plugin again."))
	p.expect(p.launch(bash(t, "ls"), "confirm-deploy"), result{})
}

func TestWithoutGo(t *testing.T) {
	p := newPlugin(t)
	for _, path := range []string{"/usr/bin/go", "/bin/go"} {
		if _, err := os.Stat(path); err == nil {
			t.Skip("skipped: the launcher always finds " + path)
		}
	}
	p.emptyPath()
	const status = "The plugin is not built, and Go is not on the PATH. Install Go, or use the plugin's release zip."
	p.expect(p.launch(bash(t, deploy), "confirm-deploy"), blocked(status))
	p.expect(p.launch(bash(t, "ls"), "confirm-deploy"), result{})
	p.expect(p.launch("", "lua-builder"), result{Status: 1, Stderr: "lua-builder: " + status + "\n"})
}

func TestWithoutAWritableCache(t *testing.T) {
	p := newPlugin(t)
	file := filepath.Join(p.tools, "go")
	p.env = append(p.env, "XDG_CACHE_HOME="+file)
	p.expect(p.launch(bash(t, deploy), "confirm-deploy"), blocked("The plugin cannot be built, because "+file+
		"/lua-agent-builder/builds is not writable. Set XDG_CACHE_HOME to a folder that is."))
}

func TestManyCallsStartOneBuild(t *testing.T) {
	p := newPlugin(t)
	p.hold()
	var calls sync.WaitGroup
	for range 3 {
		for _, name := range []string{"confirm-deploy", "guard-files", "redact-output"} {
			calls.Go(func() { p.expect(p.launch(bash(t, "ls"), name), result{}) })
		}
	}
	calls.Wait()
	p.release()
	p.build()
	p.expect(p.launch("", "confirm-deploy"), result{Stdout: "[built]"})
	if p.builds() != 1 {
		t.Errorf("%d builds were started", p.builds())
	}
}

func TestDeadBuilderIsReplaced(t *testing.T) {
	p := newPlugin(t)
	ended := exec.Command("sh", "-c", "echo $$")
	p.write(p.cached("lock"), p.run(ended).Stdout)
	p.build()
}

func TestDeletedExecutableIsBuiltAgain(t *testing.T) {
	p := newPlugin(t)
	p.build()
	check(t, os.Remove(p.cached("bin/lua-builder")))
	p.build()
}

func TestFailedBuildIsRetriedOncePerSession(t *testing.T) {
	p := newPlugin(t)
	p.write(filepath.Join(p.tools, "broken"), "")
	failed := "The plugin's build failed; the reason is in " + p.cached("log") + ". Each new session tries again."
	p.expect(p.launch("", "lua-builder"), result{
		Status: 1, Stderr: "lua-builder: " + building + "\nmain.go:1: \"syntax\" error\nlua-builder: " + failed + "\n",
	})
	p.expect(p.launch(bash(t, deploy), "confirm-deploy"), blocked(failed))
	p.awaitBuilders()

	check(t, os.Remove(filepath.Join(p.tools, "broken")))
	if note := p.sessionNote(); !strings.Contains(note, `The last attempt failed: main.go:1: "syntax" error`) {
		t.Errorf("the note hides the failure: %s", note)
	}
	p.awaitBuilders()
	p.expect(p.launch("", "confirm-deploy"), result{Stdout: "[built]"})
	if p.builds() != 2 {
		t.Errorf("%d builds were started, want 2", p.builds())
	}
}

func (p *plugin) sessionNote() string {
	var reply struct{ SystemMessage string }
	check(p.T, json.Unmarshal([]byte(p.launch("{}", "lua-builder", "hook", "session-start").Stdout), &reply))
	return reply.SystemMessage
}

func TestSessionStartTellsOfTheBuild(t *testing.T) {
	p := newPlugin(t)
	p.hold()
	for _, c := range []struct{ headless, advice string }{
		{"0", "Its MCP tools then appear by themselves. If they do not, run /mcp, select lua-platform and vulcan-lua in turn, and choose Reconnect."},
		{"1", "To have it ready in time, run " + p.root + "/bin/lua-builder --version before the session."},
	} {
		p.env = append(p.env, "LUA_PLUGIN_HEADLESS="+c.headless)
		want := "lua-agent-builder: " + building + " " + c.advice + " Until it is built, every command that names lua-cli is blocked."
		if got := p.sessionNote(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestUpgradeNeverRunsStaleExecutables(t *testing.T) {
	source := func(p *plugin) string { return filepath.Join(p.root, "cmd", "confirm-deploy", "main.go") }
	date := func(p *plugin, path string, offset time.Duration) {
		check(p.T, os.Chtimes(path, time.Time{}, time.Now().Add(offset)))
	}
	for name, upgrade := range map[string]func(*plugin){
		"a new version with old dates": func(p *plugin) {
			date(p, source(p), -time.Hour)
			p.setVersion("1.0.1")
		},
		"an edit within one version": func(p *plugin) { date(p, source(p), time.Hour) },
		"a pull over make build": func(p *plugin) {
			p.ship("confirm-deploy", says("stale"))
			p.write(filepath.Join(p.root, "libexec", ".version"), `  "version": "1.0.0",`+"\n")
			p.setVersion("1.0.1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlugin(t)
			p.build()
			p.hold()
			p.setSource("confirm-deploy", says("new"))
			upgrade(p)
			p.expect(p.launch(bash(t, deploy), "confirm-deploy"), blocked(building))
			p.release()
			p.build()
			p.expect(p.launch("", "confirm-deploy"), result{Stdout: "[new]"})
		})
	}
}

func TestReinstallOfOneVersionIsBuiltAgain(t *testing.T) {
	p := newPlugin(t)
	installed := filepath.Join(p.home, ".claude", "plugins", "cache", "m", "p", "1.0.0")
	check(t, os.CopyFS(installed, os.DirFS(p.root)))
	p.root = installed
	p.build()
	p.setSource("confirm-deploy", says("new"))
	check(t, os.Chtimes(filepath.Join(installed, "cmd"), time.Time{}, time.Now().Add(time.Hour)))
	p.build()
	p.expect(p.launch("", "confirm-deploy"), result{Stdout: "[new]"})
}

func TestBuildOfADeletedVersionIsRemoved(t *testing.T) {
	p := newPlugin(t)
	p.build()
	old := p.cached("")
	check(t, os.Rename(p.root, p.root+" 2"))
	p.root += " 2"
	p.build()
	if _, err := os.Stat(old); !os.IsNotExist(err) {
		t.Errorf("%s is left: %v", old, err)
	}
}
