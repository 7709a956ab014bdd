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

const (
	// listers do not read the files that they are given.
	listers = "ls ll dir tree stat file du df test [ find fd echo print printf touch rm rmdir unlink shred truncate mkdir " +
		"chmod chown chgrp realpath readlink dirname basename which type tee"
	// searchers take a pattern or a script before their files.
	searchers = "grep egrep fgrep rg ag ack sed gsed awk gawk mawk jq yq"
	// gitReaders are the commands of git that print or pack a file's content.
	gitReaders = "diff show grep blame annotate cat-file hash-object log stash archive apply config"
	// notPaths are options whose value is not a file to read.
	notPaths = "--exclude --exclude-dir --ignore --ignore-pattern -name -path -m --message --title --body --grep"
)

// judgeReads looks for a credential file among the arguments that a program may read.
func (s *Set) judgeReads(j *policy.Judgement, c *shell.Command, name string) {
	if text.Listed(listers, name) || c.InFile && c.Captured {
		return // a project's script may load its own settings
	}
	args := c.Args[1:]
	switch {
	case name == "git" && !slices.ContainsFunc(args, func(arg shell.Word) bool { return text.Listed(gitReaders, arg.Prefix()) || arg.Is("-F") }):
		return
	case text.Listed("cp mv ln install rsync", name) && len(args) > 1 && !slices.ContainsFunc(args, func(arg shell.Word) bool { return arg.Is("-t") }):
		args = args[:len(args)-1] // the target is written, not read
	case text.Listed(searchers, name) || name == "git" && slices.ContainsFunc(args, shell.Lit("grep").Equal):
		if args = withoutPattern(args, name); name == "rg" || name == "ag" || strings.HasSuffix(name, "grep") {
			args = append(args, shell.Lit(".")) // it may search the current folder
		}
	}
	loads := c.Role == shell.Interpreter && !slices.ContainsFunc(args, func(arg shell.Word) bool { return text.Listed("-e -p --eval --print -", arg.Prefix()) }) ||
		text.Listed("docker podman docker-compose", name)
	for i := 0; i < len(args); i++ {
		option, _, attached := strings.Cut(args[i].Prefix(), "=")
		if text.Listed(notPaths, option) && (option != "-m" || name == "git") || loads && option == "--env-file" {
			if !attached {
				i++
			}
			continue
		}
		for _, path := range pathsIn(args[i]) {
			s.judgeRead(j, c, path, "read")
		}
	}
}

// withoutPattern drops the pattern or script from a searcher's arguments.
func withoutPattern(args []shell.Word, name string) []shell.Word {
	var kept []shell.Word
	found := slices.ContainsFunc(args, func(arg shell.Word) bool { return text.Listed("-e --regexp --expression -f --file", arg.Prefix()) })
	for i := 0; i < len(args); i++ {
		switch word := args[i].Prefix(); {
		case text.Listed("-e --regexp --expression", word) && name != "jq":
			i++
		case strings.HasPrefix(word, "-") || name == "git" && word == "grep" || i > 0 && text.Listed("--include -g --glob", args[i-1].Prefix()):
			kept = append(kept, args[i])
		case !found:
			found = true
		default:
			kept = append(kept, args[i])
		}
	}
	return kept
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
	if at := strings.LastIndexAny(word, "=@:<"); at >= 0 && !strings.Contains(word, " ") && !strings.HasPrefix(word, "http") {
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
		subject := path.String()
		if j.Private {
			subject = "…"
		}
		j.Add(c, secretRead(subject, what, how))
	}
}

func secretRead(path, what, how string) policy.Finding {
	return SecretFile.On(path, "is "+what+", and to "+how+" it would bring a credential into the conversation").
		Try("lua-cli reads it by itself. To check the sign-in, run `lua-builder doctor`; " +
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
	if lower := strings.ToLower(full); err != nil && !strings.Contains(lower, ".lua-cli") && !strings.Contains(lower, ".env.device") {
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
