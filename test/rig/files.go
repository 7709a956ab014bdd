package rig

import (
	"os"
	"path/filepath"
	"strings"
)

// Path resolves a name against Project, or against Home if it starts with "~/".
func (r *Rig) Path(name string) string {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		return filepath.Join(r.Home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Project, name)
}

// Write creates a file and its folders.
func (r *Rig) Write(name, content string) {
	r.t.Helper()
	r.must(os.MkdirAll(filepath.Dir(r.Path(name)), 0o700))
	r.must(os.WriteFile(r.Path(name), []byte(content), 0o600))
}

// Read returns a file's content.
func (r *Rig) Read(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(r.Path(name))
	r.must(err)
	return string(data)
}

// Replace changes the first occurrence of a text, which must be in the file.
func (r *Rig) Replace(name, old, replacement string) {
	r.t.Helper()
	content := r.Read(name)
	if !strings.Contains(content, old) {
		r.t.Fatalf("%s lacks %q:\n%s", name, old, content)
	}
	r.Write(name, strings.Replace(content, old, replacement, 1))
}

// Commit commits the whole project. The first call makes it a repository.
func (r *Rig) Commit(message string) {
	r.t.Helper()
	r.Run("git", "init", "-q").OK()
	r.Run("git", "add", "-A").OK()
	r.Run("git", "commit", "-q", "--allow-empty", "-m", message).OK()
}
