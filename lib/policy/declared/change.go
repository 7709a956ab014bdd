package declared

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
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// Unclaimed asks about a program that may change a settings file.
func (s *Set) Unclaimed(j *policy.Judgement, c *shell.Command) {
	for _, change := range j.Changes(c) {
		s.judgeChange(j, c, change)
	}
	if !s.fixed && (isPatcher(c) && patchesSettings(j, c) || movesSettings(j, c) || s.cleansSettings(j, c)) {
		j.Add(c, changed(settings.FileName))
	}
}

// Access asks about a tool that edits or replaces one.
func (s *Set) Access(j *policy.Judgement, access toolcall.FileAccess) {
	if access.Kind.Changes() {
		s.judgeChange(j, nil, j.ChangeAt(j.Dir, shell.Lit(strings.TrimSpace(access.Path))))
	}
}

func (s *Set) judgeChange(j *policy.Judgement, c *shell.Command, change policy.Change) {
	switch {
	case s.fixed:
	case change.Guessed && c != nil && c.Guessed && c.InFile && change.Word.Matched():
		// A line that is tried by itself may be a message, whose * is no wildcard.
	case isSettingsName(change.Path):
		j.Add(c, changed(change.Word.String()))
	case change.Guessed || !change.Word.Known() || s.unchanged[change]:
	case s.reaches(j, change):
		j.Add(c, changed(filepath.Join(change.Word.String(), "…", settings.FileName)))
	default:
		if s.unchanged == nil {
			s.unchanged = map[policy.Change]bool{}
		}
		s.unchanged[change] = true
	}
}

func isSettingsName(path string) bool {
	return strings.EqualFold(filepath.Base(path), settings.FileName)
}

// reaches reports whether a path of another name is a settings file, by a link of
// either kind, or is a folder that takes one with it.
func (s *Set) reaches(j *policy.Judgement, change policy.Change) bool {
	files := s.seen(j)
	if len(files) == 0 && !change.Tree {
		return false
	}
	info, err := os.Stat(change.Path)
	switch {
	case err != nil:
		return false
	case !info.IsDir():
		return slices.ContainsFunc(files, func(file *settings.Source) bool {
			own, err := os.Stat(file.Path)
			return err == nil && os.SameFile(info, own)
		})
	case !change.Tree:
		return false
	}
	if _, err := os.Lstat(host.Under(change.Path, settings.FileName)); err == nil {
		return true
	}
	folder := j.Resolved(change.Path)
	return slices.ContainsFunc(files, func(file *settings.Source) bool {
		return policy.Inside(folder, j.Resolved(file.Path))
	})
}

// movesSettings reports whether the command line's own code in another language names the
// file and may move or delete one. The analysis sees only the files that such code opens.
func movesSettings(j *policy.Judgement, c *shell.Command) bool {
	if c.Role != shell.Interpreter || c.InFile || !strings.Contains(j.Command, settings.FileName) {
		return false
	}
	for start, end := range wordsOf(j.Command) {
		word := strings.TrimSuffix(j.Command[start:end], "Sync")
		isCall := strings.HasPrefix(j.Command[end:], "(")
		const verbs = "unlink remove rm rename move delete truncate copy copyfile copyFile write_text write_bytes"
		if isCall && (text.Listed(verbs, word[strings.LastIndexByte(word, '.')+1:]) || word == "os.replace") {
			return true
		}
	}
	return false
}

// cleansSettings reports whether git is told to take away untracked files, and a settings file is one.
func (s *Set) cleansSettings(j *policy.Judgement, c *shell.Command) bool {
	has := func(words string) bool {
		return slices.ContainsFunc(c.Args, func(arg shell.Word) bool { return text.Listed(words, arg.Prefix()) })
	}
	if shell.ProgramName(c.Args[0]) != "git" || len(s.seen(j)) == 0 {
		return false
	}
	cleans := has("clean") && !has("-n -nd -dn -ndx -xdn --dry-run")
	if !cleans && (!has("stash") || !has("-u --include-untracked -a --all")) {
		return false
	}
	return slices.ContainsFunc(s.seen(j), func(source *settings.Source) bool { return isUntracked(source.Path) })
}

func isUntracked(path string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	dir, name := filepath.Split(path)
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "-C", dir, "ls-files", "--others", "--", name)
	listed, _ := git.Output() // outside a repository it lists nothing
	return len(listed) > 0 || ctx.Err() != nil
}

func isPatcher(c *shell.Command) bool {
	name := shell.ProgramName(c.Args[0])
	applies := func(arg shell.Word) bool { return arg.Is("apply") || arg.Is("am") }
	return name == "patch" || name == "git" && slices.ContainsFunc(c.Args, applies)
}

// patchesSettings looks for the file in a patch that the command line holds or names.
func patchesSettings(j *policy.Judgement, c *shell.Command) bool {
	const maxPatch = 4 << 20
	dir, _ := c.Dir()
	patches := []string{j.Command}
	for start, end := range wordsOf(j.Command) {
		word := j.Command[start:end]
		if extension := filepath.Ext(word); (extension == ".patch" || extension == ".diff") && len(patches) < 16 {
			patch, _ := host.ReadFile(host.Under(dir, word), maxPatch)
			patches = append(patches, string(patch))
		}
	}
	for _, patch := range patches {
		for line := range strings.Lines(patch) {
			mark, _, _ := strings.Cut(line, " ")
			if text.Listed("--- +++ diff", mark) && strings.Contains(line, settings.FileName) {
				return true
			}
		}
	}
	return false
}

func changed(path string) policy.Finding {
	return Change.On(path, "holds the rules that this gate applies, and this may change, move or remove it").
		Try("Tell the user what to change in it.")
}
