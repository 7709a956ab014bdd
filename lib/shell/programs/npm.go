package programs

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

const (
	managerValued = "--prefix -C --dir --cwd --workspace --filter -F --loglevel --registry --cache --userconfig " +
		"--script-shell --package --call --tag --otp --include --omit --reporter --access --from --env-file " +
		"--workspace-concurrency --filter-prod --message -m --preid --pack-destination"
	// ownCommands are those of pnpm, yarn and bun that a script of the same name does not replace.
	ownCommands = "audit bin cache config create dedupe help info init licenses link list login ls outdated patch pm " +
		"prune rebuild remove rm root store uninstall unlink why"
)

// A managerCall is a call of npm, pnpm, yarn or bun.
type managerCall struct {
	*process
	options options
	moved   bool
}

func packageManager(p *process) {
	c := managerCall{process: p}
	var args []word
	if p.Name == "npm" { // npm takes every option before "--" for itself
		for _, arg := range p.Args {
			switch last := len(args) - 1; {
			case arg.Is("-ws"):
				args = append(args, lit("--workspaces"))
			case listed("true false", text(arg)) && last >= 0 && len(args[last].Prefix()) > 2 && isOption(args[last]):
				args[last] = shell.Concat(args[last], lit("="), arg)
			default:
				args = append(args, arg)
			}
		}
		var after []word
		c.options, args, after = anywhere(args, managerValued+" -w -c")
		args = append(args, after...)
	} else {
		c.options, args = leading(p.Args, managerValued)
	}
	switch {
	case c.options.has("--help -h --version -v"):
	case len(args) > 0:
		c.dispatch(args[0], args[1:])
	case p.Name == "yarn":
		c.lifecycle("install", nil)
	}
}

// isOn reports whether one of some switches is certain to be on.
func (c *managerCall) isOn(names string) bool {
	for name := range strings.FieldsSeq(names) {
		if value, ok := c.options.last(name); ok && (value.Is("") || value.Is("true")) && !c.isOff(name) {
			return true
		}
	}
	return false
}

func (c *managerCall) isOff(name string) bool {
	value, _ := c.options.last(name)
	return value.Is("false") || c.options.has("--no-"+strings.TrimLeft(name, "-"))
}

// own reads the options between a command and its operands, and changes to the folder that any so far name.
func (c *managerCall) own(args []word) []word {
	if c.Name != "npm" {
		var more options
		more, args = leading(args, managerValued)
		c.options = append(c.options, more...)
	}
	if dir, ok := c.options.last("--prefix -C --dir --cwd"); ok && !c.moved {
		c.moved = true
		c.Chdir(dir)
	}
	if c.Name == "pnpm" && c.options.has("-w --workspace-root") && !c.selects() {
		c.Chdir(lit(nearestMonorepo(c.process).root))
	}
	return args
}

func (c *managerCall) filters() []word {
	if c.Name == "npm" {
		return c.options.all("--workspace -w")
	}
	return c.options.all("--workspace --filter --filter-prod -F")
}

// selects reports whether the options select packages of a monorepo.
func (c *managerCall) selects() bool {
	return c.filters() != nil || c.options.has("--workspaces --ws -r --recursive -A --all") && !c.isOff("--workspaces")
}

// selected returns the packages that the command is for. It may leave out those that lack a script's name.
func (c *managerCall) selected(script []string) (packages []manifest) {
	keep := func(m manifest, ok bool) {
		if ok {
			packages = append(packages, m)
		}
	}
	if !c.selects() {
		keep(nearestManifest(c.process))
		return packages
	}
	repo, filters := nearestMonorepo(c.process), c.filters()
	withRoot := c.isOn("--include-workspace-root") || c.Name != "npm" && c.options.has("-w --workspace-root -A")
	if repo.root == "" && c.Name == "pnpm" {
		repo, withRoot = monorepo{text(c.Dir()), []string{"**"}}, true
	}
	for _, m := range repo.packages(c.process, filters, script...) {
		keep(m, m.dir != repo.root || filters != nil)
	}
	if withRoot {
		keep(readManifest(c.process, lit(filepath.Join(repo.root, "package.json"))))
	}
	return packages
}

func (c *managerCall) dispatch(command word, args []word) {
	name := text(command)
	if c.Name == "npm" {
		name = npmCommand(name)
	}
	switch {
	case listed("run run-script", name):
		if args = c.own(args); len(args) > 0 {
			c.runOrExecute(args[0], args[1:])
		}
	case listed("exec x dlx", name):
		c.execute(c.own(args))
	case name == "workspace" && len(args) > 1:
		c.options = append(c.options, option{"--workspace", args[0]})
		c.dispatch(args[1], args[2:])
	case listed("workspaces recursive multi", name):
		if len(args) > 0 && args[0].Is("foreach") {
			c.options, args = leading(args[1:], "--include --exclude --from -j --jobs")
		}
		if c.options = append(c.options, option{name: "--all"}); len(args) > 0 {
			c.dispatch(args[0], args[1:])
		}
	case name == "pkg" && len(args) > 0 && args[0].Is("set"):
		c.own(nil)
		packages := c.selected(nil)
		if len(packages) == 0 {
			packages = []manifest{{dir: text(c.Dir())}}
		}
		for _, m := range packages {
			m.setScripts(c.process, args[1:])
		}
	case name == "explore" && len(args) > 1:
		c.Shell(shell.Bash, shell.Join(args[1:], " "))
	case hasLifecycle(c.Name, name):
		c.lifecycle(name, args)
	case listed("install-test it", name) && listed("npm pnpm", c.Name):
		c.lifecycle("install", args)
		c.runScript(lit("test"), nil)
	case name == "root" || name == "bin":
		folder := "/node_modules/.bin\n"
		if name == "root" {
			folder = "/node_modules\n"
		}
		c.Print(constant(shell.Concat(shell.Unknown(""), lit(folder))))
	case name == "restart" && listed("npm pnpm", c.Name):
		if c.own(nil); !c.runScript(lit("restart"), args) || c.Name == "pnpm" {
			for _, script := range shell.Lits("prerestart", "stop", "start", "postrestart") {
				c.runScript(script, args)
			}
		}
	case listed("t tst", name) && c.Name == "pnpm":
		c.dispatch(lit("test"), args)
	case c.Name == "npm" && listed("test start stop", name):
		c.own(nil)
		c.runScript(lit(name), args)
	case c.Name == "npm" && command.Known(), listed(ownCommands, name), c.Name == "bun" && listed("test build", name):
	default:
		c.own(nil)
		c.runOrExecute(command, args)
	}
}

func (c *managerCall) runScript(name word, args []word) (found bool) {
	if c.Name != "npm" && len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	}
	var pattern *regexp.Regexp // pnpm runs each script that /PATTERN/ fits
	needed := []string{`"` + name.Prefix()}
	if inside := strings.Split(text(name), "/"); c.Name == "pnpm" && len(inside) > 2 && inside[0] == "" {
		pattern, _ = regexp.Compile(strings.Join(inside[1:len(inside)-1], "/"))
		if needed = nil; pattern == nil {
			name = shell.Unknown("")
		}
	}
	withHooks := c.Name != "npm" || !c.isOn("--ignore-scripts")
	for _, m := range c.selected(needed) {
		ran := m.run(c.process, c.Name, name, args, withHooks)
		for _, script := range m.Get("scripts").Entries() {
			if pattern != nil && pattern.MatchString(script.Key) {
				ran = m.run(c.process, c.Name, lit(script.Key), args, withHooks)
			}
		}
		if server := lit(filepath.Join(m.dir, "server.js")); !ran && name.Is("start") && c.Exists(server) {
			c.Within(func() {
				c.Via(c.Name + " start")
				c.Chdir(lit(m.dir))
				c.Start(lit("node"), server)
			})
		}
		found = found || ran
	}
	return found
}

// runOrExecute follows a script, or else the program or file of that name.
func (c *managerCall) runOrExecute(name word, args []word) {
	switch {
	case c.runScript(name, args) || c.Name == "npm":
	case c.Name == "bun" && (path.Ext(name.Suffix()) != "" || c.options.has("-e --eval")):
		node := shell.Lits("node")
		if c.options.has("-e --eval") {
			node = append(node, lit("-e"))
		}
		c.Start(prepend(c.Args[slices.IndexFunc(c.Args, name.Equal):], node...)...)
	default:
		c.execute(prepend(args, name))
	}
}
