package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/release"
)

// Validate reports what `claude plugin validate` does not look for: manifests
// that disagree, and a hook, server or prompt that names what is not shipped.
func Validate(checkout fs.FS) error {
	files, err := Read(checkout, "linux")
	if err != nil {
		return err
	}
	var faults []error
	fault := func(format string, args ...any) { faults = append(faults, fmt.Errorf(format, args...)) }

	if !bytes.Equal(files[manifestPath], files[manifestCopyPath]) {
		fault("%s differs from %s", manifestCopyPath, manifestPath)
	}
	manifest := gjson.ParseBytes(files[manifestPath])
	name, version := manifest.Get("name").Str, manifest.Get("version").Str
	if name != release.Name || version != release.Version {
		fault("%s is of %s %s, but lib/release is of %s %s", manifestPath, name, version, release.Name, release.Version)
	}
	for _, c := range files.commands() {
		if c.program != pluginRoot+launcherPath {
			fault("%s: %q does not go through %s", c.file, c.program, launcherPath)
		} else if _, err := fs.Stat(checkout, "cmd/"+c.executable+"/main.go"); err != nil {
			fault("%s: no folder in cmd builds %q", c.file, c.executable)
		}
	}
	reference := regexp.MustCompile(regexp.QuoteMeta(pluginRoot) + `([\w./-]*\w)`)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(name) == ".json" && !json.Valid(files[name]) {
			fault("%s is not JSON", name)
		}
		if dir := path.Dir(name); dir != "commands" && dir != "agents" && path.Base(name) != "SKILL.md" {
			continue
		}
		for _, match := range reference.FindAllSubmatch(files[name], -1) {
			if !files.has(string(match[1])) {
				fault("%s names %s, which is not shipped", name, match[1])
			}
		}
	}
	return errors.Join(faults...)
}

func (f Files) has(fileOrFolder string) bool {
	for name := range f {
		if strings.HasPrefix(name+"/", fileOrFolder+"/") {
			return true
		}
	}
	return false
}

// CheckTag refuses a release tag that is not this version's.
func CheckTag(tag string) error {
	if want := "v" + release.Version; tag != want {
		return fmt.Errorf("the tag is %q, but the manifest's version needs %q: change one of them", tag, want)
	}
	return nil
}
