package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/document"
)

const (
	nxValued = "-t -p -c --target --targets --project --projects --configuration --exclude --base --head --output-style"
	// nxSwitches are nx's own. It hands any other option to the command.
	nxSwitches = "--all --parallel --verbose --prod --skip-nx-cache --skipNxCache --nx-bail --batch --tui --no-tui"
	nxCommands = "add connect daemon format format:check format:write g generate graph import init list login logout " +
		"migrate release repair report reset show sync view-logs"
)

// An nxProject is a folder with a project.json, a package.json or both.
type nxProject struct {
	name, dir string
	settings  settings
	manifest  manifest
}

// An nxCall is one run of nx.
type nxCall struct {
	*process
	root          string
	settings      settings
	projects      []nxProject
	configuration string
	done          map[string]bool
}

func nx(p *process) {
	found, operands, extra := anywhere(p.Args, nxValued)
	if len(operands) > 0 && operands[0].Is("exec") {
		p.Shell(shell.Bash, shell.Join(append(operands[1:], extra...), " "))
		return
	}
	if len(operands) == 0 || found.has("--help --graph") || listed(nxCommands, text(operands[0])) {
		return
	}
	for _, o := range found {
		if !listed(nxValued, o.name) && !listed(nxSwitches, o.name) {
			extra = append(extra, lit(o.name))
		}
	}
	p.Once("nx", p.Args, func([]word) {
		c := newNxCall(p)
		if configuration, ok := found.last("-c --configuration"); ok {
			c.configuration = text(configuration)
		} else if found.has("--prod") {
			c.configuration = "production"
		}
		if listed("run-many affected", text(operands[0])) {
			c.runMany(found, operands[1:], extra)
			return
		}
		parts := operands[len(operands)-1].Split(":")
		switch project, named := found.last("-p --project"); {
		case len(operands) > 1 && !operands[0].Is("run"): // nx TARGET PROJECT
			parts = []word{operands[1], operands[0]}
		case named:
			parts = []word{project, shell.Join(parts, ":")}
		case len(parts) == 1 || c.find(parts[0]) == nil:
			parts = []word{c.current(), shell.Join(parts, ":")}
		}
		c.runOne(parts[0], parts[1:], extra)
	})
}

func newNxCall(p *process) *nxCall {
	c := &nxCall{process: p, done: map[string]bool{}}
	repo := nearestMonorepo(p)
	root, _ := nearest(p, "nx.json")
	c.root = cmp.Or(root, repo.root, text(p.Dir()))
	c.settings, _ = readJSON(p, filepath.Join(c.root, "nx.json"))
	members := repo.folders(p)
	var visit func(dir string)
	visit = func(dir string) {
		project := nxProject{dir: dir}
		own, isProject := readJSON(p, filepath.Join(dir, "project.json"))
		if _, member := slices.BinarySearch(members, dir); isProject || member || dir == c.root {
			project.manifest, _ = readManifest(p, lit(filepath.Join(dir, "package.json")))
		}
		if isProject || project.manifest.Node != nil && (dir != c.root || project.manifest.Get("nx") != nil) {
			project.settings = own
			name := cmp.Or(project.get("name"), project.manifest.Get("name"))
			project.name = cmp.Or(name.String(), filepath.Base(dir))
			c.projects = append(c.projects, project)
		}
		for _, name := range p.Folders(dir, false) {
			if name[0] != '.' && !listed("node_modules dist coverage", name) &&
				(name != "src" || !isProject || dir == c.root) {
				visit(filepath.Join(dir, name))
			}
		}
	}
	slices.Sort(members)
	visit(c.root)
	return c
}

func (project nxProject) get(path ...string) *document.Node {
	return cmp.Or(project.settings.Get(path...), project.manifest.Get("nx").Get(path...))
}

// find returns the projects that a name, a pattern, a folder or a tag may select.
func (c *nxCall) find(filter word) (projects []nxProject) {
	tag, byTag := filter.CutPrefix("tag:")
	excludes := strings.HasPrefix(filter.Prefix(), "!") // it may leave any
	for _, project := range c.projects {
		folder := strings.Contains(text(filter), "/") &&
			fitsPath(c.root, under(c.root, strings.TrimPrefix(text(filter), "directory:")), project.dir)
		tagged := byTag && slices.ContainsFunc(project.get("tags").Strings(), func(s string) bool {
			return fitsName(tag, s)
		})
		if folder || tagged || fitsName(filter, project.name) || filter.Could(project.name) || excludes {
			projects = append(projects, project)
		}
	}
	return projects
}

// current returns the name of the project that the current folder is in.
func (c *nxCall) current() word {
	name := c.settings.Get("defaultProject").String()
	for _, project := range c.projects { // those above come first
		if strings.HasPrefix(text(c.Dir())+string(filepath.Separator), project.dir+string(filepath.Separator)) {
			name = project.name
		}
	}
	return lit(name)
}

// runOne follows "nx run PROJECT:TARGET:CONFIGURATION", whose target may have colons of its own.
func (c *nxCall) runOne(name word, rest []word, args []word) {
	projects, found := c.find(name), false
	for _, project := range projects {
		if c.run(project, shell.Join(rest, ":"), args) {
			found = true
		} else if last := len(rest) - 1; last > 0 {
			c.configuration = text(rest[last])
			found = c.run(project, shell.Join(rest[:last], ":"), args) || found
		}
	}
	if found || projects != nil && c.settings.Get("plugins") != nil { // a plugin adds targets of its own
		return
	}
	if projects == nil {
		projects = c.projects
	}
	for _, project := range projects {
		if project.settings.Node != nil {
			c.Search(project.settings.file)
		}
	}
}

// runMany follows run-many and affected. A word after the options may be one more target, or project.
func (c *nxCall) runMany(found options, more, args []word) {
	split := func(names string) (words []word) {
		for _, list := range found.all(names) {
			words = append(words, list.Split(",")...)
		}
		return words
	}
	projects := c.projects
	if filters := split("-p --project --projects"); filters != nil {
		projects = nil
		for _, filter := range append(filters, more...) {
			projects = append(projects, c.find(filter)...)
		}
	}
	for _, project := range projects {
		if !slices.ContainsFunc(split("--exclude"), func(filter word) bool { return filter.Is(project.name) }) {
			for _, target := range append(split("-t --target --targets"), more...) {
				c.run(project, target, args)
			}
		}
	}
}

// run follows a target with those that it depends on, and reports whether the project has it.
func (c *nxCall) run(project nxProject, target word, args []word) (found bool) {
	name := text(target)
	if !target.Known() || strings.Contains(name, "*") {
		for _, entry := range slices.Concat(project.get("targets").Entries(),
			project.manifest.Get("scripts").Entries()) {
			if target.Could(entry.Key) || fitsName(target, entry.Key) {
				c.Guess(func() { c.run(project, lit(strings.ReplaceAll(entry.Key, "*", "")), args) })
			}
		}
		return true
	}
	if project.get("targets", name) == nil && project.manifest.Get("scripts", name) == nil {
		return false
	}
	if c.Spend(0); c.done[project.dir+":"+name] {
		return true
	}
	c.done[project.dir+":"+name] = true
	get := func(path ...string) *document.Node {
		executor := project.get("targets", name, "executor").String()
		own, defaults := project.get(append([]string{"targets", name}, path...)...), c.settings.Get("targetDefaults")
		return cmp.Or(own, defaults.Get(executor).Get(path...), defaults.Get(name).Get(path...))
	}
	for _, dependency := range get("dependsOn").List() {
		c.dependOn(project, dependency)
	}
	option := func(key string) *document.Node {
		configuration := cmp.Or(c.configuration, get("defaultConfiguration").String())
		return cmp.Or(get("configurations", configuration, key), get("options", key))
	}
	commands := option("commands").List()
	if parts := cmp.Or(option("command"), get("command")).Strings(); parts != nil {
		commands = append(commands, &document.Node{Text: strings.Join(parts, " ")})
	}
	if commands == nil {
		project.manifest.run(c.process, "nx", lit(cmp.Or(option("script").String(), name)), args, true)
	}
	for _, command := range commands {
		c.Within(func() {
			c.From(cmp.Or(project.settings.file, project.manifest.file))
			c.Via("nx run " + project.name + ":" + name)
			c.Chdir(lit(c.root))
			c.Chdir(c.interpolated(project, option("cwd").String()))
			for _, variable := range option("env").Entries() {
				c.Setenv(variable.Key, lit(variable.Text))
			}
			code := c.interpolated(project, cmp.Or(command.Get("command"), command).Text)
			c.Shell(shell.Bash, shell.Join([]word{code, shell.Code(args)}, " "))
		})
	}
	return true
}

func (c *nxCall) dependOn(project nxProject, dependency *document.Node) {
	target, ofOthers := strings.CutPrefix(cmp.Or(dependency.Get("target"), dependency).Text, "^")
	filters := dependency.Get("projects").Strings()
	if owner, own, ok := strings.Cut(target, ":"); ok && c.find(lit(owner)) != nil {
		filters, target = []string{owner}, own
	}
	switch {
	case ofOthers || dependency.Get("dependencies").String() == "true" || slices.Contains(filters, "dependencies"):
		for _, other := range c.projects { // which ones it needs follows from its source code
			if other.dir != project.dir {
				c.Guess(func() { c.run(other, lit(target), nil) })
			}
		}
	case filters == nil || slices.Contains(filters, "self"):
		c.run(project, lit(target), nil)
	default:
		for _, filter := range filters {
			for _, other := range c.find(lit(filter)) {
				c.run(other, lit(target), nil)
			}
		}
	}
}

func (c *nxCall) interpolated(project nxProject, code string) word {
	folder, _ := filepath.Rel(c.root, project.dir)
	code = strings.NewReplacer("{workspaceRoot}", c.root, "{projectRoot}", filepath.ToSlash(folder),
		"{projectName}", project.name, "{args}", "").Replace(code)
	pieces := strings.Split(code, "{args.")
	words := shell.Lits(pieces[0])
	for _, piece := range pieces[1:] {
		_, rest, _ := strings.Cut(piece, "}")
		words = append(words, shell.MadeFrom(shell.Join(c.Args, "\n")), lit(rest))
	}
	return shell.Concat(words...)
}
