package bundle

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Licenses returns the licence of Go and of each module that the executables
// link on one operating system, under licenses/.
func Licenses(checkout, goos string) (Files, error) {
	const ownerAndFolder = `{{if .Standard}}go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}`
	list := exec.Command("go", "list", "-deps", "-f", ownerAndFolder, "./cmd/...")
	list.Dir, list.Stderr = checkout, os.Stderr
	list.Env = append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=0")
	listed, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	files := Files{}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		owner, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err := files.addLicenses(owner, dir); err != nil {
			return nil, err
		}
	}
	return files, nil
}

var licenseName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)

func (f Files) addLicenses(owner, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
		return e.IsDir() || !licenseName.MatchString(e.Name())
	})
	if len(entries) == 0 {
		return fmt.Errorf("%s cannot be shipped: there is no licence file in %s", owner, dir)
	}
	for _, entry := range entries {
		if f["licenses/"+owner+"/"+entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
