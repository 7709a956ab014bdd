// Package reach finds the files that some text may lead to, by their names alone, and says
// whether any of them may matter. That is far cheaper than following the text.
//
// It errs towards too many files. Word order, quoting and the current folder count for
// nothing: a folder that is reached offers its entries, and an entry is reached if any text
// so far has its name, or a wildcard that may stand for it. The text of a file that is
// reached counts in turn. Last, the project's other files are searched: see sweep.go.
//
// Outside the project it reads only scripts and runners' files, and lists only the folders
// above the project and the user's own folders that a text names.
package reach

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/host"
	lists "lua-agent-builder/lib/text"
)

// What the parts of a scan cost, in bytes of text.
const (
	folderCost = 3000
	fileCost   = 1200
	entryCost  = 40
	lookCost   = 4
)

// A Place is a text, a folder or just a path that may be reached.
type Place struct {
	// Path is "" for a text that is in no file.
	Path string
	// Text is a text's lines, and Words their words in lower case, one to a line.
	// Both leave out comments, and what an earlier place has shown.
	Text, Words string
	// Names are a folder's entries.
	Names []string
	// Unread is set for a part of a project that is too large to search.
	Unread bool
}

// A Scan gathers what the texts that it is given may lead to.
type Scan struct {
	// Dir is where the texts start, Root the top of their project, and Home the user's folder.
	Dir, Root, Home string
	// Read returns a regular file's text, or at least so many bytes of it.
	Read func(path string, size int64) string
	// IsInstalled reports whether a path belongs to installed software, which leads no further.
	IsInstalled func(path string) bool
	MayMatter   func(Place) bool
	// Cares reports whether a text matters by itself.
	Cares func(text string) bool

	words
	sweep   sweep
	matters bool
	cost    int
	folders map[string]*folder
	// offered holds the entries that are not reached so far, and waiting the files that are but were not read.
	offered []entry
	waiting []file
	// reached holds the files whose words count, searched those that are only searched,
	// and followed the paths that were written out.
	reached, searched, followed map[string]bool
	links                       host.Resolver
}

type file struct {
	path string
	size int64
	// searchOnly is set if its words lead no further.
	searchOnly bool
}

// Add adds a text. path is the file that holds it, or "".
func (s *Scan) Add(path, text string) {
	if s.folders == nil {
		s.begin()
	}
	if s.matters {
		return
	}
	if path == "" {
		s.addText("", text)
		return
	}
	path = s.links.Resolved(path)
	if !s.reached[path] {
		s.reached[path] = true
		s.addText(path, text)
	}
	s.follow(filepath.Dir(path))
}

// AddData adds a file that was only read, unless it is of a kind that holds no commands.
func (s *Scan) AddData(path, text string) {
	if mayRun(filepath.Base(path), 0) {
		s.Add(path, text)
	}
}

func (s *Scan) begin() {
	s.words, s.folders = newWords(), map[string]*folder{}
	s.reached, s.searched, s.followed = map[string]bool{}, map[string]bool{}, map[string]bool{}
	s.Dir, s.Root, s.Home = s.links.Resolved(s.Dir), s.links.Resolved(s.Root), s.links.Resolved(s.Home)
	// A home folder or a whole disk is not looked through.
	if s.matters = s.Root == s.Home || s.Root == filepath.Dir(s.Root); s.matters {
		return
	}
	s.enter(s.Dir, anything, 0)
	// Runners and git start their commands in a folder above.
	for dir := filepath.Dir(s.Dir); s.offerOf(dir) == anything; dir = filepath.Dir(dir) {
		s.enter(dir, anything, 0)
	}
}

// Matters reports whether anything that the texts may lead to may matter. If it cannot tell within
// a cost, in bytes of text since the scan began, or without a file larger than largest, it is not
// done. A later call goes on from there.
func (s *Scan) Matters(cost, largest int) (matters, done bool) {
	for grew := true; grew && !s.matters; {
		for len(s.waiting) > 0 && !s.matters {
			next := s.waiting[0]
			if s.cost+int(next.size) > cost || int(next.size) > largest {
				return false, false
			}
			s.waiting = s.waiting[1:]
			if text := s.Read(next.path, next.size); next.searchOnly {
				s.cost += s.search(text)
			} else {
				s.addText(next.path, text)
			}
		}
		offered := s.offered
		s.cost += len(offered) * lookCost
		s.offered, grew = make([]entry, 0, len(offered)), len(s.waiting) > 0
		for i := range offered {
			if s.cost <= cost && s.take(&offered[i]) {
				grew = true
			} else {
				s.offered = append(s.offered, offered[i])
			}
		}
		if s.cost > cost {
			return s.matters, s.matters
		}
	}
	if !s.matters && !s.sweep.started {
		s.sweepProject()
	}
	return s.matters, true
}

func (s *Scan) addText(path, text string) {
	s.cost += fileCost + len(text)
	place := Place{Path: path}
	s.inManifest = lists.Listed(manifests, filepath.Base(path))
	place.Text, place.Words = s.scan(text)
	s.matters = s.matters || s.MayMatter(place)
	if s.goesHome {
		s.enter(s.Home, named, 0)
	}
	paths := s.paths
	s.paths = nil
	for _, written := range paths {
		if rest, ok := strings.CutPrefix(written, "~"); ok {
			written = s.Home + rest
		}
		// After a variable, as in "$(dirname "$0")/..", a path most likely starts at the file.
		written, afterVariable := strings.CutPrefix(written, "$/")
		if path != "" {
			s.follow(host.Under(filepath.Dir(path), written))
		}
		if path == "" || !afterVariable || strings.Trim(written, "./") != "" {
			s.follow(host.Under(s.Dir, written))
		}
	}
}

// follow reaches a path that is written out.
func (s *Scan) follow(path string) {
	path = filepath.Clean(path)
	top, _, _ := strings.Cut(filepath.ToSlash(path)[1:], "/")
	if s.followed[path] || lists.Listed("dev proc sys", top) { // /proc/self would be this program
		return
	}
	s.followed[path] = true
	info, err := os.Stat(path)
	if err == nil {
		path = s.links.Resolved(path)
	}
	if s.matters = s.matters || s.MayMatter(Place{Path: path}); err != nil {
		return
	}
	if offers := s.offerOf(path); !info.IsDir() {
		s.wait(path, info, offers)
	} else if s.isHiddenAtHome(path) { // such as ~/.local/bin, whose small scripts are followed
		s.list(path)
		s.enter(path, named, 0)
	} else if offers > runnerFiles {
		s.enter(path, offers, 0)
	}
}

func (s *Scan) isHiddenAtHome(path string) bool {
	name, atHome := host.Within(s.Home, path)
	return atHome && len(name) > 1 && name[0] == '.' && s.offerOf(path) != anything
}

// offerOf returns what a folder offers, or the folder of a file.
func (s *Scan) offerOf(path string) offer {
	if _, inProject := host.Within(s.Root, path); inProject {
		return anything
	}
	if _, isAbove := host.Within(path, s.Root); isAbove {
		return runnerFiles
	}
	if isGits(path) {
		return named
	}
	for _, near := range [...]string{s.Home, filepath.Dir(s.Root), os.TempDir()} {
		if name, ok := host.Within(near, path); ok && near != filepath.Dir(near) && name != "" && name[0] != '.' {
			return named
		}
	}
	return runnerFiles
}

// isGits reports whether a path is in a repository's own folder, or in git's settings.
func isGits(path string) bool {
	path = filepath.ToSlash(path) + "/"
	return strings.Contains(path, "/.git/") || strings.Contains(path, "/.config/git/")
}

// wait notes a file that is to be read.
func (s *Scan) wait(path string, info fs.FileInfo, offers offer) {
	name, size := filepath.Base(path), info.Size()
	if s.reached[path] || !info.Mode().IsRegular() {
		return
	}
	s.matters = s.matters || strings.Contains(name, "env") && s.MayMatter(Place{Path: path})
	isScript := isProgram(filepath.Ext(name)) || info.Mode()&0o111 != 0 || isGits(path) ||
		s.runnerFiles[strings.ToLower(name)] && name != "config"
	mayBeCode := mayRun(name, 0) && !isData(name)
	next := file{path: path, size: size}
	switch {
	case offers != anything && (!isScript || size > maxData && s.IsInstalled(path)):
		return
	case offers == anything && s.IsInstalled(path):
		next.searchOnly = true
	case mayRun(name, size) && !isMostlyProse(name):
	case mayBeCode && (isScript || filepath.Ext(name) == "") && s.hasShebang(path, size):
	case mayBeCode && (size <= maxData || !isMostlyProse(name)):
		next.searchOnly = true
	default:
		return
	}
	if !next.searchOnly {
		s.waiting, s.reached[path] = append(s.waiting, next), true
	} else if size <= maxUnnamed && !s.searched[path] {
		s.waiting, s.searched[path] = append(s.waiting, next), true
	}
}

func (s *Scan) hasShebang(path string, size int64) bool {
	const sniff = 8 // enough for a byte order mark too
	s.cost += fileCost
	return strings.Contains(s.Read(path, min(size, sniff)), "#!")
}
