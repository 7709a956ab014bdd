// Package nearby finds the Lua projects around a folder. It reads none of their
// files, so the programs that run on every shell call can link it.
package nearby

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ConfigFile is the file that makes a folder a project.
const ConfigFile = "lua.skill.yaml"

// The search below a folder goes level by level, so a huge tree is searched less deeply.
const (
	maxDepth  = 3
	maxListed = 128
	maxTried  = 2000
)

// notSearched are the folders of dependencies and of build output.
var notSearched = [...]string{"node_modules", "vendor", "dist", "build", "target"}

// Projects returns the nearest project at or above dir, or else those a few levels below it.
func Projects(dir string) []string {
	if !filepath.IsAbs(dir) {
		return nil
	}
	for at := dir; ; at = filepath.Dir(at) {
		if isProject(at) {
			return []string{at}
		}
		if filepath.Dir(at) == at {
			return below(dir)
		}
	}
}

func below(dir string) (projects []string) {
	type folder struct {
		path  string
		depth int
	}
	queue := []folder{{dir, 0}}
	for i := 0; i < min(len(queue), maxListed) && queue[i].depth < maxDepth; i++ {
		entries, _ := os.ReadDir(queue[i].path) // what cannot be listed holds nothing to guard
		for _, entry := range entries {
			name := entry.Name()
			if entry.Type().IsRegular() || !IsSearched(name) {
				continue
			}
			switch path := filepath.Join(queue[i].path, name); {
			case len(queue) > maxTried:
				return projects
			case isProject(path):
				projects = append(projects, path)
			case entry.IsDir(): // a link may lead to a project, but is not searched
				queue = append(queue, folder{path, queue[i].depth + 1})
			}
		}
	}
	return projects
}

// IsSearched reports whether a folder of this name is the user's own work.
func IsSearched(name string) bool {
	return !strings.HasPrefix(name, ".") && !slices.Contains(notSearched[:], name)
}

func isProject(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ConfigFile))
	return err == nil
}
