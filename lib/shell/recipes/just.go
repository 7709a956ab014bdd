package recipes

import (
	"maps"
	"strings"
)

// A justfile holds the recipes and variables of just's own format.
type justfile struct {
	host      Host
	variables map[string]string
	recipes   map[string]*justRecipe
	first     string
	done      map[*justRecipe]bool
}

type justRecipe struct {
	parameters []string
	// dependencies holds, for each one, its name and arguments.
	dependencies [][]string
	body         []line
}

// Just tells the host of every command that "just ARGS" may run.
func Just(host Host, path string, args []string) {
	name, text, ok := host.Read(path)
	if !ok {
		return
	}
	j := justfile{host: host, variables: map[string]string{}, recipes: map[string]*justRecipe{}, done: map[*justRecipe]bool{}}
	j.parse(name, text)
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0], "=")
		j.variables[name] = value
	}
	if len(args) == 0 {
		args = []string{j.first}
	}
	for len(args) > 0 {
		args = j.run(args[0], args[1:], "just "+args[0])
	}
}

func (j *justfile) parse(name, text string) {
	j.host.Spend(len(text))
	var current *justRecipe
	aliases := map[string]string{}
	for _, l := range logicalLines(name, text) {
		trimmed := strings.TrimSpace(l.text)
		left, right, assigns := strings.Cut(trimmed, ":=")
		switch names := strings.Fields(left); {
		case trimmed == "" || l.text[0] == '#' || l.text[0] == '[':
		case l.text[0] == ' ' || l.text[0] == '\t':
			if current != nil {
				current.body = append(current.body, line{trimmed, l.place})
			}
		case assigns && len(names) == 2 && names[0] == "alias":
			aliases[names[1]] = strings.TrimSpace(right)
		case assigns && len(names) > 0:
			j.variables[names[len(names)-1]] = j.evaluate(withoutComment(right), j.variables)
		case strings.Contains(trimmed, ":"):
			current = j.header(withoutComment(trimmed))
		}
	}
	for alias, target := range aliases {
		j.recipes[alias] = j.recipes[target]
	}
}

func (j *justfile) header(text string) *justRecipe {
	colon := strings.LastIndexByte(text, ':')
	words := strings.Fields(strings.TrimPrefix(text[:max(colon, 0)], "@"))
	if len(words) == 0 {
		return nil
	}
	r := &justRecipe{parameters: words[1:]}
	for rest := strings.TrimSpace(text[colon+1:]); rest != ""; rest = strings.TrimSpace(rest) {
		var dependency string
		if inside, ok := strings.CutPrefix(rest, "("); ok {
			dependency, rest, _ = strings.Cut(inside, ")")
		} else {
			dependency, rest = firstWord(rest)
		}
		if words := strings.Fields(dependency); len(words) > 0 {
			r.dependencies = append(r.dependencies, words)
		}
	}
	if j.recipes[words[0]] = r; j.first == "" {
		j.first = words[0]
	}
	return r
}

// evaluate works out strings and variables that + joins.
func (j *justfile) evaluate(expression string, variables map[string]string) string {
	var out strings.Builder
	for term := range strings.SplitSeq(expression, " + ") {
		term = strings.TrimSpace(term)
		value, known := variables[term]
		switch {
		case len(term) > 1 && (term[0] == '"' || term[0] == '\''):
			value = term[1 : len(term)-1]
		case len(term) > 1 && term[0] == '`':
			j.host.Run(Step{Code: term[1 : len(term)-1], Route: []string{"just"}})
			value = Unknown
		case !known:
			value = Unknown
		}
		j.host.Spend(len(value))
		out.WriteString(value)
	}
	return out.String()
}

// run follows a recipe, and returns the arguments that it did not take.
func (j *justfile) run(name string, args []string, goal string) []string {
	r := j.recipes[name]
	if r == nil || j.done[r] {
		return args
	}
	j.done[r] = true
	defer func() { j.done[r] = len(r.parameters) == 0 }()
	variables, all := maps.Clone(j.variables), args
	for _, parameter := range r.parameters {
		name, fallback, _ := strings.Cut(parameter, "=")
		taken := min(1, len(args))
		if strings.ContainsAny(name, "*+") {
			taken = len(args)
		}
		value := strings.Join(args[:taken], " ")
		if taken == 0 && fallback != "" {
			value = j.evaluate(fallback, variables)
		}
		variables[strings.TrimLeft(name, "*+$")], args = value, args[taken:]
	}
	for _, dependency := range r.dependencies {
		var values []string
		for _, expression := range dependency[1:] {
			values = append(values, j.evaluate(expression, variables))
		}
		j.run(dependency[0], values, goal)
	}

	var script []string
	isScript := len(r.body) > 0 && strings.HasPrefix(r.body[0].text, "#!")
	for _, l := range r.body {
		pieces := strings.Split(l.text, "{{")
		for i, piece := range pieces[1:] {
			expression, rest, _ := strings.Cut(piece, "}}")
			pieces[i+1] = j.evaluate(expression, variables) + rest
		}
		if code := strings.Join(pieces, ""); isScript {
			script = append(script, code)
		} else {
			j.host.Run(Step{Code: strings.TrimLeft(code, "@-"), Args: all, Route: []string{goal, l.place}})
		}
	}
	if isScript {
		j.host.Run(Step{Code: strings.Join(script, "\n"), Args: all, Route: []string{goal, r.body[0].place}})
	}
	return args
}
