package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/programs"
	"lua-agent-builder/lib/text"
)

// A Change is a path that a program may write, move or remove.
type Change struct {
	// Word is the argument that names it, and Path where that is. An unknown stretch is "_" in Path.
	Word shell.Word
	Path string
	// Tree is set when all that a folder holds may go too.
	Tree bool
	// Replaces is set when other text takes the place of what the file holds, and Removes when the file goes.
	Replaces, Removes bool
	// Guessed is set when the program is not known, and was only given the path.
	Guessed bool
}

// Viewers change none of the files that they are given.
const Viewers = "ls ll dir tree stat file du df test [ cat head tail less more bat grep egrep fgrep rg jq wc " +
	"diff cmp echo printf realpath readlink dirname basename sha256sum sha1sum md5sum shasum cut nl od xxd hexdump " +
	"strings tr expr"

// Changes returns what a program may change, going by its arguments. A
// redirection is not among them: a rule set sees that in Opens.
func (j *Judgement) Changes(c *shell.Command) []Change {
	name := shell.ProgramName(c.Args[0])
	if len(c.Args) == 1 || c.Role == shell.Wrapper || text.Listed(Viewers, name) {
		return nil
	}
	dir, _ := c.Dir()
	a := arguments{args: c.Args[1:], dir: dir, env: j.Environ}
	switch name {
	case "rm", "rmdir", "rimraf", "trash", "trash-put", "del", "rd", "unlink", "shred":
		return a.removals(a.operands(), true)
	case "chmod", "chown":
		return a.changes(a.operands(), a.hasLetter("R") || a.has("--recursive"))
	case "touch", "patch", "ed", "ex", "vi", "vim", "nvim", "nano":
		return a.changes(a.operands(), false)
	case "tee", "sponge", "truncate":
		return replacing(a.changes(a.operands(), false), !a.hasLetter("a") && !a.has("--append"))
	case "cp", "mv", "ln", "install", "rsync", "scp", "copy", "copy-item", "move-item":
		return a.transferred(name, c.Fed)
	case "dd", "curl", "wget":
		return replacing(a.changes(a.outputs(name), false), true)
	case "sed", "gsed", "yq", "awk", "gawk", "sort", "perl":
		if a.hasLetter("i") || a.has("--in") || name == "sort" && a.hasLetter("o") {
			return a.changes(a.operands(), false)
		} else if name != "perl" {
			return nil
		}
	case "tar", "unzip":
		folders := programs.Parse(a.args, "-C --directory -d").Values("-C --directory -d")
		if name == "unzip" || a.hasLetter("x") || a.has("x") || a.has("--extract") {
			return a.changes(folders, false)
		}
	case "python", "python3":
		if len(a.args) == 3 && a.args[0].Is("-m") && a.args[1].Is("json.tool") && !a.args[2].Splits() {
			return nil // it prints its one file
		}
	case "find":
		return a.found()
	case "git":
		return a.git()
	}
	if a.has("--check") {
		return nil // a formatter that only reports
	}
	return guessed(a.changes(a.paths(), false))
}

func guessed(changes []Change) []Change {
	for i := range changes {
		changes[i].Guessed = true
	}
	return changes
}

func replacing(changes []Change, replaces bool) []Change {
	for i := range changes {
		changes[i].Replaces = replaces
	}
	return changes
}

// ChangeAt returns the change of one path, as seen from a folder.
func (j *Judgement) ChangeAt(dir string, path shell.Word) Change {
	return arguments{dir: dir, env: j.Environ}.change(path)
}

// Inside reports whether a resolved path is a folder, or is in it, in any letter case.
func Inside(folder, path string) bool {
	_, inside := host.Within(strings.ToLower(folder), strings.ToLower(path))
	return inside
}

type arguments struct {
	args []shell.Word
	dir  string
	env  host.Env
}

func (a arguments) change(word shell.Word) Change {
	path := word.Text("_")
	if rest, ok := strings.CutPrefix(path, "~/"); ok { // the shell did not expand it, but a program may
		path = filepath.Join(a.env.Home(), rest)
	}
	return Change{Word: word, Path: host.Under(a.dir, path)}
}

func (a arguments) changes(words []shell.Word, tree bool) []Change {
	changes := make([]Change, len(words))
	for i, word := range words {
		changes[i] = a.change(word)
		changes[i].Tree = tree
	}
	return changes
}

func (a arguments) removals(words []shell.Word, tree bool) []Change {
	changes := a.changes(words, tree)
	for i := range changes {
		changes[i].Removes = true
	}
	return changes
}

func (a arguments) has(prefix string) bool {
	return slices.ContainsFunc(a.args, func(arg shell.Word) bool { return strings.HasPrefix(arg.Prefix(), prefix) })
}

func (a arguments) hasLetter(letter string) bool {
	return slices.ContainsFunc(a.args, func(arg shell.Word) bool {
		letters, ok := strings.CutPrefix(arg.Prefix(), "-")
		// A word such as -Path or -Mstrict is no cluster of options.
		isCluster := ok && !strings.HasPrefix(letters, "-") && (len(letters) < 4 || letters[0] >= 'a')
		return isCluster && strings.Contains(letters, letter)
	})
}

func isOption(arg shell.Word) bool { return strings.HasPrefix(arg.Prefix(), "-") }

func (a arguments) operands() []shell.Word {
	return slices.DeleteFunc(slices.Clone(a.args), func(arg shell.Word) bool { return isOption(arg) || arg.Is("") })
}

// paths returns the operands, and the value of each word such as --output=FILE or of=FILE.
func (a arguments) paths() (paths []shell.Word) {
	for _, arg := range a.args {
		if key, _, ok := strings.Cut(arg.Prefix(), "="); ok && key != "if" {
			value, _ := arg.CutPrefix(key + "=")
			paths = append(paths, value)
		} else if !ok && !isOption(arg) {
			paths = append(paths, arg)
		}
	}
	return paths
}

// outputs returns where dd or a download writes.
func (a arguments) outputs(program string) (paths []shell.Word) {
	option, long := "-o", "--output"
	if program == "wget" {
		option, long = "-O", "--output-document"
	}
	for _, arg := range a.args {
		if path, ok := arg.CutPrefix("of="); ok && program == "dd" {
			paths = append(paths, path)
		}
	}
	return append(paths, programs.Parse(a.args, option+" "+long).Values(option+" "+long)...)
}

// transferred returns what a program like cp changes. answered is set when a question about a file would get an answer.
func (a arguments) transferred(program string, answered bool) []Change {
	sources, targets := a.transfer()
	keeps := a.hasLetter("n") && program != "ln" || a.hasLetter("b") ||
		a.hasLetter("i") && !answered && !a.hasLetter("f") || a.has("--no-clobber") ||
		a.has("--update=none") || a.has("--backup") || a.has("--ignore-existing") ||
		program == "ln" && !a.hasLetter("f") && !a.has("--force")
	changes := replacing(a.changes(targets, a.has("--delete")), !keeps)
	switch {
	case program == "mv" || program == "move-item":
		return append(changes, a.removals(sources, true)...)
	case program == "ln" || program == "cp" && (a.hasLetter("l") || a.hasLetter("s")): // a write to the link would
		return append(changes, guessed(a.changes(sources, false))...)
	}
	return changes
}

// Transfer returns the sources of a program like cp, and where each may land.
func (j *Judgement) Transfer(c *shell.Command) (sources, targets []shell.Word) {
	dir, _ := c.Dir()
	return arguments{args: c.Args[1:], dir: dir, env: j.Environ}.transfer()
}

func (a arguments) transfer() (sources, targets []shell.Word) {
	const valued = "--exclude --include --filter -e --mode -m -o -g -S"
	var kept []shell.Word
	for i := 0; i < len(a.args); i++ {
		if text.Listed(valued, a.args[i].Text("…")) {
			i++
		} else {
			kept = append(kept, a.args[i])
		}
	}
	a.args = kept
	if sources = a.operands(); len(sources) == 0 {
		return nil, nil
	}
	at := len(sources) - 1
	target := sources[at]
	for i, arg := range a.args {
		if value, ok := arg.CutPrefix("--target-directory="); ok {
			target, at = value, -1
		} else if (arg.Is("-t") || arg.Is("--target-directory")) && i+1 < len(a.args) {
			target = a.args[i+1]
			at = slices.IndexFunc(sources, target.Equal)
		}
	}
	if at >= 0 {
		sources = slices.Delete(sources, at, at+1)
	}
	targets = append(targets, target)
	if info, err := os.Stat(a.change(target).Path); err == nil && info.IsDir() {
		for _, source := range sources {
			for _, name := range a.namesIn(source) {
				targets = append(targets, shell.Concat(target, shell.Lit("/"+name)))
			}
		}
	}
	return sources, targets
}

// namesIn returns the names that a source brings into a folder: its own or, for dir/ and dir/., those inside it.
func (a arguments) namesIn(source shell.Word) (names []string) {
	base, known := source.Base()
	if !known {
		return nil
	}
	if base != "" && base != "." {
		return []string{base}
	}
	entries, _ := os.ReadDir(a.change(source).Path) // what cannot be listed is not copied
	for _, entry := range entries[:min(len(entries), MaxListed)] {
		names = append(names, entry.Name())
	}
	return names
}

// found returns what find deletes: under each of its folders, what a -name
// matches there, or else everything.
func (a arguments) found() []Change {
	if !slices.ContainsFunc(a.args, shell.Lit("-delete").Equal) || a.has("-empty") {
		return nil
	}
	roots := a.args[:slices.IndexFunc(a.args, isOption)]
	if len(roots) == 0 {
		roots = shell.Lits(".")
	}
	var matches []shell.Word
	narrowed := false
	for i, arg := range a.args[:len(a.args)-1] {
		if !arg.Is("-name") && !arg.Is("-iname") && !arg.Is("-path") {
			continue
		}
		narrowed = true
		for _, root := range roots {
			pattern := filepath.Base(a.args[i+1].Text("_"))
			paths, _ := filepath.Glob(filepath.Join(a.change(root).Path, pattern)) // a bad pattern matches nothing
			matches = append(append(matches, shell.Lits(paths...)...), shell.Concat(root, shell.Lit("/"+pattern)))
		}
	}
	if narrowed && !a.has("!") && !a.has("-not") {
		return a.removals(matches, false)
	}
	return a.changes(roots, true)
}

// git returns the paths that a verb is told to change. What a merge or a switch
// of branch brings is not the command's own edit.
func (a arguments) git() []Change {
	for len(a.args) > 1 && isOption(a.args[0]) {
		switch {
		case a.args[0].Is("-C"):
			a.dir, a.args = a.change(a.args[1]).Path, a.args[2:]
		case a.args[0].Is("-c"):
			a.args = a.args[2:]
		default:
			a.args = a.args[1:]
		}
	}
	if len(a.args) == 0 {
		return nil
	}
	verb := a.args[0].Prefix()
	a.args = a.args[1:]
	switch {
	case verb == "rm":
		return a.changes(a.operands(), true)
	case verb == "mv":
		sources, targets := a.transfer()
		return append(a.changes(sources, true), a.changes(targets, false)...)
	case verb == "restore" && a.has("--staged") && !a.has("--worktree"):
		return nil
	case text.Listed("checkout restore clean stash", verb):
		return a.changes(a.operands(), false)
	}
	return nil
}
