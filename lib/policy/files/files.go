// Package files is the rule set for files: those that hold a credential must not
// be shown or lost, and the plugin's own must not be written.
package files

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/reach"
	"lua-agent-builder/lib/toolcall"
)

// The rules.
var (
	SecretFile = policy.Rule{
		Code: "SECRET_FILE_DENIED", Decision: toolcall.Deny,
		When: "a credential file, to read or attach it",
		Hit:  "cat ~/.lua-cli/credentials", Miss: "ls -l ~/.lua-cli",
	}
	SecretLost = policy.Rule{
		Code: "SECRET_OVERWRITE_DENIED", Decision: toolcall.Deny,
		When: "a write that replaces a credential file, or puts `[REDACTED]` in a secret's place",
		Hit:  "echo > ~/.lua-cli/credentials", Miss: "echo >> ~/.lua-cli/credentials",
	}
	SecretRemoved = policy.Rule{
		Code: "SECRET_REMOVAL_CONFIRM", Decision: toolcall.Ask,
		When: "the removal of a credential's last copy",
		Hit:  "rm ~/.lua-cli/credentials", Miss: "rm ~/.lua-cli/version-check.json",
	}
	StateWrite = policy.Rule{
		Code: "STATE_WRITE_DENIED", Decision: toolcall.Deny,
		When: "a write to the plugin's state or cache folder",
		Hit:  "rm -r ~/.local/state/lua-agent-builder", Miss: "ls ~/.local/state/lua-agent-builder",
	}
)

// Rules lists them.
func Rules() []policy.Rule { return []policy.Rule{SecretFile, SecretLost, SecretRemoved, StateWrite} }

// A Set judges one request.
type Set struct {
	policy.Silent
	// EnvFiles are those that the analysis has read.
	EnvFiles []string
	// harmless holds the uses that were found to reach nothing guarded.
	harmless map[use]bool
	// kept holds the files that may be replaced, and copied those that the command fills with a credential.
	kept   map[string]bool
	copied []string
	// replaced holds the credential files that the command overwrites, given that they exist.
	// unsure is set if that could not be followed.
	replaced map[string]bool
	unsure   bool
	// removed holds the credential files that the command removes, and cleaned each `git clean` that was judged.
	removed, cleaned []string
	// redactor is made once, since it searches the folders nearby for secrets.
	redactor *redact.Redactor
	// copies is set once the command has copied or moved any file.
	copies bool
	// own holds the plugin's resolved folders, once they are needed.
	own []string
}

// A use is a path that is read from dir or, without one, written.
type use struct{ dir, path string }

func (s *Set) noteHarmless(u use) {
	if s.harmless == nil {
		s.harmless = map[use]bool{}
	}
	s.harmless[u] = true
}

// Terms name a credential file, an env file, which may be one, or the plugin's state.
var Terms = policy.Terms{
	{Text: ".lua-cli", Starts: true, InPaths: true},
	{Text: ".env.device", InPaths: true},
	{Text: webhookKeys, InPaths: true},
	{Text: "state/" + release.Name, InPaths: true},
	{Text: ".env", Starts: true, Ends: true, InPaths: true},
	{Text: ".env.local", Starts: true, InPaths: true},
	{Text: ".env.prod", Starts: true, InPaths: true},
	{Text: ".env.dev", Starts: true, InPaths: true},
	{Text: ".env.stag", Starts: true, InPaths: true},
	{Text: ".env.test", Starts: true, InPaths: true},
	{Text: ".envrc", Starts: true, InPaths: true},
}

// certainTerms is how many of the Terms are guarded whatever a file holds.
const certainTerms = 4

// Cares looks for the name of a guarded file. An env file counts only in the
// command line, since a script may load it, and only if it holds a credential.
func (*Set) Cares(j *policy.Judgement, text string) string {
	for term, after := range Terms.Find(text) {
		rest := after[:len(after)-len(strings.TrimLeft(after, "abcdefghijklmnopqrstuvwxyz."))] // as in .env.production
		if slices.Index(Terms, term) < certainTerms ||
			text == j.Command && secretAt(term.Text+rest, j.Dir, j.Environ) != "" {
			return "a guarded file"
		}
	}
	return ""
}

// hints are the words for a guarded file.
var hints = policy.Terms{
	{Text: ".lua-cli"}, {Text: ".env.device"}, {Text: "webhook-keys"}, {Text: release.Name},
}

// Hints looks for those, for the mark of a redaction, and for a credential file or the project's folder of them.
func (*Set) Hints(j *policy.Judgement, place reach.Place) bool {
	name := strings.ToLower(filepath.Base(place.Path))
	return hints.In(place.Words) || hints.In(place.Path) || name == ".lua" || strings.Contains(place.Text, "/.lua*") ||
		strings.Contains(place.Text, strings.Trim(redact.Mark, "[]")) ||
		place.Names == nil && strings.Contains(name, "env") && secretAt(place.Path, j.Dir, j.Environ) != ""
}

// Unclaimed judges the paths among a program's arguments. Those of a wrapper
// are judged with the program that it runs.
func (s *Set) Unclaimed(j *policy.Judgement, c *shell.Command) {
	if c.Role == shell.Wrapper || len(c.Args) == 1 {
		return
	}
	name := shell.ProgramName(c.Args[0])
	if s.judgeReads(j, c, name); name == "git" {
		s.judgeClean(j, c)
	}
	for _, change := range j.Changes(c) {
		s.judgeChange(j, c, change)
		switch {
		case change.Removes && name != "mv" && name != "move-item":
			s.judgeRemoval(j, c, change)
		case (name == "perl" || name == "yq") && !change.Guessed: // the analysis does not follow their edits
			s.Wrote(j, change.Path, func() shell.Word { return shell.MadeFrom(shell.Join(c.Args, " ")) })
		}
	}
}

// Opens judges a file that the shell or inline code opens.
func (s *Set) Opens(j *policy.Judgement, c *shell.Command, use shell.FileUse) {
	dir, _ := c.Dir()
	switch {
	case use.Path.Is("/dev/null"):
	case use.Kind == shell.Consulted:
		s.consulted(j, use.Path.String())
	case use.Kind == shell.Writes:
		s.judgeChange(j, c, j.ChangeAt(dir, use.Path))
	case use.Kind == shell.Replaces:
		change := j.ChangeAt(dir, use.Path)
		if s.judgeReplace(j, c, change); c.Role == shell.Interpreter && !c.InFile { // the line's code makes the text
			s.Wrote(j, change.Path, func() shell.Word { return shell.MadeFrom(shell.Lit(j.Command)) })
		}
	case use.Kind == shell.Reads && c.Role == shell.Inert && len(c.Args) > 0 && showsNoInput(c.Args):
	case c.InFile && (use.Kind == shell.Loads || c.Captured || c.Role == shell.Interpreter || len(c.Args) == 0):
		// A project's script may load its own settings.
	default:
		s.judgeRead(j, c, use.Path, "read")
	}
}

// consulted notes a file whose text may now be in any word.
func (s *Set) consulted(j *policy.Judgement, path string) {
	if secret.IsEnvName(filepath.Base(path)) {
		j.Private, s.EnvFiles = true, append(s.EnvFiles, path)
	} else if !j.Private && !policy.Inside(j.Resolved(cmp.Or(j.ProjectDir, j.Dir)), j.Resolved(path)) {
		j.Private = true
	}
}

// Access judges the call of a tool that takes a path.
func (s *Set) Access(j *policy.Judgement, access toolcall.FileAccess) {
	named := cmp.Or(access.Path, ".")
	change := j.ChangeAt(j.Dir, shell.Lit(strings.TrimSpace(named)))
	path := change.Path
	if change.Replaces = access.Kind == toolcall.Write; access.Kind.Changes() {
		s.judgeChange(j, nil, change)
	}
	if access.Kind == toolcall.Write || access.Kind == toolcall.Count { // they show nothing of it
		return
	}
	if what := secretAt(path, j.Dir, j.Environ); what != "" {
		j.Add(nil, secretRead(named, what, "read"))
		return
	}
	for _, match := range singledOut(path, access.Glob) {
		if what := secretAt(match, j.Dir, j.Environ); what != "" {
			j.Add(nil, secretRead(access.Glob, "a pattern for "+what, "read"))
			return
		}
	}
}

// singledOut returns the files that a search's glob picks by name. A glob that
// takes in everything is a search of the project, and the redaction covers that.
func singledOut(dir, globs string) []string {
	var paths []string
	for _, glob := range strings.FieldsFunc(globs, func(r rune) bool { return strings.ContainsRune(" ,{}", r) }) {
		glob = strings.ReplaceAll(glob, "**/", "")
		if strings.HasPrefix(glob, "!") || strings.Trim(glob, "*.") == "" {
			continue
		}
		matches, _ := filepath.Glob(filepath.Join(dir, glob)) // a bad pattern matches nothing
		paths = append(append(paths, filepath.Join(dir, glob)), matches...)
	}
	return paths
}
