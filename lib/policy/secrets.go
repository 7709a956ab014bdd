package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/shell"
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

// judgeArguments applies the rules for files to a program's arguments.
func (j *judge) judgeArguments(c *shell.Command, name string) {
	j.judgeStateArguments(c, name)
	if listed(listers, name) || c.InFile && c.Captured {
		return // a project's script may load its own settings
	}
	args := c.Args[1:]
	switch {
	case name == "git" && !slices.ContainsFunc(args, func(arg shell.Word) bool { return listed(gitReaders, arg.Prefix()) || arg.Is("-F") }):
		return
	case listed("cp mv ln install rsync", name) && len(args) > 1 && !slices.ContainsFunc(args, func(arg shell.Word) bool { return arg.Is("-t") }):
		args = args[:len(args)-1] // the target is written, not read
	case listed(searchers, name) || name == "git" && slices.ContainsFunc(args, shell.Lit("grep").Equal):
		if args = withoutPattern(args, name); name == "rg" || name == "ag" || strings.HasSuffix(name, "grep") {
			args = append(args, shell.Lit(".")) // it may search the current folder
		}
	}
	loads := c.Role == shell.Interpreter && !slices.ContainsFunc(args, func(arg shell.Word) bool { return listed("-e -p --eval --print -", arg.Prefix()) }) ||
		listed("docker podman docker-compose", name)
	for i := 0; i < len(args); i++ {
		option, _, attached := strings.Cut(args[i].Prefix(), "=")
		if listed(notPaths, option) && (option != "-m" || name == "git") || loads && option == "--env-file" {
			if !attached {
				i++
			}
			continue
		}
		for _, path := range pathsIn(args[i]) {
			j.judgeRead(c, path, "read")
		}
	}
}

// withoutPattern drops the pattern or script from a searcher's arguments.
func withoutPattern(args []shell.Word, name string) []shell.Word {
	var kept []shell.Word
	found := slices.ContainsFunc(args, func(arg shell.Word) bool { return listed("-e --regexp --expression -f --file", arg.Prefix()) })
	for i := 0; i < len(args); i++ {
		switch text := args[i].Prefix(); {
		case listed("-e --regexp --expression", text) && name != "jq":
			i++
		case strings.HasPrefix(text, "-") || name == "git" && text == "grep" || i > 0 && listed("--include -g --glob", args[i-1].Prefix()):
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
	text := arg.Prefix()
	if len(text) > maxPath || strings.Contains(text, "\n") {
		return nil
	}
	var paths []shell.Word
	if !strings.HasPrefix(text, "-") {
		paths = append(paths, arg)
	}
	if at := strings.LastIndexAny(text, "=@:<"); at >= 0 && !strings.Contains(text, " ") && !strings.HasPrefix(text, "http") {
		rest, _ := arg.CutPrefix(text[:at+1])
		paths = append(paths, rest)
	}
	return paths
}

// File applies the rules for files to one that the shell or inline code opens.
func (j *judge) File(c *shell.Command, use shell.FileUse) {
	switch {
	case use.Kind == shell.Consulted:
		path := use.Path.String()
		j.private = j.private || secret.IsEnvName(filepath.Base(path)) || !isUnder(resolved(path), resolved(j.projectDir()))
	case use.Kind == shell.Writes:
		j.judgeWrite(c, use.Path, true)
	case c.InFile && (use.Kind == shell.Loads || c.Captured || c.Role == shell.Interpreter || len(c.Args) == 0):
		// A project's script may load its own settings.
	default:
		j.judgeRead(c, use.Path, "read")
	}
}

// projectDir returns the folder whose files the model may read anyway.
func (j *judge) projectDir() string {
	if root := j.Environ.Get("CLAUDE_PROJECT_DIR"); root != "" {
		return root
	}
	return j.Dir
}

// judgeAttachments looks at each @path in what may be a chat message.
func (j *judge) judgeAttachments(c *shell.Command, message shell.Word) {
	for _, piece := range message.Pieces() {
		if _, value, ok := strings.Cut(piece, "=@"); ok && strings.HasPrefix(piece, "-") {
			piece = "@" + value
		}
		for _, path := range luacli.Attachments(piece) {
			j.judgeRead(c, shell.Lit(path), "attach")
		}
	}
}

func (j *judge) judgeRead(c *shell.Command, path shell.Word, how string) {
	dir, _ := c.Dir()
	if what := j.secretAt(path, dir); what != "" {
		subject := path.String()
		if j.private {
			subject = "…"
		}
		f := SecretRead(subject, what, how)
		f.Route = c.Route()
		j.add(f)
	}
}

// SecretRead returns the finding for a credential file that would be read or attached.
func SecretRead(path, what, how string) Finding {
	return Finding{
		Code: SecretFile, Subject: path, Why: "is " + what + ", and to " + how + " it would bring a credential into the conversation",
		Instead: "lua-cli reads it by itself. To check the sign-in, run `lua-builder doctor`; to see or change the file, ask the user to do so in a private terminal.",
	}
}

const credentialFolder = "lua-cli's folder of credentials"

// secretAt says what kind of secret a path leads to, if any.
func (j *judge) secretAt(word shell.Word, dir string) string {
	path := j.expandHome(word.Text("_"))
	if !word.Known() {
		if folder, _ := filepath.Split(j.expandHome(word.Prefix())); strings.Contains(folder, ".lua-cli") && secret.IsFolder(folder, dir, j.Environ) {
			return "in " + credentialFolder
		}
		if base, known := word.Base(); known && secret.IsEnvName(base) {
			path = base // "$ROOT/.env" is most likely the project's
		}
	}
	key := dir + "\x00" + path
	if path == "" || j.harmless[key] {
		return ""
	}
	what := SecretAt(path, dir, j.Environ)
	if what == "" {
		if j.harmless == nil {
			j.harmless = map[string]bool{}
		}
		j.harmless[key] = true
	}
	return what
}

// SecretAt says what kind of credential file or folder a path leads to, or returns "".
func SecretAt(path, dir string, env host.Env) string {
	full := path
	if !filepath.IsAbs(path) {
		full = dir + string(filepath.Separator) + path
	}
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
func (j *judge) expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(j.Environ.Home(), rest)
	}
	return path
}
