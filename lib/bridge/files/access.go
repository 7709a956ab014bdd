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

// A refusal says why the bounds forbid something.
type refusal string

func (r refusal) Error() string { return "refused: " + string(r) }

const instead = "pass the values that the script needs in args"

// A place is a path that has passed: a folder to stay within, and a name in it.
type place struct {
	folder, name string
	scratch      bool
}

// at does something to a place. Its error names the path as the script gave it.
func at[T any](path string, locate func(string) (place, error), do func(*os.Root, place) (T, error)) (result T, err error) {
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

func (b Bounds) writable(path string) (place, error) {
	if name, ok := within(resolve(b.Scratch), resolve(b.Abs(path))); ok && b.Scratch != "" {
		return place{b.Scratch, name, true}, nil
	}
	return place{}, refusal("a task writes only in its scratch folder, vulcan.runtime.temp_dir; return what must be kept")
}

func (b Bounds) readable(path string) (place, error) {
	if p, err := b.writable(path); err == nil {
		return p, nil
	}
	root, written := resolve(b.Root), b.Abs(path)
	if b.holdsHome(root) {
		return place{}, refusal("started in the home folder or above it, a task reads no files; start in a project's folder, or " + instead)
	}
	name, inside := within(root, resolve(written))
	if !inside {
		return place{}, refusal("it is outside " + b.Root + ", the only folder that a task reads; copy it there, or " + instead)
	}
	asWritten, _ := within(b.Root, written)
	for part := range strings.SplitSeq(filepath.ToSlash(filepath.Join(asWritten, name)), "/") {
		if part != "." && strings.HasPrefix(part, ".") || secret.IsEnvName(part) {
			return place{}, refusal("a task reads no dotfile, dot folder or *.env file, as they often hold secrets; " + instead)
		}
	}
	if kind := secret.KindOf(written, b.Root, b.Env); kind != secret.None {
		return place{}, refusal("it is " + kind.String() + ", and a task reads no credential; use vulcan.call, which is signed in")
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
	// By identity, since names may differ in letter case alone.
	for path := resolve(home); path != filepath.Dir(path); path = filepath.Dir(path) {
		if other, err := os.Stat(path); err == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}

// resolve follows the links of as much of a clean path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// within returns the name of a path inside a folder, which may be the folder itself.
func within(folder, path string) (string, bool) {
	name, err := filepath.Rel(folder, path)
	if err != nil || !filepath.IsLocal(name) {
		return "", false
	}
	return name, true
}
