package programs

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/document"
)

var composeNames = []string{"compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"}

// A composeCall is one run of docker compose.
type composeCall struct {
	*process
	files []shell.File
	// services holds the definitions of each service, of which the later override the earlier.
	services map[string][]settings
	names    []string
	started  map[string]bool
	// dotenv is the text of the file that gives values for ${NAME}.
	dotenv string
}

// compose follows the commands of the services that a call starts.
func compose(p *process, args []word) {
	global, args := leading(args, containerValued+" --project-directory --progress --ansi --parallel")
	if len(args) == 0 || global.has("--dry-run --help") {
		return
	}
	verb := text(args[0])
	if verb == "exec" {
		containerCommand(p, args)
	}
	if !listed("run up start restart watch build", verb) {
		return
	}
	found, operands := leading(args[1:], containerValued)
	if verb != "run" {
		found, operands, _ = anywhere(args[1:],
			"-t --timeout --scale --exit-code-from --attach --no-attach --pull --build-arg")
	}
	if found.has("--dry-run --help --no-start") {
		return
	}
	p.Once("compose", args, func([]word) {
		c := &composeCall{process: p, services: map[string][]settings{}, started: map[string]bool{}}
		c.loadAll(global)
		p.Via(p.Name + " " + verb)
		switch {
		case verb == "run" && len(operands) > 0:
			c.start(operands[0], verb, found, operands[1:])
		case len(operands) == 0:
			c.startAll(verb, global, found)
		default:
			for _, name := range operands {
				c.start(name, verb, found, nil)
			}
		}
	})
}

func (c *composeCall) loadAll(global options) {
	paths := global.all("-f --file")
	if list, ok := c.Getenv("COMPOSE_FILE"); ok && paths == nil {
		paths = list.Split(string(filepath.ListSeparator))
	}
	if paths == nil {
		if dir, ok := global.last("--project-directory"); ok {
			c.Chdir(dir)
		}
		if dir, ok := nearest(c.process, composeNames...); ok {
			c.Chdir(lit(dir))
		}
		paths = []word{firstExisting(c.process, composeNames...)}
		stem, _, _ := strings.Cut(text(paths[0]), ".")
		paths = append(paths, firstExisting(c.process, stem+".override.yml", stem+".override.yaml"))
	}
	dotenv, named := global.last("--env-file")
	if !named {
		dotenv = shell.Concat(paths[0], lit("/../.env"))
	}
	c.dotenv = c.Peek(dotenv)
	for _, path := range paths {
		if path.Is("-") {
			path = lit("/dev/stdin")
		}
		c.load(path)
	}
}

func (c *composeCall) read(path word) (settings, bool) {
	file, ok := c.Read(path)
	if !ok {
		return settings{}, false
	}
	c.From(file)
	root, ok := c.YAML(file)
	return settings{root, file}, ok
}

// beside returns a path that a file names.
func (d settings) beside(path string) word {
	if filepath.IsAbs(path) {
		return lit(path)
	}
	return lit(filepath.Join(filepath.Dir(d.file.Path), path))
}

func (c *composeCall) load(path word) {
	root, ok := c.read(path)
	if !ok || slices.ContainsFunc(c.files, func(file shell.File) bool { return file.Path == root.file.Path }) {
		return
	}
	c.files = append(c.files, root.file)
	for _, include := range root.Get("include").List() {
		for _, path := range cmp.Or(include.Get("path"), include).Strings() {
			c.load(root.beside(path))
		}
	}
	for _, service := range root.Get("services").Entries() {
		if c.services[service.Key] == nil {
			c.names = append(c.names, service.Key)
		}
		c.services[service.Key] = append(c.services[service.Key], c.extended(root, service.Key)...)
	}
}

// extended returns a service's definition, after those that it extends.
func (c *composeCall) extended(root settings, name string) (chain []settings) {
	const maxChain = 32
	for len(chain) < maxChain && root.Get("services", name) != nil {
		service := root.Get("services", name)
		chain = slices.Insert(chain, 0, settings{service, root.file})
		if path := service.Get("extends", "file"); path != nil {
			root, _ = c.read(root.beside(path.Text))
		}
		name = cmp.Or(service.Get("extends", "service"), service.Get("extends")).String()
	}
	return chain
}

// setting returns the last definition of a service's key.
func (c *composeCall) setting(service string, key ...string) (last settings) {
	for _, d := range c.services[service] {
		if value := d.Get(key...); value != nil {
			last = settings{value, d.file}
		}
	}
	return last
}

// startAll starts each service that needs no profile, or one that may be on.
func (c *composeCall) startAll(verb string, global, found options) {
	active := append(global.all("--profile"), c.variable("COMPOSE_PROFILES").Split(",")...)
	for _, name := range c.names {
		profiles := c.setting(name, "profiles").Strings()
		isOn := func(profile word) bool {
			return profile.Is("*") || !profile.Is("") && slices.ContainsFunc(profiles, profile.Could)
		}
		if profiles == nil || slices.ContainsFunc(active, isOn) {
			c.start(lit(name), verb, found, nil)
		}
	}
}

// start follows a service, after those that it depends on. command, if any, replaces its own.
func (c *composeCall) start(service word, verb string, found options, command []word) {
	name := text(service)
	if c.Spend(0); c.started[name] {
		return
	}
	c.started[name] = true
	if c.services[name] == nil && len(command) == 0 {
		for _, other := range c.names {
			if service.Known() || service.Could(other) {
				c.Guess(func() { c.start(lit(other), verb, found, nil) })
			}
		}
	}
	for _, d := range c.services[name] {
		others := d.Get("links").Strings()
		for _, dependency := range d.Get("depends_on").List() {
			for _, entry := range append(dependency.Entries(), dependency) {
				others = append(others, cmp.Or(entry.Text, entry.Key))
			}
		}
		for _, other := range others {
			if other, _, _ = strings.Cut(other, ":"); c.services[other] != nil && !found.has("--no-deps") {
				c.start(lit(other), verb, nil, nil)
			}
		}
	}
	c.Within(func() {
		c.Via(name)
		c.Elsewhere()
		image := c.build(name)
		if verb != "build" {
			c.runService(name, image, found, command)
		}
	})
}

func (c *composeCall) build(name string) image {
	build := c.setting(name, "build")
	if build.Node == nil {
		return image{}
	}
	context := c.setting(name, "build", "context")
	c.Chdir(build.beside(cmp.Or(context.String(), build.Text)))
	path := lit(cmp.Or(c.setting(name, "build", "dockerfile").String(), "Dockerfile"))
	if inline := c.setting(name, "build", "dockerfile_inline"); inline.Node != nil {
		path = c.TempFile(lit(inline.Text))
	}
	return buildImage(c.process, path)
}

func (c *composeCall) runService(name string, from image, found options, command []word) {
	workdir, moved := found.last("-w --workdir")
	if !moved {
		workdir = lit(c.setting(name, "working_dir").String())
	}
	for _, d := range c.services[name] {
		c.enter(d, text(workdir))
	}
	setenvs(c.process, found.all("-e --env"))
	entrypoint, replaced := found.last("--entrypoint")
	if own := c.setting(name, "entrypoint"); replaced {
		from = image{entrypoint: shell.Unquoted(entrypoint)}
	} else if own.Node != nil {
		from = image{entrypoint: c.argv(own.Node)}
	}
	if own := c.setting(name, "command"); len(command) > 0 {
		from.command = command
	} else if own.Node != nil && !replaced {
		from.command = c.argv(own.Node)
	}
	from.start(c.process)
	for _, hook := range slices.Concat(c.setting(name, "post_start").List(), c.setting(name, "pre_stop").List()) {
		c.Start(c.argv(hook.Get("command"))...)
	}
	if test := c.setting(name, "healthcheck", "test"); test.Is(document.Scalar) {
		c.Shell(shell.Bash, c.interpolated(test.Text))
	} else if argv := c.argv(test.Node); len(argv) > 1 && argv[0].Is("CMD-SHELL") {
		c.Shell(shell.Bash, argv[1])
	} else if len(argv) > 1 {
		c.Start(argv[1:]...)
	}
}

// enter sets a definition's environment, and changes to the folder that it mounts as the working one.
func (c *composeCall) enter(d settings, workdir string) {
	for _, entry := range d.Get("environment").List() {
		for _, variable := range entry.Entries() {
			c.Setenv(variable.Key, c.interpolated(variable.Text))
		}
		setenvs(c.process, []word{c.interpolated(entry.Text)})
	}
	for _, volume := range d.Get("volumes").List() {
		source, target, _ := strings.Cut(volume.Text, ":")
		target, _, _ = strings.Cut(cmp.Or(target, volume.Get("target").String()), ":")
		if inside, ok := strings.CutPrefix(workdir+"/", strings.TrimSuffix(target, "/")+"/"); ok && target != "" {
			c.Chdir(d.beside(filepath.Join(cmp.Or(source, volume.Get("source").String()), inside)))
		}
	}
}

// argv returns a command that is a list, or text that is cut as a shell would.
func (c *composeCall) argv(command *document.Node) (words []word) {
	if command.Is(document.Scalar) {
		return shell.Unquoted(c.interpolated(command.Text))
	}
	for _, item := range command.List() {
		words = append(words, c.interpolated(item.Text))
	}
	return words
}

// interpolated replaces $NAME and ${NAME:-default}.
func (c *composeCall) interpolated(written string) word {
	const unknown = "\x00"
	return shell.Marked(os.Expand(written, func(reference string) string {
		name, fallback, hasFallback := strings.Cut(reference, "-")
		value := c.variable(strings.TrimSuffix(name, ":"))
		switch {
		case reference == "$":
			return "$"
		case !value.Is(""):
			return value.Text(unknown)
		case hasFallback && c.Either():
			return fallback
		}
		return unknown
	}), unknown)
}

// variable returns what the command line set, or else an unknown word if the env file may set it.
func (c *composeCall) variable(name string) word {
	if value, ok := c.Getenv(name); ok {
		return value
	}
	if strings.Contains(c.dotenv, name) {
		return shell.Unknown("$" + name)
	}
	return word{}
}
