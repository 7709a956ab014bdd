package programs

import (
	"cmp"
	"path"
	"path/filepath"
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
	_, commands, _ := anywhere(p.Args, "-n -c -p -s -m -l -t --names --prefix-colors --prefix --success "+
		"--max-processes --restart-tries")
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

// monorepoTool follows turbo and lerna, which run a script in many packages.
func monorepoTool(p *process) {
	found, tasks, after := anywhere(p.Args, "-F --filter --scope --concurrency --since --cwd")
	if found.has("--dry --dry-run --help -h --graph") {
		return
	}
	if len(tasks) > 0 && tasks[0].Is("exec") {
		p.Shell(shell.Bash, shell.Join(append(tasks[1:], after...), " "))
		return
	}
	if len(tasks) > 0 && listed("run watch", text(tasks[0])) {
		tasks = tasks[1:]
	}
	repo, filters := nearestMonorepo(p), found.all("-F --filter --scope")
	if dir, ok := nearest(p, "package.json"); ok && repo.root == "" {
		repo = monorepo{dir, []string{"."}}
	}
	turbo, _ := readJSON(p, filepath.Join(repo.root, "turbo.json"))
	done := map[string]bool{}
	var run func(task word, filters, args []word)
	run = func(task word, filters, args []word) {
		key := text(shell.Join(prepend(filters, task), " "))
		if done[key] {
			return
		}
		done[key] = true
		from := repo
		if parts := task.Split("#"); len(parts) == 2 && parts[0].Is("//") {
			task, filters, from = parts[1], nil, monorepo{repo.root, []string{"."}}
		} else if len(parts) == 2 {
			task, filters = parts[1], parts[:1]
		}
		for _, entry := range cmp.Or(turbo.Get("tasks"), turbo.Get("pipeline")).Entries() {
			if entry.Key != text(task) && !strings.HasSuffix(entry.Key, "#"+text(task)) {
				continue
			}
			if strings.HasPrefix(entry.Key, "//#") {
				run(lit(entry.Key), nil, args)
			}
			for _, dependency := range entry.Get("dependsOn").Strings() {
				if name, ofOthers := strings.CutPrefix(dependency, "^"); ofOthers {
					p.Guess(func() { run(lit(name), nil, nil) })
				} else {
					run(lit(name), filters, nil)
				}
			}
		}
		for _, m := range from.packages(p, filters, `"`+task.Prefix()) {
			m.run(p, p.Name, task, args, true)
		}
	}
	for _, task := range tasks {
		run(task, filters, after)
	}
}

// runParts runs each file in a folder.
func runParts(p *process) {
	found, folders, _ := anywhere(p.Args, "-a -u --arg --regex --umask")
	if len(folders) == 1 && !found.has("--test --list") {
		p.Via(p.Name)
		for _, path := range p.Glob(text(folders[0]) + "/*") {
			p.Start(prepend(found.all("-a --arg"), path)...)
		}
	}
}
