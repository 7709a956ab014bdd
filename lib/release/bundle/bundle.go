// Package bundle picks out of a checkout what a user's copy of the plugin holds
// besides its executables. The release archives and `make install` both use it.
package bundle

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	manifestPath     = ".claude-plugin/plugin.json"
	manifestCopyPath = "plugin.json"
	hooksPath        = "hooks/hooks.json"
	serversPath      = "mcp/servers.json"
	launcherPath     = "hooks/launch"
	helperPath       = "bin/lua-builder"
)

// shipped lists the files and folders that users get.
var shipped = []string{
	".claude-plugin", ".codex-plugin", ".plugin", manifestCopyPath,
	"CHANGELOG.md", "LICENSE", "README.md", "SECURITY.md",
	"agents", "bin", "commands", "docs", "hooks", "lib/permissions-template.json", serversPath, "skills",
}

// Files maps paths, written with slashes, to contents.
type Files map[string][]byte

// Read returns the plugin's files for one operating system.
func Read(checkout fs.FS, goos string) (Files, error) {
	files := Files{}
	for _, top := range shipped {
		err := fs.WalkDir(checkout, top, func(path string, entry fs.DirEntry, err error) error {
			// Hidden files are what editors and file managers leave behind.
			if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				return err
			}
			files[path], err = fs.ReadFile(checkout, path)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if goos == "windows" {
		return files, files.bypassLauncher()
	}
	return files, nil
}

// Write puts the files in dir, with modes that depend on neither the checkout
// nor the umask, so that an archive of them is reproducible.
func (f Files) Write(dir string) error {
	for name, content := range f {
		mode := fs.FileMode(0o644)
		if name == launcherPath || name == helperPath {
			mode = 0o755
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, mode); err != nil {
			return err
		}
		if err := os.Chmod(path, mode); err != nil {
			return err
		}
	}
	return nil
}
