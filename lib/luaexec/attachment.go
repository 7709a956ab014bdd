package luaexec

import (
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/secret"
)

func (r Runner) checkAttachments(message string) error {
	for _, path := range luacli.Attachments(message) {
		if rest, ok := strings.CutPrefix(path, "~/"); ok { // lua-cli does not expand it, but the intent is plain
			path = filepath.Join(r.Environ.Home(), rest)
		}
		if what := r.secretAt(path); what != "" {
			return fault.New(SecretAttached, "a credential must not be attached to a chat: @%s is %s, "+
				"so nothing was sent",
				path, what).Try("Remove it from the message.")
		}
	}
	return nil
}

func (r Runner) secretAt(path string) string {
	// Node.js removes each .. before it follows links, and starts from the real folder.
	if !filepath.IsAbs(path) {
		dir, _ := host.Resolve(r.Dir) // without the folder, nothing runs
		path = filepath.Join(dir, path)
	}
	path = filepath.Clean(path)
	if kind := secret.KindOf(path, r.Dir, r.Environ); kind != secret.None {
		return kind.String()
	}
	if target, _ := host.Resolve(path); strings.HasPrefix(target, "/proc/") {
		return "a view into a running process"
	}
	return ""
}
