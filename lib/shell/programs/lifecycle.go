package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

// A lifecycle is the scripts that a command runs by itself, as npm 11, pnpm 10
// and yarn 1 were seen to. bun is taken to do as pnpm does.
type lifecycle struct {
	managers, commands string
	// own are run in the package at hand, and root at the top of its monorepo.
	own, root string
	// linked are run in each workspace, and in each dependency that is a folder.
	linked string
}

const (
	installScripts = "preinstall install postinstall"
	treeScripts    = "predependencies dependencies postdependencies"
	pnpmScripts    = installScripts + " preprepare prepare postprepare"
	linkScripts    = installScripts + " prepare"
	packScripts    = "prepack prepare postpack"
)

var lifecycles = [...]lifecycle{
	{managers: "npm", commands: "install ci", root: treeScripts + " prepublish " + pnpmScripts, linked: linkScripts},
	{managers: "npm", commands: "add update uninstall prune dedupe", root: treeScripts, linked: linkScripts},
	{managers: "npm", commands: "rebuild", root: installScripts, linked: linkScripts},
	{managers: "npm", commands: "link", own: linkScripts},
	{managers: "pnpm bun", commands: "install i ci dedupe", root: "pnpm:devPreinstall " + pnpmScripts,
		linked: pnpmScripts},
	{managers: "pnpm bun", commands: "add update up upgrade prune", own: pnpmScripts, root: "pnpm:devPreinstall"},
	{managers: "pnpm", commands: "rebuild rb", own: linkScripts + " prepublish"},
	{managers: "yarn", commands: "install add", own: linkScripts + " prepublish", linked: installScripts},
	{managers: "yarn", commands: "upgrade up remove", linked: installScripts},
	{commands: "pack", own: packScripts},
	{commands: "publish", own: "prepublishOnly " + packScripts + " publish postpublish"},
	{managers: "yarn pnpm", commands: "publish", own: "prepublish"},
	{commands: "version", own: "preversion version postversion"},
}

func (l lifecycle) appliesTo(manager, command string) bool {
	return listed(l.commands, command) && (l.managers == "" || listed(l.managers, manager))
}

func hasLifecycle(manager, command string) bool {
	return slices.ContainsFunc(lifecycles[:], func(l lifecycle) bool { return l.appliesTo(manager, command) })
}

// lifecycle follows the scripts that a command runs by itself.
func (c *managerCall) lifecycle(command string, args []word) {
	more, operands, _ := anywhere(args, managerValued+" --new-version")
	c.options = append(c.options, more...)
	c.own(nil)
	label, global := c.Name+" "+command, c.isOn("-g --global")
	switch {
	case command == "version" && len(operands) == 0 && c.Name != "yarn", c.options.has("--lockfile-only"):
		return
	case command == "version" && !c.isOff("--git-tag-version") && !c.isOff("--commit-hooks"):
		c.Within(func() { c.Start(lit("git"), lit("commit")) })
	case global && len(operands) == 0:
		command = "link"
	case listed("install i", command) && len(operands) > 0:
		command = "add"
	}
	if c.isOn("--ignore-scripts") {
		return
	}
	run := func(scripts string, packages []manifest) {
		for _, m := range packages {
			for script := range strings.FieldsSeq(scripts) {
				m.runScript(c.process, label+" ("+script+")", script, nil)
			}
		}
	}
	named := localPackages(c.process, text(c.Dir()), operands)
	for _, l := range lifecycles {
		switch {
		case !l.appliesTo(c.Name, command):
		case len(named) > 0 && listed("pack publish", command):
			run(l.own, named)
		case global && command != "link":
			run(l.linked, named)
		default:
			run(l.own, c.selected(nil))
			if l.root+l.linked != "" {
				root, linked := c.tree(l.linked != "")
				run(l.root, root)
				run(l.linked, append(linked, named...))
			}
		}
	}
}

// tree returns the package at the top of an installation, and those that it links.
func (c *managerCall) tree(withLinks bool) (root, linked []manifest) {
	repo, filters := nearestMonorepo(c.process), c.filters()
	dir, _ := nearest(c.process, "package.json")
	if dir != repo.root && !slices.Contains(repo.folders(c.process), dir) && c.Name != "pnpm" {
		repo = monorepo{} // a package below a monorepo need not be a part of it
	}
	if m, ok := readManifest(c.process, lit(filepath.Join(cmp.Or(repo.root, dir), "package.json"))); ok {
		root = append(root, m)
	}
	if c.Name == "npm" && c.isOn("--dry-run --package-lock-only") || !withLinks {
		return root, nil
	}
	if c.Name == "npm" && dir != repo.root && filters == nil {
		filters = shell.Lits(strings.TrimPrefix(dir, repo.root+string(filepath.Separator)))
	}
	if !c.isOff("--workspaces") {
		linked = repo.packages(c.process, filters, `install"`, `prepare"`, `"file:`, `"link:`)
	}
	for _, m := range slices.Concat(root, linked) {
		var folders []word
		for _, kind := range [...]string{"dependencies", "devDependencies", "optionalDependencies"} {
			for _, dependency := range m.Get(kind).Entries() {
				if strings.HasPrefix(dependency.Text, ".") || strings.HasPrefix(dependency.Text, "file:") {
					folders = append(folders, lit(dependency.Text))
				}
			}
		}
		linked = append(linked, localPackages(c.process, m.dir, folders)...)
	}
	return root, linked
}

// localPackages returns the packages among some dependencies that are folders.
func localPackages(p *process, dir string, dependencies []word) (packages []manifest) {
	for _, dependency := range dependencies {
		folder := under(dir, strings.TrimPrefix(text(dependency), "file:"))
		if !strings.ContainsAny(text(dependency), "./:") {
			continue
		}
		if m, ok := readManifest(p, lit(filepath.Join(folder, "package.json"))); ok {
			packages = append(packages, m)
		}
	}
	return packages
}
