package host

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxSteps bounds the missing elements and dangling links of one path, which also ends a loop of links.
const maxSteps = 255

var errTooDeep = errors.New("it has too many links or missing folders")

// Resolve returns where a path leads, without links, though its end may not
// exist yet. A dangling link leads to its target, which a write would create.
// An error means that it could not tell, as for a loop or an unreadable folder.
func Resolve(path string) (string, error) {
	steps := 0
	resolved, err := resolve(path, &steps)
	if err != nil {
		return "", &fs.PathError{Op: "cannot tell the target of", Path: path, Err: err}
	}
	return resolved, nil
}

func resolve(path string, steps *int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil || errors.Is(err, fs.ErrPermission) {
		return resolved, err
	}
	if *steps++; *steps > maxSteps {
		return "", errTooDeep
	}
	isSeparator := func(r rune) bool { return r == '/' || r == filepath.Separator }
	dir, base := filepath.Split(strings.TrimRightFunc(path, isSeparator))
	if base == "" {
		return "", err // a drive that does not exist
	}
	if dir, err = resolve(dir, steps); err != nil {
		return "", err
	}
	path = filepath.Join(dir, base)
	target, err := os.Readlink(path)
	if err != nil {
		return path, nil
	}
	return resolve(Under(dir, target), steps)
}

// Under returns a path as seen from dir. It does not clean it, since link/.. is
// not the folder that holds link.
func Under(dir, path string) string {
	if filepath.IsAbs(path) || dir == "" {
		return path
	}
	return dir + string(filepath.Separator) + path
}

// Within returns the name of a path inside a folder, which is "." for the folder
// itself. It goes by the text, so Resolve both first.
func Within(folder, path string) (name string, ok bool) {
	name, err := filepath.Rel(folder, path)
	if err != nil || folder == "" || !filepath.IsLocal(name) {
		return "", false
	}
	return name, true
}

// Executable returns the path of one of the plugin's executables, which all lie in one folder.
func Executable(name string) (string, error) {
	self, err := os.Executable()
	return filepath.Join(filepath.Dir(self), name+filepath.Ext(self)), err
}

// Repository returns the top folder of the Git working tree that holds dir, or "".
func Repository(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if filepath.Dir(at) == at {
			return ""
		}
	}
}

// A Resolver resolves many paths, and looks at each folder once. It is for a
// short job, in which links do not change. The zero value is ready to use.
type Resolver struct{ targets map[string]string }

// Resolved returns where a path leads. One that cannot be followed, as through a
// loop or a closed folder, cannot be opened either, so its own text will do.
func (r *Resolver) Resolved(path string) string {
	target, known := r.targets[path]
	if known {
		return target
	}
	// Windows has other names for a file that is no link, such as PROGRA~1.
	dir, name := filepath.Split(path)
	if filepath.Separator == '/' && len(dir) > 1 && filepath.IsLocal(name) && len(path) < maxSteps {
		target = filepath.Join(r.Resolved(strings.TrimSuffix(dir, "/")), name)
		_, err := os.Readlink(target)
		known = err != nil
	}
	if !known {
		var err error
		if target, err = Resolve(path); err != nil {
			target = filepath.Clean(path)
		}
	}
	if r.targets == nil {
		r.targets = map[string]string{}
	}
	r.targets[path] = target
	return target
}
