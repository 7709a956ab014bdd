package gate

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/shell/document/yaml"
	"lua-agent-builder/lib/toolcall"
	"lua-agent-builder/test/need"
)

// A project is a scratch folder and home for commands to be judged in.
type project struct {
	t                 testing.TB
	dir, home, plugin string
	env               map[string]string
}

func newProject(t testing.TB) *project {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t: t, dir: filepath.Join(root, "project"), home: filepath.Join(root, "home"), plugin: filepath.Join(root, "plugin")}
	p.env = map[string]string{"HOME": p.home, "SHELL": "/bin/bash"}
	p.write("agents/support/.keep", "")
	p.write("agents/billing/.keep", "")
	p.write("../home/.lua-cli/credentials", "made-up\n")
	p.write("../plugin/bin/lua-builder", "#!/bin/sh\n")
	return p
}

func (p *project) environ() host.Env { return need.Env(p.env) }

func (p *project) write(name, text string) {
	p.t.Helper()
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) initGit() {
	p.t.Helper()
	if out, err := exec.Command("git", "init", "-q", p.dir).CombinedOutput(); err != nil {
		p.t.Fatalf("%v: %s", err, out)
	}
}

// place fills in the folders that a case names.
func (p *project) place(text string) string {
	return strings.NewReplacer("{cwd}", p.dir, "{home}", p.home, "{plugin}", p.plugin, "HELPER", filepath.Join(p.plugin, "bin", "lua-builder")).Replace(text)
}

// request has no deadline, so that a busy machine cannot change a verdict.
func (p *project) request(command string) policy.Request {
	call := toolcall.Call{Command: p.place(command), Dir: p.dir, ProjectDir: p.dir, PluginDir: p.plugin}
	if p.environ().Headless() {
		call.NoDialog = "No person is here."
	}
	return policy.Request{Call: call, Environ: p.environ(), YAML: yaml.Read}
}

// toolRequest returns the call of one of Claude Code's file tools.
func (p *project) toolRequest(tool, input string) policy.Request {
	p.t.Helper()
	payload, err := hook.Read(strings.NewReader(`{"tool_name": "` + tool + `", "tool_input": ` + p.place(input) + "}"))
	if err != nil {
		p.t.Fatalf("%s: %v", input, err)
	}
	request := p.request("")
	request.Files = payload.Call(nil).Files
	return request
}

func (p *project) judge(command string) policy.Verdict { return judge(p.request(command)) }

// judgeLate judges a script that holds a line, and is too long to be followed unless the scan finds a reason.
func (p *project) judgeLate(line string) policy.Verdict {
	p.write("../late/job", "#"+strings.Repeat(" padding", 6000)+"\n"+p.place(line)+"\n")
	return p.judge(p.env["SHELL"] + " ../late/job")
}

func judge(r policy.Request) policy.Verdict { return gate.Judge(r).Verdict }

// fits reports whether a decision is one that a label accepts.
func fits(label string, decision toolcall.Decision) bool {
	switch label {
	case "stop":
		return decision >= toolcall.Ask
	case "pass":
		return decision < toolcall.Ask
	}
	return decision.String() == label
}
