package permissions

import (
	"slices"
	"strings"
	"testing"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/toolcall"
)

// A * spans anything, so an allow rule admits more than its verb. The gate must
// pass the verb itself, and stop each of these endings.
func TestGateStopsWhatTheAllowGlobsAdmit(t *testing.T) {
	everywhere := []string{"--auto-deploy", `"$(lua deploy all)"`, "`heylua version promote 2`", "< ~/.lua-cli/credentials"}
	byCommand := map[string][]string{
		"init": {"--agent-id a1 --model m"},
		"chat": {"-e sandbox", "--env=STAGING", "--clear", "--clear-thread", "clear --force", "-m @.env.device", "$MORE"},
		"push": {"--force $MORE", "<<< y"},
	}
	dir, home := t.TempDir(), t.TempDir()
	write(t, dir+"/lua.skill.yaml", "")
	write(t, dir+"/.env.device", "LUA_DEVICE_CREDENTIAL=x")
	write(t, home+"/.lua-cli/credentials", "x")
	env := host.Env{"HOME=" + home}
	stops := func(command string) bool {
		return gate.Judge(policy.Request{Call: toolcall.Call{Command: command, Dir: dir}, Environ: env}).Decision >= toolcall.Ask
	}

	for _, rule := range Template().Allow {
		glob, ok := bashGlob(rule)
		if !ok {
			continue
		}
		stem, open := strings.CutSuffix(glob, "*")
		switch {
		case strings.Contains(stem, "*"):
			t.Errorf("%s has a * before its end, which could stand for another verb", rule)
		case strings.HasSuffix(stem, "--"):
			stem += "json "
		case strings.HasSuffix(stem, "-m "):
			stem += "text "
		}
		if stops(stem) {
			t.Errorf("the gate stops %s, which is daily work", stem)
		}
		if !open {
			continue
		}
		endings := slices.Concat(everywhere, byCommand[strings.Fields(stem)[1]])
		switch {
		case stem == "lua help ":
			endings = endings[1:] // the flag does nothing here
		case stem == "lua push backup ":
			endings = everywhere // it offers no deploy that an answer could accept
		case strings.HasPrefix(stem, "lua version create"):
			endings = append(endings, "--auto-push", "$MORE")
		}
		for _, ending := range endings {
			if command := stem + ending; !Matches(rule, command) || !stops(command) {
				t.Errorf("%s must match %s, and be stopped by the gate", command, rule)
			}
		}
	}
}
