package permissions

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

// A Harm is the way in which a setting works against the gate.
type Harm string

// The harms, the gravest first.
const (
	Disables   Harm = "disables"   // the gate does not run
	Unreadable Harm = "unreadable" // the file cannot be judged
	Answers    Harm = "answers"    // something other than a person may answer the gate's dialog
	Admits     Harm = "admits"     // an allow rule lets a live change through where hooks are off
	Blocks     Harm = "blocks"     // a deny rule refuses a confirmed production verb
	Hides      Harm = "hides"      // an ask rule takes the gate's reason out of the dialog
)

// Explain says what the harm is, and what to do about it.
func (h Harm) Explain() string {
	return map[Harm]string{
		Disables:   "The gate does not run at all. Remove this setting, and restart Claude Code.",
		Unreadable: "These settings could not be checked. Repair the file.",
		Answers: "This may answer the gate's dialog with no person there. " +
			"Remove it, or keep it from approving lua-cli commands.",
		Admits: "Where hooks are off, as under --bare, these let a live change run with no prompt. Remove them.",
		Blocks: "These block a production verb even after you confirm it. " +
			"Remove them if you want to deploy from Claude Code.",
		Hides: "These hide the gate's account of what will change from the dialog. " +
			"Remove them: the gate asks by itself.",
	}[h]
}

// A Conflict is one of the user's own settings that works against the gate.
type Conflict struct {
	Harm Harm   `json:"harm"`
	File string `json:"file"`
	// Setting is the rule or the key, or why the file is unreadable.
	Setting string `json:"setting"`
}

// Review returns the conflicts in the settings that apply in dir: the user's,
// the project's and the project's local ones. The gravest come first.
func Review(dir string, env host.Env) []Conflict {
	userDir := cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(env.Home(), ".claude"))
	paths := slices.Compact([]string{
		filepath.Join(userDir, "settings.json"),
		filepath.Join(dir, File),
		filepath.Join(dir, ".claude", "settings.local.json"),
	})
	conflicts := []Conflict{}
	switches := map[string]Conflict{} // a later file overrides an earlier one
	template, probes := Template(), probes()
	for _, path := range paths {
		s, err := readSettings(path)
		if err != nil {
			conflicts = append(conflicts, Conflict{Unreadable, path, err.Error()})
			continue
		}
		for _, sw := range s.switches() {
			switches[sw.key] = Conflict{sw.harm, path, sw.key + ": " + sw.value}
		}
		if len(s.At("hooks", "PermissionRequest").Array()) > 0 {
			conflicts = append(conflicts, Conflict{Answers, path, "hooks.PermissionRequest"})
		}
		rules := s.rules()
		for i, l := range rules.lists() {
			for _, rule := range *l.rules {
				if !slices.Contains(*template.lists()[i].rules, rule) {
					conflicts = append(conflicts, Conflict{harmOf(l.key, rule, probes), path, rule})
				}
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(switches)) {
		conflicts = append(conflicts, switches[key])
	}
	conflicts = slices.DeleteFunc(conflicts, func(c Conflict) bool { return c.Harm == "" })
	order := []Harm{Disables, Unreadable, Answers, Admits, Blocks, Hides}
	slices.SortStableFunc(conflicts, func(a, b Conflict) int {
		return slices.Index(order, a.Harm) - slices.Index(order, b.Harm)
	})
	return conflicts
}

// A setting is a switch that a file sets. Its harm is empty in the safe position.
type setting struct {
	key, value string
	harm       Harm
}

func (s settings) switches() []setting {
	var set []setting
	note := func(harmful string, harm Harm, keys ...string) {
		if value := s.At(keys...); value.Raw == harmful {
			set = append(set, setting{strings.Join(keys, "."), harmful, harm})
		} else if value.Exists() {
			set = append(set, setting{key: strings.Join(keys, ".")})
		}
	}
	note("true", Disables, "disableAllHooks")
	note("false", Disables, "enabledPlugins", release.Name+"@"+release.Name)
	return set
}

const confirmed = toolcall.Prefix + " "

// A probe is a command that the gate stops, to try a rule on.
type probe struct {
	command string
	row     luacli.Row
}

// probes returns usual spellings of every row that the gate asks about.
func probes() []probe {
	var probes []probe
	for row := range luacli.Rows() {
		if row.Class != luacli.Ask && row.Class != luacli.Gated {
			continue
		}
		words := []string{"lua", row.Verb}
		for need := range strings.FieldsSeq(row.With) {
			option, _, _ := strings.Cut(need, "|")
			words = append(words, option)
		}
		for _, tail := range [...]string{"", " x", " --ci --force"} {
			probes = append(probes, probe{strings.Join(words, " ") + tail, row})
		}
	}
	return probes
}

// harmOf returns the harm that a rule does in the list with the given key, or "".
func harmOf(key, rule string, probes []probe) Harm {
	for _, row := range matchedRows(rule, probes) {
		switch {
		case key == "allow":
			return Admits
		case key == "deny" && row.Class == luacli.Gated:
			return Blocks
		case key == "ask" && row.Tier != luacli.AskTier:
			return Hides
		}
	}
	return ""
}

// matchedRows returns the rows that the gate asks about and that a rule matches.
func matchedRows(rule string, probes []probe) []luacli.Row {
	var rows []luacli.Row
	for _, p := range probes {
		if Matches(rule, p.command) || p.row.Class == luacli.Gated && Matches(rule, confirmed+p.command) {
			rows = append(rows, p.row)
		}
	}
	// A rule may also spell out a command of its own, with an alias or a target.
	glob, _ := bashGlob(rule)
	words := shell.Lits(strings.Fields(strings.TrimRight(glob, "*"))...)
	for i, word := range words {
		if luacli.Identify(word, words[i+1:]) != luacli.CLI {
			continue
		}
		call := luacli.Parse(words[i+1:])
		needsYes := call.Row.Class == luacli.Ask || call.Row.Class == luacli.Gated
		if call.Status == luacli.Known && !call.AutoDeploy() && needsYes {
			rows = append(rows, call.Row)
		}
		break
	}
	return rows
}
