package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
)

// judgeReads looks for a credential file among the arguments that a program may show.
func (s *Set) judgeReads(j *policy.Judgement, c *shell.Command, name string) {
	if c.InFile && c.Captured || printsUnseen(c, name) {
		return // a project's script may load its own settings
	}
	args := shownBy(name, c.Args[1:], c.Role)
	switch name {
	case "cp", "mv", "ln", "install", "rsync":
		args = s.judgeCopy(j, c)
	case "sed", "gsed":
		args = slices.DeleteFunc(args, func(arg shell.Word) bool { return leavesCredentials(j, c, arg) })
	}
	mayLoad := c.InFile && c.Guessed && c.Role == shell.Opaque && mayBeLoader(name)
	for _, arg := range args {
		for _, path := range pathsIn(arg) {
			if base, _ := path.Base(); !mayLoad || !secret.IsEnvName(base) {
				s.judgeRead(j, c, path, "read")
			}
		}
	}
}

// mayBeLoader reports whether a name may be that of a script's own function that loads a file.
// A guess at a script does not always know its functions.
func mayBeLoader(name string) bool {
	return name == "" || text.ContainsAny(name, "_", "load", "source", "include", "env")
}

// judgeCopy returns the sources of a program like cp, but for an env file that goes
// to another, which is guarded in turn.
func (s *Set) judgeCopy(j *policy.Judgement, c *shell.Command) []shell.Word {
	s.copies = true
	sources, targets := j.Transfer(c)
	dir, _ := c.Dir()
	if len(sources) != 1 || !targets[len(targets)-1].Known() {
		return sources
	}
	from, to := j.ChangeAt(dir, sources[0]).Path, j.ChangeAt(dir, targets[len(targets)-1]).Path
	if !secret.InUseName(filepath.Base(to)) || strings.Contains(targets[0].Prefix(), ":") || isLink(to) ||
		secret.KindOf(from, dir, j.Environ) != secret.EnvFile {
		return sources
	}
	s.keep(from)
	s.copied = append(s.copied, filepath.Clean(to))
	if holdsCredentialsOf(from, to) {
		s.keep(to)
	}
	return nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// leavesCredentials reports whether sed edits an env file in place, and only in lines that hold no credential.
func leavesCredentials(j *policy.Judgement, c *shell.Command, file shell.Word) bool {
	dir, _ := c.Dir()
	starts, path := editsInPlace(c.Args[1:]), j.ChangeAt(dir, file).Path
	if len(starts) == 0 {
		return false
	}
	held, _ := secret.ReadFile(path) // unreadable, it has no credentials either
	credentials := secret.Credentials(path)
	for line := range strings.Lines(held) {
		if text.ContainsAny(line, starts...) && text.ContainsAny(line, credentials...) {
			return false
		}
	}
	return len(credentials) > 0
}

// pathsIn returns the paths that an argument may name: itself, or what follows
// the mark in --file=PATH, name=@PATH, file://PATH or HEAD:PATH.
func pathsIn(arg shell.Word) []shell.Word {
	const maxPath = 4096
	word := arg.Prefix()
	if len(word) > maxPath || strings.Contains(word, "\n") {
		return nil
	}
	var paths []shell.Word
	if !strings.HasPrefix(word, "-") {
		paths = append(paths, arg)
	}
	at := strings.LastIndexAny(word, "=@:<")
	if at >= 0 && !strings.Contains(word, " ") && !strings.HasPrefix(word, "http") {
		rest, _ := arg.CutPrefix(word[:at+1])
		paths = append(paths, rest)
	}
	return paths
}

// Attaches judges a file that a chat or another call would send.
func (s *Set) Attaches(j *policy.Judgement, c *shell.Command, path shell.Word) {
	s.judgeRead(j, c, path, "attach")
}

func (s *Set) judgeRead(j *policy.Judgement, c *shell.Command, path shell.Word, how string) {
	dir, _ := c.Dir()
	if what := s.secretIn(path, dir, j.Environ); what != "" {
		j.Add(c, secretRead(j.Shown(path), what, how))
	}
}

func secretRead(path, what, how string) policy.Finding {
	return SecretFile.On(path, "is "+what+", and to "+how+" it would bring a credential into the conversation").
		Try("lua-cli reads it by itself. To check the sign-in, run `lua-builder doctor`; " +
			"to check that a variable is set, use `grep -c`; " +
			"to see or change the file, ask the user to do so in a private terminal.")
}

const credentialFolder = "lua-cli's folder of credentials"

// secretIn says what kind of secret a word, which may be partly unknown, leads to.
func (s *Set) secretIn(word shell.Word, dir string, env host.Env) string {
	path := expandHome(word.Text("_"), env)
	if !word.Known() {
		folder, _ := filepath.Split(expandHome(word.Prefix(), env))
		if strings.Contains(folder, ".lua-cli") && secret.IsFolder(folder, dir, env) {
			return "in " + credentialFolder
		}
		if base, known := word.Base(); known && secret.IsEnvName(base) {
			path = base // "$ROOT/.env" is most likely the project's
		}
	}
	if len(s.copied) > 0 && slices.Contains(s.copied, filepath.Clean(host.Under(dir, path))) {
		return secret.EnvFile.String()
	}
	if path == "" || s.harmless[use{dir, path}] {
		return ""
	}
	what := secretAt(path, dir, env)
	if what == "" {
		s.noteHarmless(use{dir, path})
	}
	return what
}

// secretAt says what kind of credential file or folder a path leads to, or returns "".
func secretAt(path, dir string, env host.Env) string {
	full := host.Under(dir, path)
	info, err := os.Stat(full)
	if err != nil && !Terms[:certainTerms].In(full) {
		return "" // most arguments are no file at all
	}
	if err != nil || !info.IsDir() {
		if kind := secret.KindOf(path, dir, env); kind != secret.None {
			return kind.String()
		}
	}
	if (err != nil || info.IsDir()) && secret.IsFolder(path, dir, env) {
		return credentialFolder
	}
	return ""
}

// expandHome expands a tilde that the shell did not, since a program may.
func expandHome(path string, env host.Env) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(env.Home(), rest)
	}
	return path
}
