package files

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/programs"
)

const webhookKeys = "webhook-keys.env"

// judgeRemoval asks before the last copy of a credential goes. Of the folders,
// only lua-cli's own count: whoever removes a whole project means its .env too.
func (s *Set) judgeRemoval(j *policy.Judgement, c *shell.Command, change policy.Change) {
	named, path := change.Word, filepath.Clean(change.Path)
	if filepath.Base(path) == ".lua" {
		named = shell.Lit(filepath.Join(named.String(), webhookKeys))
		path = filepath.Join(path, webhookKeys)
	}
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&os.ModeSymlink != 0 || info.Size() == 0 && !info.IsDir() || s.kept[path] {
		return
	}
	what := secretAt(path, j.Dir, j.Environ)
	if what == "" || slices.Contains(s.removed, path) {
		return
	}
	if s.removed = append(s.removed, path); !s.hasCopyBeside(path) {
		j.Add(c, SecretRemoved.On(j.Shown(named), "is "+what+", and to remove it would lose the credential").
			Try("Leave the file, or keep a copy of it first, as `mv .env .env.old` does."))
	}
}

// hasCopyBeside reports whether an env file that stays in the same folder holds all of a file's credentials.
func (s *Set) hasCopyBeside(path string) bool {
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir) // what cannot be listed is no copy
	return len(secret.Credentials(path)) > 0 && slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		other := filepath.Join(dir, entry.Name())
		return entry.Type().IsRegular() && secret.InUseName(entry.Name()) && !slices.Contains(s.removed, other) &&
			holdsCredentialsOf(other, path)
	})
}

// holdsCredentialsOf reports whether a file has each credential that another has.
func holdsCredentialsOf(path, other string) bool {
	held := secret.Credentials(path)
	return !slices.ContainsFunc(secret.Credentials(other), func(one string) bool { return !slices.Contains(held, one) })
}

// judgeClean judges what `git clean` removes. Only git knows that, so it is asked for a dry run.
func (s *Set) judgeClean(j *policy.Judgement, c *shell.Command) {
	dir, _ := c.Dir()
	folders, verb, args := gitCall(c.Args[1:])
	parsed := programs.Parse(args, "-e --exclude")
	if verb != "clean" || parsed.Has("-n --dry-run -i --interactive -h --help") {
		return
	}
	for _, folder := range folders {
		dir = j.ChangeAt(dir, folder).Path
	}
	dryRun := []string{"-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-C", dir, "clean", "--dry-run"}
	for _, option := range [...]string{"-d", "-x", "-X"} {
		if parsed.Has(option) {
			dryRun = append(dryRun, option)
		}
	}
	for _, pattern := range parsed.Values("-e --exclude") {
		dryRun = append(dryRun, "--exclude="+pattern.Text("_"))
	}
	dryRun = append(dryRun, "--")
	for _, path := range parsed.Operands {
		dryRun = append(dryRun, path.Text("*"))
	}
	key := strings.Join(dryRun, "\x00")
	if slices.Contains(s.cleaned, key) {
		return
	}
	s.cleaned = append(s.cleaned, key)
	for _, name := range wouldRemove(dryRun, parsed.Has("-x -X")) {
		s.judgeRemoval(j, c, policy.Change{Word: shell.Lit(name), Path: host.Under(dir, name)})
	}
}

// wouldRemove returns the paths that a dry run names. If git is too slow to tell,
// a clean that takes ignored files is taken to reach the usual credential files.
func wouldRemove(dryRun []string, takesIgnored bool) (paths []string) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	git := exec.CommandContext(ctx, "git", dryRun...)
	git.Env = append(os.Environ(), "LC_ALL=C")
	out, err := git.Output()
	if err != nil && ctx.Err() != nil && takesIgnored {
		return []string{".env", ".env.device", ".lua"}
	}
	for line := range strings.Lines(string(out)) {
		if path, ok := strings.CutPrefix(strings.TrimSpace(line), "Would remove "); ok {
			paths = append(paths, path)
		}
	}
	return paths
}
