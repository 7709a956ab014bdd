package luaexec

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/secret"
)

const (
	scratchPrefix = "lua-builder-chat-"
	// scratchLifetime is longer than any call. It dates the leftovers that have no lock to tell by.
	scratchLifetime = 15 * time.Minute
	// maxLinkedFile admits settings, such as a nested package.json, and leaves out data.
	maxLinkedFile = 1 << 20
)

// newScratch makes a private temporary folder, which is locked while it is in
// use. First it removes those that killed commands left, which may hold a key.
func newScratch(ctx context.Context) (path string, remove func(), err error) {
	SweepLeftovers(ctx)
	if path, err = os.MkdirTemp("", scratchPrefix); err != nil {
		return "", nil, err
	}
	unlock, err := host.Lock(ctx, filepath.Join(path, "lock"), 0)
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(path))
	}
	return path, func() { unlock(); os.RemoveAll(path) }, nil
}

// SweepLeftovers removes the temporary folders of commands that were killed.
func SweepLeftovers(ctx context.Context) {
	paths, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPrefix+"*")) // the pattern is well formed
	for _, path := range paths {
		info, err := os.Lstat(path)
		if err != nil || !info.IsDir() {
			continue
		}
		_, noLock := os.Stat(filepath.Join(path, "lock"))
		_, noTree := os.Stat(filepath.Join(path, "tree")) // it is made once the lock is held
		if (noLock != nil || noTree != nil) && time.Since(info.ModTime()) < scratchLifetime {
			continue
		}
		if unlock, err := host.Lock(ctx, filepath.Join(path, "lock"), 0); err == nil {
			unlock()
			os.RemoveAll(path)
		}
	}
}

// emptyCopy makes a folder for a copy of the project in dir, at the same path below
// the scratch folder. Each folder on the way links to what the real one holds, so a
// workspace's hoisted node_modules, an import of ../common and an attachment still resolve.
func emptyCopy(dir, scratch string) (string, error) {
	dir, err := host.Resolve(dir)
	if err != nil {
		return "", err
	}
	below := func(path string) string { return filepath.Join(scratch, "tree", path[len(filepath.VolumeName(path)):]) }
	if err := host.MakeDir(below(dir), host.Private); err != nil {
		return "", err
	}
	for at := dir; filepath.Dir(at) != at; at = filepath.Dir(at) {
		parent := filepath.Dir(at)
		if err := linkMissing(parent, below(parent),
			func(name string) bool { return !secret.IsEnvName(name) }); err != nil {
			return "", err
		}
	}
	return below(dir), nil
}

// linkMissing links the wanted entries of one folder into another that lacks them.
func linkMissing(from, to string, wanted func(name string) bool) error {
	entries, _ := os.ReadDir(from) // a folder that cannot be listed offers nothing
	for _, entry := range entries {
		if name := entry.Name(); wanted(name) {
			if err := os.Symlink(filepath.Join(from, name), filepath.Join(to, name)); err != nil && !os.IsExist(err) {
				return err
			}
		}
	}
	return nil
}

// copyProject copies the sources, since lua-cli does not compile linked ones.
// Of what lies beside them, it links what [isLinked] admits.
func copyProject(dir, scratch string) (string, error) {
	to, err := emptyCopy(dir, scratch)
	if err != nil {
		return "", err
	}
	if dir, err = host.Resolve(dir); err != nil {
		return "", err
	}
	sources, err := project.Sources(dir)
	if err != nil {
		return "", err
	}
	folders := map[string]bool{".": true}
	for _, name := range append(sources, project.ConfigFile) {
		if !filepath.IsLocal(name) {
			continue
		}
		for folder := filepath.Dir(name); !folders[folder]; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		if err := writeCopy(to, name, content); err != nil {
			return "", err
		}
	}
	for folder := range folders {
		err := linkMissing(filepath.Join(dir, folder), filepath.Join(to, folder), func(name string) bool {
			return isLinked(filepath.Join(dir, folder, name))
		})
		if err != nil {
			return "", err
		}
	}
	return to, nil
}

// isLinked reports whether a copy gets a link to something that is no source. A compile reads every
// entry of the project but node_modules and the hidden ones, and fails on a link to a folder.
func isLinked(path string) bool {
	name := filepath.Base(path)
	if name == "node_modules" || strings.HasPrefix(name, ".") {
		return !isEnvFile(name) && name != ".git"
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() <= maxLinkedFile
}

func isEnvFile(name string) bool {
	return strings.EqualFold(name, ".env") || strings.HasPrefix(strings.ToLower(name), ".env.")
}

func writeCopy(dir, name string, content []byte) error {
	path := filepath.Join(dir, name)
	if err := host.MakeDir(filepath.Dir(path), host.Private); err != nil {
		return err
	}
	return os.WriteFile(path, content, host.Private)
}

// CompileCopy compiles other sources of this project, such as those of an earlier
// commit, with the packages that are installed now. It calls read with their folder.
func (r Runner) CompileCopy(ctx context.Context, files map[string][]byte, read func(dir string) error) error {
	scratch, remove, err := newScratch(ctx)
	if err != nil {
		return err
	}
	defer remove()
	dir, err := emptyCopy(r.Dir, scratch)
	if err != nil {
		return err
	}
	for name, content := range files {
		if !filepath.IsLocal(name) {
			continue
		}
		if err := writeCopy(dir, name, content); err != nil {
			return err
		}
	}
	if err := linkMissing(r.Dir, dir, func(name string) bool { return name == "node_modules" }); err != nil {
		return err
	}
	r.Dir, r.locked = dir, r.locked|build // no one else knows this folder
	if _, err := r.Run(ctx, Compile()); err != nil {
		return err
	}
	return read(dir)
}
