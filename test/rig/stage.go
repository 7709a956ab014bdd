package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"lua-agent-builder/test/fakeplatform"
)

// stagedFolders are what the plugin is made of. The sources are among them so
// that `go test` sees them read, and does not reuse a result after they change.
var stagedFolders = []string{
	".claude-plugin", ".codex-plugin", ".plugin",
	"agents", "bin", "cmd", "commands", "docs", "hooks", "lib", "mcp", "skills",
}

var staged struct {
	once sync.Once
	dir  string
	err  error
}

// Main runs a package's tests, and then removes the staged plugin.
func Main(m *testing.M) {
	defer Unstage()
	m.Run()
}

// Unstage removes the plugin that the process's rigs have shared.
func Unstage() { os.RemoveAll(staged.dir) }

// stage builds the plugin once for each process, outside the checkout.
func stage(checkout string) (string, error) {
	staged.once.Do(func() {
		if staged.dir, staged.err = os.MkdirTemp("", "staged-plugin-"); staged.err == nil {
			staged.err = build(checkout, staged.dir)
		}
	})
	if staged.err != nil {
		return "", staged.err
	}
	return filepath.EvalSymlinks(staged.dir)
}

func build(checkout, dir string) error {
	for _, name := range stagedFolders {
		err := os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join(checkout, name)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := dropRemoteServers(filepath.Join(dir, "mcp", "servers.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	flags, err := os.ReadFile(filepath.Join(checkout, "hooks", "first-use", "link-flags"))
	if err != nil {
		return err
	}
	// The one difference from a release: sessions are refreshed on the fake.
	link := "-ldflags=" + strings.TrimSpace(string(flags)) +
		" -X lua-agent-builder/lib/credential/session.TokenURL=" + fakeplatform.TokenURL
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", link, "-o", filepath.Join(dir, "libexec")+"/", "./cmd/...")
	cmd.Dir, cmd.Env = checkout, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the plugin: %w\n%s", err, out)
	}
	return nil
}

// dropRemoteServers keeps Claude Code from connecting to the docs server.
func dropRemoteServers(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file struct {
		Servers map[string]map[string]json.RawMessage `json:"mcpServers"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for name, server := range file.Servers {
		if server["url"] != nil {
			delete(file.Servers, name)
		}
	}
	if data, err = json.Marshal(file); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}
