package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/shell"
)

const (
	// viewers change none of the files that they are given.
	viewers = "ls ll dir tree stat file du df test [ cat head tail less more bat grep egrep rg jq wc diff cmp echo printf " +
		"realpath readlink dirname basename sha256sum shasum cut"
	// writers exist to change files, so their paths are followed through links.
	writers = "cp mv ln install rsync tee rm rmdir unlink shred truncate touch chmod dd sed"
)

// judgeStateArguments refuses a program that is pointed at the guarded folders,
// unless it only looks.
func (j *judge) judgeStateArguments(c *shell.Command, name string) {
	args := c.Args[1:]
	switch {
	case listed(viewers, name):
		return
	case name == "find" && !slices.ContainsFunc(args, shell.Lit("-delete").Equal):
		return
	case name == "sed" && !slices.ContainsFunc(args, func(arg shell.Word) bool {
		return strings.HasPrefix(arg.Prefix(), "-") && strings.Contains(arg.Prefix(), "i")
	}):
		return
	case name == "cp" && len(args) > 1 && !slices.ContainsFunc(args, func(arg shell.Word) bool {
		return strings.HasPrefix(arg.Prefix(), "-") && strings.ContainsAny(arg.Prefix(), "tls")
	}):
		args = args[len(args)-1:]
	}
	for _, arg := range args {
		for _, path := range pathsIn(arg) {
			j.judgeWrite(c, path, listed(writers, name))
		}
	}
}

func (j *judge) judgeWrite(c *shell.Command, word shell.Word, followLinks bool) {
	dir, _ := c.Dir()
	path := j.expandHome(word.Text("_"))
	if !filepath.IsAbs(path) {
		path = dir + string(filepath.Separator) + path
	}
	key := "\x00" + path
	if j.harmless[key] || path == "/dev/null" || !followLinks && !strings.Contains(path, release.Name) {
		return
	}
	// "$BASE/.local/state/..." names the folder whatever the variable holds.
	if IsGuarded(path, j.Environ) || !word.Known() && strings.Contains(word.Suffix(), "/state/"+release.Name) {
		f := StateWritten(word.String())
		f.Route = c.Route()
		j.add(f)
		return
	}
	if j.harmless == nil {
		j.harmless = map[string]bool{}
	}
	j.harmless[key] = true
}

// StateWritten returns the finding for a write to the guarded folders.
func StateWritten(path string) Finding {
	return Finding{
		Code: StateWrite, Subject: path,
		Why:     "is in the plugin's own folder, whose log, deploy records, QA seals, consent and programs must not be forged",
		Instead: "Only lua-builder writes there. To clear it, ask the user to do so in a terminal.",
	}
}

// IsGuarded reports whether an absolute path leads into the plugin's state or cache folder.
func IsGuarded(path string, env host.Env) bool {
	path = strings.ToLower(resolved(path))
	for _, folder := range [...]string{env.StateDir(), env.CacheDir()} {
		if filepath.IsAbs(folder) && isUnder(path, strings.ToLower(resolved(folder))) {
			return true
		}
	}
	return false
}

func isUnder(path, folder string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}
