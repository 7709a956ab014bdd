package permissions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"lua-agent-builder/lib/project"
)

// File is the settings file of a project that takes the rules.
const File = ".claude/settings.json"

// Folder returns the folder whose settings count for work in dir: dir itself if
// Claude Code has settings there, and otherwise the root of the project.
func Folder(dir string) string {
	if _, err := os.Lstat(filepath.Join(dir, filepath.Dir(File))); err == nil {
		return dir
	}
	return project.Root(dir)
}

// Missing returns the rules of the template that the project in dir lacks.
func Missing(dir string) (Rules, error) {
	s, err := readSettings(filepath.Join(dir, File))
	if err != nil {
		return Rules{}, err
	}
	return s.missing(), nil
}

func (s settings) missing() Rules {
	missing, present := Template(), s.rules()
	for i, l := range missing.lists() {
		has := *present.lists()[i].rules
		*l.rules = slices.DeleteFunc(*l.rules, func(rule string) bool { return slices.Contains(has, rule) })
	}
	return missing
}

// Merge adds the missing rules to the project in dir, and returns them. It
// removes nothing, and with nothing to add it does not touch the file.
func Merge(dir string) (Rules, error) {
	s, err := readSettings(filepath.Join(dir, File))
	if err != nil {
		return Rules{}, err
	}
	missing := s.missing()
	if missing.Len() == 0 {
		return missing, nil
	}
	path, err := target(dir)
	if err != nil {
		return Rules{}, err
	}
	_, err = os.Stat(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := atomic.WriteFile(path, strings.NewReader(s.bom+s.with(missing).text)); err != nil {
		return Rules{}, err
	}
	if isNew {
		return missing, os.Chmod(path, 0o644) // it is meant to be committed, and starts out private
	}
	return missing, nil
}

// target makes the settings' folder, and returns the file's path without links.
// A project is other people's files, so a link that leads out of it is refused.
func target(dir string) (string, error) {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, File)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	existing, rest := path, ""
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		existing, rest = filepath.Split(path)
	}
	resolved, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return "", fmt.Errorf("cannot tell where %s leads: %w", path, err)
	}
	resolved = filepath.Join(resolved, rest)
	inside, err := filepath.Rel(root, resolved)
	if err != nil || !filepath.IsLocal(inside) || slices.Contains(strings.Split(filepath.ToSlash(inside), "/"), ".git") {
		return "", fmt.Errorf("%s leads to %s, which is not one of the project's files: "+
			"replace the link with a file, or add the rules there yourself", path, resolved)
	}
	return resolved, nil
}
