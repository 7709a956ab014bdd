package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
)

const persona = "You run a shop."

// A world is a project and a fake platform on which the skill greeter and the
// webhook payments are live at 1.0.0. It also stands in for lua-cli, and test/e2e
// runs the same flows with the real one.
type world struct {
	*testing.T
	*fakeplatform.Platform
	dir     string
	environ []string

	local    []project.Primitive
	code     map[string]string // by name
	settings map[string]string
	cli      string
	calls    []string
	reply    func() (luaexec.Reply, error)
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{
		T: t, Platform: fakeplatform.Start(), dir: t.TempDir(), cli: "3.37.0",
		code: map[string]string{}, settings: map[string]string{"kind": "agent", "persona": persona},
		reply: func() (luaexec.Reply, error) { return luaexec.Reply{Text: "pong"}, nil },
	}
	t.Cleanup(w.Close)
	w.environ = []string{
		"HOME=" + t.TempDir(), "LUA_API_URL=" + w.URL, "LUA_API_KEY=" + fakeplatform.APIKey,
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(w.dir), "GIT_CONFIG_NOSYSTEM=1",
	}
	w.Edit(func(a *fakeplatform.Agent) {
		a.Personas, a.LivePersona = []fakeplatform.Persona{{Text: json.RawMessage(`"` + persona + `"`)}}, 1
	})
	w.add(project.Skill, "greeter", "1.0.0")
	w.add(project.Webhook, "payments", "1.0.0")
	return w
}

func remoteKind(kind project.Kind) fakeplatform.Kind {
	if kind == project.Voice {
		return fakeplatform.Voices
	}
	return fakeplatform.Kind(kind + "s")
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
	w.save()
}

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

func (w *world) write(name, text string) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	w.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

// save writes lua.skill.yaml and the manifest, as a compile does.
func (w *world) save() {
	w.Helper()
	lists := map[string][]string{}
	compiled := []map[string]string{w.settings}
	for _, p := range w.local {
		list := strings.Replace(string(p.Kind)+"s", "mcps", "mcpServers", 1)
		lists[list] = append(lists[list], fmt.Sprintf("{name: %q, version: %q, %sId: %q}", p.Name, p.Version, p.Kind, p.ID))
		compiled = append(compiled, map[string]string{"kind": string(p.Kind), "name": p.Name, "hash": w.code[p.Name]})
	}
	var config strings.Builder
	fmt.Fprintf(&config, "agent: {agentId: %s}\nbackup: {activeVersion: 1}\n", fakeplatform.AgentID)
	for list, entries := range lists {
		fmt.Fprintf(&config, "%s: [%s]\n", list, strings.Join(entries, ", "))
	}
	manifest, err := json.Marshal(map[string][]map[string]string{"primitives": compiled})
	w.must(err)
	w.write(project.ConfigFile, config.String())
	w.write("dist-v2/manifest.json", string(manifest))
}

func (w *world) send(method, path, body string) (int, string) {
	w.Helper()
	request, err := http.NewRequestWithContext(w.Context(), method, w.URL+"/developer/"+strings.Replace(path, "*", fakeplatform.AgentID, 1), strings.NewReader(body))
	w.must(err)
	request.Header.Set("Authorization", "Bearer "+fakeplatform.APIKey)
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	var reply struct{ Version json.RawMessage }
	_ = json.NewDecoder(response.Body).Decode(&reply) // only some replies have a version
	return response.StatusCode, string(reply.Version)
}

// push stages the next version of a primitive. Like lua-cli, it sets the others back to the live ones.
func (w *world) push(name string) string {
	p := &w.local[slices.IndexFunc(w.local, func(p project.Primitive) bool { return p.Name == name })]
	w.Edit(func(a *fakeplatform.Agent) {
		for i, other := range w.local {
			if remote := a.Find(remoteKind(other.Kind), other.Name); remote != nil && remote.Live != "" {
				w.local[i].Version = remote.Live
			}
		}
		remote := a.Find(remoteKind(p.Kind), name)
		p.Version = fmt.Sprintf("1.0.%d", len(remote.Versions))
		remote.Versions = append(remote.Versions, fakeplatform.Version{Number: p.Version, Created: time.Now().Add(time.Duration(len(remote.Versions))*time.Millisecond - time.Second)})
	})
	w.save()
	return p.Version
}

func (w *world) Run(_ context.Context, call luaexec.Call) (luaexec.Output, error) {
	args := call.Args()
	parsed := luacli.Parse(shell.Lits(args...))
	if parsed.Row.Class > luacli.Stage {
		w.Errorf("%q is no staging step", args)
	}
	switch args[0] {
	case "--version":
		return luaexec.Output{Stdout: w.cli + "\n"}, nil
	case "push":
		name := strings.TrimPrefix(args[2], "--name=")
		w.calls = append(w.calls, "push "+name)
		return luaexec.Output{Stdout: "Successfully pushed " + name + " v" + w.push(name) + "\n"}, nil
	case "version":
		w.calls = append(w.calls, strings.Join(append([]string{"snapshot"}, args[3:len(args)-1]...), " "))
		if status, version := w.send(http.MethodPost, "agents/*/versions", "{}"); status == http.StatusCreated {
			return luaexec.Output{Stdout: "Created v" + version + " (staged)."}, nil
		}
	}
	w.save()
	return luaexec.Output{}, nil
}

func (w *world) Chat(_ context.Context, thread luaexec.Thread, message string) (luaexec.Reply, error) {
	w.calls = append(w.calls, fmt.Sprint(message, " ", thread.Environment, " ", strings.TrimRight(thread.ID, "0123456789")))
	return w.reply()
}

func (w *world) agent() *Agent {
	w.Helper()
	a, err := Open(w.Context(), w.environ, w.dir)
	w.must(err)
	a.lua, a.settle = w, 0
	return a
}

// deploy makes a primitive's version live, as `lua deploy` does.
func (w *world) deploy(name, version string) {
	p := &w.local[slices.IndexFunc(w.local, func(p project.Primitive) bool { return p.Name == name })]
	method := http.MethodPost
	if p.Kind == project.Skill {
		method = http.MethodPut
	}
	w.send(method, fmt.Sprintf("%s/*/%s/%s/publish", remoteKind(p.Kind), p.ID, version), "{}")
	p.Version = version
	w.save()
}

func (w *world) promote(version string) {
	w.send(http.MethodPost, "agents/*/versions/"+version+"/promote", "{}")
}

func (w *world) prepare(kind project.Kind, name string) Plan {
	w.Helper()
	plan, err := w.agent().Prepare(w.Context(), Target{Kind: kind, Name: name}, "")
	w.must(err)
	return plan
}

func (w *world) git(args ...string) {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), need.Program(w.T, "git"), append([]string{"-c", "user.name=Dev", "-c", "user.email=dev@example.com"}, args...)...)
	cmd.Dir, cmd.Env = w.dir, w.environ
	if out, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

func (w *world) commit() {
	w.git("init", "-q")
	w.git("add", "-A", "--", ".", ":!dist-v2")
	w.git("commit", "-qm", "Edit")
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func refusedFor(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a refusal with %q", err, cause)
	}
}

func deployLine(kind project.Kind, name, version string) string {
	return fmt.Sprintf("LUA_DEPLOY_CONFIRMED=1 lua deploy %s --ci --name %s --set-version %s --force", kind, name, version)
}

func promoteLine(version int) string {
	return fmt.Sprintf("LUA_DEPLOY_CONFIRMED=1 lua version promote %d", version)
}

func TestAHostThatOnlyDotenvNamesStopsEverything(t *testing.T) {
	w := newWorld(t)
	w.write(".env", "LUA_AUTH_URL=http://elsewhere.invalid\n")
	_, err := Open(t.Context(), w.environ, w.dir)
	refusedFor(t, err, ".env points lua-cli at http://elsewhere.invalid")
}

func TestParseTarget(t *testing.T) {
	for words, want := range map[[3]string]Target{
		{"Skills", "greeter"}:           {project.Skill, "greeter", ""},
		{"job", "", "1.0.2"}:            {project.Job, "", "1.0.2"},
		{"agent-version", "v7"}:         {AgentVersion, "", "7"},
		{"agent-version", "", "Latest"}: {AgentVersion, "", "latest"},
		{"persona", "2"}:                {Persona, "", "2"},
		{"persona", "", "v2"}:           {Persona, "", "2"},
		{"web-app", "shop"}:             {project.WebApp, "shop", ""},
	} {
		got, err := ParseTarget(words[0], words[1], words[2])
		if err != nil || got != want {
			t.Errorf("%q: %v, %v", words, got, err)
		}
	}
	for words, cause := range map[[3]string]string{
		{"tool"}:                    "is not a kind",
		{"device", "d"}:             "lua push device",
		{"all", "x"}:                "takes no name",
		{"all", "", "1"}:            "no version",
		{"agent-version", "new"}:    "version's number",
		{"persona", "1", "2"}:       "one version's number",
		{"mcp", "docs", "1"}:        "has no versions",
		{"voice", "phone", "1.0.0"}: "with an agent version",
	} {
		_, err := ParseTarget(words[0], words[1], words[2])
		refusedFor(t, err, cause)
	}
}

func TestEveryLineIsKnownToTheGrammarAndAsks(t *testing.T) {
	for _, kind := range Kinds() {
		for _, version := range []string{"3", disabled} {
			line := Target{kind, "name", version}.line()
			if line == "" || kind == All || kind == project.Voice { // these go by an agent version
				continue
			}
			rest, prefixed := strings.CutPrefix(line, prefix)
			args := shell.Lits(strings.Fields(rest)[1:]...)
			want := luacli.Ask
			if prefixed {
				want = luacli.Gated
			}
			if err := luacli.Check(args); err != nil || luacli.Parse(args).Row.Class != want {
				t.Errorf("%s: %v, class %v", line, err, luacli.Parse(args).Row.Class)
			}
		}
	}
}

func TestANameStaysOneWord(t *testing.T) {
	equal(t, deployLine(project.Skill, `'a b; rm'`, "1.0.0"), Target{project.Skill, "a b; rm", "1.0.0"}.line())
}
