package launcher

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/need"
)

var executables = []string{
	"block-auto-deploy", "block-device-secret", "confirm-deploy", "guard-files", "lua-builder", "lua-mcp", "redact-output",
}

// fakeGo "compiles" cmd/NAME/main.go, which is a script, by copying it. It waits
// while the file "hold" is in its folder, and fails if "broken" is.
const fakeGo = `#!/bin/sh
here=${0%/*} root=$2
echo started >>"$here/builds"
while [ -e "$here/hold" ]; do sleep 0.05; done
[ -e "$here/broken" ] && echo 'main.go:1: "syntax" error' && exit 1
while [ "$1" != -o ]; do shift; done
mkdir -p "$2"
for source in "$root"/cmd/*; do
	rm -f "$2/${source##*/}"
	cp "$source/main.go" "$2/${source##*/}"
done
`

// A plugin is a copy of the launchers, with sources and a home of its own.
type plugin struct {
	*testing.T
	root, home, tools string
	env               []string
}

func newPlugin(t *testing.T) *plugin {
	need.Unix(t)
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	p := &plugin{
		T:     t,
		root:  filepath.Join(dir, "Ada's plugins [1]", "lua $builder"),
		home:  filepath.Join(dir, "my home"),
		tools: filepath.Join(dir, "tools"),
	}
	p.env = []string{"HOME=" + p.home, "PATH=" + p.tools + ":/usr/bin:/bin"}
	for _, folder := range []string{"hooks", "bin"} {
		check(t, os.CopyFS(filepath.Join(p.root, folder), os.DirFS(filepath.Join(need.Checkout(t), folder))))
	}
	p.write(filepath.Join(p.tools, "go"), fakeGo)
	p.write(filepath.Join(p.root, "go.mod"), "module plugin\n")
	p.setVersion("1.0.0")
	for _, name := range executables {
		p.setSource(name, says("built"))
	}
	t.Cleanup(func() {
		p.release()
		p.awaitBuilders()
	})
	return p
}

// says is an executable that prints a word and its arguments, with builtins alone.
func says(word string) string {
	return "#!/bin/sh\nprintf '[%s]' " + word + " \"$@\"\n"
}

func (p *plugin) write(path, text string) {
	p.Helper()
	check(p.T, os.MkdirAll(filepath.Dir(path), 0o755))
	// Written by another process, since a file that this one holds open during a
	// parallel test's fork cannot be executed.
	cmd := exec.Command("sh", "-c", `cat >"$0" && chmod +x "$0"`, path)
	cmd.Stdin = strings.NewReader(text)
	check(p.T, cmd.Run())
}

func (p *plugin) setVersion(version string) {
	p.write(filepath.Join(p.root, ".claude-plugin", "plugin.json"), "{\n  \"version\": \""+version+"\",\n  \"name\": \"p\"\n}\n")
}

func (p *plugin) setSource(name, script string) {
	p.write(filepath.Join(p.root, "cmd", name, "main.go"), script)
}

func (p *plugin) ship(name, script string) { p.write(filepath.Join(p.root, "libexec", name), script) }

func (p *plugin) hold()    { p.write(filepath.Join(p.tools, "hold"), "") }
func (p *plugin) release() { check(p.T, os.RemoveAll(filepath.Join(p.tools, "hold"))) }

func (p *plugin) builds() int {
	log, _ := os.ReadFile(filepath.Join(p.tools, "builds")) // no log, no builds
	return bytes.Count(log, []byte("\n"))
}

// cached returns a path in this copy's folder in the cache.
func (p *plugin) cached(name string) string {
	return filepath.Join(p.home, ".cache", "lua-agent-builder", "builds", p.root, ".build", name)
}

// build waits for the sources to be built.
func (p *plugin) build() {
	p.Helper()
	if got := p.launch("", "lua-builder"); got.Status != 0 {
		p.Fatalf("the build failed: %+v", got)
	}
	p.awaitBuilders()
}

// awaitBuilders waits until no build.sh of this copy is left.
func (p *plugin) awaitBuilders() {
	p.eventually("the builders to end", func() bool {
		processes, err := exec.Command("ps", "-A", "-ww", "-o", "args=").Output()
		check(p.T, err)
		return !bytes.Contains(processes, []byte(p.root+"/hooks/"))
	})
}

func (p *plugin) eventually(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s", what)
		}
	}
}

type result struct {
	Stdout, Stderr string
	Status         int
}

func (p *plugin) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{program}, args...)...)
	cmd.Env = p.env
	return cmd
}

func (p *plugin) launch(stdin string, args ...string) result {
	cmd := p.command(filepath.Join(p.root, "hooks", "launch"), args...)
	cmd.Stdin = strings.NewReader(stdin)
	return p.run(cmd)
}

func (p *plugin) run(cmd *exec.Cmd) result {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		p.Error(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (p *plugin) expect(got, want result) {
	p.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		p.Errorf("(-want +got):\n%s", diff)
	}
}

// payload is a tool call in a project whose paths, like many, name lua-cli.
func payload(t *testing.T, input map[string]string) string {
	text, err := json.Marshal(struct {
		Cwd        string            `json:"cwd"`
		Transcript string            `json:"transcript_path"`
		Input      map[string]string `json:"tool_input"`
	}{"/home/ada/lua", "/home/ada/lua/heylua/1.jsonl", input})
	check(t, err)
	return string(text)
}

func bash(t *testing.T, command string) string {
	return payload(t, map[string]string{"command": command, "description": "Before lua deploy"})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
