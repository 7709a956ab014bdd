package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxEntries is how many folder entries one glob looks at.
const maxEntries = 20_000

func isGlob(text string) bool {
	return strings.ContainsAny(text, "*?") || strings.Contains(text, "[") && strings.Contains(text, "]")
}

// glob returns the paths that match a pattern. With no match the word stands
// for itself, as in bash.
func (w *walker) glob(pattern string, word Word) []Word {
	if w.dialect == Zsh && strings.HasSuffix(pattern, ")") { // qualifiers only narrow
		pattern = pattern[:max(0, strings.LastIndexByte(pattern, '('))]
	}
	dir, certain := w.dir()
	if word.Known() && !w.remote && (certain || filepath.IsAbs(word.text)) {
		entries := maxEntries
		paths := w.matching(dir, pattern, &entries)
		if len(paths) == 0 && entries >= 0 {
			return []Word{word}
		}
		if len(paths) <= MaxMatches && entries >= 0 {
			words := Lits(paths...)
			for i := range words {
				words[i].matched = true
			}
			return words
		}
	}
	open := strings.IndexAny(word.text, "*?[")
	vague := Concat(Word{text: word.text[:open]}, UnknownWords(""),
		Word{text: word.text[strings.LastIndexAny(word.text, "*?[]")+1:]})
	vague.source, vague.origin = word.String(), word.origin
	return []Word{vague}
}

func (w *walker) matching(dir, pattern string, entries *int) []string {
	paths := []string{""}
	segments := strings.Split(pattern, "/")
	for i, segment := range segments {
		var next []string
		for _, prefix := range paths {
			if i > 0 {
				prefix += "/"
			}
			if !isGlob(segment) {
				next = append(next, prefix+unescape(segment, `*?[]\`))
				continue
			}
			for _, name := range w.names(under(dir, prefix), entries) {
				if (name[0] != '.' || segment[0] == '.') && matches(Word{text: segment}, Lit(name)) != failure {
					next = append(next, prefix+name)
				}
			}
		}
		paths = next
	}
	if isGlob(segments[len(segments)-1]) {
		return paths
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		_, err := os.Lstat(under(dir, path))
		return err != nil && w.disk.at(under(dir, path)) == nil
	})
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// names lists a folder, with the files that the command line has written there.
func (w *walker) names(dir string, entries *int) []string {
	w.step()
	if *entries -= len(w.disk.written); *entries < 0 {
		return nil
	}
	var names []string
	w.disk.at(dir + "/")
	for path := range w.disk.written {
		if filepath.Dir(path) == dir {
			names = append(names, filepath.Base(path))
		}
	}
	listed := w.listing(dir)
	*entries -= len(listed)
	w.store.work += len(listed) / 8
	if names == nil {
		return listed
	}
	names = append(names, listed...)
	slices.Sort(names)
	return slices.Compact(names)
}
