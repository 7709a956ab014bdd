package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/text"
)

// The search runs at the start of every session outside a project, so it is bounded.
const (
	maxDepth   = 3
	maxFolders = 200
	maxEntries = 500 // of one folder
)

// below lists the projects in the folders under dir, as sorted paths relative to
// it. It does not look inside a project, a hidden folder or installed packages.
func below(dir string) []string {
	var found []string
	queue := subfolders(dir, ".")
	for i := 0; i < min(len(queue), maxFolders); i++ {
		if _, err := os.Stat(filepath.Join(dir, queue[i], ConfigFile)); err == nil {
			found = append(found, queue[i])
		} else if len(queue) < maxFolders && strings.Count(queue[i], "/") < maxDepth-1 {
			queue = append(queue, subfolders(dir, queue[i])...)
		}
	}
	slices.Sort(found)
	return found
}

func subfolders(dir, folder string) (paths []string) {
	file, err := os.Open(filepath.Join(dir, folder))
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(maxEntries) // what cannot be listed holds no project that could be used
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && name[0] != '.' && name != "node_modules" && name != "vendor" {
			paths = append(paths, path.Join(folder, name))
		}
	}
	slices.Sort(paths)
	return paths
}

// Choices names the projects under dir, and says how to work on one. It is "" if there are none.
func Choices(dir string) string {
	const shown = 20
	found := below(dir)
	if len(found) == 0 {
		return ""
	}
	var names []string
	for _, folder := range found[:min(len(found), shown)] {
		names = append(names, strconv.Quote(folder))
	}
	if more := len(found) - shown; more > 0 {
		names = append(names, strconv.Itoa(more)+" more")
	}
	return "This folder holds " + text.Count(len(found), "Lua project") + ": " + strings.Join(names, ", ") +
		". Work on one with `lua-builder -C DIR …` and `cd DIR && lua …`."
}
