package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/host"
)

// A disk is the file system as the command line leaves it: what the line has
// written lies over what is really there. Nothing is ever written for real.
type disk struct {
	written map[string]*version
	// writes holds the place of each opening for writing, in order.
	writes []string
	// looked, if set, gathers the files that are looked at, and with a slash the folders that are listed.
	looked map[string]bool
	pipes  int
}

// at returns what was written to a place, or nil.
func (d *disk) at(place string) *version {
	if d.looked != nil {
		d.looked[place] = true
	}
	return d.written[place]
}

// changedSince reports whether one of some files or folders was written to after so many writes.
func (d *disk) changedSince(writes int, places map[string]bool) bool {
	return slices.ContainsFunc(d.writes[writes:], func(place string) bool {
		return places[place] || places[filepath.Dir(place)+"/"] || places[filepath.Dir(filepath.Dir(place))+"/"]
	})
}

// A version is one content that a written file has had.
type version struct {
	sink
	// earlier is what it replaced: another version, or nil for the real file.
	earlier *version
	// adds is set when it goes on from earlier, as after >>.
	adds bool
}

const pipePrefix = "/dev/fd/pipe"

func (d *disk) newPipe() string {
	d.pipes++
	return pipePrefix + strconv.Itoa(d.pipes)
}

func (*disk) isPipe(path Word) bool { return strings.HasPrefix(path.text, pipePrefix) }

// place returns the clean, absolute form of a path, in which unknown stretches
// stay: "$tmp/go.sh" is the same file each time that it is named.
func (w *walker) place(path Word) string {
	place := path.text
	if !filepath.IsAbs(place) && !strings.HasPrefix(place, "/") && !strings.HasPrefix(place, hole) {
		place = cmp.Or(w.pick(dirKey).first().text, hole) + "/" + place
	}
	clean := filepath.Clean(place)
	if strings.HasPrefix(place, hole) && !strings.HasPrefix(clean, hole) { // the folder above an unknown one
		return filepath.Join(hole, strings.ReplaceAll(clean, "..", "."))
	}
	return clean
}

// create opens a file for writing.
func (w *walker) create(place string, adds bool) *sink {
	if place == "/dev/null" {
		return nil
	}
	if w.disk.written == nil {
		w.disk.written = map[string]*version{}
	}
	last := w.disk.written[place]
	w.disk.writes = append(w.disk.writes, place)
	if adds && last != nil && (last.branch == w.branch || strings.HasPrefix(place, pipePrefix)) {
		return &last.sink
	}
	v := &version{sink: *w.newSink(), earlier: last, adds: adds}
	w.disk.written[place] = v
	return &v.sink
}

// A File is the text of a file that may be run.
type File struct {
	// Path is absolute. Name is how a message shows it.
	Path, Name string
	Text       Word
	// Guessed is set when the path was not certain.
	Guessed bool
	// Fresh is set when the command line itself wrote the file.
	Fresh bool
}

// locate finds the file that a path may name, and says how to get its text.
func (w *walker) locate(path Word) (file File, text stream, ok bool) {
	if path.Is("/dev/stdin") || path.Is("/dev/fd/0") || path.Is("/proc/self/fd/0") {
		return File{Path: path.text, Fresh: true}, w.stdin, w.stdin != nil
	}
	file = File{Path: w.place(path), Guessed: w.remote}
	if v := w.disk.at(file.Path); v != nil {
		file.Name, file.Fresh = w.nameOf(file.Path), true
		return file, w.writtenText(file.Path, v), true
	}
	if strings.Contains(file.Path, hole) {
		// The known end of "$ROOT/scripts/release.sh" may be a path in the project.
		last, _ := w.dir()
		_, tail, found := strings.Cut(Word{text: file.Path}.Suffix(), string(filepath.Separator))
		if !found {
			return file, nil, false
		}
		file.Path, file.Guessed = filepath.Join(last, tail), true
		if !w.isRegular(file.Path) {
			file.Path = filepath.Join(w.Dir, tail)
		}
	}
	if w.remote && !w.isRegular(file.Path) && !w.isDir(filepath.Dir(file.Path)) {
		file.Path = w.inProject(file.Path)
	}
	file.Name = w.nameOf(file.Path)
	place := file.Path
	return file, func() Word { return w.realText(place) }, w.isRegular(place)
}

// inProject returns the project's file that a path on another machine ends in,
// as /app/scripts/release.sh does in scripts/release.sh, or else the path.
func (w *walker) inProject(path string) string {
	last, _ := w.dir()
	for tail, more := filepath.ToSlash(path), true; more; {
		if _, tail, more = strings.Cut(tail, "/"); w.isRegular(filepath.Join(last, tail)) {
			return filepath.Join(last, tail)
		}
	}
	return path
}

// open returns the text of a file that is read as data.
func (w *walker) open(path Word) stream {
	if w.disk.at(w.place(path)) == nil && path.Known() && !strings.HasPrefix(path.text, "/dev/") {
		place := w.place(path) // no system call until the text is needed
		return w.once(func() Word { return w.realText(place) })
	}
	file, text, ok := w.locate(path)
	switch {
	case !ok:
		return unknownText
	case file.Guessed:
		return func() Word { return MadeFrom(text()) }
	}
	return text
}

// writtenText returns what a written file holds now. A write on a branch that
// has closed may not have happened, so the content before it is possible too.
func (w *walker) writtenText(place string, v *version) stream {
	const maxVersions = 8
	starts := []*version{v}
	for at := v; at != nil && len(starts) < maxVersions; at = at.earlier {
		if at.adds {
			continue // taken to have happened: more text can only hold more commands
		}
		if !at.branch.closed || at.earlier == nil && !w.isRegular(place) {
			break
		}
		starts = append(starts, at.earlier)
	}
	i, _ := w.choose(len(starts))
	var layers [][]stream
	at := starts[i]
	for ; at != nil; at = at.earlier {
		w.step()
		if layers = append(layers, at.parts); !at.adds {
			break
		}
	}
	return w.once(func() Word {
		var parts []stream
		if at == nil && w.isRegular(place) {
			parts = append(parts, fixed(w.realText(place)))
		}
		for _, layer := range slices.Backward(layers) {
			parts = append(parts, layer...)
		}
		return joinStreams(parts, w.spend)
	})
}

// nameOf returns a path as a message shows it: from the project, if it is inside.
func (w *walker) nameOf(path string) string {
	if strings.HasPrefix(path, "/dev/fd/") {
		return ""
	}
	if inside, ok := host.Within(w.Dir, path); ok {
		path = inside
	}
	return filepath.ToSlash(Word{text: path}.String())
}

// dir returns the current folder, or the last one that was known.
func (w *walker) dir() (string, bool) {
	if dir, ok := w.pick(dirKey).first().Literal(); ok {
		return dir, true
	}
	if last, ok := w.pick(lastDirKey).first().Literal(); ok {
		return last, false
	}
	return w.Dir, false
}

// chdir changes folder. It is sure to succeed only if the folder is there now.
func (w *walker) chdir(to Word) status {
	from := w.pick(dirKey).first()
	place := Word{text: w.place(to)}
	move := func() status {
		w.assign("OLDPWD", scalar(from))
		w.store.set(dirKey, scalar(place))
		if place.Known() && w.isDir(place.text) {
			w.store.set(lastDirKey, scalar(place))
		}
		return success
	}
	switch {
	case !place.Known():
	case w.isDir(place.text) || w.disk.at(place.text) != nil:
		return move()
	case w.remote:
		place = unknownText()
	default: // a clone or a build may make it, or the line may go on without it
		return w.either(move, func() status { return failure })
	}
	move()
	return unsure
}
