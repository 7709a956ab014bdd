package luaexec

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/secret"
)

// ErrSecretAttached reports a message that would send a credential to the agent.
var ErrSecretAttached = errors.New("a credential must not be attached to a chat")

func (r Runner) checkAttachments(message string) error {
	env := r.Environ
	for _, path := range luacli.Attachments(message) {
		if rest, ok := strings.CutPrefix(path, "~/"); ok { // lua-cli does not expand it, but the intent is plain
			path = filepath.Join(env.Home(), rest)
		}
		if what := r.secretAt(path, env); what != "" {
			return fmt.Errorf("%w: @%s is %s, so nothing was sent. Remove it from the message", ErrSecretAttached, path, what)
		}
	}
	return nil
}

func (r Runner) secretAt(path string, env host.Env) string {
	// Node.js removes each .. before it follows links, and starts from the real folder.
	if !filepath.IsAbs(path) {
		dir, _ := filepath.EvalSymlinks(r.Dir) // without the folder, nothing runs
		path = filepath.Join(dir, path)
	}
	path = filepath.Clean(path)
	if kind := secret.KindOf(path, r.Dir, env); kind != secret.None {
		return kind.String()
	}
	if target, _ := filepath.EvalSymlinks(path); strings.HasPrefix(target, "/proc/") {
		return "a view into a running process"
	}
	return ""
}
