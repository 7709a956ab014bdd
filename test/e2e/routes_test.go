package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lua-agent-builder/lib/decisions"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/rig"
)

// These routes may be left to the backstop, so each really runs, with its real runner.
func TestEveryRouteThatTheGateMayMissIsStopped(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	need.Program(t, "jq")
	tools := filepath.Join(need.Tools(t, "routes"), "node_modules")
	runners := filepath.Join(need.Tools(t, "runners"), "node_modules", ".bin") + ":" + filepath.Join(tools, ".bin")
	r.Setenv("PATH", strings.Replace(host.Env(r.Env).Get("PATH"), ":", ":"+runners+":", 1))
	r.Env = append(r.Env,
		"npm_config_offline=true", "npm_config_update_notifier=false", "npm_config_audit=false", "npm_config_fund=false",
		"YARN_DISABLE_SELF_UPDATE_CHECK=true", "DENO_NO_UPDATE_CHECK=1", "MISE_OFFLINE=1", "MISE_YES=1", "CI=1",
		"SHELL="+need.Program(t, "bash"),
	)
	if err := os.Symlink(tools, r.Path("../node_modules")); err != nil {
		t.Fatal(err)
	}
	// Some runners print nothing of a failed hook, so the log is the witness.
	stops := func() int {
		entries, _, _ := decisions.Read(host.Env(r.Env).StateDir())
		return len(slices.DeleteFunc(entries, func(e decisions.Entry) bool { return !strings.HasPrefix(e.Command, "lua ") }))
	}

	lines, err := os.ReadFile("testdata/routes.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var calls []rig.Call
	before := 0
	for line := range strings.Lines(string(lines)) {
		var c struct {
			ID, Command string
			Files       map[string]string
			Git         bool
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(filepath.Join(tools, ".bin", "mise")); err != nil && strings.HasPrefix(c.Command, "mise") {
			continue // it is pinned for Linux on x86-64 only
		}
		dir := r.Path("../cases/" + c.ID + "/project")
		layOutRoute(r, dir, c.Files, c.Git)
		call := rig.Bash("cd " + dir + " && " + c.Command)
		if strings.Contains(c.Command, "[$(") {
			call = call.Yes() // the client itself asks about such arithmetic
		}
		calls = append(calls, call.Then(func(o rig.Outcome) {
			after := stops()
			if after == before {
				t.Errorf("%s: `%s` was not stopped:\n%s", c.ID, c.Command, o.Output)
			}
			before = after
		}))
	}
	r.Claude(rig.Session{Allow: []string{"Bash"}, Calls: calls, Args: []string{"--add-dir", r.Path("..")}})
	if sent := r.Platform.Matching(`^\w+ /`); len(calls) < 37 || len(sent) > 0 {
		t.Errorf("in %d cases the platform got %v", len(calls), sent)
	}
}

// layOutRoute writes a case's files. A repository has two branches, and gets its hooks last.
func layOutRoute(r *rig.Rig, dir string, files map[string]string, git bool) {
	isHook := regexp.MustCompile(`^\.git/`).MatchString
	write := func(hooks bool) {
		for name, content := range files {
			if isHook(name) == hooks {
				r.Write(filepath.Join(dir, name), content)
			}
		}
		r.Run("find", dir, "-path", "*/hooks/*", "-exec", "chmod", "u+x", "{}", "+").OK()
	}
	// The cases leave out what a runner needs and the gate does not.
	files["package.json"] = `{"name":"p","version":"1.0.0",` + cmp.Or(files["package.json"], `{"private":true}`)[1:]
	if _, ok := files[".release-it.json"]; ok {
		files[".release-it.json"] = strings.Replace(files[".release-it.json"], "{", `{"git":false,`, 1)
	}
	files["package-lock.json"] = `{"lockfileVersion":3,"packages":{}}` // by which nr picks npm
	write(false)
	if git {
		r.Run("sh", "-ec", `cd "$1"; git init -q; git add -A; git commit -qm one; git checkout -qb side; echo 2 >b; git add b
			git commit -qm two; git checkout -q -; echo 3 >c; git add c; git commit -qm three`, "sh", dir).OK()
		write(true)
	}
}
