package setup

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/release"
)

// An extension is Gemini's manifest.
type extension struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	Servers     map[string]server `json:"mcpServers"`
}

func (p *plan) gemini() error {
	manifest := extension{
		Name: release.Name, Version: release.Version, Servers: map[string]server{},
		Description: "The production gate, the credential guards and the tools of " + release.Name + ".",
	}
	for _, name := range servers {
		entry := p.server(name)
		entry.Env = map[string]string{"LUA_API_KEY": "${LUA_API_KEY:-}"}
		manifest.Servers[name] = entry
	}
	p.own(p.ownName("hooks/hooks.json"), Hooks(host.Gemini, p.script()))
	p.own(p.ownName("gemini-extension.json"), indented(manifest))
	return nil
}

func (p *plan) geminiObstacle() string {
	isOurs := func(entry gjson.Result) bool { return strings.Contains(entry.Str, release.Name) }
	for _, path := range p.settingsFiles("settings.json", ".gemini") {
		switch {
		case setting(path, "hooksConfig", "enabled").Type == gjson.False:
			return "Gemini CLI runs no hook, because " + path + " sets hooksConfig.enabled to false. Take that out."
		case slices.ContainsFunc(setting(path, "hooksConfig", "disabled").Array(), isOurs):
			return "Gemini CLI skips a hook of ours, because " + path + " lists it in hooksConfig.disabled. " +
				"Take it out."
		case len(setting(path, "security", "allowedExtensions").Array()) > 0:
			return "Gemini CLI does not load the guards, because " + path + " sets security.allowedExtensions. " +
				"Take that out."
		}
	}
	overrides := setting(p.path("extensions/extension-enablement.json"), release.Name, "overrides").Array()
	isOff := func(override gjson.Result) bool { return strings.HasPrefix(override.Str, "!") }
	if slices.ContainsFunc(overrides, isOff) {
		return "Gemini CLI has the guards disabled in some folders. " +
			"Run `gemini extensions enable " + release.Name + "`."
	}
	return ""
}
