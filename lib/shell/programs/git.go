package programs

import (
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

// gitCommands are git's own most used commands, which no alias can replace.
const gitCommands = "add am apply bisect blame branch cat-file check-ignore checkout cherry-pick clean clone commit config " +
	"describe diff difftool fetch filter-branch grep init log ls-files merge mv pull push rebase remote reset restore rev-list " +
	"rev-parse revert rm shortlog show stash status submodule switch tag worktree"

// git follows aliases, hooks, and the options that take a shell command.
func git(p *process) {
	found, args := leading(p.Args, "-c -C --git-dir --work-tree --namespace --config-env")
	for _, dir := range found.all("-C") {
		p.Chdir(dir)
	}
	if len(args) == 0 {
		return
	}
	name, args := text(args[0]), args[1:]
	run := func(label string, code word) {
		p.Within(func() {
			p.Via("git " + label)
			p.Shell(shell.Bash, code)
		})
	}
	for _, setting := range found.all("-c") {
		key, code, _ := assignment(setting)
		if listed("core.pager core.editor core.sshcommand core.fsmonitor sequence.editor diff.external", strings.ToLower(key)) {
			run("-c "+key, code)
		}
	}
	for _, variable := range [...]string{"GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF"} {
		if code, ok := p.Getenv(variable); ok {
			run(name, code)
		}
	}
	switch name {
	case "rebase", "difftool", "filter-branch":
		const runs = "-x --exec --extcmd --tree-filter --index-filter --msg-filter --env-filter --commit-filter"
		options, _, _ := anywhere(args, runs)
		for _, code := range options.all(runs) {
			run(name, code)
		}
	case "submodule", "bisect":
		if at := slices.IndexFunc(args, func(arg word) bool { return arg.Is("foreach") || arg.Is("run") }); at >= 0 {
			_, command := leading(args[at+1:], "")
			if len(command) > 1 {
				command = []word{shell.Code(command)}
			}
			run(name, shell.Concat(command...))
		}
	case "config":
		gitConfig(p, args)
	case "rev-parse":
		if root, ok := repository(p); ok && len(args) == 1 && args[0].Is("--show-toplevel") {
			p.Print(constant(lit(root + "\n")))
		}
	case "commit", "push", "merge", "pull", "checkout", "switch":
		gitHooks(p, name, args)
	default:
		if !listed(gitCommands, name) {
			gitAlias(p, found, name, args)
		}
	}
}

// repository returns the top of the work tree.
func repository(p *process) (string, bool) { return nearest(p, ".git") }

// nearest returns the closest folder, from the current one up, that holds one of the names.
func nearest(p *process, names ...string) (string, bool) {
	dir, known := p.Dir().Literal()
	for known {
		for _, name := range names {
			if p.Exists(lit(filepath.Join(dir, name))) {
				return dir, true
			}
		}
		known, dir = filepath.Dir(dir) != dir, filepath.Dir(dir)
	}
	return "", false
}

// aliasesInLine is where the aliases that a command line defines are kept.
const aliasesInLine = "/dev/fd/git-aliases"

func gitConfig(p *process, args []word) {
	_, operands, _ := anywhere(args, "-f --file --type")
	if len(operands) == 3 && operands[0].Is("set") {
		operands = operands[1:]
	}
	if len(operands) != 2 {
		return
	}
	if alias, ok := operands[0].CutPrefix("alias."); ok {
		p.Write(shell.Concat(lit(aliasesInLine+"/"), alias.Edit(strings.ToLower)), constant(operands[1]), false)
	}
}

func gitAlias(p *process, found options, name string, args []word) {
	root, inRepository := repository(p)
	definition, defined := word{}, false
	home, _ := p.Home()
	for _, path := range [...]string{home + "/.config/git/config", home + "/.gitconfig", root + "/.git/config"} {
		if value, ok := configValue(p, path, "alias", name); ok {
			definition, defined = lit(value), true
		}
	}
	if file, ok := p.Read(lit(aliasesInLine + "/" + strings.ToLower(name))); ok {
		definition, defined = file.Text, true
	}
	for _, setting := range found.all("-c") {
		if key, value, _ := assignment(setting); strings.EqualFold(key, "alias."+name) {
			definition, defined = value, true
		}
	}
	if !defined {
		return
	}
	p.Once("git "+name, args, func(args []word) {
		p.Via("git " + name)
		code, isShell := definition.CutPrefix("!")
		if !isShell {
			code = shell.Concat(lit("git "), definition)
		} else if inRepository {
			p.Chdir(lit(root))
		}
		if len(args) > 0 {
			code = shell.Concat(code, lit(` "$@"`))
		}
		p.Shell(shell.Bash, code, prepend(args, lit(name))...)
	})
}

// configValue reads one value from a git configuration file.
func configValue(p *process, path, section, key string) (value string, found bool) {
	content, inSection := strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(text(p.Open(lit(path))())), false
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			header, line, _ = strings.Cut(header, "]")
			inSection = strings.EqualFold(strings.TrimSpace(header), section)
		}
		if name, written, ok := strings.Cut(line, "="); ok && inSection && strings.EqualFold(strings.TrimSpace(name), key) {
			value = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `"`, "").Replace(strings.TrimSpace(written))
			found = true
		}
	}
	return value, found
}

// gitHooks follows the hooks that a command runs.
func gitHooks(p *process, command string, args []word) {
	root, ok := repository(p)
	if !ok {
		return
	}
	found, _, _ := anywhere(args, "-m -F -C -c -o --message")
	if found.has("--dry-run --help") && command != "push" {
		return
	}
	var checks, others string
	switch command {
	case "commit":
		checks, others = "pre-commit commit-msg", "prepare-commit-msg post-commit"
	case "push":
		checks = "pre-push"
	case "merge", "pull":
		others = "post-merge"
	default:
		others = "post-checkout"
	}
	if found.has("--no-verify") || command == "commit" && found.has("-n") {
		checks = ""
	}
	p.Chdir(lit(root))
	folder, moved := configValue(p, root+"/.git/config", "core", "hooksPath")
	if !moved {
		folder = ".git/hooks"
	}
	folder = strings.TrimSuffix(folder, "/_") // husky's stubs run the hooks one folder up
	for hook := range strings.FieldsSeq(checks + " " + others) {
		if path := lit(folder + "/" + hook); p.Exists(path) {
			p.Within(func() {
				p.Via("git " + command)
				p.Start(path, shell.UnknownWords(""))
			})
		}
	}
}
