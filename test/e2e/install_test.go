package e2e

import (
	"archive/zip"
	"flag"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/release/bundle"
	"lua-agent-builder/test/rig"
)

var archiveFlag = flag.String("archive", "", "a zip from `make dist` to install, in place of one packed by the test")

const (
	installedPlugin = release.Name + "@" + release.Name
	nextVersion     = "99.0.0"
)

func TestInstallFromZip(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	unpacked := m.Path("~/My Plugins/lua agent builder")
	if *archiveFlag == "" {
		m.pack("linux", "", unpacked)
	} else {
		archive, err := zip.OpenReader(*archiveFlag)
		m.must(err)
		defer archive.Close()
		m.must(os.CopyFS(unpacked, archive))
	}
	m.dropRemoteServer(unpacked)
	m.hideGo()

	m.Plugin = m.zip(unpacked)
	m.expectWorkingPlugin(rig.Session{})

	m.install(unpacked)
	m.expectWorkingPlugin(rig.Session{Installed: true})
	m.expectVersion(unpacked, release.Version)
	m.expectGone("~/.cache/lua-agent-builder/builds")
}

// This system's executables under Windows' names show that the client accepts
// the commands in the Windows archive, though not that Windows runs them.
func TestInstallWithTheCommandsForWindows(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	dir := m.Path("~/plugin")
	m.pack("windows", ".exe", dir)
	m.dropRemoteServer(dir)
	m.must(os.Remove(filepath.Join(dir, "hooks", "launch")))
	m.Plugin = dir
	m.expectWorkingPlugin(rig.Session{})
}

func TestInstallFromClone(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	origin, clone, installed := m.publishSources(), m.Path("~/my clone"), m.Path("~/.local/share/lua-agent-builder/plugin")
	m.Run("git", "clone", "-q", "file://"+origin, clone).OK()
	m.Run("make", "-C", clone, "install").OK()

	m.publishNextVersion(origin)
	m.Run("git", "-C", clone, "pull", "-q").OK()
	m.expectVersion(installed, release.Version)
	m.Run("make", "-C", clone, "install", "clean").OK()
	m.expectVersion(installed, nextVersion)
	m.expectWorkingPlugin(rig.Session{Installed: true})

	kept := []string{"~/.local/state/lua-agent-builder/kept", "~/.lua-cli/credentials", "lua.skill.yaml"}
	for _, name := range kept {
		m.Write(name, "the user's")
	}
	for range 2 { // with nothing to remove, it still succeeds
		m.Run("make", "-C", clone, "uninstall").OK()
	}
	m.expectGone(installed)
	if listed := m.Run("claude", "plugin", "list").OK().Stdout; strings.Contains(listed, release.Name) {
		t.Errorf("the plugin is still installed:\n%s", listed)
	}
	for _, name := range kept {
		if got := m.Read(name); got != "the user's" {
			t.Errorf("%s now holds %q", name, got)
		}
	}
}

func TestInstallFromGitMarketplace(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	origin := m.publishSources()
	git, err := exec.LookPath("git")
	m.must(err)
	host := httptest.NewServer(&cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + origin, "GIT_HTTP_EXPORT_ALL=1"},
	})
	defer host.Close()
	m.install(host.URL + "/.git")

	// The build cannot end before the session is under way, which is the case
	// of one that outlasts the client's connect limit.
	finishBuild := m.holdBuild()
	versionDir := func(version string) string {
		return m.Path(filepath.Join("~/.claude/plugins/cache", release.Name, release.Name, version))
	}
	session := m.expectWorkingPlugin(rig.Session{Installed: true, Calls: []rig.Call{
		rig.Bash(confirmedInstallDeploy).Yes(),
		rig.Bash("ls"),
		rig.BashFrom(func(string) string { finishBuild(); return "true" }),
	}})
	want := []installStep{{Failed: true, Shows: "GATE_UNAVAILABLE"}, {Shows: "lua.skill.yaml"}}
	if diff := cmp.Diff(want, installSteps(session.Calls, want)); diff != "" {
		t.Errorf("before the build (-want +got):\n%s", diff)
	}
	if tools := strings.Join(session.Tools, " "); strings.Contains(tools, installedTools) {
		t.Errorf("the session did not begin before the build: %s", tools)
	}
	if notices := strings.Join(session.Notices, "\n"); !strings.Contains(notices, "being built for its first use") {
		t.Errorf("the user was not told of the build:\n%s", notices)
	}

	m.publishNextVersion(origin)
	m.Run("claude", "plugin", "marketplace", "update", release.Name).OK()
	m.Run("claude", "plugin", "update", installedPlugin).OK()
	m.expectVersion(versionDir(nextVersion), nextVersion)
	m.expectWorkingPlugin(rig.Session{Installed: true})
}

func TestInstallMarketplaceFilesAreValid(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	dir, prefix := m.Path("~/checkout"), release.Name+"-v"+release.Version
	m.Write(dir+"/.claude-plugin/marketplace.json", m.Read(m.checkout+"/.claude-plugin/marketplace.json"))
	m.Write(dir+"/dist/"+prefix+"-checksums.txt", strings.Repeat("a", 64)+"  "+prefix+"-linux-amd64.zip\n")
	files, err := bundle.Marketplaces(os.DirFS(dir), "https://example.com/releases")
	m.must(err)
	m.Write(dir+"/.claude-plugin/marketplace.json", string(files["marketplace-linux-amd64.json"]))
	m.Run("claude", "plugin", "validate", "--strict", dir).OK()
}
