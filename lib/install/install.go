// Package install looks at the lua-cli on a user's PATH, without starting it.
package install

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/luaexec"
)

// A CLI is what the PATH holds of lua-cli.
type CLI struct {
	// Path is its executable, or "" if it is not installed.
	Path string
	// Version is "" if no package.json is found, as behind a version manager's shim.
	Version string
	// Shadow is the Lua interpreter, if that is what the name lua starts.
	Shadow string
}

// Find looks for lua-cli in the folders of a PATH.
func Find(searchPath string) CLI {
	var cli CLI
	if argv, err := luaexec.Locate([]string{"PATH=" + searchPath}); err == nil {
		cli.Path = argv[len(argv)-1]
		cli.Version = versionOf(cli.Path)
	}
	if first := Program(searchPath, "lua"); first != "" && first != cli.Path && !isNpmShim(first) {
		cli.Shadow = first
	}
	return cli
}

func isNpmShim(path string) bool { return filepath.Ext(path) == ".cmd" }

// Program returns the first executable of that name in a PATH, or "". Relative
// folders are passed over, since a project could fill them.
func Program(searchPath, name string) string {
	for _, dir := range filepath.SplitList(searchPath) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}

// versionOf reads the version from the package that an executable belongs to.
// npm links the executable into the package; other installers put a script beside it.
func versionOf(executable string) string {
	dir := filepath.Dir(executable)
	packages := []string{filepath.Join(dir, "..", "lua-cli"), filepath.Join(dir, "node_modules", "lua-cli")}
	if target, err := filepath.EvalSymlinks(executable); err == nil {
		packages = slices.Insert(packages, 0, filepath.Join(target, "..", ".."))
	}
	for _, pkg := range packages {
		if version := versionIn(pkg); version != "" {
			return version
		}
	}
	return ""
}

// versionIn returns the version of the lua-cli package in a folder, or "".
func versionIn(pkg string) string {
	data, err := host.ReadFile(filepath.Join(pkg, "package.json"), 1<<20)
	var manifest struct{ Name, Version string }
	if err != nil || json.Unmarshal(data, &manifest) != nil ||
		manifest.Name != "lua-cli" || !IsVersion(manifest.Version) {
		return ""
	}
	return manifest.Version
}

// Package returns the folder in which Node.js finds a package for the project in dir, or "".
func Package(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		pkg := filepath.Join(dir, "node_modules", name)
		if _, err := os.Stat(pkg); err == nil {
			return pkg
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
	}
}

// ProjectVersion returns the version of the project's own lua-cli, or "" if it has none.
func ProjectVersion(dir string) string {
	if pkg := Package(dir, "lua-cli"); pkg != "" {
		return versionIn(pkg)
	}
	return ""
}

// IsVersion reports whether text is a version such as 3.37.0.
func IsVersion(text string) bool { return semver.IsValid("v" + text) }

// Older reports whether version is known to come before other.
func Older(version, other string) bool {
	return IsVersion(version) && semver.Compare("v"+version, "v"+other) < 0
}

// Lacks returns the verbs that came after a version of lua-cli, each with the
// release that brought it. A verb stands for the longer ones that start with it.
func Lacks(version string) []string {
	var lacking []string
	parent := ""
	for row := range luacli.Rows() {
		if row.Since == "" || !Older(version, row.Since) || strings.HasPrefix(row.Verb, parent+" ") {
			continue
		}
		parent = row.Verb
		lacking = append(lacking, row.Verb+" ("+strings.TrimSuffix(row.Since, ".0")+")")
	}
	return lacking
}
