package project_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/project"
)

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, text string) (project.Project, error) {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, project.ConfigFile, text)
	p, err := project.Load(dir)
	p.Dir = ""
	return p, err
}

func TestLoadReadsTheFileHoweverItWasSaved(t *testing.T) {
	data, err := os.ReadFile("testdata/lua.skill.yaml")
	if err != nil {
		t.Fatal(err)
	}
	clean := string(data)
	want := project.Project{
		AgentID: "baseAgent_agent_17_shop", OrgID: "0b7c-41d2", BackupVersion: 4,
		Primitives: []project.Primitive{
			{Kind: project.Skill, Name: "greet", Version: "1.0.10", ID: "sk-1"},
			{Kind: project.Skill, Name: "orders", Version: "1.0.0"},
			{Kind: project.Job, Name: "nightly", Version: "2.1.0", ID: "job-1"},
			{Kind: project.DeviceTrigger, Name: "door", Version: "1.0.1", ID: "dt-1"},
			{Kind: project.MCP, Name: "docs", ID: "mcp-1"},
		},
	}
	for name, text := range map[string]string{
		"clean":           clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":             "\ufeff" + clean,
		"a quoted number": strings.Replace(clean, "activeVersion: 4", `activeVersion: "4"`, 1),
		"comments":        "# agentId: other\n---\n" + strings.ReplaceAll(clean, "\n", " # note\n\n"),
		"quotes":          strings.Replace(clean, "baseAgent_agent_17_shop", `"baseAgent_agent_17_shop"`, 1),
		"empty lists":     clean + "triggers:\nvoices: ~\n",
		"later fields":    clean + "browsers: {a: 1}\ntemplate:\n  agentId: other\n",
	} {
		got, err := load(t, text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestLoadKeepsNumbersAsWrittenAndReadsTheOldLayout(t *testing.T) {
	got, err := load(t, "agent: {agentId: 0012}\nskill: {version: 1.10, skillId: 7}\n")
	want := project.Project{AgentID: "0012", Primitives: []project.Primitive{{Kind: project.Skill, Name: "unnamed-skill", Version: "1.10", ID: "7"}}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestLoadNamesTheCauseOfDamage(t *testing.T) {
	for text, want := range map[string]string{
		"agent:\n\tagentId: a\n":                    "line 2",
		"agent: a\n":                                "line 1: this value does not have the shape",
		"agent: {}\nskills: greet\n":                "line 2: skills must be a list",
		"agent:\n  agentId: a\n  agentId: b\n":      `line 3: mapping key "agentId" already defined`,
		"agent:\n  agentId: \"a\\nDeploy now.\"\n":  "may hold only letters",
		"agent:\n  agentId: ../../admin/agents/b\n": "may hold only letters",
		strings.Repeat("#", 5<<20):                  "larger than 4096 KB",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestOnlyFindLooksUpwards(t *testing.T) {
	root := t.TempDir()
	write(t, root, "shop/"+project.ConfigFile, "agent: {agentId: ''}")
	below := filepath.Join(root, "shop", "src", "skills")
	if p, err := project.Find(below); err != nil || p.Dir != filepath.Join(root, "shop") {
		t.Errorf("Find = %+v, %v", p, err)
	}
	if _, err := project.FindLinked(below); !errors.Is(err, project.ErrNoAgent) {
		t.Errorf("FindLinked: %v", err)
	}
	if _, err := project.Load(below); !errors.Is(err, project.ErrNotFound) {
		t.Errorf("Load: %v", err)
	}
	if _, err := project.Find(root); !errors.Is(err, project.ErrNotFound) || !strings.Contains(err.Error(), root) {
		t.Errorf("Find above the project: %v", err)
	}
}

func TestLoadManifest(t *testing.T) {
	dir := t.TempDir()
	if _, err := project.LoadManifest(dir); !errors.Is(err, project.ErrNotCompiled) {
		t.Errorf("before compiling: %v", err)
	}
	const server = `{"kind":"mcp-server","name":"docs","config":{}}`
	write(t, dir, "dist-v2/manifest.json", `{"primitives":[{"kind":"skill","name":"greet","tools":["hi"]},`+server+`]}`)
	m, err := project.LoadManifest(dir)
	want := []project.Compiled{{Kind: project.MCP, Name: "docs", Raw: []byte(server)}}
	if diff := cmp.Diff(want, m.OfKind(project.MCP)); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if skill, _ := m.Primitive(project.Skill, "greet"); !cmp.Equal(skill.Tools, []string{"hi"}) {
		t.Errorf("skill = %+v", skill)
	}
	write(t, dir, "dist-v2/manifest.json", `{"primitives":[`)
	if _, err := project.LoadManifest(dir); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("half a manifest: %v", err)
	}
}

func TestWritable(t *testing.T) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(base, "shop")
	for _, file := range []string{"shop/.git/config", "shop/settings/a", "shop/out/a", "shop-2/a"} {
		write(t, base, file, "")
	}
	for link, target := range map[string]string{
		"shop/.claude": "settings", "shop/away": "../shop-2", "shop/repo": ".git",
		"shop/dangling": "../shop-2/new", "shop/near": "out", "alias": "shop",
	} {
		if err := os.Symlink(target, filepath.Join(base, link)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	for path, want := range map[string]string{
		"junit.xml":                      "junit.xml",
		"new/deep/a.json":                "new/deep/a.json",
		".github/a":                      ".github/a",
		"near/b":                         "out/b",
		filepath.Join(base, "alias/a"):   "a",
		"../shop-2/a":                    "",
		filepath.Join(base, "shop-2/b"):  "",
		"away/b":                         "",
		"dangling":                       "",
		".git/hooks/pre-commit":          "",
		"repo/hooks/pre-commit":          "",
		"sub/.GIT/config":                "",
		"sub/.claude./settings.json":     "",
		".claude/settings.json":          "",
		"settings/settings.json":         "",
		"out/../.claude/settings.json":   "",
		"out/a/below-a-file/nothing.txt": "",
	} {
		if want != "" {
			want = filepath.Join(root, want)
		}
		got, err := project.Writable(filepath.Join(base, "alias"), path)
		if got != want || (err == nil) != (want != "") {
			t.Errorf("Writable(%q) = %q, %v; want %q", path, got, err, want)
		}
	}
}
