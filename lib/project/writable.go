package project

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
)

// ErrNotWritable reports a path that lua-builder must not write.
var ErrNotWritable = errors.New("lua-builder writes only inside the project, and never in .claude or .git")

// Writable checks that path, which may be relative to root and need not exist
// yet, lies inside root and in no .claude or .git folder once links are
// followed. lua-builder runs unprompted, so it must not reach the files that
// decide what else does. Write to the path that is returned: it has no links.
func Writable(root, path string) (string, error) {
	realRoot, err := host.Resolve(root)
	if err != nil {
		return "", err
	}
	target, err := host.Resolve(filepath.Clean(host.Under(realRoot, path)))
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(target); errors.Is(err, syscall.ENOTDIR) {
		return "", err
	}
	inside, ok := host.Within(realRoot, target)
	if !ok {
		return "", fault.New(NotWritable, "%s is outside %s: %w", path, root, ErrNotWritable)
	}
	if name, ok := reserved(realRoot, target, inside); ok {
		return "", fault.New(NotWritable, "%s is in %s: %w", path, name, ErrNotWritable)
	}
	return target, nil
}

// reserved names the guarded folder that holds target, whose path below root is inside.
func reserved(root, target, inside string) (string, bool) {
	for _, name := range [...]string{".claude", ".git"} {
		for element := range strings.SplitSeq(inside, string(filepath.Separator)) {
			// macOS and Windows ignore case, and Windows a trailing dot or space.
			if strings.EqualFold(strings.TrimRight(element, ". "), name) {
				return name, true
			}
		}
		// The folder may itself be a link to one with an innocent name.
		if folder, err := host.Resolve(filepath.Join(root, name)); err == nil {
			if _, ok := host.Within(folder, target); ok {
				return name, true
			}
		}
	}
	return "", false
}
