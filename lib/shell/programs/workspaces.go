package programs

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A monorepo is a folder with the patterns of its packages' folders.
type monorepo struct {
	root     string
	patterns []string
}

// nearestMonorepo returns the monorepo that the current folder is in. Its root is "" if there is none.
func nearestMonorepo(p *process) monorepo {
	dir, known := p.Dir().Literal()
	for ; known; known, dir = filepath.Dir(dir) != dir, filepath.Dir(dir) {
		if patterns := workspacePatterns(p, dir); len(patterns) > 0 {
			return monorepo{dir, patterns}
		}
	}
	return monorepo{}
}

// workspacePatterns returns a folder's patterns, from the file that this manager reads if there are several.
func workspacePatterns(p *process, dir string) []string {
	var own []string
	if path := lit(filepath.Join(dir, "package.json")); strings.Contains(p.Peek(path), "workspaces") {
		m, _ := readManifest(p, path)
		own = cmp.Or(m.Get("workspaces", "packages"), m.Get("workspaces")).Strings()
	}
	if listed("npm npx yarn", p.Name) {
		return own
	}
	if file, ok := p.Read(lit(filepath.Join(dir, "pnpm-workspace.yaml"))); ok {
		if root, ok := p.YAML(file); ok {
			return append(root.Get("packages").Strings(), ".")
		}
		return []string{"**"}
	}
	if lerna, ok := readJSON(p, filepath.Join(dir, "lerna.json")); ok && own == nil {
		return append(lerna.Get("packages").Strings(), "packages/*")
	}
	return own
}

// folders returns the folders that the patterns name.
func (r monorepo) folders(p *process) []string {
	var found []string
	skip := map[string]bool{}
	for _, excluding := range [...]bool{true, false} {
		for _, pattern := range r.patterns {
			pattern, negated := strings.CutPrefix(pattern, "!")
			if negated != excluding {
				continue
			}
			for _, pattern := range withoutBraces(pattern) {
				eachFolder(p, r.root, strings.Split(path.Clean(pattern), "/"), func(dir string) {
					if !skip[dir] && !excluding {
						found = append(found, dir)
					}
					skip[dir] = true
				})
			}
		}
	}
	return found
}

// withoutBraces returns the patterns that the first {a,b} of a pattern stands for. Any other is a star.
func withoutBraces(pattern string) (patterns []string) {
	before, rest, opens := strings.Cut(pattern, "{")
	choices, after, closes := strings.Cut(rest, "}")
	if !opens || !closes {
		return []string{pattern}
	}
	if from, to := strings.IndexByte(after, '{'), strings.LastIndexByte(after, '}'); 0 <= from && from < to {
		after = after[:from] + "*" + after[to+1:]
	}
	for choice := range strings.SplitSeq(choices, ",") {
		patterns = append(patterns, before+choice+after)
	}
	return patterns
}

// eachFolder visits the folders that fit a pattern's segments, of which "**" is any number of folders.
func eachFolder(p *process, dir string, segments []string, visit func(dir string)) {
	switch {
	case len(segments) == 0:
		visit(dir)
		return
	case !strings.ContainsAny(segments[0], "*?["):
		eachFolder(p, filepath.Join(dir, segments[0]), segments[1:], visit)
		return
	}
	rest := segments[1:]
	if segments[0] == "**" {
		eachFolder(p, dir, rest, visit)
		rest = segments
	}
	for _, name := range p.Folders(dir, segments[0] != "**") {
		if fits, _ := path.Match(segments[0], name); fits && name != "node_modules" && name[0] != '.' {
			eachFolder(p, filepath.Join(dir, name), rest, visit)
		}
	}
}

// packages returns those that one of the filters selects, or all. If there are
// words, it leaves out a package whose file has none of them, which spares reading hundreds.
func (r monorepo) packages(p *process, filters []word, words ...string) []manifest {
	var selected []manifest
	for _, dir := range r.folders(p) {
		path := lit(filepath.Join(dir, "package.json"))
		content := p.Peek(path)
		has := func(word string) bool { return strings.Contains(content, word) }
		mayFit := func(filter word) bool { return r.fitsFolder(p, filter, dir) || has(plainEnd(text(filter))) }
		if content == "" || words != nil && !slices.ContainsFunc(words, has) ||
			filters != nil && !slices.ContainsFunc(filters, mayFit) {
			continue
		}
		m, ok := readManifest(p, path)
		fits := func(filter word) bool {
			return r.fitsFolder(p, filter, dir) || fitsName(filter, m.Get("name").String())
		}
		if ok && (filters == nil || slices.ContainsFunc(filters, fits)) {
			selected = append(selected, m)
		}
	}
	return selected
}

// plainEnd returns the end of a filter that a name must hold to fit it.
func plainEnd(filter string) string { return filter[strings.LastIndexAny(filter, "*?/")+1:] }

func fitsName(filter word, name string) bool {
	whole, _ := path.Match(text(filter), name)
	last, _ := path.Match(text(filter), path.Base(name))
	return whole || last
}

// fitsFolder reports whether a filter names a folder or one above it, or is of a kind that may select any.
func (r monorepo) fitsFolder(p *process, filter word, dir string) bool {
	written, known := filter.Literal()
	if !known || strings.Contains(written, "...") || strings.ContainsAny(written, "![{") {
		return true
	}
	return fitsPath(r.root, text(p.Abs(filter)), dir) || fitsPath(r.root, under(r.root, written), dir)
}

// fitsPath reports whether a folder fits a pattern, or lies in one that it names. The root's own name is no pattern.
func fitsPath(root, pattern, dir string) bool {
	pattern, _ = filepath.Rel(root, pattern)
	dir, _ = filepath.Rel(root, dir)
	above, _, _ := strings.Cut(pattern, string(filepath.Separator)+"**")
	fits, _ := filepath.Match(pattern, dir)
	return fits || strings.HasPrefix(dir, above+string(filepath.Separator))
}
