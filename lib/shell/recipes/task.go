package recipes

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/shell/document"
)

// A TaskCall is one run of task.
type TaskCall struct {
	// Dir is where it is called, and Root where the tasks of File run.
	Dir, Root, File string
	// Args are its goals and NAME=VALUE arguments. Extra is the shell text for what follows "--".
	Args  []string
	Extra string
	// DryRun is set when it runs no more than the commands that give variables their values.
	DryRun bool
}

// A taskRun is one reading of a Taskfile.
type taskRun struct {
	*reading
	call           TaskCall
	tasks          []*task
	variables, env []*node
	dotenv         bool
	done           map[string]bool
	depth          int
}

// Task tells the host of every command that task may run.
func Task(host Host, call TaskCall) {
	eachReading(host, func(r *reading) {
		t := taskRun{reading: r, call: call, done: map[string]bool{}}
		t.load(&taskfile{path: call.File, dir: call.Root, prefixes: []string{""}}, false)
		var goals []string
		for _, arg := range call.Args {
			if name, value, assigns := strings.Cut(arg, "="); assigns {
				t.variables = merged(t.variables, []*node{{Key: name, Text: value}})
			} else {
				goals = append(goals, arg)
			}
		}
		if goals == nil {
			goals = []string{"default"}
		}
		for _, goal := range goals {
			t.goal(goal, nil, Step{Route: []string{"task " + goal}})
		}
	})
}

// goal follows the task of a name, with the variables that its caller gives it.
func (t *taskRun) goal(name string, given []*node, step Step) {
	found := false
	for _, task := range t.tasks {
		if slices.Contains(task.names, name) {
			found = true
			t.run(task, given, step)
		}
	}
	t.Spend(len(t.tasks))
	for _, task := range t.tasks {
		for _, pattern := range task.names {
			if parts, ok := matches(pattern, name); ok && !found {
				match := listOf(parts)
				match.Key, found = "MATCH", !strings.Contains(name, Unknown)
				t.run(task, append(slices.Clip(given), match), step)
			}
		}
	}
	open := strings.Contains(name, Unknown)
	if found || !open && !t.MayGuess(t.call.File) {
		return
	}
	for _, task := range t.tasks {
		if !open || slices.ContainsFunc(task.names, func(known string) bool { return mayBe(name, known) }) {
			t.run(task, given, Step{Route: []string{"task " + task.names[0]}, Guessed: true})
		}
	}
}

// special returns the variables that task itself sets.
func (t *taskRun) special(file *taskfile) map[string]*node {
	return map[string]*node{
		"CLI_ARGS": scalar(t.call.Extra), "ROOT_DIR": scalar(t.call.Root), "ROOT_TASKFILE": scalar(t.call.File),
		"TASKFILE": scalar(file.path), "TASKFILE_DIR": scalar(filepath.Dir(file.path)), "TASK_DIR": scalar(file.dir),
		"USER_WORKING_DIR": scalar(t.call.Dir), "TASK_EXE": scalar("task"),
	}
}

// A taskScope is a task that is being run.
type taskScope struct {
	*taskRun
	*task
	values map[string]*node
	step   Step
}

func (t *taskRun) run(task *task, given []*node, step Step) {
	key := []string{task.file.path, task.names[0], strconv.FormatBool(step.Guessed)}
	for _, v := range given {
		key = append(append(key, v.Key), v.Strings()...)
	}
	if t.done[strings.Join(key, "\x01")] || t.depth > maxNesting {
		return
	}
	t.done[strings.Join(key, "\x01")] = true
	t.depth++
	defer func() { t.depth-- }()

	s := taskScope{taskRun: t, task: task, values: t.special(task.file), step: step}
	s.values["TASK"], s.step.Dir = scalar(task.names[0]), task.file.dir
	s.define(slices.Concat(t.env, t.variables, task.file.variables, given))
	s.step.Dir = under(task.file.dir, t.render(task.Get("dir").String(), s.values))
	s.define(task.Get("vars").Entries())
	s.step.Dir = under(task.file.dir, t.render(task.Get("dir").String(), s.values)) // it may use the task's own
	s.values["TASK_DIR"], s.step.Env = scalar(s.step.Dir), s.environment()

	for _, dependency := range task.Get("deps").List() {
		s.each(dependency, func() { s.callTask(dependency) })
	}
	for _, check := range slices.Concat(task.Get("if").List(), task.Get("preconditions").List(),
		task.Get("status").List()) {
		s.command(cmp.Or(check.Get("sh"), check))
	}
	commands := slices.Concat(task.Get("cmds").List(), task.Get("cmd").List())
	if !task.Is(document.Map) {
		commands = task.List()
	}
	for _, command := range commands {
		s.each(command, func() {
			if condition := command.Get("if"); condition != nil {
				s.command(condition)
			}
			if command := cmp.Or(command.Get("defer"), command); command.Get("task") != nil {
				s.callTask(command)
			} else if !t.call.DryRun {
				s.command(cmp.Or(command.Get("cmd"), command))
			}
		})
	}
}

func (s taskScope) define(variables []*node) {
	for _, v := range variables {
		s.values[v.Key] = s.resolve(v)
	}
}

// resolve returns a variable's value: its text, what its command prints, or what it refers to.
func (s taskScope) resolve(v *node) *node {
	s.Spend(0)
	switch {
	case v.Get("sh") != nil:
		return scalar(s.Output(s.stepOf(v.Get("sh"))))
	case v.Get("ref") != nil:
		t := template{reading: s.reading, variables: s.values}
		return t.evaluate(v.Get("ref").Text)
	}
	return s.rendered(cmp.Or(v.Get("map"), v))
}

func (s taskScope) rendered(v *node) *node {
	value := &node{Kind: v.Kind, Key: v.Key, Text: s.render(v.Text, s.values)}
	for _, item := range v.Items {
		value.Items = append(value.Items, s.rendered(item))
	}
	return value
}

func (s taskScope) environment() map[string]string {
	env := map[string]string{}
	if s.dotenv || s.Get("dotenv") != nil {
		env["*"] = Unknown
	}
	for _, v := range merged(s.env, s.Get("env").Entries()) {
		if _, inherited := s.Getenv(v.Key); !inherited {
			env[v.Key] = s.resolve(v).Text
		}
	}
	if s.Get("dotenv") != nil { // its files may replace the Taskfile's own
		for _, v := range s.env {
			if s.Get("env", v.Key) == nil {
				env[v.Key] = Unknown
			}
		}
	}
	return env
}

func (s taskScope) stepOf(code *node) Step {
	step := s.step
	step.Code = s.render(code.Text, s.values)
	step.Route = []string{step.Route[0], s.file.shown + ":" + strconv.Itoa(code.Line)}
	return step
}

func (s taskScope) command(code *node) {
	if code.Text != "" {
		s.runMadeFrom(s.stepOf(code))
	}
}

func (s taskScope) callTask(call *node) {
	name, fromRoot := strings.CutPrefix(s.render(cmp.Or(call.Get("task"), call).Text, s.values), ":")
	if !fromRoot {
		name = s.file.prefixes[0] + name
	}
	var given []*node
	for _, v := range call.Get("vars").Entries() {
		value := *s.resolve(v)
		if value.Key = v.Key; value.Kind == document.Map {
			value = node{Kind: document.Map, Key: v.Key,
				Items: []*node{{Kind: document.Map, Key: "map", Items: value.Items}}}
		}
		given = append(given, &value)
	}
	s.goal(name, given, Step{Route: s.step.Route[:1], Guessed: s.step.Guessed})
}

// each follows a command or a dependency once for each item of its "for".
func (s taskScope) each(entry *node, follow func()) {
	loop := entry.Get("for")
	if loop == nil {
		follow()
		return
	}
	items := []*node{scalar(Unknown)}
	if value := s.values[loop.Get("var").String()]; loop.Is(document.List) {
		items = s.rendered(loop).Items
	} else if loop.Get("matrix") != nil {
		items = s.combinations(loop.Get("matrix").Entries())
	} else if separator := loop.Get("split").String(); value.Is(document.Scalar) && separator != "" {
		items = listOf(strings.Split(value.Text, separator)).Items
	} else if value.Is(document.Scalar) {
		items = listOf(strings.Fields(value.Text)).Items
	} else if value != nil {
		items = value.Items
	}
	before := maps.Clone(s.values)
	for _, item := range items {
		s.Spend(0)
		s.values[cmp.Or(loop.Get("as").String(), "ITEM")], s.values["KEY"] = item, scalar(item.Key)
		follow()
	}
	clear(s.values)
	maps.Copy(s.values, before)
}

func (s taskScope) combinations(rows []*node) []*node {
	all := []*node{{Kind: document.Map}}
	for _, row := range rows {
		var longer []*node
		for _, combination := range all {
			for _, item := range s.resolve(row).List() {
				s.Spend(0)
				entry := &node{Key: row.Key, Text: item.Text}
				longer = append(longer, &node{Kind: document.Map, Items: append(slices.Clip(combination.Items), entry)})
			}
		}
		all = longer
	}
	return all
}
