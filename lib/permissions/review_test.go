package permissions

import (
	"path/filepath"
	"testing"

	"lua-agent-builder/lib/host"

	"github.com/google/go-cmp/cmp"
)

func TestHarmOfRules(t *testing.T) {
	type listed struct{ key, rule string }
	for l, want := range map[listed]Harm{
		{"allow", "Bash"}:        Admits,
		{"allow", "Bash(lua:*)"}: Admits,
		{"allow", "Bash(LUA_DEPLOY_CONFIRMED=1 lua deploy*)"}:     Admits,
		{"allow", "Bash(env LUA_DEPLOY_CONFIRMED=1 lua deploy*)"}: Admits,
		{"allow", "Bash(lua push * --ci --force*)"}:               Admits,
		{"allow", "Bash(lua sync --push*)"}:                       Admits,
		{"allow", "Bash(npx lua-cli workflows on invoices)"}:      Admits,
		{"allow", "Bash(lua compile --ci*)"}:                      "",
		{"allow", "Bash(npm run *)"}:                              "",
		{"allow", "Read"}:                                         "",

		{"ask", "Bash(lua deploy*)"}:          Hides,
		{"ask", "Bash(*promote*)"}:            Hides,
		{"ask", "Bash(lua * delete*)"}:        Hides,
		{"ask", "Bash(lua workflows start*)"}: "",
		{"ask", "Bash(git push *)"}:           "",

		{"deny", "Bash(lua version promote *)"}:     Blocks,
		{"deny", "Bash(LUA_DEPLOY_CONFIRMED=1 *)"}:  Blocks,
		{"deny", "Bash(lua push * --auto-deploy*)"}: "",
		{"deny", "Bash(lua jobs delete *)"}:         "",
		{"deny", "Bash(heylua *)"}:                  "",
	} {
		if got := harmOf(l.key, l.rule, probes()); got != want {
			t.Errorf("%v: got %q, want %q", l, got, want)
		}
	}
}

func TestReview(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	env := host.Env{"HOME=" + home}
	if _, err := Merge(dir); err != nil {
		t.Fatal(err)
	}
	if got := Review(dir, env); len(got) != 0 {
		t.Errorf("the template conflicts with the gate: %v", got)
	}

	user := write(t, filepath.Join(home, File), `{
		"disableAllHooks": true,
		"enabledPlugins": {"lua-agent-builder@lua-agent-builder": false},
		"permissions": {"ask": ["Bash(lua deploy*)", 7], "defaultMode": "bypassPermissions"}}`)
	project := write(t, filepath.Join(dir, File), "{")
	local := write(t, filepath.Join(dir, ".claude", "settings.local.json"), `{
		"enabledPlugins": {"lua-agent-builder@lua-agent-builder": true},
		"hooks": {"PermissionRequest": [{}]},
		"permissions": {"allow": ["Bash(lua *)"], "defaultMode": "plan"}}`)
	want := []Conflict{
		{Disables, user, "disableAllHooks: true"},
		{Unreadable, project, project + " is damaged: line 1: unexpected end of JSON input"},
		{Answers, local, "hooks.PermissionRequest"},
		{Admits, local, "Bash(lua *)"},
		{Hides, user, "Bash(lua deploy*)"},
	}
	if diff := cmp.Diff(want, Review(dir, env)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
