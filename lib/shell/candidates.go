package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
)

const shellEndings = ".sh .bash .zsh"

// candidates returns the scripts that a path which is not known may name: those
// in the text that it was made from, or else those that fit its known part, as
// steps/1.sh fits "steps/$n.sh". endings lists how a script's name may end.
func (w *walker) candidates(path Word, endings string) []Word {
	if path.Known() || endings == "" || w.speculations > 0 || strings.Count(path.text, hole) > 2 {
		return nil
	}
	dir, _ := w.dir()
	var found []Word
	seen := map[string]bool{}
	try := func(name string) {
		place := under(dir, name)
		isActive := func(a activation) bool { return a.name == place }
		if w.step(); !seen[name] && path.Could(name) && w.isScript(place, endings) &&
			!slices.ContainsFunc(w.active, isActive) {
			found = append(found, Lit(place))
		}
		seen[name] = true
	}
	for name := range strings.FieldsSeq(path.origin) {
		whole := strings.Replace(path.text, hole, name, 1)
		if strings.Contains(name, hole) {
			found = append(found, w.candidates(Word{text: whole}, endings)...)
		} else if path.text != hole || strings.ContainsAny(name, "./") {
			try(name)
			try(whole)
		}
	}
	pattern := path.text
	if rest, ok := strings.CutPrefix(pattern, hole+"/"); ok && strings.Contains(rest, "/") {
		pattern, path = rest, Word{text: rest} // "$ROOT/steps/$n.sh"
	}
	folder, name := filepath.Split(pattern)
	anyHere := name == hole && under(dir, folder) == dir // as in a search of PATH
	_, inProject := host.Within(w.Dir, under(dir, Word{text: folder}.Prefix()))
	nearby := inProject || !filepath.IsAbs(folder)
	if len(found) > 0 || folder == "" || strings.HasPrefix(folder, hole) || anyHere || !nearby {
		return found
	}
	patterns := []string{pattern}
	if strings.HasPrefix(name, hole) && !strings.Contains(folder, hole) {
		patterns = append(patterns, folder+hole+"/"+name) // as find prints them
	}
	asGlob := strings.NewReplacer(hole, "*", "[", `\[`, "*", `\*`, "?", `\?`)
	for _, pattern := range patterns {
		entries := maxEntries
		for _, name := range w.matching(dir, asGlob.Replace(pattern), &entries) {
			try(name)
		}
	}
	return found
}

// isScript reports whether a file has one of the endings, or none and a #! line.
func (w *walker) isScript(path, endings string) bool {
	ending := filepath.Ext(path)
	if ending != "" && !slices.Contains(strings.Fields(endings), ending) || !w.isRegular(path) || w.isInstalled(path) {
		return false
	}
	return ending != "" || w.isSmall(path) && strings.HasPrefix(w.realText(path).text, "#!")
}
