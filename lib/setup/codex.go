package setup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/release"
)

const (
	codexHooks = "hooks.json"
	codexRules = "rules/" + release.Name + ".rules"
)

// ConfirmWords returns the words that start a command for which Codex shows a
// dialog, if setup has written the rule for them.
func ConfirmWords(env host.Env) ([]string, bool) {
	words := confirmWords(env)
	rule, _ := host.ReadFile(filepath.Join(env.ClientDir(host.Codex), codexRules), maxFile)
	return words, string(rule) == promptRule(words)
}

// confirmWords start with sh, because no rule matches a program whose name is in quotes.
func confirmWords(env host.Env) []string {
	return []string{"sh", filepath.Join(env.SetupDir(host.Codex), confirmScript)}
}

func promptRule(words []string) string {
	return fmt.Sprintf("prefix_rule(\n    pattern = %s,\n    decision = \"prompt\",\n    justification = %q,\n)\n",
		listOf(words), release.Name+" asks. Its reason comes next, and the command last.")
}

func (p *plan) codex() error {
	p.own(codexRules, promptRule(confirmWords(p.Environ)))
	if err := p.shareJSON(codexHooks, p.editCodexHooks); err != nil {
		return err
	}
	return p.share(codexConfig, "", p.editCodexConfig)
}

// editCodexHooks puts ours last, because Codex remembers the user's trust in a hook by its position.
func (p *plan) editCodexHooks(d *document) error {
	const key = "hooks"
	if strict := d.Strict(); p.install && strict != string(d.Text) {
		at := 0
		for at < len(d.Text)-1 && strict[at] == d.Text[at] {
			at++
		}
		return d.wrongAt(at, "Codex reads no hook from a file with a comment or a trailing comma")
	}
	for _, event := range hook.AdapterFor(host.Codex).Events() {
		ours := handlerFor(host.Codex, event.Step, p.script())
		groups := d.At(key, event.Name)
		switch found := p.codexHook(groups); {
		case !found.entry.Exists():
		case p.install && found.handler == ours:
			continue
		case len(found.list.Array()) > 1: // the user has put hooks of their own beside it
			d.Text = d.Remove(found.list, found.entry)
		default:
			d.Text = d.Remove(groups, found.group)
		}
		if !p.install {
			d.release(key, event.Name)
			continue
		}
		if err := d.need("{}", key); err != nil {
			return err
		}
		if err := d.need("[]", key, event.Name); err != nil {
			return err
		}
		d.Text = d.Append(d.At(key, event.Name), json.RawMessage(indented(group{[]handler{ours}})))
	}
	d.release(key)
	return nil
}

// A listedHook is a handler in hooks.json: an entry of the list that a group has.
type listedHook struct {
	handler
	group, list, entry gjson.Result
	// position is GROUP:ENTRY, each counted from 0.
	position string
}

// codexHook finds ours in a list of groups.
func (p *plan) codexHook(groups gjson.Result) listedHook {
	if !groups.IsArray() {
		return listedHook{}
	}
	for i, group := range groups.ForEach {
		list := group.Get("hooks")
		for j, entry := range list.ForEach {
			var h handler
			_ = json.Unmarshal([]byte(entry.Raw), &h) // a field of another type leaves the command as it is
			if list.IsArray() && strings.Contains(h.Command, p.script()+" ") {
				return listedHook{h, group, list, entry, fmt.Sprintf("%d:%d", i.Int(), j.Int())}
			}
		}
	}
	return listedHook{}
}

func (p *plan) codexObstacle() string {
	for _, path := range p.settingsFiles(codexConfig, ".codex") {
		if key := readCodexSettings(path).hooksOffBy(); key != "" {
			return "Codex runs no hook, because " + path + " sets features." + key + " to false. Take that out."
		}
	}
	config := readCodexSettings(p.path(codexConfig))
	for _, event := range hook.AdapterFor(host.Codex).Events() {
		if !p.isTrusted(config, event.Name) {
			return "Codex skips a hook in silence until you trust it, so the guards are not yet in force. " +
				"Start Codex and trust the hooks of " + release.Name + ", when it asks or in /hooks."
		}
	}
	return ""
}

// isTrusted reports whether the user has trusted our hook for an event, as it
// stands. The key and the hash are made as Codex 0.177.3 makes them.
func (p *plan) isTrusted(config codexSettings, event string) bool {
	h, name := p.codexHook(setting(p.path(codexHooks), "hooks", event)), ""
	for i, r := range event {
		if i > 0 && unicode.IsUpper(r) {
			name += "_"
		}
		name += string(unicode.ToLower(r))
	}
	onFailure := ""
	if h.OnFailure != "" {
		onFailure = `"onFailure":` + quoted(h.OnFailure) + ","
	}
	const identity = `{"event_name":%q,"hooks":[{"async":false,"command":%s,%s"timeout":%d,"type":"command"}]}`
	sum := sha256.Sum256(fmt.Appendf(nil, identity, name, quoted(h.Command), onFailure, h.Timeout))
	hash := fmt.Sprintf("sha256:%x", sum)

	folder, _ := host.Resolve(p.folder) // Codex resolves CODEX_HOME, but not the default
	return slices.ContainsFunc([]string{p.folder, folder}, func(folder string) bool {
		state := config.Hooks.State[fmt.Sprintf("%s:%s:%s", filepath.Join(folder, codexHooks), name, h.position)]
		return state.TrustedHash == hash && (state.Enabled == nil || *state.Enabled)
	})
}

// quoted returns a string as JSON writes it, which TOML and Starlark read alike.
func quoted(s string) string { return strings.TrimSpace(indented(s)) }

func listOf(words []string) string {
	items := make([]string, len(words))
	for i, word := range words {
		items[i] = quoted(word)
	}
	return "[" + strings.Join(items, ", ") + "]"
}
