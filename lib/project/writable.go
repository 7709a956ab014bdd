package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrNotWritable reports a path that lua-builder must not write.
var ErrNotWritable = errors.New("lua-builder writes only inside the project, and never in .claude or .git")

// Writable checks that path, which may be relative to root and need not exist
// yet, lies inside root and in no .claude or .git folder once links are
// followed. lua-builder runs unprompted, so it must not reach the files that
// decide what else does. Write to the path that is returned: it has no links.
func Writable(root, path string) (string, error) {
	realRoot, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", err
	}
	target := path
	if !filepath.IsAbs(target) {
		target = filepath.Join(realRoot, target)
	}
	if target, err = resolve(filepath.Clean(target)); err != nil {
		return "", fmt.Errorf("cannot tell where %s leads: %w", path, err)
	}
	inside, err := filepath.Rel(realRoot, target)
	if err != nil || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("%s is outside %s: %w", path, root, ErrNotWritable)
	}
	if name, ok := reserved(realRoot, target, inside); ok {
		return "", fmt.Errorf("%s is in %s: %w", path, name, ErrNotWritable)
	}
	return target, nil
}

// resolve follows the links in as much of an absolute path as exists. A
// dangling link is an error, since writing through it would create its target.
func resolve(path string) (string, error) {
	parent := filepath.Dir(path)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return filepath.EvalSymlinks(path)
	}
	parent, err := resolve(parent)
	return filepath.Join(parent, filepath.Base(path)), err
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
		if folder, err := filepath.EvalSymlinks(filepath.Join(root, name)); err == nil {
			if below, err := filepath.Rel(folder, target); err == nil && filepath.IsLocal(below) {
				return name, true
			}
		}
	}
	return "", false
}
