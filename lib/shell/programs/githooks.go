package programs

import (
	"cmp"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/shell"
)

const (
	commitHooks = "prepare-commit-msg post-commit"
	rebaseHooks = "post-checkout post-rewrite " + commitHooks
)

// hooksOf returns the hooks that a command may run: those that --no-verify skips, and the others.
func hooksOf(command string, found options, operands []word) (checks, others string) {
	switch command {
	case "commit":
		if checks, others = "pre-commit commit-msg", commitHooks; found.has("--amend") {
			others += " post-rewrite"
		}
	case "revert", "cherry-pick":
		if !found.has("-n --no-commit --abort --quit") {
			others = commitHooks
		}
		if found.has("--continue -e --edit") || command == "revert" && !found.has("--no-edit") {
			checks = "pre-commit commit-msg"
		}
	case "merge", "pull":
		checks, others = "pre-merge-commit commit-msg", "prepare-commit-msg post-merge"
		if found.has("--continue") {
			checks, others = "pre-commit commit-msg", commitHooks
		} else if found.has("-r --rebase") {
			checks, others = "pre-rebase", "post-merge "+rebaseHooks
		}
	case "rebase":
		checks, others = "pre-rebase", rebaseHooks
	case "am":
		checks, others = "applypatch-msg pre-applypatch", "post-applypatch"
	case "push":
		checks = "pre-push"
	case "checkout", "switch", "restore":
		others = "post-checkout"
	case "worktree":
		if len(operands) > 0 && operands[0].Is("add") && !found.has("--no-checkout") {
			others = "post-checkout"
		}
	}
	return checks, others
}

// hooks follows the hooks that a command runs.
func (g gitCall) hooks(command string, args []word) {
	found, operands, _ := anywhere(args, "-m -F -C -c -o --message --file --author")
	checks, others := hooksOf(command, found, operands)
	if checks+others == "" || found.has("--help") || found.has("--dry-run") && command != "push" {
		return
	}
	if (found.has("--no-verify") || command == "commit" && found.has("-n")) && !found.has("--verify") {
		checks = ""
	}
	repo, ok := g.repository()
	if !ok {
		return
	}
	g.Chdir(lit(repo.root))
	folder, moved := g.setting(repo, "core.hookspath", g.Peek)
	if rest, ok := folder.CutPrefix("~/"); ok {
		home, _ := g.Home()
		folder = shell.Concat(lit(home+"/"), rest)
	} else if !moved {
		folder = lit(filepath.Join(repo.common, "hooks"))
	}
	folder = folder.Edit(func(s string) string { // husky's stubs run the hooks one folder up
		return strings.TrimSuffix(strings.TrimSuffix(s, "/"), "/_")
	})
	for hook := range strings.FieldsSeq(checks + " " + others + " reference-transaction") {
		if path := shell.Concat(folder, lit("/"+hook)); g.Exists(path) {
			g.Within(func() {
				g.Via("git " + command)
				g.Start(path, shell.UnknownWords(""))
			})
		}
	}
}

// A repository is a work tree. own holds its state, and common the hooks and
// settings, which a linked worktree shares with the main one.
type repository struct{ root, own, common string }

func (g gitCall) repository() (repo repository, ok bool) {
	repo.root, ok = nearest(g.process, ".git")
	repo.own = filepath.Join(repo.root, ".git")
	dir, named := g.options.last("--git-dir")
	if !named {
		dir, named = g.Getenv("GIT_DIR")
	}
	if named {
		tree, _ := g.options.last("--work-tree")
		repo.root, repo.own, ok = text(g.Abs(tree)), text(g.Abs(dir)), true
	}
	if link, isLink := strings.CutPrefix(g.firstLine(repo.own), "gitdir:"); isLink {
		repo.own = under(filepath.Dir(repo.own), strings.TrimSpace(link))
	}
	repo.common = under(repo.own, cmp.Or(g.firstLine(filepath.Join(repo.own, "commondir")), "."))
	return repo, ok
}

func (g gitCall) firstLine(path string) string {
	line, _, _ := strings.Cut(strings.TrimPrefix(g.Peek(lit(path)), "\uFEFF"), "\n")
	return strings.TrimSpace(line)
}
