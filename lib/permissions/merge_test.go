package permissions

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/need"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEditKeepsEverythingElse(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"blank": {" \n", "{\n  \"permissions\": {\n    \"ask\": [\n      \"A\",\n      \"B\"\n    ]\n  }\n}\n"},
		"one line": {
			` {"n":1.50e3,"permissions":{"ask":["é\u00e9<"]},"big":12345678901234567890}`,
			` {"n":1.50e3,"permissions":{"ask":["é\u00e9<","A","B"]},"big":12345678901234567890}`,
		},
		"tabs, CRLF and a BOM": {
			"\uFEFF{\r\n\t\"z\": [1, 2]\r\n}",
			"\uFEFF{\r\n\t\"z\": [1, 2],\r\n\t\"permissions\": {\r\n\t\t\"ask\": [\r\n\t\t\t\"A\",\r\n\t\t\t\"B\"\r\n\t\t]\r\n\t}\r\n}",
		},
		"four spaces and an empty list": {
			"\n{\n\n    \"permissions\": {\n        \"ask\": [ ],\n        \"deny\": [\"D\"]\n    }\n}\n",
			"\n{\n\n    \"permissions\": {\n        \"ask\": [\n            \"A\",\n            \"B\"\n        ],\n        \"deny\": [\"D\"]\n    }\n}\n",
		},
		"a key twice, once escaped": {
			`{"permissions":{"ask":[]},"permission\u0073":{}}`,
			`{"permissions":{"ask":[]},"permission\u0073":{"ask":["A","B"]}}`,
		},
	} {
		s, err := parseSettings([]byte(c.before))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(c.after, s.with(Rules{Ask: []string{"A", "B"}})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestMergeIntoNothingWritesTheTemplate(t *testing.T) {
	dir := t.TempDir()
	added, err := Merge(dir)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(Template(), added); diff != "" {
		t.Errorf("added (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(read(t, "../permissions-template.json"), read(t, filepath.Join(dir, File))); diff != "" {
		t.Errorf("file (-want +got):\n%s", diff)
	}
}

func TestMergeIsIdempotentAndKeepsTheMode(t *testing.T) {
	need.Unix(t)
	dir := t.TempDir()
	path := write(t, filepath.Join(dir, File), `{"permissions": {"allow": ["Bash(make *)", "Bash(lua --version)"]}}`)
	if added, err := Merge(dir); err != nil || added.Len() != Template().Len()-1 {
		t.Fatalf("the first merge added %d rules: %v", added.Len(), err)
	}
	first, _ := os.Stat(path)
	if added, err := Merge(dir); err != nil || added.Len() != 0 {
		t.Fatalf("the second merge added %d rules: %v", added.Len(), err)
	}
	if second, _ := os.Stat(path); !os.SameFile(first, second) || second.Mode() != 0o640 {
		t.Errorf("the file was replaced again, or has the mode %v", second.Mode())
	}
}

func TestMergeRefusesADamagedFile(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n  \"a\": 1,\n}":            "line 2: JSON has no comma after the last item",
		"{\n  // mine\n}":              "line 2: JSON has no comments",
		"{\n  \"a\": 1\n  \"b\": 2\n}": `line 3: invalid character '"' after object key:value pair`,
		"{\n  \"a\": [":                "line 2: unexpected end of JSON input",
		"\xff\xfe{\x00}\x00":           "line 1: it is not saved as UTF-8",
		"\n[]":                         "line 2: the settings must be an object",
		"{\n\"permissions\": null}":    `line 2: "permissions" must be an object`,
		"{\"permissions\": {\n\n\"deny\": \"Bash\"}}": `line 3: "deny" must be a list of rules`,
	} {
		dir := t.TempDir()
		path := write(t, filepath.Join(dir, File), text)
		if _, err := Merge(dir); err == nil || err.Error() != path+" is damaged: "+cause {
			t.Errorf("%q: got %v, want %s", text, err, cause)
		}
		if got := read(t, path); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestMergeFollowsLinksOnlyInsideTheProject(t *testing.T) {
	need.Unix(t)
	for to, followed := range map[string]bool{"config/settings.json": true, "../settings.json": false, ".git/settings.json": false} {
		for link, up := range map[string]string{File: filepath.Join("..", to), ".claude": filepath.Dir(to)} {
			dir := filepath.Join(t.TempDir(), "project")
			target := write(t, filepath.Join(dir, to), "{}")
			write(t, filepath.Join(dir, link+".keep"), "")
			if err := os.Symlink(up, filepath.Join(dir, link)); err != nil {
				t.Fatal(err)
			}
			_, err := Merge(dir)
			if written := strings.Contains(read(t, target), "lua"); written != followed || (err == nil) != followed {
				t.Errorf("%s -> %s: written %t, error %v", link, up, written, err)
			}
		}
	}
}

func TestFolderIsTheProjectsUnlessItHasSettingsOfItsOwn(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "own", ".claude"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(root, "lua.skill.yaml"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	own, outside := filepath.Join(root, "own"), t.TempDir()
	for dir, want := range map[string]string{filepath.Join(root, "src"): root, own: own, outside: outside} {
		if got := Folder(dir); got != want {
			t.Errorf("Folder(%q) = %q, want %q", dir, got, want)
		}
	}
}
