package helper

import (
	"path/filepath"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/toolcall"
)

// Access allows a read of the plugin's own knowledge pages and manual. They lie
// outside the project, where the client would ask, and no permission rule can
// name a folder that moves with each update.
func (Set) Access(j *policy.Judgement, access toolcall.FileAccess) {
	if access.Kind != toolcall.Read || j.Command != "" || len(j.Files) != 1 || !filepath.IsAbs(j.PluginDir) {
		return
	}
	path, errPath := host.Resolve(host.Under(j.Dir, access.Path))
	plugin, errPlugin := host.Resolve(j.PluginDir)
	for _, folder := range [...]string{"skills", "docs"} {
		if _, inside := host.Within(filepath.Join(plugin, folder), path); inside && errPath == nil && errPlugin == nil {
			j.Add(nil, Allowed.On(folder, "is this plugin's own documentation"))
		}
	}
}
