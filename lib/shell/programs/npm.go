package programs

import (
	"path"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

const (
	managerValued = "--prefix -C --dir --cwd --workspace --filter -F --loglevel --registry --cache --userconfig " +
		"--script-shell --package --call --tag --otp --include --omit --reporter --access --from --workspace-concurrency --env-file"
	// ownCommands are those of pnpm, yarn and bun that a script of the same name does not replace.
	ownCommands = "add audit bin cache config create dedupe help info init licenses link list login ls outdated patch pm " +
		"prune rebuild remove rm root store uninstall unlink up update upgrade why"
)

// A managerCall is a call of npm, pnpm, yarn or bun.
type managerCall struct {
	*process
	options options
	// packages are those that its options select, if they select any.
	packages []manifest
	selects  bool
}

func packageManager(p *process) {
	c := managerCall{process: p}
	var args []word
	if p.Name == "npm" { // npm takes every option before "--" for itself
		var after []word
		args = slices.Clone(p.Args)
		for i, arg := range args {
			if arg.Is("-ws") {
				args[i] = lit("--workspaces")
			}
		}
		c.options, args, after = anywhere(args, managerValued+" -w -c")
		args = append(args, after...)
	} else {
		c.options, args = leading(p.Args, managerValued)
	}
	if c.options.has("--help -h --version -v") {
		return
	}
	if len(args) == 0 {
		if p.Name == "yarn" {
			c.lifecycle("install")
		}
		return
	}
	c.dispatch(args[0], args[1:])
}

// own reads the options between a command and its operands, and applies all so far.
func (c *managerCall) own(args []word) []word {
	if c.Name != "npm" {
		var more options
		more, args = leading(args, managerValued)
		c.options = append(c.options, more...)
	}
	if dir, ok := c.options.last("--prefix -C --dir --cwd"); ok {
		c.Chdir(dir)
	}
	filters := c.options.all("--workspace --filter -F")
	if c.Name == "npm" {
		filters = append(filters, c.options.all("-w")...)
	}
	if len(filters) > 0 || c.options.has("--workspaces -r --recursive -A --all") {
		c.packages, c.selects = workspaces(c.process, filters), true
	}
	if !c.selects || c.options.has("--include-workspace-root") {
		if m, ok := nearestManifest(c.process); ok {
			c.packages = append(c.packages, m)
		}
	}
	return args
}

func (c *managerCall) dispatch(command word, args []word) {
	switch name := text(command); {
	case listed("run run-script rum urn", name):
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
			_, args = leading(args[1:], "--include --exclude --from -j --jobs")
		}
		if c.options = append(c.options, option{name: "--all"}); len(args) > 0 {
			c.dispatch(args[0], args[1:])
		}
	case name == "pkg" && len(args) > 0 && args[0].Is("set"):
		if c.own(nil); len(c.packages) == 0 {
			c.packages = []manifest{{dir: text(c.Dir())}}
		}
		for _, m := range c.packages {
			m.setScripts(c.process, args[1:])
		}
	case name == "explore" && len(args) > 1:
		c.Shell(shell.Bash, shell.Join(args[1:], " "))
	case listed("install i ci clean-install publish pack version", name):
		if args = c.own(args); (len(args) > 0) == (name == "version") || name == "publish" {
			c.lifecycle(name)
		}
	case name == "root" || name == "bin":
		folder := "/node_modules/.bin\n"
		if name == "root" {
			folder = "/node_modules\n"
		}
		c.Print(constant(shell.Concat(shell.Unknown(""), lit(folder))))
	case c.Name == "npm" && listed("t tst it cit", name):
		c.dispatch(lit("test"), args)
	case c.Name == "npm" && name == "restart":
		c.own(nil)
		for _, script := range shell.Lits("restart", "stop", "start") {
			if c.runScript(script, args) && script.Is("restart") {
				break
			}
		}
	case c.Name == "npm" && !listed("test start stop", name) && command.Known(), listed(ownCommands, name):
	case c.Name == "bun" && listed("test build", name):
	default:
		c.own(nil)
		c.runOrExecute(command, args)
	}
}

func (c *managerCall) runScript(name word, args []word) (found bool) {
	if c.Name != "npm" && len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	}
	for _, m := range c.packages {
		found = m.run(c.process, c.Name, name, args, !c.options.has("--ignore-scripts")) || found
	}
	return found
}

// runOrExecute follows a script, or else the program or file of that name.
func (c *managerCall) runOrExecute(name word, args []word) {
	switch {
	case c.runScript(name, args) || c.Name == "npm":
	case c.Name == "bun" && (path.Ext(name.Suffix()) != "" || c.options.has("-e --eval")):
		c.Start(prepend(c.Args[slices.IndexFunc(c.Args, name.Equal):], shell.Lits("node", "-e")[:1+len(c.options.all("-e --eval"))]...)...)
	default:
		c.execute(prepend(args, name))
	}
}

func (c *managerCall) execute(command []word) {
	run := func() {
		c.Via(c.Name)
		if code, ok := c.options.last("--call"); ok {
			c.Shell(shell.Bash, code)
		} else if code, ok := c.options.last("-c --shell-mode"); ok {
			c.Shell(shell.Bash, shell.Join(prepend(command, code), " "))
		} else if c.Name == "yarn" && len(command) == 1 {
			c.Shell(shell.Bash, command[0])
		} else {
			startPackage(c.process, command)
		}
	}
	if !c.selects || len(c.packages) == 0 {
		run()
		return
	}
	for _, m := range c.packages {
		c.Within(func() {
			c.Chdir(lit(m.dir))
			run()
		})
	}
}

// lifecycle follows the package's own scripts that a command runs.
func (c *managerCall) lifecycle(command string) {
	if c.packages == nil {
		c.own(nil)
	}
	scripts := "preinstall install postinstall prepublish preprepare prepare postprepare"
	switch command {
	case "publish": // npm runs these on a dry run too
		scripts = "prepublishOnly prepack prepare postpack publish postpublish"
	case "pack":
		scripts = "prepack prepare postpack"
	case "version":
		scripts = "preversion version postversion"
	default:
		if c.options.has("--dry-run -g --global --package-lock-only") {
			return
		}
	}
	if c.options.has("--ignore-scripts") {
		return
	}
	for _, m := range c.packages {
		for script := range strings.FieldsSeq(scripts) {
			m.runScript(c.process, c.Name+" "+command+" ("+script+")", script, nil)
		}
	}
}

func npx(p *process) {
	found, command := leading(p.Args, managerValued+" -p -c -w")
	p.Via(p.Name)
	if dir, ok := found.last("--prefix"); ok {
		p.Chdir(dir)
	}
	if code, ok := found.last("-c --call"); ok {
		p.Shell(shell.Bash, code)
		return
	}
	if len(command) > 1 && command[1].Is("--") {
		command = prepend(command[2:], command[0])
	}
	startPackage(p, command)
}

// startPackage starts the program of a package that may be named with a version.
func startPackage(p *process, command []word) {
	if len(command) == 0 {
		return
	}
	if at := strings.LastIndexByte(command[0].Prefix(), '@'); at > 0 {
		command = prepend(command[1:], lit(command[0].Prefix()[:at]))
	}
	p.Start(command...)
}
