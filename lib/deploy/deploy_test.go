package deploy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/shell"
)

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func refusedFor(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a refusal with %q", err, cause)
	}
}

func deployLine(kind project.Kind, name, version string) string {
	return fmt.Sprintf("LUA_DEPLOY_CONFIRMED=1 lua deploy %s --ci --name %s --set-version %s --force", kind, name, version)
}

func promoteLine(version int) string {
	return fmt.Sprintf("LUA_DEPLOY_CONFIRMED=1 lua version promote %d", version)
}

func TestAHostThatOnlyDotenvNamesStopsEverything(t *testing.T) {
	w := newWorld(t)
	w.write(".env", "LUA_AUTH_URL=http://elsewhere.invalid\n")
	_, err := Open(t.Context(), w.environ, w.dir)
	refusedFor(t, err, ".env points lua-cli at http://elsewhere.invalid")
}

func TestParseTarget(t *testing.T) {
	for words, want := range map[[3]string]Target{
		{"Skills", "greeter"}:           {project.Skill, "greeter", ""},
		{"job", "", "1.0.2"}:            {project.Job, "", "1.0.2"},
		{"agent-version", "v7"}:         {AgentVersion, "", "7"},
		{"agent-version", "", "Latest"}: {AgentVersion, "", "latest"},
		{"persona", "2"}:                {Persona, "", "2"},
		{"persona", "", "v2"}:           {Persona, "", "2"},
		{"web-app", "shop"}:             {project.WebApp, "shop", ""},
	} {
		got, err := ParseTarget(words[0], words[1], words[2])
		if err != nil || got != want {
			t.Errorf("%q: %v, %v", words, got, err)
		}
	}
	for words, cause := range map[[3]string]string{
		{"tool"}:                    "is not a kind",
		{"device", "d"}:             "lua push device",
		{"browser", "b"}:            "lua push browser",
		{"skill", "a", "enabled"}:   "cannot be switched",
		{"all", "x"}:                "takes no name",
		{"all", "", "1"}:            "no version",
		{"agent-version", "new"}:    "version's number",
		{"persona", "1", "2"}:       "one version's number",
		{"mcp", "docs", "1"}:        "has no versions",
		{"voice", "phone", "1.0.0"}: "with an agent version",
	} {
		_, err := ParseTarget(words[0], words[1], words[2])
		refusedFor(t, err, cause)
	}
}

func TestEveryLineIsKnownToTheGrammarAndAsks(t *testing.T) {
	for _, kind := range Kinds() {
		for _, version := range []string{"3", Enabled, Disabled} {
			line := Target{kind, "name", version}.line()
			if line == "" {
				continue
			}
			rest, prefixed := strings.CutPrefix(line, prefix)
			args := shell.Lits(strings.Fields(rest)[1:]...)
			want := luacli.Ask
			if prefixed {
				want = luacli.Gated
			}
			if err := luacli.Check(args); err != nil || luacli.Parse(args).Row.Class != want {
				t.Errorf("%s: %v, class %v", line, err, luacli.Parse(args).Row.Class)
			}
		}
	}
}

func TestANameStaysOneWord(t *testing.T) {
	equal(t, deployLine(project.Skill, `'a b; rm'`, "1.0.0"), Target{project.Skill, "a b; rm", "1.0.0"}.line())
}
