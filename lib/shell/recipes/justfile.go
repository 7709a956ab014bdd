package recipes

import (
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A module is a justfile with all that it imports. The grammar is that of just 1.48.
type module struct {
	path      string
	variables []*justVariable
	settings  map[string][]*expression
	recipes   map[string][]*recipe
	order     []*recipe
	aliases   map[string]string
	modules   map[string]*module
	children  []*module
}

type justVariable struct {
	name  string
	value *expression
	// exported is also set for a parameter that starts with $, and variadic for one with * or +.
	exported, variadic bool
	origin
}

// An origin is a file of a module, and how many imports lead to it.
type origin struct {
	path, shown string
	depth       int
}

type recipe struct {
	name       string
	attributes map[string][][]*expression
	parameters []*justVariable
	// dependencies are calls, each with a recipe's name and its arguments.
	dependencies []*expression
	body         []line
	origin
}

// A justLoader reads each file of a justfile once.
type justLoader struct {
	host Host
	open []string
}

func (l *justLoader) module(path string) *module {
	m := &module{
		path: path, settings: map[string][]*expression{}, recipes: map[string][]*recipe{},
		aliases: map[string]string{}, modules: map[string]*module{},
	}
	l.read(m, path, 0)
	return m
}

func (l *justLoader) read(m *module, path string, depth int) {
	shown, text, ok := l.host.Read(path)
	if !ok || slices.Contains(l.open, path) || len(l.open) > maxNesting {
		return
	}
	l.host.Spend(len(text))
	l.open = append(l.open, path)
	p := justParser{scanner: scanner{rest: strings.ReplaceAll(text, "\r\n", "\n")}, loader: l, module: m, line: 1}
	p.origin, p.counted = origin{path, shown, depth}, p.rest
	understood := true
	for p.rest != "" {
		if p.item(); p.failed {
			_, p.rest, _ = strings.Cut(p.rest, "\n")
			understood, p.failed, p.open = false, false, 0
		}
	}
	if l.open = l.open[:len(l.open)-1]; !understood {
		l.host.Search(path)
	}
}

type justParser struct {
	scanner
	origin
	loader     *justLoader
	module     *module
	attributes map[string][][]*expression
	// line is the number of the line at which counted starts.
	line    int
	counted string
}

// item reads one line at the top level, or one recipe.
func (p *justParser) item() {
	switch p.skip(); {
	case p.rest == "" || p.take("\n"):
		return
	case p.take("["):
		p.attributeList()
		return
	}
	p.take("@")
	start := p.rest
	if !p.statement(p.name()) {
		p.rest, p.failed = start, false
		p.recipe()
	}
	p.attributes = nil
}

func (p *justParser) attributeList() {
	if p.attributes == nil {
		p.attributes = map[string][][]*expression{}
	}
	for more := true; more; more = p.take(",") {
		name, args := p.name(), []*expression(nil)
		if p.take(":") {
			args = []*expression{p.expression()}
		} else if p.take("(") {
			args = p.list(")")
		}
		p.attributes[name] = append(p.attributes[name], args)
	}
	p.expect("]")
}

// statement reads what follows a first word, unless that starts a recipe. No word is reserved.
func (p *justParser) statement(keyword string) bool {
	m, name := p.module, keyword
	switch keyword {
	case "import", "mod":
		return p.inclusion(keyword)
	case "alias", "export", "eager", "set", "unexport":
		if !p.sees(":=") {
			name = p.name()
		}
	}
	switch assigns := p.take(":="); {
	case p.failed:
	case keyword == "alias" && name != keyword && assigns:
		m.aliases[name] = p.recipePath()
	case keyword == "set" && name != keyword && assigns:
		if p.take("[") {
			m.settings[name] = p.list("]")
		} else {
			m.settings[name] = []*expression{p.expression()}
		}
	case assigns:
		m.assign(&justVariable{name: name, value: p.expression(), exported: keyword == "export", origin: p.origin})
	case keyword == "set" && p.atLineEnd():
		m.settings[name] = []*expression{{op: "name", text: "true"}}
	case keyword != "unexport":
		return false
	}
	return p.atLineEnd()
}

// assign keeps, of two variables of one name, the one behind fewer imports.
func (m *module) assign(v *justVariable) {
	at := slices.IndexFunc(m.variables, func(old *justVariable) bool { return old.name == v.name })
	if at < 0 {
		m.variables = append(m.variables, v)
	} else if v.depth <= m.variables[at].depth {
		m.variables[at] = v
	}
}

func (p *justParser) inclusion(keyword string) bool {
	p.take("?")
	name, dir := "", filepath.Dir(p.path)
	if keyword == "mod" {
		name = p.name()
	}
	var paths []string
	switch {
	case !p.atLineEnd():
		path := p.value()
		if p.failed || path.op != "string" && path.op != "expanded" || !p.atLineEnd() {
			return false
		}
		if rest, ok := strings.CutPrefix(path.text, "~/"); ok {
			path.text = "$HOME/" + rest
		}
		written := under(dir, expandShell(p.loader.host, path.text))
		if paths = []string{written}; keyword == "mod" {
			paths = append(moduleFiles(p.loader.host, written), written)
		}
	case keyword == "import" || p.failed:
		return false
	default:
		paths = append(filesNamed(p.loader.host, dir, name+".just"), moduleFiles(p.loader.host, under(dir, name))...)
	}
	if keyword == "import" {
		p.loader.read(p.module, paths[0], p.depth+1)
	} else if len(paths) > 0 {
		child := p.loader.module(paths[0])
		p.module.modules[name], p.module.children = child, append(p.module.children, child)
	}
	return true
}

func moduleFiles(host Host, dir string) []string {
	return filesNamed(host, dir, "mod.just", "justfile", ".justfile")
}

func justfilesIn(host Host, dir string) []string {
	return filesNamed(host, dir, "justfile", ".justfile")
}

// filesNamed returns the paths in a folder that have one of the names, in any letter case.
func filesNamed(host Host, dir string, names ...string) (paths []string) {
	for _, found := range host.Names(dir) {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, found) }) {
			paths = append(paths, filepath.Join(dir, found))
		}
	}
	return paths
}

func (p *justParser) recipePath() string {
	path := []string{p.name()}
	for p.take("::") {
		path = append(path, p.name())
	}
	return strings.Join(path, "::")
}

func (p *justParser) recipe() {
	r := &recipe{name: p.name(), attributes: p.attributes, origin: p.origin}
	for !p.failed && !p.take(":") {
		parameter := &justVariable{variadic: p.take("*") || p.take("+")}
		parameter.exported = p.take("$")
		if parameter.name = p.name(); p.take("=") {
			parameter.value = p.value()
		}
		r.parameters = append(r.parameters, parameter)
	}
	for !p.failed && !p.atLineEnd() {
		p.take("&&")
		withArguments := p.take("(")
		dependency := &expression{op: "call", text: p.recipePath()}
		if withArguments {
			dependency.args = p.list(")")
		}
		r.dependencies = append(r.dependencies, dependency)
	}
	if p.failed {
		return
	}
	if p.take("\n") {
		r.body = p.body()
	}
	p.module.add(r)
}

// body reads the indented lines, and drops the first one's indentation from each.
func (p *justParser) body() (lines []line) {
	indentation := ""
	for p.rest != "" && strings.ContainsAny(p.rest[:1], " \t\n") {
		p.line += strings.Count(p.counted[:len(p.counted)-len(p.rest)], "\n")
		p.counted = p.rest
		text, rest, _ := strings.Cut(p.rest, "\n")
		for opened(text) && rest != "" { // an interpolation may span lines
			more, after, _ := strings.Cut(rest, "\n")
			text, rest = text+"\n"+more, after
			p.loader.host.Spend(len(text))
		}
		if p.rest = rest; strings.TrimSpace(text) == "" && lines == nil {
			continue
		}
		if lines == nil {
			indentation = text[:len(text)-len(strings.TrimLeft(text, " \t"))]
		}
		lines = append(lines, line{text: strings.TrimPrefix(text, indentation),
			place: p.shown + ":" + strconv.Itoa(p.line)})
	}
	return lines
}

func opened(text string) bool {
	text = strings.ReplaceAll(text, "{{{{", "")
	return strings.LastIndex(text, "{{") > strings.LastIndex(text, "}}")
}

// add keeps, of two recipes of one name, the one behind fewer imports, or the later in one file.
func (m *module) add(r *recipe) {
	if !r.enabled() {
		return
	}
	m.order = append(m.order, r)
	old := m.recipes[r.name]
	switch {
	case old == nil || r.depth < old[0].depth || r.path == old[0].path:
		m.recipes[r.name] = []*recipe{r}
	case r.depth == old[0].depth:
		m.recipes[r.name] = append(old, r)
	}
}

func (r *recipe) has(attribute string) bool { return r.attributes[attribute] != nil }

func (r *recipe) enabled() bool {
	return r.has(systemName()) || r.has("unix") && runtime.GOOS != "windows" ||
		!slices.ContainsFunc([]string{"linux", "macos", "windows", "unix"}, r.has)
}

func systemName() string { return strings.Replace(runtime.GOOS, "darwin", "macos", 1) }
