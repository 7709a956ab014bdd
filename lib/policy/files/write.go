package files

import (
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
)

const (
	// viewers change none of the files that they are given.
	viewers = "ls ll dir tree stat file du df test [ cat head tail less more bat grep egrep rg jq wc diff cmp echo printf " +
		"realpath readlink dirname basename sha256sum shasum cut"
	// writers exist to change files, so their paths are followed through links.
	writers = "cp mv ln install rsync tee rm rmdir unlink shred truncate touch chmod dd sed"
)

// judgeWrites refuses a program that is pointed at the guarded folders,
// unless it only looks.
func (s *Set) judgeWrites(j *policy.Judgement, c *shell.Command, name string) {
	args := c.Args[1:]
	switch {
	case text.Listed(viewers, name):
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
			s.judgeWrite(j, c, path, text.Listed(writers, name))
		}
	}
}

func (s *Set) judgeWrite(j *policy.Judgement, c *shell.Command, word shell.Word, followLinks bool) {
	dir, _ := c.Dir()
	path := host.Under(dir, expandHome(word.Text("_"), j.Environ))
	if s.harmless[use{path: path}] || path == "/dev/null" || !followLinks && !strings.Contains(path, release.Name) {
		return
	}
	// "$BASE/.local/state/..." names the folder whatever the variable holds.
	if isGuarded(path, j.Environ) || !word.Known() && strings.Contains(word.Suffix(), "/state/"+release.Name) {
		j.Add(c, stateWritten(word.String()))
		return
	}
	s.noteHarmless(use{path: path})
}

func stateWritten(path string) policy.Finding {
	why := "is in the plugin's own folder, whose log, deploy records, QA seals, consent and programs must not be forged"
	return StateWrite.On(path, why).Try("Only lua-builder writes there. To clear it, ask the user to do so in a terminal.")
}

// isGuarded reports whether an absolute path leads into the plugin's state or cache folder.
func isGuarded(path string, env host.Env) bool {
	path = strings.ToLower(resolved(path))
	for _, folder := range [...]string{env.StateDir(), env.CacheDir()} {
		if _, inside := host.Within(strings.ToLower(resolved(folder)), path); inside && folder != "" {
			return true
		}
	}
	return false
}

// resolved returns where a path leads. One that cannot be followed, as through a
// loop or a closed folder, cannot be opened either, so its own text will do.
func resolved(path string) string {
	if target, err := host.Resolve(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}
