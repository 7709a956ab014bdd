package files

import (
	"cmp"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/toolcall"
)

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
