package recipes

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A JustCall is one run of just.
type JustCall struct {
	// Dir is where it is called. File and WorkDir are set if options name them.
	Dir, File, WorkDir string
	// Overrides are the variables that --set gives, and Args its operands.
	Overrides map[string]string
	Args      []string
	NoDeps    bool
}

// A justRun is one reading of a justfile.
type justRun struct {
	*reading
	call   JustCall
	root   *module
	values map[*justVariable]string
	done   map[string]bool
	depth  int
}

// Just tells the host of every command that just may run.
func Just(host Host, call JustCall) {
	from := call.Dir
	for len(call.Args) > 0 && isOverride(call.Args[0]) {
		name, value, _ := strings.Cut(call.Args[0], "=")
		call.Overrides[name], call.Args = value, call.Args[1:]
	}
	if len(call.Args) > 0 && strings.ContainsAny(call.Args[0], "/.") { // "just agents/support/ship"
		folder, name := filepath.Split(call.Args[0])
		if name == "." || name == ".." {
			folder, name = call.Args[0], ""
		}
		from, call.Args = under(from, folder), slices.Concat(strings.Fields(name), call.Args[1:])
	}
	loader := justLoader{host: host}
	for {
		path := under(call.Dir, call.File)
		if call.File == "" {
			if path = nearestJustfile(host, from); path == "" {
				return
			}
		}
		root := loader.module(path)
		if root.isOn("fallback") && len(call.Args) > 0 && call.File == "" && !root.knows(call.Args[0]) {
			if from = filepath.Dir(filepath.Dir(path)); from != filepath.Dir(path) &&
				nearestJustfile(host, from) != "" {
				continue
			}
		}
		eachReading(host, func(r *reading) {
			r.matters = true // the files were read before, and a reading of them costs little
			j := justRun{reading: r, call: call, root: root, values: map[*justVariable]string{},
				done: map[string]bool{}}
			j.run()
		})
		return
	}
}

func isOverride(arg string) bool {
	name, _, assigns := strings.Cut(arg, "=")
	return assigns && strings.TrimFunc(strings.ReplaceAll(name, "::", ""), isNameRune) == ""
}

func nearestJustfile(host Host, dir string) string {
	if strings.Contains(dir, Unknown) {
		return filepath.Join(dir, "justfile") // the host may have a guess
	}
	for ; ; dir = filepath.Dir(dir) {
		if paths := justfilesIn(host, dir); len(paths) > 0 {
			return paths[0]
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
	}
}

func (m *module) isOn(setting string) bool {
	value := m.settings[setting]
	return len(value) == 1 && value[0].text != "false"
}

func (m *module) knows(path string) bool {
	name, _, _ := strings.Cut(path, "::")
	return m.recipes[name] != nil || m.modules[name] != nil || m.aliases[name] != ""
}

// find returns the recipes that a path names, and their module. For a module's name, it is the default recipe.
func (m *module) find(path string) (*module, []*recipe) {
	if target, ok := m.aliases[path]; ok {
		path = target
	}
	name, rest, _ := strings.Cut(path, "::")
	if child := m.modules[name]; child != nil {
		return child.find(rest)
	}
	if path != "" {
		return m, m.recipes[path]
	}
	at := slices.IndexFunc(m.order, func(r *recipe) bool { return r.has("default") })
	if at < 0 {
		at = slices.IndexFunc(m.order, func(r *recipe) bool { return r.depth == 0 })
	}
	if at < 0 {
		return m, nil
	}
	return m, m.recipes[m.order[at].name]
}

// each visits a module and all below it.
func (m *module) each(visit func(*module)) {
	visit(m)
	for _, child := range m.children {
		child.each(visit)
	}
}

func (j *justRun) run() {
	j.root.each(func(m *module) {
		for _, v := range m.variables { // each backtick runs, used or not
			j.value(m, v)
		}
	})
	for args, first := j.call.Args, true; first || len(args) > 0; first = false {
		var path []string
		for m := j.root; m != nil && len(args) > 0; args = args[1:] {
			path = append(path, args[0])
			for name := range strings.SplitSeq(args[0], "::") {
				if m != nil {
					m = m.modules[name]
				}
			}
		}
		goal := strings.Join(path, "::")
		m, recipes := j.root.find(goal)
		if recipes == nil {
			j.guess(goal, args)
			continue
		}
		parameters := recipes[0].parameters
		taken := min(len(args), len(parameters))
		if taken > 0 && parameters[len(parameters)-1].variadic || recipes[0].hasOptions() {
			taken = len(args)
		}
		for _, r := range recipes {
			j.recipe(m, r, args[:taken], Step{Route: []string{"just " + cmp.Or(goal, r.name)}})
		}
		args = args[taken:]
	}
}

// guess follows each recipe that a goal may be, or all if it is known and was not found.
func (j *justRun) guess(goal string, args []string) {
	open := strings.Contains(goal, Unknown)
	if !open && !j.MayGuess(j.root.path) {
		return
	}
	j.root.each(func(m *module) {
		for _, r := range m.order {
			if !open {
				j.recipe(m, r, nil, Step{Route: []string{"just " + r.name}, Guessed: true})
			} else if mayBe(goal[strings.LastIndexByte(goal, ':')+1:], r.name) {
				j.recipe(m, r, args, Step{Route: []string{"just " + r.name}, Guessed: true})
			}
		}
	})
}

// hasOptions reports whether [arg] makes an option of a parameter, so that arguments come in any order.
func (r *recipe) hasOptions() bool {
	return slices.ContainsFunc(slices.Concat(r.attributes["arg"]...), func(e *expression) bool {
		return e.op == "name" && (e.text == "long" || e.text == "short")
	})
}

func (j *justRun) scope(m *module, from origin, step Step) justScope {
	s := justScope{justRun: j, module: m, origin: from, parameters: map[string]string{}, step: step}
	s.step.Dir = filepath.Dir(m.path)
	if m == j.root && j.call.WorkDir != "" {
		s.step.Dir = under(j.call.Dir, j.call.WorkDir)
	}
	if dir := m.settings["working-directory"]; len(dir) == 1 {
		s.step.Dir = under(s.step.Dir, s.evaluate(dir[0]))
	}
	s.step.Program = s.evaluateAll(m.settings["shell"])
	return s
}

func (s justScope) evaluateAll(expressions []*expression) (values []string) {
	for _, e := range expressions {
		values = append(values, s.evaluate(e))
	}
	return values
}

func (j *justRun) value(m *module, v *justVariable) string {
	if value, ok := j.call.Overrides[v.name]; ok && m == j.root {
		return value
	}
	if _, ok := j.values[v]; !ok {
		j.values[v] = Unknown // it may refer to itself
		j.values[v] = j.scope(m, v.origin, Step{Route: []string{"just", v.shown}}).evaluate(v.value)
	}
	return j.values[v]
}

func (s justScope) lookup(name string) string {
	if value, ok := s.parameters[name]; ok {
		return value
	}
	for _, v := range s.module.variables {
		if v.name == name {
			return s.value(s.module, v)
		}
	}
	return Unknown
}

// recipe follows a recipe and its dependencies, once for each list of arguments.
func (j *justRun) recipe(m *module, r *recipe, args []string, step Step) {
	key := strings.Join(append([]string{m.path, r.path, r.name, strconv.FormatBool(step.Guessed)}, args...), "\x01")
	if j.Spend(len(key)); j.done[key] || j.depth > maxNesting {
		return
	}
	j.done[key] = true
	j.depth++
	defer func() { j.depth-- }()

	s := j.scope(m, r.origin, step)
	s.bind(r, args)
	for _, dependency := range r.dependencies {
		owner, recipes := m.find(dependency.text)
		if recipes == nil {
			j.guess(dependency.text, nil)
		}
		for _, other := range recipes {
			if !j.call.NoDeps {
				j.recipe(owner, other, s.evaluateAll(dependency.args), step)
			}
		}
	}
	if dir := r.attributes["working-directory"]; dir != nil && len(dir[0]) == 1 {
		s.step.Dir = under(s.step.Dir, s.evaluate(dir[0][0]))
	} else if r.has("no-cd") {
		s.step.Dir = j.call.Dir
	}
	s.runBody(r)
}

// bind gives the parameters their values, and the step its arguments and environment.
func (s *justScope) bind(r *recipe, args []string) {
	m, env := s.module, map[string]string{}
	for _, owner := range [...]*module{s.root, m} {
		if owner.isOn("dotenv-load") || owner.isOn("dotenv-path") || owner.isOn("dotenv-filename") {
			env["*"] = Unknown
		}
		for _, v := range owner.variables {
			if v.exported || owner.isOn("export") {
				env[v.name] = s.value(owner, v)
			}
		}
	}
	for _, p := range r.parameters {
		taken := min(1, len(args))
		if p.variadic {
			taken = len(args)
		}
		values := args[:taken]
		if r.hasOptions() {
			values, s.lost = []string{Unknown}, append(s.lost, args...)
		} else if args = args[taken:]; taken == 0 && p.value != nil {
			values = []string{s.evaluate(p.value)}
		}
		s.parameters[p.name], s.step.Args = strings.Join(values, " "), append(s.step.Args, values...)
		if p.exported || m.isOn("export") {
			env[p.name] = s.parameters[p.name]
		}
	}
	for _, setting := range r.attributes["env"] {
		if len(setting) == 2 {
			env[s.evaluate(setting[0])] = s.evaluate(setting[1])
		}
	}
	s.step.Env = env
}

func (s justScope) runBody(r *recipe) {
	if len(r.body) == 0 {
		return
	}
	step, goal := s.step, s.step.Route[0]
	if r.has("script") || strings.HasPrefix(r.body[0].text, "#!") {
		var lines []string
		if r.has("script") {
			interpreter := r.attributes["script"][0]
			if interpreter == nil {
				interpreter = s.module.settings["script-interpreter"]
			}
			lines = []string{"#!" + strings.Join(s.evaluateAll(interpreter), " ")}
		}
		for _, l := range r.body {
			lines = append(lines, s.interpolate(l.text))
		}
		step.Code, step.Script, step.Route = strings.Join(lines, "\n"), true, []string{goal, r.body[0].place}
		s.Run(step)
		return
	}
	for lines := r.body; len(lines) > 0; lines = lines[1:] {
		step.Route = []string{goal, lines[0].place}
		code := []string{strings.TrimLeft(lines[0].text, "@-?")}
		for ; strings.HasSuffix(lines[0].text, `\`) && len(lines) > 1; lines = lines[1:] {
			last := &code[len(code)-1]
			*last = strings.TrimSuffix(*last, `\`)
			code = append(code, strings.TrimLeft(lines[1].text, " \t"))
		}
		if step.Code = s.interpolate(strings.Join(code, "")); strings.TrimSpace(step.Code) != "" {
			s.runMadeFrom(step)
		}
	}
}
