package luaexec

import (
	"os"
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

// linkAttachments puts the project's attached files into its copy. One outside the project resolves there as it is.
func (r Runner) linkAttachments(paths []string, copied string) error {
	dir, err := host.Resolve(r.Dir)
	if err != nil {
		return err
	}
	for _, path := range paths {
		from, to := filepath.Join(dir, path), filepath.Join(copied, path)
		info, err := os.Stat(from)
		if err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(path) {
			continue
		}
		if isEnvFile(filepath.Base(path)) || r.secretAt(path) != "" {
			continue
		}
		if err := host.MakeDir(filepath.Dir(to), host.Private); err != nil {
			return err
		}
		if err := os.Symlink(from, to); err != nil && !os.IsExist(err) {
			return err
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
