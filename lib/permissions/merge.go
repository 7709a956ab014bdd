package permissions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
)

// File is the settings file of a project that takes the rules.
const File = ".claude/settings.json"

// Folder returns the folder whose settings count for work in dir. That is the
// nearest in its repository that has all the rules, so one merge at the root serves
// each agent. Otherwise it is dir if Claude Code has settings there, or the project's root.
func Folder(dir string) string {
	for at, top := dir, host.Repository(dir); top != ""; at = filepath.Dir(at) {
		if missing, err := Missing(at); err == nil && missing.Len() == 0 {
			return at
		}
		if at == top {
			break
		}
	}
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
	return missing, host.WriteFile(path, []byte(s.with(missing)), host.Shared)
}

// target returns the settings' path without links. A project is other people's
// files, so a link that leads out of it is refused.
func target(dir string) (string, error) {
	root, err := host.Resolve(dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, File)
	resolved, err := host.Resolve(path)
	if err != nil {
		return "", err
	}
	inside, ok := host.Within(root, resolved)
	if !ok || slices.Contains(strings.Split(filepath.ToSlash(inside), "/"), ".git") {
		return "", fault.New(fault.BadFile, "%s leads to %s, which is not one of the project's files", path, resolved).
			Try("Replace the link with a file, or add the rules there yourself.")
	}
	return resolved, nil
}
