package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"lua-agent-builder/lib/shell/document"
)

// Open returns the text of a file that is read as data.
func (p *Process) Open(path Word) func() Word { return p.w.open(path) }

// Read returns a file whose text says what will run.
func (p *Process) Read(path Word) (File, bool) { return p.w.runnable(path) }

// YAML returns the document in a file. One that cannot be read is searched.
func (p *Process) YAML(file File) (*document.Node, bool) {
	if p.w.YAML != nil && file.Text.Known() && len(file.Text.text) <= MaxText {
		if root, err := p.w.document(file.Text.text, p.w.YAML); err == nil {
			return root, true
		}
	}
	p.Search(file)
	return nil, false
}

// JSON returns the document in a text.
func (p *Process) JSON(text string) (*document.Node, error) { return p.w.document(text, document.JSON) }

// Search follows, as guesses, the commands that a file seems to hold. It is for
// a file that could not be followed, or in which a recipe was not found.
func (p *Process) Search(file File) {
	if !p.First("search " + file.Path) {
		return
	}
	p.Within(func() {
		p.From(file)
		p.Via(file.Name)
		p.w.search(file.Text.text + "\n" + file.Text.origin)
	})
}

// Candidates follows, as a guess, each script that a path which is not known
// may name. endings lists how the name of such a script ends.
func (p *Process) Candidates(path Word, endings string, follow func(candidate Word)) {
	printed := p.printed
	for _, candidate := range p.w.candidates(path, endings) {
		p.w.speculate(append([]Word{candidate, p.program}, p.Args...),
			func() { p.Within(func() { follow(candidate) }) })
	}
	p.printed = printed
}

// MakeDir notes a folder that the process creates.
func (p *Process) MakeDir(path Word) { p.w.create(p.w.place(path), true) }

// Exists reports whether a path is a folder, or a file that is there or was written.
func (p *Process) Exists(path Word) bool {
	place := p.w.place(path)
	return p.w.disk.at(place) != nil || p.w.isRegular(place) || p.w.isDir(place)
}

// IsUpToDate reports whether a file is there and none of its sources is newer. That holds only under FilesStay.
func (p *Process) IsUpToDate(path Word, sources []Word) bool {
	if !p.w.FilesStay {
		return false
	}
	made, err := os.Stat(p.w.place(path))
	return err == nil && !slices.ContainsFunc(sources, func(source Word) bool {
		info, err := os.Stat(p.w.place(source))
		return err != nil || info.ModTime().After(made.ModTime()) || p.w.disk.written[p.w.place(source)] != nil
	})
}

// IsDir reports whether a path is a folder now.
func (p *Process) IsDir(path Word) bool { return p.w.isDir(p.w.place(path)) }

// Glob returns the paths that match a pattern.
func (p *Process) Glob(pattern string) []Word {
	if !isGlob(pattern) {
		return Lits(pattern)
	}
	return p.w.glob(pattern, Lit(pattern))
}

// Names returns the names in a folder.
func (p *Process) Names(dir string) []string {
	entries := maxEntries
	return p.w.names(dir, &entries)
}

// Write notes what the process writes to a file, or adds to it.
func (p *Process) Write(path Word, text func() Word, adds bool) {
	if out := p.w.create(p.w.place(path), adds || p.w.disk.isPipe(path)); out != nil {
		out.parts = append(out.parts, p.w.once(text))
	}
}

// Unique returns a path's last element that no other call returns.
func (p *Process) Unique() string {
	p.w.disk.pipes++
	return "/tmp." + strconv.Itoa(p.w.disk.pipes)
}

// TempFile writes a file whose name no message shows, and returns its path.
func (p *Process) TempFile(text Word) Word {
	path := Lit("/dev/fd" + p.Unique())
	p.Write(path, fixed(text), false)
	return path
}

// Peek returns what is known of a file's text, or "". The observer is not told,
// so the text may only decide what to read next, and must not go into a word.
func (p *Process) Peek(path Word) string {
	w, place := p.w, p.w.place(path)
	text, seen := w.texts[place]
	switch w.step(); {
	case w.disk.at(place) != nil:
		text = w.open(path)()
	case !seen && w.isRegular(place):
		text = readText(place, w.stat(place).Size())
	}
	w.store.work += len(text.text) / bytesPerStep
	return text.Text("") + text.origin
}

// Folders returns the names of the folders in a folder, with the links to one if asked.
func (p *Process) Folders(dir string, links bool) []string {
	w := p.w
	if w.foldersListed++; w.foldersListed > maxFolders {
		panic(limit{why: "it looks in too many folders", extent: endsAnalysis, blind: true})
	}
	var names []string
	w.disk.at(dir + "/")
	for path := range w.disk.written {
		if parent := filepath.Dir(path); filepath.Dir(parent) == dir {
			names = append(names, filepath.Base(parent))
		}
	}
	if w.step(); w.isDir(dir) {
		entries, _ := os.ReadDir(dir) // a folder that cannot be listed has none
		for _, entry := range entries {
			if entry.IsDir() || links && entry.Type()&fs.ModeSymlink != 0 && w.isDir(filepath.Join(dir, entry.Name())) {
				names = append(names, entry.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
