package recipes

import (
	"slices"
	"strconv"
	"strings"
)

// Task tells the host of the commands that "task NAMES" may run. A hook links
// no YAML reader, so a Taskfile is read by its indentation, and each step is a guess.
func Task(host Host, path string, names []string) {
	file, text, ok := host.Read(path)
	if !ok {
		return
	}
	host.Spend(len(text))
	tasks := taskBodies(file, text)
	if names = slices.Clone(names); len(names) == 0 {
		names = []string{"default"}
	}
	for ; len(names) > 0; names = names[1:] {
		body := tasks[names[0]]
		delete(tasks, names[0])
		for _, l := range body {
			code, others := taskLine(l.text)
			if names = append(names, others...); code != "" {
				host.Run(Step{Code: code, Route: []string{"task " + names[0], l.place}, Guessed: true})
			}
		}
	}
}

// taskBodies returns the lines of each entry under "tasks:".
func taskBodies(file, text string) map[string][]line {
	bodies := map[string][]line{}
	inTasks, level, name := false, 0, ""
	for i, written := range strings.Split(text, "\n") {
		content := strings.TrimSpace(written)
		indent := len(written) - len(strings.TrimLeft(written, " "))
		switch {
		case content == "" || content[0] == '#':
			continue
		case indent == 0:
			inTasks, level = strings.HasPrefix(content, "tasks:"), 0
			continue
		case !inTasks:
			continue
		case level == 0 || indent == level:
			name, content, _ = strings.Cut(content+" ", ": ")
			level, name = indent, unquoted(name)
		}
		bodies[name] = append(bodies[name], line{content, file + ":" + strconv.Itoa(i+1)})
	}
	return bodies
}

// taskLine returns the shell text in a line of a task, and the tasks that it may name.
func taskLine(text string) (code string, tasks []string) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "- "))
	if key, value, ok := strings.Cut(text+" ", ": "); ok && !strings.Contains(key, " ") {
		if !slices.Contains([]string{"cmd", "cmds", "sh", "defer", "task", "deps"}, key) {
			return "", nil
		}
		text = strings.TrimSpace(value)
	}
	items := []string{text}
	if list, ok := strings.CutPrefix(text, "["); ok {
		items = strings.Split(strings.TrimSuffix(list, "]"), ",")
	}
	for i, item := range items {
		items[i] = unquoted(strings.TrimSpace(item))
	}
	pieces := strings.Split(strings.Join(items, "\n"), "{{")
	for i, piece := range pieces[1:] {
		_, rest, _ := strings.Cut(piece, "}}")
		pieces[i+1] = Unknown + rest
	}
	return strings.TrimLeft(strings.Join(pieces, ""), "|>-"), items
}

func unquoted(s string) string {
	if len(s) > 1 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1]
	}
	return s
}
