// Package files is a task's only way to the file system. It reads under one
// folder, except for what may hold a secret, and writes under a scratch folder.
//
// A path is judged as written and again with every link resolved. What passes is
// then opened through an os.Root, which no link can lead out of.
package files

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/secret"
)

// Bounds say which files a task may use. Each path is absolute.
type Bounds struct {
	// Root is the folder that the server or the command was started in.
	Root string
	// Dir is where relative paths start.
	Dir string
	// Scratch is the folder that may be written, if any.
	Scratch string
	// Env holds the few variables that tell where credential files are.
	Env host.Env
}

// BoundsOf returns the bounds for reading under a folder.
func BoundsOf(root string, env host.Env) Bounds {
	env = host.Env{"HOME=" + env.Home(), "DOTENV_CONFIG_PATH=" + env.Get("DOTENV_CONFIG_PATH")}
	return Bounds{Root: root, Dir: root, Env: env}
}

// Abs returns the clean, absolute form of a path.
func (b Bounds) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(b.Dir, path)
}

// refusal returns the error that says why the bounds forbid something.
func refusal(format string, args ...any) error { return fmt.Errorf("refused: "+format, args...) }

func refuse(format string, args ...any) (place, error) { return place{}, refusal(format, args...) }

const instead = "pass the values that the script needs in args"

// A place is a path that has passed: a folder to stay within, and a name in it.
type place struct {
	folder, name string
	scratch      bool
}

// at does something to a place. Its error names the path as the script gave it.
func at[T any](
	path string, locate func(string) (place, error), do func(*os.Root, place) (T, error),
) (result T, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", path, causeOf(err))
		}
	}()
	if path == "" {
		return result, syscall.ENOENT
	}
	p, err := locate(path)
	if err != nil {
		return result, err
	}
	root, err := os.OpenRoot(p.folder)
	if err != nil {
		return result, err
	}
	defer root.Close()
	return do(root, p)
}

// inside returns where a folder leads, and the name in it that a path leads to.
// A path that cannot be followed is not inside.
func inside(folder, path string) (resolvedFolder, name string, ok bool) {
	resolvedFolder, folderErr := host.Resolve(folder)
	resolved, err := host.Resolve(path)
	name, ok = host.Within(resolvedFolder, resolved)
	return resolvedFolder, name, ok && folder != "" && folderErr == nil && err == nil
}

func (b Bounds) writable(path string) (place, error) {
	if _, name, ok := inside(b.Scratch, b.Abs(path)); ok {
		return place{b.Scratch, name, true}, nil
	}
	return refuse("a task writes only in its scratch folder, vulcan.runtime.temp_dir; return what must be kept")
}

func (b Bounds) readable(path string) (place, error) {
	if p, err := b.writable(path); err == nil {
		return p, nil
	}
	written := b.Abs(path)
	root, name, ok := inside(b.Root, written)
	if b.holdsHome(root) {
		return refuse("started in the home folder or above it, a task reads no files; "+
			"start in a project's folder, or %s", instead)
	}
	if !ok {
		return refuse("it is outside %s, the only folder that a task reads; copy it there, or %s", b.Root, instead)
	}
	asWritten, _ := host.Within(b.Root, written)
	for part := range strings.SplitSeq(filepath.ToSlash(filepath.Join(asWritten, name)), "/") {
		if part != "." && strings.HasPrefix(part, ".") || secret.IsEnvName(part) {
			return refuse("a task reads no dotfile, dot folder or *.env file, as they often hold secrets; %s", instead)
		}
	}
	if kind := secret.KindOf(written, b.Root, b.Env); kind != secret.None {
		return refuse("it is %s, and a task reads no credential; use vulcan.call, which is signed in", kind)
	}
	return place{folder: root, name: name}, nil
}

// holdsHome tells whether a folder is a home folder or lies above one.
func (b Bounds) holdsHome(folder string) bool {
	info, err := os.Stat(folder)
	if err != nil || filepath.Dir(folder) == folder {
		return true
	}
	home := b.Env.Home()
	if home == "" {
		account, err := user.Current()
		if err != nil {
			return true
		}
		home = account.HomeDir
	}
	if home, err = host.Resolve(home); err != nil {
		return true
	}
	// By identity, since names may differ in letter case alone.
	for path := home; path != filepath.Dir(path); path = filepath.Dir(path) {
		if other, err := os.Stat(path); err == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}
