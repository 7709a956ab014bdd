// Package rig sets up a user's machine for an end-to-end test or the demo: the
// built plugin, a signed-in home folder, a project, the real lua-cli and the
// real Claude Code. The platform and the model are stand-ins on loopback, and
// nothing else is within reach.
package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
)

// The sample project has one skill with one tool. Its version 1.0.0 is live.
const (
	Skill    = "greeter"
	Tool     = "greet"
	ToolFile = "src/GreetTool.ts"
	Persona  = "You are the assistant of a small shop."
)

// T is the part of testing.TB that a rig uses, so that the demo can stand in.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// A Rig is one user's machine. Rigs share only Plugin, which no test may change.
type Rig struct {
	Platform *fakeplatform.Platform
	// Plugin, Home and Project are folders. Programs start in Project.
	Plugin, Home, Project string
	// Env is the whole environment of every program that the rig starts.
	Env []string

	t     T
	bin   string // first on the PATH
	tools string // node_modules of the pinned tools
}

// New returns a rig, or skips the test if the real programs are not installed.
// The package's TestMain must call Main.
func New(t testing.TB) *Rig {
	t.Helper()
	need.Unix(t)
	need.Tool(t, "lua")
	need.Tool(t, "claude")
	return Open(t, need.Checkout(t))
}

// Open returns a rig for the plugin in a checkout whose tools are installed.
func Open(t T, checkout string) *Rig {
	t.Helper()
	r := &Rig{t: t, Platform: fakeplatform.Start(), tools: filepath.Join(checkout, ".tools", "npm", "node_modules")}
	t.Cleanup(r.Platform.Close)
	root, err := filepath.EvalSymlinks(t.TempDir())
	r.must(err)
	r.Plugin, err = stage(checkout)
	r.must(err)
	r.Home, r.Project, r.bin = filepath.Join(root, "home"), filepath.Join(root, "project"), filepath.Join(root, "bin")

	testdata := filepath.Join(checkout, "test", "rig", "testdata")
	r.installPrograms(filepath.Join(testdata, "loopback.cjs"))
	r.createProject(filepath.Join(testdata, "project"))
	r.createHome()
	r.must(os.Mkdir(filepath.Join(root, "tmp"), 0o700))
	r.Env = r.environment(filepath.Join(root, "tmp"))
	return r
}

// installPrograms wraps node rather than lua-cli, so that the preload holds by
// any route to lua-cli, and under any environment that keeps the PATH.
func (r *Rig) installPrograms(preload string) {
	node, err := exec.LookPath("node")
	r.must(err)
	r.Install("node", "exec "+shell.Quote(node)+" --require "+shell.Quote(preload)+` "$@"`)
	for _, name := range []string{"lua", "heylua", "lua-ai", "claude"} {
		r.must(os.Symlink(filepath.Join(r.tools, ".bin", name), filepath.Join(r.bin, name)))
	}
}

// Install puts a sh script first on the PATH, in place of any of that name.
func (r *Rig) Install(name, script string) {
	r.t.Helper()
	path := filepath.Join(r.bin, name)
	r.must(os.RemoveAll(path))
	r.Write(path, "#!/bin/sh\n"+script+"\n")
	r.must(os.Chmod(path, 0o755))
}

func (r *Rig) createProject(sample string) {
	r.must(os.CopyFS(r.Project, os.DirFS(sample)))
	r.must(os.Symlink(r.tools, r.Path("node_modules")))
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		a.Add(fakeplatform.Skills, Skill, "1.0.0").Live = "1.0.0"
		a.AddPersona(Persona)
	})
}

func (r *Rig) environment(tmp string) []string {
	platform := r.Platform.URL
	return []string{
		"HOME=" + r.Home, "PATH=" + r.bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TMPDIR=" + tmp, "CLAUDE_CODE_TMPDIR=" + tmp, "XDG_RUNTIME_DIR=" + tmp, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"LUA_API_URL=" + platform, "LUA_AUTH_URL=" + platform, "LUA_WEBHOOK_URL=" + platform, "LUA_TELEMETRY=false",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		"BASH_DEFAULT_TIMEOUT_MS=" + strconv.FormatInt(hangTime.Milliseconds(), 10),
		// As a proxy, the platform records and refuses what would leave the machine.
		"HTTP_PROXY=" + platform, "HTTPS_PROXY=" + platform, "NO_PROXY=127.0.0.1,localhost",
	}
}

// Setenv sets a variable for the programs that the rig starts from now on.
func (r *Rig) Setenv(name, value string) {
	r.Unsetenv(name)
	r.Env = append(r.Env, name+"="+value)
}

// Unsetenv removes a variable.
func (r *Rig) Unsetenv(name string) {
	r.Env = slices.DeleteFunc(r.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

func (r *Rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("rig: %v", err)
	}
}
