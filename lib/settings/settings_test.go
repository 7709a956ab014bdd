package settings_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/settings"
)

const sample = `{
  "version": 1,
  "rules": [{
    "name": "terraform-apply", "program": "terraform", "args": ["apply"], "unless": ["-help"],
    "decision": "ask", "why": "changes the live infrastructure",
    "hit": ["terraform -chdir=prod apply"], "miss": ["ls terraform"]
  }, {
    "program": "npm", "args": ["publish"],
    "decision": "deny"
  }],
  "release": {"suites": ["qa/regressions.yaml"]}
}
`

var sampleRules = []settings.Rule{{
	Name: "terraform-apply", Program: "terraform", Args: []string{"apply"}, Unless: []string{"-help"}, Line: 3,
	Why: "changes the live infrastructure",
	Hit: []string{"terraform -chdir=prod apply"}, Miss: []string{"ls terraform"},
}, {
	Name: "npm", Program: "npm", Args: []string{"publish"}, Deny: true, Line: 7,
}}

func write(t *testing.T, dir, content string) string {
	t.Helper()
	path := filepath.Join(dir, settings.FileName)
	if err := host.WriteFile(path, []byte(content), host.Shared); err != nil {
		t.Fatal(err)
	}
	return path
}

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for name, content := range map[string]string{
		"clean":           sample,
		"CRLF and a BOM":  "\uFEFF" + edited("\n", "\r\n"),
		"comments":        edited(`1,`, `1, // "program": "ls"`, `"rules":`, `/* ours */ "rules":`),
		"trailing commas": edited(`"deny"`, `"deny",`, `["apply"]`, `["apply",]`),
		"letter case":     edited(`"program"`, `"Program"`, `"deny"`, `"DENY"`, `"ask"`, `"Ask"`),
		"escapes":         edited(`"npm"`, `"\u006epm"`, `qa/`, `qa\/`),
		"a pasted name":   edited(`"npm"`, "\"\u00a0npm\u200b\""),
		"a schema":        edited(`"version": 1,`, `"$schema": "./schema.json",`),
	} {
		path := write(t, t.TempDir(), content)
		want := &settings.File{Path: path, Rules: sampleRules, Suites: []string{"qa/regressions.yaml"}}
		if diff := cmp.Diff(want, settings.Load(path)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func inUTF16(s string) string {
	data := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(s)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestAProblemNamesItsLineAndTheProgramsThatItLeavesUnclear(t *testing.T) {
	const both = "npm terraform"
	for _, c := range []struct {
		content       string
		line          int
		says          string
		unclear, kept string
	}{
		{edited(`["apply"],`, `["apply"]`), 4, "not valid JSON", both, ""},
		{edited(`"terraform",`, `"terraform,`), 4, "not valid JSON", both, ""},
		{edited(`"program": "npm"`, `program: npm`), 8, "not valid JSON", both, ""},
		{edited(`"program": "npm"`, `"program" "npm"`), 8, "not valid JSON", both, ""},
		{edited(`"`, `'`), 2, "not valid JSON", both, ""},
		{edited(`"npm"`, `“npm”`), 8, "in place of '“'", both, ""},
		{edited(`"rules": [`, `"rules": [ /* ours`), 3, "unexpected end", both, ""},
		{`{"$schema": https://x", "rules": [{"program": "npm"}]}`, 1, "not valid JSON", "npm", ""},
		{edited(`"program": "npm"`, `"porgram": "npm"`) + "x", 12, "not valid JSON", both, ""},
		{edited(`"version": 1`, `"version": 2`, `"program": "npm"`, `"command": "npm"`), 2, "update", both, ""},
		{`{"version": 2, "rules": {"helm": {"args": ["upgrade"]}}}`, 1, "update the plugin", "helm", ""},
		{edited(`["publish"]`, `["npm", "publish"]`), 7, "after the program's name", "npm", "terraform"},
		{edited(`["publish"]`, `["publish", "—tag"]`), 7, "typographic dash", "npm", "terraform"},
		{edited("  }, {\n", "<<<<<<< HEAD\n  }, {\n=======\n"), 7, "not valid JSON", both, ""},
		{strings.TrimSuffix(sample, "}\n"), 11, "unexpected end", both, ""},
		{"\n\n" + edited(`"deny"`, `"allow"`), 11, "can only tighten", "npm", "terraform"},
		{inUTF16(sample), 1, "save the file as UTF-8", both, ""},
		{"rules:\n  - program: terraform\n    args: [apply]\n", 1, "not valid JSON", "terraform", ""},
		{"", 1, "unexpected end", "", ""},
		{edited(`"version": 1`, `"version": 2`, `"args"`, `"when"`), 2, "update the plugin", both, ""},
		{`{"version": 2, "guards": [{"command": "helm upgrade"}]}`, 1, "update the plugin", "helm", ""},
		{`{"rules": [{"programs": ["npm", "yarn"], "decision": "ask"}]}`, 1, `write "program"`, "npm yarn", ""},
		{edited(`"version": 1`, `"version": "1"`), 2, "must be the number 1", "", both},
		{edited(`"rules"`, `"rule"`), 3, `write "rules"`, both, ""},
		{edited(`"unless"`, `"except"`), 4, `unknown key "except"`, "terraform", "npm"},
		{edited(`["publish"]`, `"publish"`), 8, `"args" must be a list`, "npm", "terraform"},
		{edited(`["publish"]`, `[1]`), 8, `each entry of "args"`, "npm", "terraform"},
		{edited(`"npm",`, `"npm publish",`), 8, `go in "args"`, "npm", "terraform"},
		{edited(`"npm",`, `"npm", "program": "yarn",`), 8, `"program" twice`, "npm yarn", "terraform"},
		{edited(`"decision": "deny"`, `"why": "x"`), 7, `no "decision"`, "npm", "terraform"},
		{edited(`"program": "npm", `, ``), 7, `no "program"`, "", "terraform"},
		{edited(`"suites"`, `"suite"`), 11, `write "suites"`, "", both},
		{`{"rules": {"program": "npm", "decision": "ask"}}`, 1, "must be a list", "npm", ""},
		{`{"rules": ["git push"]}`, 1, "must be an object", "git", ""},
		{`[{"program": "npm", "decision": "ask"}]`, 1, "must be an object", "npm", ""},
	} {
		file := settings.Parse("f", []byte(c.content))
		if len(file.Problems) != 1 {
			t.Errorf("%s\nhas the problems %+v", c.content, file.Problems)
			continue
		}
		got := file.Problems[0]
		var kept []string
		for _, rule := range file.Rules {
			kept = append(kept, rule.Program)
		}
		slices.Sort(kept)
		unclear := slices.Compact(slices.Sorted(slices.Values(got.Programs)))
		if got.Line != c.line || !strings.Contains(got.Message, c.says) ||
			strings.Join(unclear, " ") != c.unclear || strings.Join(kept, " ") != c.kept {
			t.Errorf("%s\ngives %+v and keeps %q, want %+v", c.content, got, kept, c)
		}
	}
}

// Whichever character is lost, or wherever the file ends, a program whose name
// is still there has a rule or is unclear, and no other program is.
func TestNoDamageDropsARuleInSilence(t *testing.T) {
	for i := range len(sample) {
		for _, content := range []string{sample[:i] + sample[i+1:], sample[:i]} {
			file := settings.Parse("f", []byte(content))
			var named []string
			for _, rule := range file.Rules {
				named = append(named, rule.Program)
			}
			for _, problem := range file.Problems {
				named = append(named, problem.Programs...)
			}
			for _, program := range []string{"terraform", "npm"} {
				if strings.Contains(content, program+`", "args"`) && !slices.Contains(named, program) {
					t.Errorf("%s\nnames only %q", content, named)
				}
			}
			if slices.Contains(named, "ls") {
				t.Errorf("%s\nlocks out ls", content)
			}
		}
	}
}

func TestEveryFileAboveAppliesAndTheNearestNamesTheSuites(t *testing.T) {
	root := t.TempDir()
	env := host.Env{"XDG_CONFIG_HOME=" + filepath.Join(root, "config")}
	agent := filepath.Join(root, "repo", "agents", "shop")
	want := []string{
		write(t, agent, `{"release": {"suites": ["qa/shop.yaml"]}}`),
		write(t, filepath.Join(root, "repo"), sample),
		write(t, env.ConfigDir(), `{}`),
	}
	var got []string
	for _, file := range settings.Find(filepath.Join(agent, "src"), env) {
		got = append(got, file.Path)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for dir, want := range map[string][]string{
		agent:               {filepath.Join(agent, "qa", "shop.yaml")},
		filepath.Dir(agent): {filepath.Join(root, "repo", "qa", "regressions.yaml")},
		root:                nil,
	} {
		got, err := settings.ReleaseSuites(dir)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || err != nil {
			t.Errorf("in %s: %v (-want +got):\n%s", dir, err, diff)
		}
	}
	write(t, agent, "{\n\"release\": 1}")
	_, err := settings.ReleaseSuites(agent)
	if fault.CodeOf(err) != settings.Invalid || !strings.Contains(err.Error(), want[0]+":2: ") {
		t.Errorf("a damaged file gives %v", err)
	}
}

func TestAFileThatCannotBeReadIsNotAnAbsentOne(t *testing.T) {
	folder := filepath.Join(t.TempDir(), settings.FileName)
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{folder, write(t, t.TempDir(), sample+strings.Repeat(" ", 1<<20))} {
		if file := settings.Load(path); file == nil || !file.Unreadable || file.Err() == nil {
			t.Errorf("%s gives %+v", path, file)
		}
	}
}
