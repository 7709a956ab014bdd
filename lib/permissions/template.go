// Package permissions makes the plugin's permission rules from the effect
// table, merges them into a project's settings, and finds settings that work
// against the gate. Claude Code ignores rules that a plugin ships itself.
//
// The rules are a convenience and a second check; the gate is the guard. None of
// them matches a production verb: an ask rule would hide the gate's reason, a
// deny rule would block the confirmed form, and an allow rule would let it
// through wherever hooks are off.
package permissions

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/release"
)

// Rules are the three lists under "permissions" in Claude Code's settings.
type Rules struct {
	Allow []string `json:"allow"`
	Ask   []string `json:"ask"`
	Deny  []string `json:"deny"`
}

// Len returns the number of rules in all three lists.
func (r Rules) Len() int { return len(r.Allow) + len(r.Ask) + len(r.Deny) }

// A list is one of the three, with its key.
type list struct {
	key   string
	rules *[]string
}

func (r *Rules) lists() []list {
	return []list{{"allow", &r.Allow}, {"ask", &r.Ask}, {"deny", &r.Deny}}
}

// Template returns the plugin's rules. lib/permissions-template.json holds the same.
func Template() Rules {
	const server = "mcp__plugin_" + release.Name + "_"
	t := Rules{
		Allow: []string{
			server + "lua-platform__*",
			// The docs server is someone else's, and may gain tools that write.
			server + "lua-docs__search_lua_cli",
			server + "lua-docs__query_docs_filesystem_lua_cli",
			"Bash(lua --version)", "Bash(lua --cli-version)", "Bash(lua --help)", "Bash(lua help *)",
		},
		Ask: []string{"Bash(npm install -g lua-cli*)"},
		// An @path in a prompt fires no tool hook, so only a rule can stop it. A
		// project's files get none, because the client would then refuse to list them.
		Deny: []string{"Read(~/.lua-cli/credentials)", "Read(~/.lua-cli/sessions/**)", "Read(~/.lua-cli/auth.json)"},
	}
	for _, program := range [...]string{"lua", "heylua", "lua-ai"} {
		t.Deny = add(t.Deny, program+" * --auto-deploy*")
		for row := range luacli.Rows() {
			if row.Class == luacli.Auth {
				t.Deny = add(t.Deny, program+" "+row.Verb+" *")
			}
		}
	}
	for row := range luacli.Rows() {
		for _, glob := range globs(row) {
			if row.Tier == luacli.AllowTier {
				t.Allow = add(t.Allow, "lua "+glob)
			} else {
				t.Ask = add(t.Ask, "lua "+glob)
			}
		}
	}
	return t
}

// narrowed holds the globs of rows for which "VERB *" would match too much or
// too little. A key is a row's verb and its With.
var narrowed = map[string][]string{
	"init":                         {"init --ci *"},
	"models":                       {"models", "models --json", "models --json --ci"},
	"version create":               {"version create", "version create -m *", "version create --ci -m *"},
	"logs":                         {"logs --*"},
	"logs export":                  {"logs export *", "logs * export", "logs * export *"},
	"chat --message|--batch":       {"chat --ci -e production *", "chat -e production *"},
	"sync --check":                 {"sync --check *", "sync --ci --check *"},
	"sync --pull|--accept":         {"sync --pull", "sync --pull --ci", "sync --ci --pull"},
	"sync --pull|--accept --force": {"sync *--force*"},
}

// globs returns the patterns that put a row in its tier. A row is allowed in its
// canonical spelling alone, and asked about in all of them.
func globs(row luacli.Row) []string {
	if row.Tier == luacli.NoTier {
		return nil
	}
	if globs, ok := narrowed[strings.TrimSpace(row.Verb+" "+row.With)]; ok {
		return globs
	}
	globs := []string{row.Verb + " *"}
	if row.Tier == luacli.AskTier {
		parent := row.Verb[:strings.LastIndex(row.Verb, " ")+1]
		for alias := range strings.FieldsSeq(row.Aliases) {
			globs = append(globs, parent+alias+" *")
		}
	}
	return globs
}

// add appends the rule for a glob, unless an earlier rule covers it.
func add(rules []string, glob string) []string {
	if slices.ContainsFunc(rules, func(rule string) bool { return Matches(rule, glob) }) {
		return rules
	}
	return append(rules, "Bash("+glob+")")
}
