package reach

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxEntries is the size of a folder that is too large to tell.
const maxEntries = 50_000

// maxUnnamed is the size of the largest script that is read though no part of its name was seen.
// Larger ones, such as configure, are generated.
const maxUnnamed = 64 << 10

type folder struct {
	path, name string
	offers     offer
	entered    bool
	// unnamed is how many wildcards in a row it takes to get here.
	unnamed int
	entries []fs.DirEntry
}

// An offer says which of a folder's entries may be reached.
type offer int

const (
	// runnerFiles is for a folder above one that is reached, where a runner may look for its file.
	runnerFiles offer = iota
	// named is for a folder outside the project, and anything for one inside.
	named
	anything
)

type entry struct {
	in *folder
	// name is as it is spelt. key and its ending are in lower case.
	name, key, ending string
	isDir, isLink     bool
	// starts is how many of the words' starts it was compared with.
	starts int
	// sniffed is set once a file was found to be no small script, and entered once a folder was entered unnamed.
	sniffed, entered bool
}

// enter offers the entries of a folder whose links are resolved, and the runners' files above it.
func (s *Scan) enter(path string, offers offer, unnamed int) {
	f := s.folders[path]
	if f == nil && s.IsInstalled(filepath.Join(path, "file")) {
		return
	}
	if f = s.list(path); !f.entered || unnamed < f.unnamed {
		f.unnamed = unnamed
	}
	f.offers, f.entered = max(f.offers, offers), true
	for above := filepath.Dir(path); s.folders[above] == nil; above = filepath.Dir(above) {
		s.list(above)
	}
}

// list offers a folder's entries, once.
func (s *Scan) list(path string) *folder {
	if s.folders[path] != nil {
		return s.folders[path]
	}
	f := s.read(path)
	s.folders[path] = f
	s.cost += folderCost + len(f.entries)*entryCost
	for _, e := range f.entries {
		if e.IsDir() && (e.Name() != "objects" || f.name != ".git") || !e.IsDir() && mayRun(e.Name(), 0) {
			s.offered = append(s.offered, newEntry(f, e))
		}
	}
	return f
}

// read lists a folder, and asks whether its entries' names may matter.
func (s *Scan) read(path string) *folder {
	f := &folder{path: path, name: strings.ToLower(filepath.Base(path))}
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		f.entries, err = dir.ReadDir(maxEntries)
		dir.Close()
	}
	// A script in a folder that cannot be listed can still be run. Outside the project such folders are common.
	isUnknown := err != nil && !errors.Is(err, io.EOF) && s.offerOf(path) == anything
	names := make([]string, len(f.entries))
	for i, e := range f.entries {
		names[i] = e.Name()
	}
	s.matters = s.matters || isUnknown || len(names) == maxEntries || s.MayMatter(Place{Path: path, Names: names})
	return f
}

func newEntry(in *folder, e fs.DirEntry) entry {
	key := strings.ToLower(e.Name())
	ending, isLink := filepath.Ext(key), e.Type() == fs.ModeSymlink
	return entry{
		in: in, name: e.Name(), key: key, ending: ending, isLink: isLink, isDir: e.IsDir() || isLink && ending == "",
	}
}

// take reaches an entry if the words so far may stand for it, and reports whether they may.
func (s *Scan) take(e *entry) bool {
	in, unnamed, limit := e.in, 0, int64(math.MaxInt64)
	switch {
	case s.upward[e.key]:
	case in.offers == runnerFiles:
		mayBeMeant := e.isDir && (s.opened[".."] || s.beside[e.key]) || !e.isDir && s.goesUp && s.hasName(e.key)
		if !mayBeMeant || in.path != filepath.Dir(s.Root) || s.offerOf(filepath.Join(in.path, e.name)) != named {
			return false
		}
	case s.hasName(e.key) || s.fitsWildcard(e):
	case e.isDir && in.offers == anything && in.unnamed < s.levels && e.key[0] != '.' && !e.entered:
		e.entered = true // it stays on offer, since its name may yet turn up
		s.offered, unnamed = append(s.offered, *e), in.unnamed+1
	case e.isDir || !s.anyScript || in.offers != anything || !s.isScript(e):
		return false
	default:
		limit = maxUnnamed
	}
	path := filepath.Join(in.path, e.name)
	switch {
	case e.isLink:
		s.follow(path)
	case e.isDir:
		s.enter(path, max(in.offers, named), unnamed)
	default:
		info, err := os.Stat(path)
		if err == nil && info.Size() > limit {
			e.sniffed = true
			return false
		} else if err == nil {
			s.wait(path, info, in.offers)
		}
	}
	return true
}

// fitsWildcard reports whether a wildcard with some literal text may stand for an entry.
func (s *Scan) fitsWildcard(e *entry) bool {
	switch {
	case s.opened[e.in.name] && (e.isDir || e.ending == "" || isCode(e.ending)),
		e.ending != ".json" && s.endings[[2]string{e.in.name, e.ending}]:
		return true
	case isCode(e.ending) && s.has(e.ending) && (e.in.unnamed == 0 || isShell(e.ending)):
		return true
	case mayBeLeftOut(e.ending) && s.has(strings.TrimSuffix(e.key, e.ending)):
		return true
	}
	starts := s.starts[e.starts:]
	e.starts, s.cost = len(s.starts), s.cost+len(starts)/4
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(e.key, start) })
}

func (s *Scan) isScript(e *entry) bool {
	if e.ending != "" || e.sniffed {
		return isShell(e.ending) && !e.sniffed
	}
	path := filepath.Join(e.in.path, e.name)
	e.sniffed = true
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && s.hasShebang(path, info.Size())
}
