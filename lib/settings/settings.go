// Package settings reads lua-builder.json, a team's committed settings.
//
// The gate reads these files before every command. So a file that is wrong is
// never an error here: it is a File with Problems, and with all that could be
// made out of it.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
)

// FileName is the name of a team's file, and of a user's own.
const FileName = "lua-builder.json"

// Invalid is the code of the error for a file that has a problem.
const Invalid fault.Code = "SETTINGS_INVALID"

const (
	// version is the newest format that this release reads.
	version = 1
	// maxSize has room for about 4,000 rules.
	maxSize = 1 << 20
)

// A File is one lua-builder.json.
type File struct {
	Path string
	// Rules are those that have no problem.
	Rules []Rule
	// Suites are release.suites, as written.
	Suites   []string
	Problems []Problem
	// Unreadable is set when not even the names of its programs are known.
	Unreadable bool
}

// A Rule stops a program that gets all of Args, in that order, and none of Unless.
type Rule struct {
	Name, Program string
	Args, Unless  []string
	// Deny is set when the command is refused. Otherwise a person is asked.
	Deny bool
	Why  string
	// Hit are commands that the rule must fire on, and Miss near ones that it must not.
	Hit, Miss []string
	Line      int
}

// A Problem is something wrong in a file. Its message never repeats a value.
type Problem struct {
	// Line is 0 if the problem is with the file as a whole.
	Line    int
	Message string
	// Programs are those named by the rules that the problem made unreadable.
	Programs []string
}

// Place returns FILE:LINE, or FILE for line 0.
func (f *File) Place(line int) string {
	if line == 0 {
		return f.Path
	}
	return fmt.Sprintf("%s:%d", f.Path, line)
}

// Err returns the file's first problem, if it has any.
func (f *File) Err() error {
	if len(f.Problems) == 0 {
		return nil
	}
	return fault.New(Invalid, "%s: %s", f.Place(f.Problems[0].Line), f.Problems[0].Message).
		Try("`lua-builder rules check` lists all that is wrong.")
}

// A Source is a file that has been read, and is parsed only when that is needed.
type Source struct {
	Path string
	// Heads are those of all its rules if Plain is set, in which case it has no problem.
	Heads []Head
	Plain bool

	data []byte
	file *File
}

// File parses the source, once.
func (s *Source) File() *File {
	if s.file == nil {
		s.file = Parse(s.Path, s.data)
	}
	return s.file
}

// Of returns a source that holds one rule.
func Of(rule Rule) *Source { return &Source{file: &File{Rules: []Rule{rule}}} }

// Load reads and parses the file at a path. It returns nil if there is none.
func Load(path string) *File {
	if source := Open(path); source != nil {
		return source.File()
	}
	return nil
}

// Open reads the file at a path. It returns nil if there is none.
func Open(path string) *Source {
	data, err := host.ReadFile(path, maxSize)
	switch {
	case err == nil:
		heads, plain := skim(data)
		return &Source{Path: path, Heads: heads, Plain: plain, data: data}
	case os.IsNotExist(err), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG):
		return nil
	}
	why := "it is no regular file"
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		if failure.Op != "open" && errors.Is(err, fs.ErrPermission) {
			return nil // the folder cannot be entered, so no command runs in it
		}
		why = failure.Err.Error()
	} else if errors.Is(err, host.ErrTooLarge) {
		why = "it is larger than 1 MB"
	}
	problems := []Problem{{Message: "the file cannot be read: " + why}}
	return &Source{Path: path, file: &File{Path: path, Unreadable: true, Problems: problems}}
}

// Paths yields where a file may be at or above an absolute folder, nearest first.
func Paths(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		const separator = string(filepath.Separator)
		// Split, unlike Dir and Join, does not clean the path again at each step.
		for dir := filepath.Clean(dir); dir != filepath.VolumeName(dir); {
			dir = strings.TrimSuffix(dir, separator)
			if !yield(dir + separator + FileName) {
				return
			}
			dir, _ = filepath.Split(dir)
		}
	}
}

// OwnPath returns where a user's own rules are, or "" without a home.
func OwnPath(env host.Env) string {
	if dir := env.ConfigDir(); dir != "" {
		return filepath.Join(dir, FileName)
	}
	return ""
}

// Find returns the files whose rules apply in an absolute folder: nearest first, then the user's own.
func Find(dir string, env host.Env) []*File {
	var files []*File
	own := OwnPath(env)
	for path := range Paths(dir) {
		if file := Load(path); file != nil && path != own {
			files = append(files, file)
		}
	}
	if file := Load(own); file != nil {
		files = append(files, file)
	}
	return files
}

// ReleaseSuites returns the absolute paths of the suites that must have passed
// before a release from an absolute folder. The nearest file alone names them.
func ReleaseSuites(dir string) ([]string, error) {
	for path := range Paths(dir) {
		file := Load(path)
		if file == nil {
			continue
		}
		if err := file.Err(); err != nil {
			return nil, err
		}
		var suites []string
		for _, suite := range file.Suites {
			suites = append(suites, filepath.Clean(host.Under(filepath.Dir(path), filepath.FromSlash(suite))))
		}
		return suites, nil
	}
	return nil, nil
}
