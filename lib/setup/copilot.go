package setup

import (
	"encoding/json"
	"slices"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/release"
)

func (p *plan) copilot() error {
	p.own("hooks/"+release.Name+".json", Hooks(host.Copilot, p.script()))
	return p.shareJSON("mcp-config.json", func(d *document) error {
		const key = "mcpServers"
		if p.install {
			if err := d.need("{}", key); err != nil {
				return err
			}
		}
		for _, name := range servers {
			switch entry := d.At(key, name); {
			case !entry.Exists() && p.install:
				ours := p.server(name)
				ours.Type, ours.Tools = "local", []string{"*"}
				d.Text = d.Add(d.At(key), name, json.RawMessage(indented(ours)))
			case !entry.Exists():
			case entry.Get("args.0").Str != p.ownPath(launcher):
				p.noteTakenServer(name)
			case !p.install:
				d.Text = d.Remove(d.At(key), entry)
			}
		}
		d.release(key)
		return nil
	})
}

func (p *plan) copilotObstacle() string {
	const inProject = ".github/copilot"
	paths := slices.Concat(p.settingsFiles("settings.json", inProject),
		p.settingsFiles("settings.local.json", inProject)[1:], []string{p.path("config.json")})
	for _, path := range paths {
		if setting(path, "disableAllHooks").Bool() {
			return "Copilot CLI runs no hook, because " + path + " sets disableAllHooks. Take that out."
		}
	}
	return ""
}
