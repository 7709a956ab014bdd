package programs

import (
	"path/filepath"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/document"
)

// nearest returns the closest folder, from the current one up, that holds one of the names.
func nearest(p *process, names ...string) (string, bool) {
	dir, known := p.Dir().Literal()
	for ; known; known, dir = filepath.Dir(dir) != dir, filepath.Dir(dir) {
		for _, name := range names {
			if p.Exists(lit(filepath.Join(dir, name))) {
				return dir, true
			}
		}
	}
	return "", false
}

// firstExisting returns the first of the names that is there, or else the last.
func firstExisting(p *process, names ...string) word {
	for _, name := range names[:len(names)-1] {
		if p.Exists(lit(name)) {
			return lit(name)
		}
	}
	return lit(names[len(names)-1])
}

// under returns a path as seen from a folder.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// settings are a part of a tool's JSON or YAML file. The zero value has none.
type settings struct {
	*document.Node
	file shell.File
}

// readJSON reads settings, which may have comments. A file that cannot be read is searched.
func readJSON(p *process, path string) (settings, bool) {
	file, ok := p.Read(lit(path))
	if !ok {
		return settings{}, false
	}
	root, err := p.JSON(document.WithoutComments(text(file.Text)))
	if err != nil {
		p.Search(file)
	}
	return settings{root, file}, err == nil
}
