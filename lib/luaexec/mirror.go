package luaexec

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/secret"
)

const (
	// maxCopied is the most files and folders in a project, node_modules aside.
	maxCopied = 50_000
	// maxSource is the size above which a file is data, and a link to it will do.
	maxSource = 1 << 20
)

// mirror copies the project in dir to the same path below root, and returns the
// copy. Each folder on the way links to what the real one holds, so a workspace's
// hoisted node_modules, an import of ../common and an attachment still resolve.
func mirror(dir, root string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	below := func(path string) string { return filepath.Join(root, path[len(filepath.VolumeName(path)):]) }
	if err := os.MkdirAll(below(dir), 0o700); err != nil {
		return "", err
	}
	for at := dir; filepath.Dir(at) != at; at = filepath.Dir(at) {
		parent := filepath.Dir(at)
		err := linkEntries(parent, below(parent), func(name string) bool {
			_, err := os.Lstat(filepath.Join(below(parent), name))
			return err != nil && !secret.IsEnvName(name)
		})
		if err != nil {
			return "", err
		}
	}
	return below(dir), copySources(dir, below(dir), filepath.Dir(root))
}

// linkEntries links the wanted entries of one folder into another.
func linkEntries(from, to string, wanted func(name string) bool) error {
	entries, _ := os.ReadDir(from) // a folder that cannot be listed offers nothing
	for _, entry := range entries {
		if name := entry.Name(); wanted(name) {
			if err := os.Symlink(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// copySources copies rather than links, since lua-cli does not compile linked
// sources. It passes over scratch, in case the temporary folder is in the project.
func copySources(dir, to, scratch string) error {
	scratch, _ = filepath.EvalSymlinks(scratch)
	count := 0
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		if count++; count > maxCopied {
			return fmt.Errorf("it has more than %d files outside node_modules", maxCopied)
		}
		name, target := entry.Name(), filepath.Join(to, path[len(dir):])
		switch {
		case !entry.IsDir():
			return copyFile(path, target, entry)
		case name == ".git", path == filepath.Join(dir, project.OutputDir), path == scratch:
			return fs.SkipDir
		case name == "node_modules", strings.HasPrefix(name, "."):
			if err := os.Symlink(path, target); err != nil {
				return err
			}
			return fs.SkipDir
		}
		return os.Mkdir(target, 0o700)
	})
}

func copyFile(path, target string, entry fs.DirEntry) error {
	if name := strings.ToLower(entry.Name()); name == ".env" || strings.HasPrefix(name, ".env.") {
		return nil
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSource {
		return os.Symlink(path, target)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(target, content, 0o600)
}
