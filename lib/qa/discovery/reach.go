package discovery

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// maxModuleBytes bounds a source file. What uses a larger one has an unknown effect.
const maxModuleBytes = 4 << 20

var moduleExtensions = []string{".ts", ".tsx", ".js", ".mjs", ".cjs"}

// A codebase reads a project's modules as they are asked for.
type codebase struct {
	project fs.FS
	modules map[string]*sourceFile
}

func newCodebase(project fs.FS) codebase { return codebase{project, map[string]*sourceFile{}} }

// module returns the module at a path in the project, or nil if it cannot be read.
func (c codebase) module(name string) *sourceFile {
	if file, ok := c.modules[name]; ok || !slices.Contains(moduleExtensions, path.Ext(name)) {
		return file
	}
	c.modules[name] = nil
	if info, err := fs.Stat(c.project, name); err == nil && info.Mode().IsRegular() && info.Size() <= maxModuleBytes {
		if text, err := fs.ReadFile(c.project, name); err == nil {
			c.modules[name] = parseSource(name, string(text))
		}
	}
	return c.modules[name]
}

// fileAt returns the module at an absolute path. The project may have been
// compiled elsewhere, so the longest tail that names a module decides. A path
// outside the project gives an empty module.
func (c codebase) fileAt(absolute string) *sourceFile {
	absolute = strings.ReplaceAll(absolute, `\`, "/")
	for tail, more := absolute, true; more; _, tail, more = strings.Cut(tail, "/") {
		if file := c.module(tail); file != nil {
			return file
		}
	}
	return parseSource(path.Base(absolute), "")
}

// resolve returns the module that an import names, or nil for a package.
func (c codebase) resolve(from *sourceFile, module string) *sourceFile {
	base := path.Join(path.Dir(from.path), module)
	switch {
	case module == "":
		return from
	case strings.HasPrefix(module, "@/"), strings.HasPrefix(module, "~/"):
		base = "src" + module[1:]
	case !strings.HasPrefix(module, "."):
		return nil
	}
	for _, stem := range []string{base, strings.TrimSuffix(base, path.Ext(base)), base + "/index"} {
		for _, extension := range moduleExtensions {
			if file := c.module(stem + extension); file != nil {
				return file
			}
		}
	}
	return nil
}

// A reach is the code that may run when a declaration does.
type reach struct {
	spans []span
	// packages holds the first use of each module that is not the project's.
	packages []packageUse
}

type packageUse struct {
	module string
	at     Evidence
}

// reach follows names from a declaration to the statements that declare them,
// across the project's imports. Of a class it takes only the methods whose
// names come up, so that a service with one writing method does not taint
// every tool that reads through it.
func (c codebase) reach(root span) reach {
	w := walker{code: c, visited: map[span]bool{}, followed: map[binding]bool{}, named: map[string]bool{},
		waiting: map[string][]span{}}
	w.spans = []span{root}
	for i := 0; i < len(w.spans); i++ {
		s := w.spans[i]
		tokens := s.tokens()
		for j, t := range tokens {
			at := Evidence{File: s.file.path, Line: t.line}
			switch {
			case t.quoted && j >= 2 && (tokens[j-2].is("require") || tokens[j-2].is("import")):
				w.followImport(s.file, origin{t.text, "*"}, at)
			case t.isWord():
				w.named[t.text] = true
				w.spans = append(w.spans, w.waiting[t.text]...)
				delete(w.waiting, t.text)
				if j == 0 || !tokens[j-1].is(".") ||
					j >= 2 && tokens[j-2].is(".") { // not a property, though it may be spread
					w.follow(s.file, t.text, at)
				}
			}
		}
	}
	return w.reach
}

type walker struct {
	reach
	code     codebase
	visited  map[span]bool
	followed map[binding]bool
	named    map[string]bool   // the words seen so far
	waiting  map[string][]span // methods whose names have not been seen
}

type binding struct {
	file *sourceFile
	name string
}

func (w *walker) follow(file *sourceFile, name string, at Evidence) {
	if w.followed[binding{file, name}] {
		return
	}
	w.followed[binding{file, name}] = true
	if from, ok := file.imported[name]; ok {
		w.followImport(file, from, at)
	}
	for _, statement := range file.declared[name] {
		w.add(statement)
	}
}

func (w *walker) followImport(file *sourceFile, from origin, at Evidence) {
	target := w.code.resolve(file, from.module)
	switch {
	case target == nil:
		if !slices.ContainsFunc(w.packages, func(p packageUse) bool { return p.module == from.module }) {
			w.packages = append(w.packages, packageUse{from.module, at})
		}
	case !w.followed[binding{target, from.name}]:
		w.follow(target, from.name, at)
		if from.name == "*" {
			w.add(target.whole())
		}
		for _, module := range target.reexported {
			w.followImport(target, origin{module, from.name}, at)
		}
	}
}

func (w *walker) add(statement span) {
	if w.visited[statement] {
		return
	}
	w.visited[statement] = true
	methods, rest := statement.methods()
	w.spans = append(w.spans, rest...)
	for name, spans := range methods {
		// The platform calls execute, which a tool may inherit.
		if w.named[name] || name == "execute" {
			w.spans = append(w.spans, spans...)
		} else {
			w.waiting[name] = append(w.waiting[name], spans...)
		}
	}
}
