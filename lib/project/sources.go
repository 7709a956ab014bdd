package project

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/text"
)

// The limits are far above any agent's sources.
const (
	maxSources    = 20_000
	maxSourceSize = 64 << 20
)

// AppsDir is the folder of a project that holds one folder for each web app.
const AppsDir = "src/apps"

var (
	// entryPoints are where lua-cli looks for the agent, besides src.
	entryPoints = []string{"index.ts", "agent.ts", "main.ts"}
	// DependencyFiles say which packages the code is bundled with.
	DependencyFiles = []string{"package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"}
	codeExtensions  = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}

	imported = text.Pattern(`(?:\b(?:from|import|require)|"extends"\s*:)\s*\(?\s*['"]([^'"\n]+)['"]`)
	// A tsconfig.json may have comments and trailing commas, so its few values are picked out of the text.
	baseURL   = text.Pattern(`"baseUrl"\s*:\s*"([^"]*)"`)
	pathAlias = text.Pattern(`"([^"*]+)\*?"\s*:\s*\[\s*"([^"*]+)\*?"`)
)

// Sources lists the files that the agent is built from, sorted and relative to
// dir: the code in src, each web app, the compiler's and the packages' settings,
// and all that these import, inside the project or not. It reads nothing else,
// so a large folder of data beside them costs nothing.
func Sources(dir string) ([]string, error) {
	s := sourceSearch{dir: dir, found: map[string]bool{}}
	for _, name := range slices.Concat([]string{"tsconfig.json"}, DependencyFiles, entryPoints) {
		s.add(name)
	}
	s.addFolder("src")
	for len(s.unread) > 0 && len(s.found) <= maxSources {
		name := s.unread[0]
		s.unread = s.unread[1:]
		if err := s.addImports(name); err != nil {
			return nil, err
		}
	}
	if len(s.found) > maxSources {
		return nil, fault.New(fault.BadFile, "the project has more than %d source files", maxSources).
			Try("Move what is not the agent's code out of src.")
	}
	return slices.Sorted(maps.Keys(s.found)), nil
}

type sourceSearch struct {
	dir    string
	found  map[string]bool
	unread []string
	// aliases pair the start of an import with the path that tsconfig.json puts in its place.
	aliases [][2]string
}

// add reports whether a path is a file that can be a source.
func (s *sourceSearch) add(name string) bool {
	name = filepath.ToSlash(filepath.Clean(name))
	if s.found[name] {
		return true
	}
	info, err := os.Stat(filepath.Join(s.dir, name))
	isEnv := secret.IsEnvName(filepath.Base(name)) && !IsCode(name)
	if err != nil || !info.Mode().IsRegular() || isEnv || strings.Contains(name, "node_modules/") {
		return false
	}
	s.found[name], s.unread = true, append(s.unread, name)
	return true
}

func (s *sourceSearch) addFolder(top string) {
	_ = fs.WalkDir(os.DirFS(s.dir), top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil { // the compiler cannot read it either
			return nil
		}
		base, inApp := entry.Name(), strings.HasPrefix(name, AppsDir+"/")
		hidden := strings.HasPrefix(base, ".")
		isTest := strings.Contains(base, ".test.") || strings.Contains(base, ".spec.") || base == "__tests__"
		switch {
		case len(s.found) > maxSources:
			return fs.SkipAll
		case entry.IsDir() && (hidden || isTest || base == "node_modules" || base == "dist"):
			return fs.SkipDir
		case !entry.IsDir() && !hidden && !isTest && (inApp || IsCode(base)):
			s.add(name)
		}
		return nil
	})
}

// IsCode reports whether a file holds TypeScript or JavaScript.
func IsCode(name string) bool { return slices.Contains(codeExtensions, filepath.Ext(name)) }

func (s *sourceSearch) addImports(name string) error {
	isSettings := strings.HasPrefix(filepath.Base(name), "tsconfig")
	if !IsCode(name) && !isSettings {
		return nil
	}
	content, err := host.ReadFile(filepath.Join(s.dir, name), maxSourceSize)
	if err != nil {
		return err
	}
	folder := filepath.Dir(name)
	if isSettings {
		base := folder
		if match := baseURL().FindSubmatch(content); match != nil {
			base = filepath.Join(folder, string(match[1]))
			s.aliases = append(s.aliases, [2]string{"", base + "/"})
		}
		for _, match := range pathAlias().FindAllSubmatch(content, -1) {
			s.aliases = append(s.aliases, [2]string{string(match[1]), base + "/" + string(match[2])})
		}
	}
	for _, match := range imported().FindAllSubmatch(content, -1) {
		module := string(match[1])
		if strings.HasPrefix(module, ".") {
			s.addModule(filepath.Join(folder, module))
			continue
		}
		for _, alias := range s.aliases {
			if rest, ok := strings.CutPrefix(module, alias[0]); ok {
				s.addModule(alias[1] + rest)
			}
		}
	}
	return nil
}

// addModule finds a module's file as the compiler does, for which ./a.js may be a.ts.
func (s *sourceSearch) addModule(path string) {
	if s.add(path) {
		return
	}
	for _, stem := range []string{path, strings.TrimSuffix(path, filepath.Ext(path)), path + "/index"} {
		for _, extension := range slices.Concat(codeExtensions, []string{".json"}) {
			if s.add(stem + extension) {
				return
			}
		}
	}
}

// Fingerprint identifies the content of a project's Sources. It is the same in
// every checkout of one commit, whatever the folder, the dates or the line ends.
func Fingerprint(dir string) (string, error) {
	names, err := Sources(dir)
	if err != nil {
		return "", err
	}
	return FingerprintOf(dir, names)
}

// FingerprintOf is Fingerprint for some of the sources.
func FingerprintOf(dir string, names []string) (string, error) {
	sum := sha256.New()
	for _, name := range names {
		content, err := host.ReadFile(filepath.Join(dir, name), maxSourceSize)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16]), nil
}
