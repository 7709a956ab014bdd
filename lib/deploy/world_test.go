package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
)

const persona = "You run a shop."

// A world is a checkout, on a machine of its own, and a fake platform on which the skill
// greeter and the webhook payments are live at 1.0.0. It also stands in for lua-cli: each
// primitive is a file src/NAME.ts, which holds its entry of the manifest.
type world struct {
	*testing.T
	*fakeplatform.Platform
	dir     string
	environ host.Env

	// local is what lua.skill.yaml lists.
	local    []project.Primitive
	settings map[string]string
	cli      string
	// realCLI, if set, is the folder of the lua-cli that runs the printed lines.
	realCLI string
	calls   []string
	reply   func() (luaexec.Reply, error)
}

// A source is a primitive. Its hash is its code.
type source struct {
	Kind project.Kind `json:"kind"`
	Name string       `json:"name"`
	Hash string       `json:"hash"`
	Path string       `json:"path"`
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{
		T: t, Platform: fakeplatform.Start(), cli: "3.37.0", settings: map[string]string{"kind": "agent",
			"persona": persona},
		reply: func() (luaexec.Reply, error) { return luaexec.Reply{Text: "pong"}, nil },
	}
	t.Cleanup(w.Close)
	w.moveToNewMachine()
	w.Edit(func(a *fakeplatform.Agent) { a.AddPersona(persona) })
	w.add(project.Skill, "greeter", "1.0.0")
	w.add(project.Webhook, "payments", "1.0.0")
	return w
}

func (w *world) moveToNewMachine() {
	w.dir = w.TempDir()
	w.environ = []string{
		"HOME=" + w.TempDir(), "LUA_API_URL=" + w.URL, "LUA_API_KEY=" + fakeplatform.APIKey,
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(w.dir), "GIT_CONFIG_NOSYSTEM=1",
	}
}

// clone returns a colleague's checkout.
func (w *world) clone() *world {
	other := *w
	other.moveToNewMachine()
	other.git("clone", "-q", w.dir, ".")
	other.load()
	other.calls, other.settings = nil, maps.Clone(w.settings)
	return &other
}

func (w *world) load() {
	p, err := project.Load(w.dir)
	w.must(err)
	w.local = p.Primitives
}

func remoteKind(kind project.Kind) fakeplatform.Kind {
	special := map[project.Kind]fakeplatform.Kind{project.Voice: fakeplatform.Voices,
		project.WebApp: fakeplatform.WebApps}
	return cmp.Or(special[kind], fakeplatform.Kind(kind+"s"))
}

// add puts a primitive in the project and on the platform, where its last version is live.
func (w *world) add(kind project.Kind, name string, versions ...string) {
	w.Edit(func(a *fakeplatform.Agent) {
		remote := a.Add(remoteKind(kind), name, versions...)
		if len(versions) > 0 {
			remote.Live = versions[len(versions)-1]
		}
		w.local = append(w.local, project.Primitive{Kind: kind, Name: name, Version: remote.Live, ID: remote.ID})
	})
	w.source(kind, name, "")
	w.save()
}

func (w *world) source(kind project.Kind, name, code string) {
	entry, err := json.Marshal(source{kind, name, code, "../src/" + name + ".ts"})
	w.must(err)
	w.write("src/"+name+".ts", string(entry))
}

func (w *world) sourceOf(name string) (s source) {
	content, err := os.ReadFile(filepath.Join(w.dir, "src", name+".ts"))
	w.must(cmp.Or(err, json.Unmarshal(content, &s)))
	return s
}

func (w *world) edit(name, code string) { w.source(w.sourceOf(name).Kind, name, code) }

func (w *world) versioned() *world {
	w.Edit(func(a *fakeplatform.Agent) { a.SnapshotLive("first") })
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(name, content string) {
	w.Helper()
	w.must(host.WriteFile(filepath.Join(w.dir, name), []byte(content), host.Private))
}

// save writes lua.skill.yaml and the manifest, as a compile does.
func (w *world) save() {
	w.Helper()
	config := "agent: {agentId: " + fakeplatform.AgentID + ", orgId: org}\nbackup: {activeVersion: 1}\n"
	for _, kind := range Kinds() {
		var entries []string
		for _, p := range (project.Project{Primitives: w.local}).OfKind(kind) {
			entries = append(entries, fmt.Sprintf("{name: %q, version: %q, %sId: %q}", p.Name, p.Version, p.Kind, p.ID))
		}
		if len(entries) > 0 {
			config += fmt.Sprintf("%ss: [%s]\n", kind, strings.Join(entries, ", "))
		}
	}
	w.write(project.ConfigFile, config)
	w.compile(w.dir)
}

func (w *world) compile(dir string) {
	settings, err := json.Marshal(w.settings)
	w.must(err)
	entries := []string{string(settings)}
	paths, _ := filepath.Glob(dir + "/src/*.ts")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		w.must(err)
		entries = append(entries, string(content))
	}
	manifest := `{"primitives":[` + strings.Join(entries, ",") + `]}`
	w.must(errors.Join(os.MkdirAll(dir+"/dist-v2", 0o700),
		os.WriteFile(dir+"/dist-v2/manifest.json", []byte(manifest), 0o600)))
}

func (w *world) CompileCopy(_ context.Context, files map[string][]byte, read func(string) error) error {
	dir := w.TempDir()
	for name, content := range files {
		w.must(host.WriteFile(filepath.Join(dir, name), content, host.Private))
	}
	w.compile(dir)
	return read(dir)
}

func (w *world) send(method, path, body string) (int, string) {
	w.Helper()
	url := w.URL + "/developer/" + strings.Replace(path, "*", fakeplatform.AgentID, 1)
	request, err := http.NewRequestWithContext(w.Context(), method, url, strings.NewReader(body))
	w.must(err)
	request.Header.Set("Authorization", "Bearer "+fakeplatform.APIKey)
	request.Header.Set("X-Lua-Client", "cli/"+w.cli)
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	var reply struct{ Version json.RawMessage }
	_ = json.NewDecoder(response.Body).Decode(&reply) // only some replies have a version
	return response.StatusCode, string(reply.Version)
}

func (w *world) listed(name string) *project.Primitive {
	return &w.local[slices.IndexFunc(w.local, func(p project.Primitive) bool { return p.Name == name })]
}

// push stages the next version of a primitive. Like lua-cli, it rewrites lua.skill.yaml
// from the platform: it takes over the live versions, and the processors that only the platform has.
func (w *world) push(name string) string {
	code := w.sourceOf(name)
	code.Kind = w.listed(name).Kind
	var version string
	w.Edit(func(a *fakeplatform.Agent) {
		for _, remote := range a.Primitives {
			i := slices.IndexFunc(w.local, func(p project.Primitive) bool { return p.ID == remote.ID })
			if i < 0 {
				kind := project.Kind(strings.TrimSuffix(string(remote.Kind), "s"))
				i, w.local = len(w.local), append(w.local,
					project.Primitive{Kind: kind, Name: remote.Name, ID: remote.ID})
			}
			w.local[i].Version = cmp.Or(remote.Live, w.local[i].Version)
		}
		version = fmt.Sprintf("1.0.%d", len(a.Find(remoteKind(code.Kind), name).Versions))
	})
	w.send(http.MethodPost, fmt.Sprintf("%s/*/%s/version", remoteKind(code.Kind), w.remoteID(name)),
		fmt.Sprintf(`{"version":%q,"code":%q}`, version, code.Hash))
	w.listed(name).Version = version
	w.save()
	return version
}

func (w *world) remoteID(name string) string {
	return string(remoteKind(w.listed(name).Kind)) + "-" + name
}

func (w *world) Run(_ context.Context, call luaexec.Call) (luaexec.Output, error) {
	args := call.Args()
	if luacli.Parse(shell.Lits(args...)).Row.Class > luacli.Stage {
		w.Errorf("%q is no staging step", args)
	}
	option := func(name string) string {
		for _, arg := range args {
			if value, ok := strings.CutPrefix(arg, "--"+name+"="); ok {
				return value
			}
		}
		return ""
	}
	switch args[0] {
	case "--version":
		return luaexec.Output{Stdout: w.cli + "\n"}, nil
	case "push":
		name := option("name")
		w.calls = append(w.calls, "push "+name)
		return luaexec.Output{Stdout: "Successfully pushed " + name + " v" + w.push(name) + "\n"}, nil
	case "version":
		w.calls = append(w.calls, strings.TrimSpace("snapshot "+option("persona-version")))
		body := fmt.Sprintf(`{"message":%q,"commitHash":%q,"personaVersion":%d}`,
			option("message"), option("commit-hash"), number(option("persona-version")))
		if status, version := w.send(http.MethodPost, "agents/*/versions", body); status == http.StatusCreated {
			return luaexec.Output{Stdout: "Created v" + version + " (staged)."}, nil
		}
	}
	w.save()
	return luaexec.Output{}, nil
}

func (w *world) Chat(_ context.Context, thread luaexec.Thread, message string) (luaexec.Reply, error) {
	w.calls = append(w.calls, fmt.Sprint(message, " ", thread.Environment, " ",
		strings.TrimRight(thread.ID, "0123456789")))
	return w.reply()
}

func (w *world) agent() *Agent {
	w.Helper()
	a, err := Open(w.Context(), w.environ, w.dir)
	w.must(err)
	a.lua, a.settle = w, 0
	return a
}

// targetsOf reads a printed line with the gate's grammar of lua-cli.
func (w *world) targetsOf(line string) (targets []Target) {
	for command := range strings.SplitSeq(line, " && ") {
		call := luacli.Parse(shell.Lits(strings.Fields(strings.TrimPrefix(command, prefix))[1:]...))
		named := call.Target()
		t := Target{project.Kind(named.Kind), named.Name.Prefix(), named.Version.Prefix()}
		switch {
		case call.Status != luacli.Known:
			w.Fatalf("lua-cli has no command %q", command)
		case strings.HasSuffix(call.Row.Verb, " deactivate"):
			t.Version = Disabled
		case strings.HasSuffix(call.Row.Verb, " activate"):
			t.Version = Enabled
		case t.Kind == project.Agent:
			t.Kind = AgentVersion
		}
		targets = append(targets, t)
	}
	return targets
}

// sh runs a printed line, as lua-cli would.
func (w *world) sh(line string) {
	w.Helper()
	if w.realCLI != "" {
		w.shReally(line)
		return
	}
	for _, t := range w.targetsOf(line) {
		method, path := http.MethodPost, "agents/*/versions/"+t.Version+"/promote"
		switch {
		case t.Kind == Persona:
			path = "agents/*/persona/version/" + t.Version
		case t.Version == Enabled:
			path = fmt.Sprintf("%s/*/%s/activate", remoteKind(t.Kind), w.remoteID(t.Name))
		case t.Version == Disabled:
			path = fmt.Sprintf("%s/*/%s/deactivate", remoteKind(t.Kind), w.remoteID(t.Name))
		case t.Kind != AgentVersion:
			path = fmt.Sprintf("%s/*/%s/%s/publish", remoteKind(t.Kind), w.remoteID(t.Name), t.Version)
			w.listed(t.Name).Version = t.Version
			w.save()
		}
		if t.Kind == project.Skill {
			method = http.MethodPut
		}
		if status, _ := w.send(method, path, "{}"); status != http.StatusOK {
			w.Fatalf("%s: the platform answered %d", line, status)
		}
	}
}

func (w *world) shReally(line string) {
	w.Helper()
	// A fresh result keeps lua-cli from asking npm for its latest version.
	checked := fmt.Appendf(nil, `{"latestVersion":"0.0.0","checkedAt":%d}`, time.Now().UnixMilli())
	w.must(host.WriteFile(w.environ.Home()+"/.lua-cli/version-check.json", checked, host.Private))
	cmd := exec.CommandContext(w.Context(), "sh", "-c", line)
	cmd.Dir = w.dir
	cmd.Env = w.environ.With("PATH="+w.realCLI+":"+os.Getenv("PATH"), "LUA_AUTH_URL="+w.URL, "LUA_TELEMETRY=false")
	if out, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("%s: %v\n%s", line, err, out)
	}
	w.load()
}

func (w *world) deploy(name, version string) { w.sh(deployLine(w.listed(name).Kind, name, version)) }

func (w *world) promote(version string) { w.sh(promoteLine(number(version))) }

func (w *world) prepare(kind project.Kind, name string) Plan {
	w.Helper()
	plan, err := w.agent().Prepare(w.Context(), Target{Kind: kind, Name: name}, "")
	w.must(err)
	return plan
}

// release commits an edit, and makes it live.
func (w *world) release(name, code string) Plan {
	w.Helper()
	w.edit(name, code)
	w.commit("Make " + name + " " + code)
	plan := w.prepare(w.listed(name).Kind, name)
	w.sh(plan.Command)
	return plan
}

func (w *world) rollback(t Target) Plan {
	w.Helper()
	plan, err := w.agent().Rollback(w.Context(), t)
	w.must(err)
	return plan
}

// serving returns the code that answers for a primitive.
func (w *world) serving(name string) (code string) {
	w.Edit(func(a *fakeplatform.Agent) {
		remote := a.Find(remoteKind(w.listed(name).Kind), name)
		for _, v := range remote.Versions {
			if v.Number == remote.Live {
				code = gjson.Get(v.Pushed, "code").Str
			}
		}
	})
	return code
}

func (w *world) git(args ...string) {
	w.Helper()
	identity := []string{"-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "init.defaultBranch=main",
		"-c", "gc.auto=0"}
	cmd := exec.CommandContext(w.Context(), need.Program(w.T, "git"), append(identity, args...)...)
	cmd.Dir, cmd.Env = w.dir, w.environ
	if out, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

// commit commits everything. The first call makes a repository.
func (w *world) commit(message string) *world {
	if _, err := os.Stat(w.dir + "/.git"); err != nil {
		w.git("init", "-q", "--template=")
	}
	w.git("add", "-A", "--", ".", ":!dist-v2")
	w.git("commit", "-qm", message, "--allow-empty")
	return w
}
