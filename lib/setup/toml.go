package setup

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"lua-agent-builder/lib/host"
)

const codexConfig = "config.toml"

// codexSettings is what setup reads of config.toml.
type codexSettings struct {
	Servers  map[string]struct{ Args []string } `toml:"mcp_servers"`
	Features struct {
		Hooks *bool
		// OldHooks counts where Hooks is not set.
		OldHooks *bool `toml:"codex_hooks"`
	}
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
			Enabled     *bool
		}
	}
}

// readCodexSettings returns none if the file cannot be read, which leaves no hook trusted.
func readCodexSettings(path string) (config codexSettings) {
	data, _ := host.ReadFile(path, maxFile)
	_ = toml.Unmarshal(data, &config)
	return config
}

// hooksOffBy returns the feature that switches hooks off, or "".
func (c codexSettings) hooksOffBy() string {
	key, on := "hooks", c.Features.Hooks
	if on == nil {
		key, on = "codex_hooks", c.Features.OldHooks
	}
	if on == nil || *on {
		return ""
	}
	return key
}

// editCodexConfig adds or removes the tables of our servers as text, and then
// checks that the rest of the file still means the same.
func (p *plan) editCodexConfig(old string) (string, error) {
	var config codexSettings
	if err := toml.Unmarshal([]byte(old), &config); err != nil {
		line := 1
		if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = failure.Position()
		}
		// The library's message may quote a secret.
		return "", fmt.Errorf("%s:%d: it is not a valid configuration", p.path(codexConfig), line)
	}
	edited := old
	for _, name := range servers {
		entry, taken := config.Servers[name]
		var next string
		switch {
		case !taken && p.install:
			next = p.withTable(edited, name)
		case !taken:
			continue
		case len(entry.Args) == 0 || entry.Args[0] != p.ownPath(launcher):
			p.noteTakenServer(name)
			continue
		case p.install:
			continue
		default:
			next = withoutTable(edited, name)
		}
		before, _, _ := apartFrom(edited, name)
		if after, has, ok := apartFrom(next, name); !ok || has != p.install || !reflect.DeepEqual(before, after) {
			return "", fmt.Errorf("%s: mcp_servers is written in a form that cannot be edited safely: "+
				"give each server a table of its own, as [mcp_servers.NAME]", p.path(codexConfig))
		}
		edited = next
	}
	return edited, nil
}

// apartFrom returns all that a file sets but one server, and whether it has that.
func apartFrom(config, name string) (rest map[string]any, has, ok bool) {
	rest = map[string]any{}
	ok = toml.Unmarshal([]byte(config), &rest) == nil
	others, _ := rest["mcp_servers"].(map[string]any)
	_, has = others[name]
	if delete(others, name); len(others) == 0 {
		delete(rest, "mcp_servers")
	}
	return rest, has, ok
}

func (p *plan) withTable(config, name string) string {
	entry := p.server(name)
	table := fmt.Sprintf("[mcp_servers.%s]\ncommand = %s\nargs = %s\nenv_vars = %s\n",
		name, quoted(entry.Command), listOf(entry.Args), listOf(serverVariables[:]))
	if config != "" {
		table = "\n" + table
	}
	if strings.Contains(config, "\r\n") {
		table = strings.ReplaceAll(table, "\n", "\r\n")
	}
	return config + table
}

// withoutTable drops a server's table and those inside it, each with the line
// end that withTable put before it. Comments stay.
func withoutTable(config, name string) string {
	kept, inside := "", false
	for line := range strings.Lines(config) {
		bare := strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "").Replace(strings.TrimSpace(line))
		if strings.HasPrefix(bare, "[") {
			rest, isOurs := strings.CutPrefix(bare, "[mcp_servers."+name)
			inside = isOurs && (strings.HasPrefix(rest, "]") || strings.HasPrefix(rest, "."))
			if shorter := strings.TrimSuffix(strings.TrimSuffix(kept, "\n"), "\r"); inside && endsLine(shorter) {
				kept = shorter
			}
		}
		if !inside || bare == "" || strings.HasPrefix(bare, "#") {
			kept += line
		}
	}
	return kept
}

func endsLine(s string) bool { return s == "" || strings.HasSuffix(s, "\n") }
