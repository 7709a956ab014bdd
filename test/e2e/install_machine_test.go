package e2e

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/sjson"

	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/release/bundle"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/rig"
)

const (
	bareInstallDeploy      = "lua deploy skill --name greeter --set-version 1.0.1 --force --ci"
	confirmedInstallDeploy = "LUA_DEPLOY_CONFIRMED=1 " + bareInstallDeploy
	installedTools         = "mcp__plugin_" + release.Name + "_"
)

// A machine is a rig on which the plugin is yet to be installed.
type machine struct {
	*rig.Rig
	t        *testing.T
	checkout string
}

func newMachine(t *testing.T) *machine {
	m := &machine{rig.New(t), t, need.Checkout(t)}
	m.Platform.Edit(func(a *fakeplatform.Agent) {
		skill := a.Find(fakeplatform.Skills, rig.Skill)
		skill.Versions = append(skill.Versions, fakeplatform.Version{Number: "1.0.1", Created: time.Now()})
	})
	// Go keeps its caches, so that a build needs no network and only links.
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOROOT"} {
		value, err := exec.Command("go", "env", name).Output()
		m.must(err)
		m.Setenv(name, strings.TrimSpace(string(value)))
	}
	m.Setenv("GOPROXY", "off")
	m.Run("go", "telemetry", "off").OK()
	return m
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// pack lays out what `make dist` archives, around the rig's executables.
func (m *machine) pack(goos, suffix, dir string) {
	files, err := bundle.Read(os.DirFS(m.checkout), goos)
	m.must(err)
	m.must(files.Write(dir))
	m.must(os.Mkdir(filepath.Join(dir, "libexec"), 0o755))
	built, err := os.ReadDir(filepath.Join(m.Plugin, "libexec"))
	m.must(err)
	for _, entry := range built {
		m.must(os.Link(filepath.Join(m.Plugin, "libexec", entry.Name()), filepath.Join(dir, "libexec", entry.Name()+suffix)))
	}
}

func (m *machine) zip(dir string) string {
	file, err := os.Create(dir + ".zip")
	m.must(err)
	archive := zip.NewWriter(file)
	m.must(archive.AddFS(os.DirFS(dir)))
	m.must(archive.Close())
	m.must(file.Close())
	return file.Name()
}

// dropRemoteServer keeps the client from connecting to the docs server.
func (m *machine) dropRemoteServer(plugin string) {
	path := filepath.Join(plugin, "mcp", "servers.json")
	local, err := sjson.Delete(m.Read(path), "mcpServers.lua-docs")
	m.must(err)
	if strings.Contains(local, `"url"`) {
		m.t.Fatalf("a remote server is left:\n%s", local)
	}
	m.Write(path, local)
}

// hideGo takes Go off the PATH. It cannot where Go stands beside sh.
func (m *machine) hideGo() {
	folders := filepath.SplitList(m.Run("sh", "-c", `printf %s "$PATH"`).OK().Stdout)
	folders = slices.DeleteFunc(folders, func(dir string) bool {
		_, noGo := os.Stat(filepath.Join(dir, "go"))
		_, noSh := os.Stat(filepath.Join(dir, "sh"))
		return noGo == nil && noSh != nil
	})
	m.Setenv("PATH", strings.Join(folders, ":"))
}

// publishSources returns a repository of the checkout as it is now.
func (m *machine) publishSources() string {
	origin := m.Path("~/origin")
	m.must(os.Mkdir(origin, 0o755))
	entries, err := os.ReadDir(m.checkout)
	m.must(err)
	for _, entry := range entries {
		if !slices.Contains([]string{".git", ".stage", ".tools", "dist", "libexec", "test"}, entry.Name()) {
			m.Run("cp", "-R", filepath.Join(m.checkout, entry.Name()), origin).OK()
		}
	}
	m.dropRemoteServer(origin)
	m.Run("git", "-C", origin, "init", "-q").OK()
	m.Run("git", "-C", origin, "add", "-A").OK()
	m.Run("git", "-C", origin, "commit", "-qm", "Release").OK()
	return origin
}

func (m *machine) publishNextVersion(origin string) {
	for _, name := range []string{"plugin.json", ".claude-plugin/plugin.json", "lib/release/release.go"} {
		m.Replace(filepath.Join(origin, name), `"`+release.Version+`"`, `"`+nextVersion+`"`)
	}
	m.Run("git", "-C", origin, "commit", "-qam", "Release again").OK()
}

func (m *machine) install(marketplace string) {
	m.Run("claude", "plugin", "marketplace", "add", marketplace).OK()
	m.Run("claude", "plugin", "install", installedPlugin).OK()
}

// holdBuild keeps the next build from starting. The function that it returns
// lets it go, and waits until both real MCP servers have taken over.
func (m *machine) holdBuild() (finish func()) {
	goTool, err := exec.LookPath("go")
	m.must(err)
	m.Write("~/hold", "")
	m.Setenv("REAL_GO", goTool)
	m.Install("go", `while [ -e "$HOME/hold" ]; do sleep 1; done; exec "$REAL_GO" "$@"`)
	return func() {
		os.Remove(m.Path("~/hold"))
		for deadline := time.Now().Add(8 * time.Minute); time.Now().Before(deadline); time.Sleep(time.Second) {
			processes, _ := exec.Command("ps", "-A", "-ww", "-o", "args=").Output() // a failure ends at the deadline
			servers := slices.DeleteFunc(strings.Split(string(processes), "\n"), func(line string) bool {
				return !strings.HasPrefix(line, m.Path("~/.cache")) || !strings.Contains(line, "/lua-mcp ")
			})
			if len(servers) == 2 {
				return
			}
		}
		m.t.Error("the MCP servers never started")
	}
}

// An installStep is what came of a call, with a part of its output.
type installStep struct {
	Asked, Failed bool
	Shows         string
}

// installSteps cuts each call's output down to the wanted part, if it has that.
func installSteps(calls []rig.Outcome, want []installStep) (got []installStep) {
	for i, step := range want {
		if !strings.Contains(calls[i].Output, step.Shows) {
			step.Shows = calls[i].Output
		}
		got = append(got, installStep{calls[i].Asked, calls[i].Failed, step.Shows})
	}
	return got
}

// expectWorkingPlugin ends a session with a blocked deploy, a confirmed one, a
// Lua task and a question to the platform. Only that one deploy may go live.
func (m *machine) expectWorkingPlugin(s rig.Session) rig.Transcript {
	m.t.Helper()
	m.Platform.Edit(func(a *fakeplatform.Agent) { a.Find(fakeplatform.Skills, rig.Skill).Live = "1.0.0" })
	own, released := len(s.Calls), len(m.Platform.Releases())
	s.Allow = []string{"Bash", installedTools + "vulcan-lua__*", installedTools + "lua-platform__*"}
	s.Calls = append(s.Calls,
		rig.Bash(bareInstallDeploy).Yes(),
		rig.Bash(confirmedInstallDeploy).Yes(),
		rig.Use(installedTools+"vulcan-lua__vulcan-lua-run", rig.Input{"task": "multiply", "code": "return 6007 * 7"}),
		rig.Use(installedTools+"lua-platform__list_agents", rig.Input{}),
	)
	session := m.Claude(s)
	want := []installStep{
		{Failed: true, Shows: confirmedInstallDeploy},
		{Asked: true, Shows: "1.0.1"},
		{Shows: "42049"},
		{Shows: fakeplatform.AgentName},
	}
	if diff := cmp.Diff(want, installSteps(session.Calls[own:], want)); diff != "" {
		m.t.Errorf("the session (-want +got):\n%s", diff)
	}
	if got := m.Platform.Releases()[released:]; len(got) != 1 || m.Platform.Live(fakeplatform.Skills, rig.Skill) != "1.0.1" {
		m.t.Errorf("the platform got %q, want one release, of 1.0.1", got)
	}
	return session
}

func (m *machine) expectVersion(plugin, version string) {
	m.t.Helper()
	got := m.Run(filepath.Join(plugin, "bin", "lua-builder"), "--version").OK().Stdout
	if want := "lua-builder version " + version + "\n"; got != want {
		m.t.Errorf("%s runs %q, want %q", plugin, got, want)
	}
}

func (m *machine) expectGone(name string) {
	m.t.Helper()
	if _, err := os.Stat(m.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		m.t.Errorf("%s should not be there: %v", name, err)
	}
}
