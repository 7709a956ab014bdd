package files

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/secret/dotenv"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

// judgeChange refuses a change of the plugin's own folders, or one that loses a credential.
func (s *Set) judgeChange(j *policy.Judgement, c *shell.Command, change policy.Change) {
	if change.Replaces {
		s.judgeReplace(j, c, change)
	}
	// Following links is slow, so the arguments of an unknown program go by their text.
	if s.harmless[use{path: change.Path}] || change.Guessed && !strings.Contains(change.Path, release.Name) {
		return
	}
	if s.own == nil {
		s.own = []string{j.Resolved(j.Environ.StateDir()), j.Resolved(j.Environ.CacheDir())}
	}
	path := j.Resolved(change.Path)
	// "$BASE/.local/state/..." names the folder whatever the variable holds.
	if !slices.ContainsFunc(s.own, func(folder string) bool { return policy.Inside(folder, path) }) &&
		(change.Word.Known() || !strings.Contains(change.Word.Suffix(), "/state/"+release.Name)) {
		s.noteHarmless(use{path: change.Path})
		return
	}
	why := "is in the plugin's own folder, whose log, deploy records, QA seals, consent and programs must not be forged"
	j.Add(c, StateWrite.On(change.Word.String(), why).
		Try("Only lua-builder writes there. To clear it, ask the user to do so in a terminal."))
}

// judgeReplace keeps a credential file from being overwritten: the model has not seen what would be lost.
func (s *Set) judgeReplace(j *policy.Judgement, c *shell.Command, change policy.Change) {
	info, err := os.Stat(change.Path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || s.kept[filepath.Clean(change.Path)] {
		return
	}
	what := s.secretIn(shell.Lit(change.Path), cmp.Or(j.Dir, "."), j.Environ)
	switch {
	case what == "":
	case j.FilesStay:
		s.replaced[change.Path] = true
	case c == nil || s.reaches(j, change.Path):
		j.Add(c, SecretLost.On(j.Shown(change.Word), "is "+what+", and to replace it would lose the credential").
			Try("The file is there already. Add a line with >>, or use `cp -n` to create it only where it is missing. "+
				"To replace it, ask the user to do so."))
	}
}

// reaches takes a second look at a command that may replace a file. The first takes both
// ways of `[ -f .env ] || cp .env.example .env`, of which only one is open if the file exists.
func (s *Set) reaches(j *policy.Judgement, path string) bool {
	if s.replaced == nil {
		s.replaced = map[string]bool{}
		again := j.Request
		again.FilesStay = true
		s.unsure = policy.Judge(again, &Set{replaced: s.replaced}).Has(policy.Unchecked)
	}
	return s.replaced[path] || s.unsure
}

// keep notes a file whose replacement loses nothing: the command has made a copy.
func (s *Set) keep(path string) {
	if s.kept == nil {
		s.kept = map[string]bool{}
	}
	s.kept[filepath.Clean(path)] = true
}

// Wrote refuses text that puts the redaction's mark where a file has a secret.
func (s *Set) Wrote(j *policy.Judgement, path string, text func() shell.Word) {
	if !s.copies && !j.Mentions(redact.Mark) && !holdsMark(j.Files) {
		return
	}
	before, _ := secret.ReadFile(path) // a file that is new, or too large to rewrite by hand, loses nothing
	if before == "" {
		return
	}
	if s.redactor == nil {
		s.redactor = new(redact.New(j.Environ, j.Dir))
	}
	marks := func(text string) int { return strings.Count(text, redact.Mark) }
	secrets := func(text string) int { return marks(s.redactor.Text(text)) - marks(text) }
	held := secrets(before)
	if held == 0 {
		return
	}
	written := text()
	// What a filter or a program makes of the text is not known, so no secret is certain to be in it.
	after := written.Text(" ")
	marked := marks(after) > marks(before) || marks(written.Origin().Text(" ")) > marks(before)
	// In an env file, the last assignment of a name hides the others.
	if marked && (secrets(after) < held || hides(before, after)) {
		why := "holds a secret that you saw as " + redact.Mark + ", and the mark would take its place"
		j.Add(nil, SecretLost.On(path, why).
			Try("The file still has the real value. Edit only the lines around it, and leave that line as it is."))
	}
}

func holdsMark(accesses []toolcall.FileAccess) bool {
	var texts []string
	for _, access := range accesses {
		texts = append(texts, access.Content)
		for _, edit := range access.Edits {
			texts = append(texts, edit.New)
		}
	}
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, redact.Mark) })
}

// hides reports whether a variable that had a value now has the mark.
func hides(before, after string) bool {
	had := dotenv.Parse(before)
	for name, value := range dotenv.Parse(after) {
		if strings.Contains(value, redact.Mark) && had[name] != "" && !strings.Contains(had[name], redact.Mark) {
			return true
		}
	}
	return false
}
