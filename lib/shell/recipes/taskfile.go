package recipes

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell/document"
)

// TaskfileNames are the names that task looks for, in its order. The rules here are those of task 3.51.
var TaskfileNames = []string{
	"Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml",
	"Taskfile.dist.yml", "taskfile.dist.yml", "Taskfile.dist.yaml", "taskfile.dist.yaml",
}

// A taskfile is one file, as the includes that lead to it place it.
type taskfile struct {
	path, shown string
	// dir is where its tasks run.
	dir string
	// prefixes go before the names of its tasks: its namespace, and then those of its aliases.
	prefixes []string
	// variables are those that its includes give it, and its own, which task applies again.
	variables []*node
	excluded  []string
	outer     *taskfile
}

type task struct {
	*node
	file *taskfile
	// names are its full name, and then its aliases.
	names []string
}

// load adds a file's tasks, and those that it includes. As in task, the
// variables and environment of all files are merged, and the last one wins.
func (t *taskRun) load(file *taskfile, repeatsVariables bool) {
	for outer := file.outer; outer != nil; outer = outer.outer {
		if outer.path == file.path {
			return
		}
	}
	shown, root, ok := t.YAML(file.path)
	if file.shown = shown; !ok {
		return
	}
	t.variables = merged(t.variables, root.Get("vars").Entries())
	t.env = merged(t.env, root.Get("env").Entries())
	t.dotenv = t.dotenv || root.Get("dotenv") != nil
	if repeatsVariables {
		file.variables = slices.Concat(file.variables, root.Get("vars").Entries())
	}
	for _, entry := range root.Get("tasks").Entries() {
		if t.Spend(0); !slices.Contains(file.excluded, entry.Key) {
			t.tasks = append(t.tasks, file.task(entry))
		}
	}
	for _, include := range root.Get("includes").Entries() {
		t.include(file, include)
	}
}

// merged returns the entries of both, where a later one takes the place of an earlier one of its name.
func merged(entries, later []*node) []*node {
	entries = slices.Clone(entries)
	for _, entry := range later {
		if at := slices.IndexFunc(entries, func(old *node) bool { return old.Key == entry.Key }); at >= 0 {
			entries[at] = entry
		} else {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (f *taskfile) task(entry *node) *task {
	found := &task{node: entry, file: f}
	for _, prefix := range f.prefixes {
		for _, name := range append([]string{entry.Key}, entry.Get("aliases").Strings()...) {
			found.names = append(found.names, prefix+name)
		}
		if entry.Key == "default" && prefix != "" {
			found.names = append(found.names, strings.TrimSuffix(prefix, ":"))
		}
	}
	return found
}

func (t *taskRun) include(from *taskfile, include *node) {
	variables := t.special(from)
	for _, v := range t.variables {
		if v.Kind == document.Scalar {
			variables[v.Key] = scalar(t.render(v.Text, variables))
		}
	}
	here := filepath.Dir(from.path)
	written := t.render(cmp.Or(include.Get("taskfile"), include).Text, variables)
	if rest, ok := strings.CutPrefix(written, "~/"); ok {
		written = "$HOME/" + rest
	}
	path := under(here, expandShell(t, written))
	paths := []string{path}
	if strings.Contains(path, Unknown) && !strings.HasPrefix(path, Unknown) {
		paths = t.Glob(strings.ReplaceAll(path, Unknown, "*"))
	}
	for _, path := range paths {
		for _, name := range TaskfileNames {
			if t.Exists(filepath.Join(path, name)) {
				path = filepath.Join(path, name)
				break
			}
		}
		file := &taskfile{
			path: path, dir: from.dir, prefixes: from.prefixes, outer: from,
			excluded:  include.Get("excludes").Strings(),
			variables: slices.Concat(from.variables, include.Get("vars").Entries()),
		}
		if include.Is(document.Map) {
			file.dir = under(here, t.render(include.Get("dir").String(), variables))
		}
		if include.Get("flatten").String() != "true" {
			file.prefixes = nil
			for _, outer := range from.prefixes {
				for _, name := range append([]string{include.Key}, include.Get("aliases").Strings()...) {
					t.Spend(len(outer))
					file.prefixes = append(file.prefixes, outer+name+":")
				}
			}
		}
		t.load(file, include.Is(document.Map))
	}
}

// matches returns what the stars of a task's name stand for in a goal.
func matches(name, goal string) (parts []string, ok bool) {
	pieces := strings.Split(name, "*")
	if goal, ok = strings.CutPrefix(goal, pieces[0]); !ok || len(pieces) == 1 {
		return nil, false
	}
	if goal, ok = strings.CutSuffix(goal, pieces[len(pieces)-1]); !ok {
		return nil, false
	}
	for _, piece := range slices.Backward(pieces[1 : len(pieces)-1]) { // the first star takes the most
		at := strings.LastIndex(goal, piece)
		if at < 0 {
			return nil, false
		}
		goal, parts = goal[:at], append(parts, goal[at+len(piece):])
	}
	parts = append(parts, goal)
	slices.Reverse(parts)
	return parts, true
}
