package policy

import (
	"cmp"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
)

// JudgeFile decides on a call of a tool that takes a path.
func JudgeFile(p hook.Payload, env host.Env) Verdict {
	named := cmp.Or(p.Input.FilePath, p.Input.NotebookPath, p.Input.Path, ".")
	path := strings.TrimSpace(named)
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(env.Home(), rest)
	} else if !filepath.IsAbs(path) {
		path = p.Dir + string(filepath.Separator) + path
	}
	if p.Tool != "Read" && p.Tool != "Grep" && IsGuarded(path, env) {
		return Of(StateWritten(named), env)
	}
	if p.Tool == "Write" { // it reads nothing
		return Verdict{}
	}
	if what := SecretAt(path, p.Dir, env); what != "" {
		return Of(SecretRead(named, what, "read"), env)
	}
	for _, match := range singledOut(path, p.Input.Glob) {
		if what := SecretAt(match, p.Dir, env); what != "" {
			return Of(SecretRead(p.Input.Glob, "a pattern for "+what, "read"), env)
		}
	}
	return Verdict{}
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
