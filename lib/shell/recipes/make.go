package recipes

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A MakeCall is one run of make.
type MakeCall struct {
	Dir          string
	Files, Goals []string
	// Overrides are its NAME=VALUE arguments.
	Overrides []string
	DryRun    bool
	// Always is set when it makes every target, however new.
	Always bool
}

// Make tells the host of every command that make may run.
func Make(host Host, call MakeCall) {
	files := map[string][]line{}
	eachReading(host, func(r *reading) {
		m := makefile{
			host: r, call: call, files: files,
			variables: map[string]*definition{}, rules: map[string][]*rule{}, local: map[string][]string{},
		}
		m.run()
	})
}

func (m *makefile) run() {
	for name, value := range map[string]string{
		"MAKE": "make", "CURDIR": m.call.Dir, "PWD": m.call.Dir, "MAKECMDGOALS": strings.Join(m.call.Goals, " "),
		"MAKEFILE_LIST": strings.Join(m.call.Files, " "), "MAKEFLAGS": "", "RM": "rm -f",
	} {
		m.variables[name] = &definition{text: value, expanded: true}
	}
	for _, override := range m.call.Overrides {
		m.assign(override, true)
	}
	for _, file := range m.call.Files {
		m.read(file)
	}
	goals := m.call.Goals
	if len(goals) == 0 {
		goals = m.defaultGoal()
	}
	done := map[string]bool{}
	for _, goal := range goals {
		if strings.Contains(goal, Unknown) || m.isMissing(goal) && m.host.MayGuess("make "+m.call.Dir) {
			guessed := map[string]bool{}
			for _, target := range m.targets {
				if !isSpecial(target) && (!strings.Contains(goal, Unknown) || mayBe(goal, target)) {
					m.build(target, Step{Route: []string{"make " + target}, Guessed: true}, guessed)
				}
			}
		}
		m.build(goal, Step{Route: []string{"make " + goal}}, done)
	}
}

// isMissing reports whether a goal has no rule here, and is no file that make's own rules could build.
func (m *makefile) isMissing(goal string) bool {
	rules, _ := m.rulesFor(goal)
	return rules == nil && path.Ext(goal) == "" && !m.host.Exists(goal) && m.host.Glob(goal+".[cs]*") == nil
}

func isSpecial(target string) bool {
	return strings.HasPrefix(target, ".") && !strings.Contains(target, "/")
}

func (m *makefile) defaultGoal() []string {
	if m.variables[".DEFAULT_GOAL"] != nil {
		return strings.Fields(m.value(".DEFAULT_GOAL"))
	}
	for _, target := range m.targets {
		if !isSpecial(target) {
			return []string{target}
		}
	}
	return nil
}

// build follows a target's prerequisites, and then its recipes.
func (m *makefile) build(target string, step Step, done map[string]bool) {
	if done[target] || m.depth > maxNesting/2 && m.rules[target] == nil {
		return
	}
	done[target] = true
	m.host.Spend(len(target))
	m.depth++
	defer func() { m.depth-- }()
	if assignments := m.local[target]; assignments != nil {
		outer := m.variables
		m.variables = maps.Clone(outer)
		defer func() { m.variables = outer }()
		for _, assignment := range assignments {
			m.assign(assignment, false)
		}
	}

	rules, middle := m.rulesFor(target)
	var prerequisites []string
	for _, r := range rules {
		for _, prerequisite := range r.prerequisites {
			prerequisites = append(prerequisites, strings.Replace(prerequisite, "%", middle, 1))
		}
	}
	for _, prerequisite := range prerequisites {
		m.build(prerequisite, step, done)
	}
	if m.host.IsUpToDate(target, prerequisites) && !m.isForced(target, prerequisites) {
		return
	}
	all := strings.Join(prerequisites, " ")
	first, _ := firstWord(all)
	depth := m.depth
	m.depth = 0
	for _, r := range rules {
		m.runRecipe(r.recipe, step, map[string]string{"@": target, "<": first, "^": all, "?": all, "+": all,
			"*": middle})
	}
	m.depth = depth
}

// isForced reports whether make may run a target's recipe though its file is new.
func (m *makefile) isForced(target string, prerequisites []string) bool {
	lists := func(r *rule) bool { return slices.Contains(r.prerequisites, target) }
	return m.call.Always || slices.ContainsFunc(m.rules[".PHONY"], lists) ||
		slices.ContainsFunc(prerequisites, func(name string) bool { return m.rules[name] != nil })
}

// rulesFor returns a target's rules and its stem. A pattern rule applies only
// where no explicit rule has a recipe.
func (m *makefile) rulesFor(target string) (rules []*rule, middle string) {
	rules = m.rules[target]
	for _, r := range rules {
		if r.recipe != nil {
			middle, _ = stem(r.stemOf, target)
			return rules, middle
		}
	}
	var best *rule
	for _, r := range m.patterns {
		for _, pattern := range r.targets {
			if s, ok := stem(pattern, target); ok && r.recipe != nil && (best == nil || len(s) < len(middle)) {
				best, middle = r, s
			}
		}
	}
	if best != nil {
		return append(slices.Clip(rules), best), middle
	}
	if rules == nil {
		return m.rules[".DEFAULT"], ""
	}
	return rules, ""
}

func (m *makefile) runRecipe(recipe []line, step Step, automatic map[string]string) {
	goal := step.Route[0]
	if len(recipe) > 0 {
		m.where = []string{goal, recipe[0].place}
		step.Env = m.environment()
	}
	var script []string
	for _, l := range recipe {
		step.Route = []string{goal, l.place}
		m.where = step.Route
		// A variable may hold several lines, and each is a command of its own.
		for _, command := range logicalLines("", m.with(automatic, l.text)) {
			step.Code = strings.TrimLeft(command.text, "@-+ \t")
			forced := strings.Contains(command.text[:len(command.text)-len(step.Code)], "+") ||
				strings.Contains(l.text, "$(MAKE)") || strings.Contains(l.text, "${MAKE}")
			switch {
			case m.call.DryRun && !forced:
			case m.rules[".ONESHELL"] != nil:
				script = append(script, step.Code)
			default:
				m.host.Run(step)
			}
		}
	}
	if script != nil {
		step.Code, step.Route = strings.Join(script, "\n"), []string{goal, recipe[0].place}
		m.host.Run(step)
	}
}

func (m *makefile) environment() map[string]string {
	names := m.exports
	if slices.Contains(names, "*") || m.rules[".EXPORT_ALL_VARIABLES"] != nil {
		names = slices.Collect(maps.Keys(m.variables))
	}
	env := map[string]string{}
	for _, name := range names {
		if m.variables[name] != nil && name != "MAKEFLAGS" {
			env[name] = m.value(name)
		}
	}
	return env
}
