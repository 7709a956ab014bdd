// Package arglists makes seeded argument lists for lua-cli: calls that would
// work, bent in the ways that make its grammar hard to read.
package arglists

import (
	"math/rand/v2"
	"slices"
	"strings"

	"lua-agent-builder/lib/luacli"
)

// Name is the name of every target in the lists, and Version its version.
const (
	Name    = "greeter"
	Version = "1.0.0"
)

// arguments holds what each command needs to reach the platform, beyond its verb.
// The parts between commas belong together, and N and V stand for Name and Version.
var arguments = map[string]string{
	"push":           "--name N,--force",
	"deploy":         "--name N,--set-version V,--force",
	"chat":           "-e production,-m hi,-t N",
	"env":            "-k N",
	"test":           "--name N,--input {}",
	"persona":        "--persona-version 1,--force",
	"resources":      "--resource-name N",
	"logs":           "--type skill,--json",
	"skills":         "--skill-name N,--skill-version V",
	"webhooks":       "--webhook-name N,--webhook-version V,--event message.sent",
	"jobs":           "-i N,-v V",
	"preprocessors":  "--preprocessor-name N,--preprocessor-version V",
	"postprocessors": "--postprocessor-name N,--postprocessor-version V",
	"devices":        "--device-name N,--force",
	"triggers":       "--trigger N,--name N,--force",
	"features":       "--feature-name N",
	"mcp":            "--server-name N",
	"workflows":      "N,-v V,--yes,--timeout 1",
	"models":         "--model openai/gpt-4o",
	"integrations":   "--connection-id N,--webhook-id N,--force",
	"marketplace":    "--template-id N,--marketplace-id N,--skill-name N,--all-installed,--force,--yes",
	"version":        "1",
	"source":         "--version 1,--force",
	"pull":           "--force",
	"sync":           "",
	"compile":        "",
	"status":         "--json",
	"agents":         "--json",
	"production":     "",
	"governance":     "",
	"channels":       "",
}

// Rows returns the rows that lists are made from: those of the installed
// lua-cli that install nothing, open no browser and leave the sign-in alone.
func Rows() []luacli.Row {
	return slices.DeleteFunc(slices.Collect(luacli.Rows()), func(row luacli.Row) bool {
		_, ok := arguments[commandOf(row)]
		return !ok || row.Since != ""
	})
}

func commandOf(row luacli.Row) string {
	command, _, _ := strings.Cut(row.Verb, " ")
	return command
}

// Plain returns a straightforward call of a row.
func Plain(row luacli.Row) []string { return slices.Concat(groups(row)...) }

// groups returns a call's words, each option together with its value.
func groups(row luacli.Row) [][]string {
	parts := strings.Fields(row.Verb)
	needed := arguments[commandOf(row)]
	switch {
	case row.Verb == "chat clear":
		needed = "--force"
	case row.Verb == "version diff":
		needed = "1,1"
	case listed(row.Verb, "version create", "version list", "version status", "source list"):
		needed = ""
	case parts[0] == "workflows" && len(parts) != 2: // no operand is left for the target
		needed = "-i N,--yes"
	}
	parts = append(parts, strings.FieldsFunc(needed, func(r rune) bool { return r == ',' })...)
	for need := range strings.FieldsSeq(row.With) {
		option, _, _ := strings.Cut(need, "|")
		if listed(option, "--value", "--message", "--workflow-version", "--skill-name") {
			option += " V"
		}
		parts = append(parts, option)
	}
	var all [][]string
	for _, part := range parts {
		all = append(all, strings.Fields(strings.NewReplacer("N", Name, "V", Version).Replace(part)))
	}
	return all
}

func listed(word string, list ...string) bool { return slices.Contains(list, word) }

// A Generator makes argument lists.
type Generator struct {
	random *rand.Rand
	rows   []luacli.Row
}

// New returns a generator that always makes the same lists for a seed.
func New(seed uint64) Generator { return Generator{rand.New(rand.NewPCG(seed, 0)), Rows()} }

func pick[T any](g Generator, items ...T) T { return items[g.random.IntN(len(items))] }

// Next returns a bent call of some row, and that row.
func (g Generator) Next() ([]string, luacli.Row) {
	row := pick(g, g.rows...)
	call := groups(row)
	if last := len(strings.Fields(row.Verb)) - 1; last > 0 {
		word := pick(g, append(strings.Fields(row.Aliases), call[last][0])...)
		call[last] = []string{pick(g, word, word, strings.ToUpper(word))}
	}
	for range 1 + g.random.IntN(3) {
		call = g.bend(call, row)
	}
	return slices.Concat(call...), row
}

// bend makes one change. It never puts another word in the command's place.
func (g Generator) bend(call [][]string, row luacli.Row) [][]string {
	trap := pick(g, "--help", "-h", "-V", "--ci", "--", "-1", "-", "", "-dh", g.sibling(row))
	at := 1 + g.random.IntN(len(call))
	from := g.random.IntN(len(call))
	group := call[from]
	switch choice := g.random.IntN(6); {
	case len(group) != 2 || choice == 0:
		return slices.Insert(call, at, []string{trap})
	case choice == 1: // the option moves, often before the action
		return slices.Insert(slices.Delete(call, from, from+1), min(at, len(call)-1), group)
	case choice == 2: // the option comes once more, with the trap as its value
		return slices.Insert(call, at, []string{group[0], trap})
	case choice == 3:
		call[from] = []string{group[0], trap, group[1]}
	case strings.HasPrefix(group[0], "--"):
		call[from] = []string{group[0] + "=" + group[1]}
	default:
		call[from] = []string{group[0] + group[1]}
	}
	return call
}

// sibling returns the last word of some verb of the same command.
func (g Generator) sibling(row luacli.Row) string {
	var family []string
	for _, r := range g.rows {
		if commandOf(r) == commandOf(row) {
			family = append(family, r.Verb)
		}
	}
	words := strings.Fields(pick(g, family...))
	return words[len(words)-1]
}
