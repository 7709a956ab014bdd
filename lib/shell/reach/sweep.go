package reach

import (
	"os"
	"path/filepath"
	"strings"
)

// maxSweep is what the sweep may cost, in bytes of text.
const maxSweep = 400_000

// A sweep looks through the project's files that no text was seen to name, the nearest first.
// A script may work out a name in more ways than words can show.
type sweep struct {
	started bool
	cost    int
	// folders are yet to be listed, and listed holds each that was ever among them.
	folders []string
	listed  map[string]bool
}

// sweepProject searches each file for what matters by itself. Their words lead no further.
func (s *Scan) sweepProject() {
	s.sweep.started, s.sweep.listed = true, map[string]bool{}
	s.sweepLater(s.Dir)
	s.sweepLater(s.Root)
	for len(s.sweep.folders) > 0 && !s.matters {
		path := s.sweep.folders[0]
		if s.sweep.folders = s.sweep.folders[1:]; !s.sweepFolder(path) {
			s.leaveUnread()
			return
		}
	}
}

func (s *Scan) sweepLater(path string) {
	if !s.sweep.listed[path] {
		s.sweep.listed[path], s.sweep.folders = true, append(s.sweep.folders, path)
	}
}

// sweepFolder reports whether it got through a folder within the sweep's cost.
func (s *Scan) sweepFolder(path string) bool {
	if s.IsInstalled(filepath.Join(path, "file")) {
		return true
	}
	f := s.folders[path]
	if f == nil {
		f = s.read(path)
		s.sweep.cost += folderCost + len(f.entries)*entryCost
	}
	for _, e := range f.entries {
		switch name := e.Name(); {
		case s.sweep.cost > maxSweep || s.matters:
			return false
		case e.IsDir() && name != ".git":
			s.sweepLater(filepath.Join(path, name))
		case !e.IsDir() && mayRun(name, 0):
			s.sweepFile(newEntry(f, e))
		}
	}
	return true
}

func (s *Scan) sweepFile(e entry) {
	path := filepath.Join(e.in.path, e.name)
	if s.reached[path] || s.searched[path] {
		return
	}
	if strings.Contains(e.key, "env") && (s.hasName(e.key) || s.fitsWildcard(&e)) {
		s.matters = s.matters || s.MayMatter(Place{Path: path})
	}
	if isData(e.name) || isMostlyProse(e.name) {
		return
	}
	switch info, err := os.Stat(path); {
	case err != nil || !info.Mode().IsRegular():
	case info.Size() > maxUnnamed:
		s.leaveUnread()
	default:
		s.sweep.cost += s.search(s.Read(path, info.Size()))
	}
}

// leaveUnread asks whether it matters that a part of the project is not searched.
func (s *Scan) leaveUnread() { s.matters = s.matters || s.MayMatter(Place{Unread: true}) }

// search looks in a file's text for what matters by itself, and returns the cost.
func (s *Scan) search(text string) int {
	const timesAsFast = 2 // as taking its words
	s.matters = s.matters || s.Cares(text)
	return fileCost + len(text)/timesAsFast
}
