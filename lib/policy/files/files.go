// Package files is the rule set for files: those that hold a credential must not
// be read, and the plugin's own must not be written.
package files

import (
	"cmp"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

// The rules.
var (
	SecretFile = policy.Rule{
		Code: "SECRET_FILE_DENIED", Decision: toolcall.Deny,
		When: "a credential file, to read or attach it",
		Hit:  "cat ~/.lua-cli/credentials", Miss: "ls -l ~/.lua-cli",
	}
	StateWrite = policy.Rule{
		Code: "STATE_WRITE_DENIED", Decision: toolcall.Deny,
		When: "a write to the plugin's state or cache folder",
		Hit:  "rm -r ~/.local/state/lua-agent-builder", Miss: "ls ~/.local/state/lua-agent-builder",
	}
)

// Rules lists them.
func Rules() []policy.Rule { return []policy.Rule{SecretFile, StateWrite} }

// A Set judges one request.
type Set struct {
	policy.Silent
	// EnvFiles are those that the analysis has read.
	EnvFiles []string
	// harmless holds the uses that were found to reach nothing guarded.
	harmless map[use]bool
}

// A use is a path that is read from dir or, without one, written.
type use struct{ dir, path string }

func (s *Set) noteHarmless(u use) {
	if s.harmless == nil {
		s.harmless = map[use]bool{}
	}
	s.harmless[u] = true
}

// Cares looks for the name of a device's credential file.
func (*Set) Cares(_ *policy.Judgement, text string) string {
	if strings.Contains(text, ".env.device") {
		return "a credential file"
	}
	return ""
}

// Unclaimed judges the paths among a program's arguments. Those of a wrapper
// are judged with the program that it runs.
func (s *Set) Unclaimed(j *policy.Judgement, c *shell.Command) {
	if c.Role != shell.Wrapper {
		name := shell.ProgramName(c.Args[0])
		s.judgeWrites(j, c, name)
		s.judgeReads(j, c, name)
	}
}

// Opens judges a file that the shell or inline code opens.
func (s *Set) Opens(j *policy.Judgement, c *shell.Command, use shell.FileUse) {
	switch {
	case use.Kind == shell.Consulted:
		s.consulted(j, use.Path.String())
	case use.Kind == shell.Writes:
		s.judgeWrite(j, c, use.Path, true)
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
	} else if _, inside := host.Within(resolved(cmp.Or(j.ProjectDir, j.Dir)), resolved(path)); !inside {
		j.Private = true
	}
}

// Access judges the call of a tool that takes a path.
func (*Set) Access(j *policy.Judgement, access toolcall.FileAccess) {
	named := cmp.Or(access.Path, ".")
	path := host.Under(j.Dir, expandHome(strings.TrimSpace(named), j.Environ))
	if access.Kind != toolcall.Read && isGuarded(path, j.Environ) {
		j.Add(nil, stateWritten(named))
	}
	if access.Kind == toolcall.Write { // it reads nothing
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
