package programs

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

// gitCommands are git's own most used commands, which no alias can replace.
const gitCommands = "add am apply bisect blame branch cat-file check-ignore checkout cherry-pick clean clone commit " +
	"config " +
	"describe diff difftool fetch filter-branch grep init log ls-files merge mv pull push rebase remote reset " +
	"restore rev-list " +
	"rev-parse revert rm shortlog show stash status submodule switch tag worktree"

// A gitCall is a run of git, with the options before its command.
type gitCall struct {
	*process
	options options
}

// git follows aliases, hooks, and the options that take a shell command.
func git(p *process) {
	found, args := leading(p.Args, "-c -C --git-dir --work-tree --namespace --config-env")
	for _, dir := range found.all("-C") {
		p.Chdir(dir)
	}
	if len(args) == 0 {
		return
	}
	g, name, args := gitCall{p, found}, text(args[0]), args[1:]
	run := func(label string, code word) {
		p.Within(func() {
			p.Via("git " + label)
			p.Shell(shell.Bash, code)
		})
	}
	for _, setting := range found.all("-c") {
		key, code, _ := assignment(setting)
		const commands = "core.pager core.editor core.sshcommand core.fsmonitor sequence.editor diff.external"
		if listed(commands, strings.ToLower(key)) {
			run("-c "+key, code)
		}
	}
	const variables = "GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_SSH_COMMAND GIT_EXTERNAL_DIFF"
	for variable := range strings.FieldsSeq(variables) {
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
		g.configure(args)
	case "rev-parse":
		if repo, ok := g.repository(); ok && len(args) == 1 && args[0].Is("--show-toplevel") {
			p.Print(constant(lit(repo.root + "\n")))
		}
	}
	if listed(gitCommands, name) {
		g.hooks(name, args)
	} else {
		g.alias(name, args)
	}
}

// alias follows a command that is not git's own.
func (g gitCall) alias(name string, args []word) {
	repo, inRepository := g.repository()
	definition, defined := g.setting(repo, "alias."+strings.ToLower(name), func(path word) string {
		return text(g.Open(path)())
	})
	if !defined {
		return
	}
	g.Once("git "+name, args, func(args []word) {
		g.Via("git " + name)
		code, isShell := definition.CutPrefix("!")
		if !isShell {
			code = shell.Concat(lit("git "), definition)
		} else if inRepository {
			g.Chdir(lit(repo.root))
		}
		if len(args) > 0 {
			code = shell.Concat(code, lit(` "$@"`))
		}
		g.Shell(shell.Bash, code, prepend(args, lit(name))...)
	})
}
