package permissions

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/luacli"
)

var update = flag.Bool("update", false, "rewrite the generated files")

// checkGenerated compares a file with what generates it, or rewrites it under -update.
func checkGenerated(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(want, read(t, path)); diff != "" {
		t.Errorf("%s has drifted; run `go test ./lib/permissions -update` (-want +got):\n%s", path, diff)
	}
}

func TestTemplateFileIsCurrent(t *testing.T) {
	text, err := json.MarshalIndent(map[string]Rules{"permissions": Template()}, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	checkGenerated(t, "../permissions-template.json", string(text)+"\n")
}

// tierOf returns the list of the template that decides a command.
func tierOf(template Rules, command string) string {
	for _, l := range slices.Backward(template.lists()) {
		if slices.ContainsFunc(*l.rules, func(rule string) bool { return Matches(rule, command) }) {
			return l.key
		}
	}
	return "none"
}

func TestTemplateTiers(t *testing.T) {
	want := map[string]string{
		"lua compile --ci":                         "allow",
		"lua test --ci skill --name x":             "allow",
		"lua push skill --ci --force --name x":     "allow",
		"lua chat --ci -e production -m hi":        "allow",
		"lua logs --ci --name exporter":            "allow",
		"lua workflows goals list":                 "allow",
		"lua workflows schedules list --json":      "allow",
		"lua sync --pull":                          "allow",
		"lua sync --pull --ci --force":             "ask",
		"lua logs --since 1d export":               "ask",
		"lua env production --list":                "ask",
		"lua workflows start x":                    "ask",
		"lua workflows export x":                   "ask",
		"lua workflows goals create x":             "ask",
		"lua integrations mcp activate":            "ask",
		"lua push device_trigger --ci --force":     "ask",
		"lua devices key --out .env.device":        "ask",
		"lua push skill --force --auto-deploy":     "deny",
		"heylua auth key":                          "deny",
		"lua push all --ci --force":                "none",
		"lua push agent --ci --force":              "none",
		"lua sync --push":                          "none",
		"lua version create --auto-push":           "none",
		"lua chat --ci -m hi":                      "none",
		"lua marketplace skill list":               "none",
		"lua apps new shop":                        "none",
		"lua apps dev shop":                        "none",
		"/plugin/bin/lua-builder run --file x.lua": "none",
	}
	got := map[string]string{}
	for command := range want {
		got[command] = tierOf(Template(), command)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNoRuleMatchesAProductionVerb(t *testing.T) {
	template := Template()
	for _, p := range probes() {
		if p.row.Class != luacli.Gated {
			continue
		}
		for _, command := range []string{p.command, confirmed + p.command, "hey" + p.command, p.command + " --name --help"} {
			if tier := tierOf(template, command); tier != "none" {
				t.Errorf("%s matches a rule under %q", command, tier)
			}
		}
	}
}

func TestEveryNarrowedRowExists(t *testing.T) {
	var rows []string
	for row := range luacli.Rows() {
		rows = append(rows, strings.TrimSpace(row.Verb+" "+row.With))
	}
	for key := range narrowed {
		if !slices.Contains(rows, key) {
			t.Errorf("the effect table has no row %q", key)
		}
	}
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		rule, command string
		want          bool
	}{
		{"Bash", "lua deploy", true},
		{"Bash(lua a *)", "lua a", true},
		{"Bash(lua a:*)", "lua a b/../c d", true},
		{"Bash(lua a *)", "lua ax", false},
		{"Bash(lua a*)", "lua ax", true},
		{"Bash(lua i * --force *)", "lua i x --force", false},
		{"Bash(lua ?)", "lua a", false},
		{"Bash(lua a)", "lua A", false},
		{"Read(*)", "lua a", false},
	} {
		if got := Matches(c.rule, c.command); got != c.want {
			t.Errorf("Matches(%q, %q) = %t", c.rule, c.command, got)
		}
	}
}
