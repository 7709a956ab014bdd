package programs

import (
	"path"
	"strings"

	"lua-agent-builder/lib/shell"
)

// runMatching follows the package's scripts that match a pattern such as "deploy:*".
func runMatching(p *process, pattern word, args []word) {
	m, ok := nearestManifest(p)
	if !ok {
		return
	}
	if !strings.Contains(text(pattern), "*") {
		m.run(p, "npm", pattern, args, true)
		return
	}
	for _, name := range m.scriptNames() {
		if fits, _ := path.Match(text(pattern), name); fits {
			m.run(p, "npm", lit(name), args, true)
		}
	}
}

// runAll follows npm-run-all, whose operands are scripts with their arguments.
func runAll(p *process) {
	_, tasks, _ := anywhere(p.Args, "--max-parallel --npm-path")
	for _, task := range tasks {
		if words := task.Fields(); len(words) > 0 {
			_, args := leading(words[1:], "")
			runMatching(p, words[0], args)
		}
	}
}

func concurrently(p *process) {
	_, commands, _ := anywhere(p.Args, "-n -c -p -s -m -l -t --names --prefix-colors --prefix --success --max-processes --restart-tries")
	p.Via("concurrently")
	for _, command := range commands {
		tool, _, _ := strings.Cut(command.Prefix(), ":")
		script, _ := command.CutPrefix(tool + ":")
		if words := script.Fields(); listed("npm pnpm yarn bun", tool) && len(words) > 0 {
			runMatching(p, words[0], words[1:])
		} else {
			p.Shell(shell.Bash, command)
		}
	}
}

// monorepoTool follows turbo, lerna and nx, which run a script in many packages.
func monorepoTool(p *process) {
	found, tasks, after := anywhere(p.Args, "-F -t -p --filter --scope --concurrency --target --targets --projects --since")
	if found.has("--dry --dry-run --help -h --graph") {
		return
	}
	filters := found.all("-F -p --filter --scope --projects")
	if len(tasks) > 0 && tasks[0].Is("exec") {
		p.Shell(shell.Bash, shell.Join(append(tasks[1:], after...), " "))
		return
	}
	if len(tasks) > 0 && listed("run run-many affected", text(tasks[0])) {
		tasks = tasks[1:]
	}
	if p.Name == "nx" && len(tasks) > 0 {
		if project, task, ok := strings.Cut(text(tasks[0]), ":"); ok {
			tasks, filters = shell.Lits(task), shell.Lits(project)
		} else if len(tasks) > 1 {
			tasks, filters = tasks[:1], tasks[1:2]
		}
	}
	for _, m := range workspaces(p, filters) {
		for _, task := range append(tasks, found.all("-t --target --targets")...) {
			m.run(p, p.Name, task, after, true)
		}
	}
}
