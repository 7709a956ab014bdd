package bundle_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/release/bundle"
	"lua-agent-builder/test/need"
)

const (
	manifest = `{"name":"lua-agent-builder","version":"` + release.Version + `"}`
	launch   = `"command":"${CLAUDE_PLUGIN_ROOT}/hooks/launch"`
	prefix   = "lua-agent-builder-v" + release.Version + "-"
)

func shippedFiles() map[string]string {
	return map[string]string{
		".claude-plugin/marketplace.json": `{"name":"m","plugins":[{"name":"lua-agent-builder","source":"./"}]}`,
		".claude-plugin/plugin.json":      manifest,
		".codex-plugin/plugin.json":       "{}",
		".plugin/plugin.json":             "{}",
		"plugin.json":                     manifest,
		"CHANGELOG.md":                    "",
		"LICENSE":                         "",
		"README.md":                       "",
		"SECURITY.md":                     "",
		"agents/pilot.md":                 "Read ${CLAUDE_PLUGIN_ROOT}/docs/.",
		"bin/lua-builder":                 "",
		"commands/deploy.md":              "Run `${CLAUDE_PLUGIN_ROOT}/bin/lua-builder deploy`.",
		"docs/gate.md":                    "",
		"hooks/launch":                    "",
		"hooks/hooks.json": `{"hooks":{"PreToolUse":[{"hooks":[{` + launch + `,"args":["gate"]},{` +
			launch + `,"args":["helper","hook","note"],"timeout":5}]}]}}`,
		"lib/permissions-template.json": "{}",
		"skills/sdk/SKILL.md":           "",
		"mcp/servers.json":              `{"mcpServers":{"a.b":{` + launch + `,"args":["helper","a"]},"docs":{"type":"http"}}}`,
	}
}

// checkout returns a sound checkout, with changes.
func checkout(changes map[string]string) fstest.MapFS {
	tree := fstest.MapFS{"cmd/gate/main.go": {}, "cmd/helper/main.go": {}, "docs/.DS_Store": {}, "go.mod": {}}
	files := shippedFiles()
	maps.Copy(files, changes)
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func texts(t *testing.T, files bundle.Files, err error) map[string]string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for name, content := range files {
		texts[name] = string(content)
	}
	return texts
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestRead(t *testing.T) {
	windows := shippedFiles()
	windows["hooks/hooks.json"] = `{"hooks":{"PreToolUse":[{"hooks":[` +
		`{"command":"${CLAUDE_PLUGIN_ROOT}/libexec/gate.exe","args":[]},` +
		`{"command":"${CLAUDE_PLUGIN_ROOT}/libexec/helper.exe","args":["hook","note"],"timeout":5}]}]}}`
	windows["mcp/servers.json"] = `{"mcpServers":{"a.b":{"command":"${CLAUDE_PLUGIN_ROOT}/libexec/helper.exe","args":["a"]},` +
		`"docs":{"type":"http"}}}`
	for goos, want := range map[string]map[string]string{"linux": shippedFiles(), "darwin": shippedFiles(), "windows": windows} {
		files, err := bundle.Read(checkout(nil), goos)
		if diff := cmp.Diff(want, texts(t, files, err)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", goos, diff)
		}
	}
}

func TestOnlyTheLaunchersAreExecutable(t *testing.T) {
	need.Unix(t)
	dir := t.TempDir()
	if err := (bundle.Files{"hooks/launch": nil, "bin/lua-builder": nil, "hooks/hooks.json": nil}).Write(dir); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]fs.FileMode{"hooks/launch": 0o755, "bin/lua-builder": 0o755, "hooks/hooks.json": 0o644} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode() != want {
			t.Errorf("%s is not %v: %v, %v", name, want, info, err)
		}
	}
}

func TestValidate(t *testing.T) {
	const old = `{"name":"lua-agent-builder","version":"0.0.1"}`
	for want, changes := range map[string]map[string]string{
		"": nil,
		"plugin.json differs from .claude-plugin/plugin.json": {"plugin.json": old},
		".claude-plugin/plugin.json is of lua-agent-builder 0.0.1, but lib/release is of lua-agent-builder " + release.Version: {
			"plugin.json": old, ".claude-plugin/plugin.json": old,
		},
		"hooks/hooks.json is not JSON":                              {"hooks/hooks.json": `{"hooks":{},}`},
		`hooks/hooks.json: no folder in cmd builds "gaet"`:          {"hooks/hooks.json": `{"hooks":[{` + launch + `,"args":["gaet"]}]}`},
		`mcp/servers.json: "node" does not go through hooks/launch`: {"mcp/servers.json": `{"mcpServers":{"a":{"command":"node"}}}`},
		"agents/pilot.md names lib/qa/rubric.md, which is not shipped": {
			"agents/pilot.md": "See ${CLAUDE_PLUGIN_ROOT}/lib/qa/rubric.md.", "lib/qa/rubric.md": "",
		},
	} {
		if got := message(bundle.Validate(checkout(changes))); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestCheckTag(t *testing.T) {
	for tag, isAccepted := range map[string]bool{
		"v" + release.Version: true, release.Version: false, "v" + release.Version + "-rc1": false, "v0.0.1": false, "": false,
	} {
		if err := bundle.CheckTag(tag); (err == nil) != isAccepted {
			t.Errorf("CheckTag(%q) = %v", tag, err)
		}
	}
}

func TestMarketplaces(t *testing.T) {
	a, b := strings.Repeat("a", 64), strings.Repeat("b", 64)
	tree := checkout(map[string]string{
		"dist/" + prefix + "checksums.txt": a + "  " + prefix + "linux-arm64.zip\r\n" + b + "  " + prefix + "windows-amd64.zip\n",
	})
	marketplace := func(target, sum string) string {
		return `{"name":"m","plugins":[{"name":"lua-agent-builder","source":{"source":"archive",` +
			`"url":"https://example.com/v/` + prefix + target + `.zip","sha256":"` + sum + `"}}]}`
	}
	want := map[string]string{
		"marketplace-linux-arm64.json":   marketplace("linux-arm64", a),
		"marketplace-windows-amd64.json": marketplace("windows-amd64", b),
	}
	compact := cmp.Transformer("compact", func(text string) []byte {
		var out bytes.Buffer
		if err := json.Compact(&out, []byte(text)); err != nil {
			t.Error(err)
		}
		return out.Bytes()
	})
	for _, base := range []string{"https://example.com/v", "https://example.com/v/"} {
		files, err := bundle.Marketplaces(tree, base)
		if diff := cmp.Diff(want, texts(t, files, err), compact); diff != "" {
			t.Errorf("%s (-want +got):\n%s", base, diff)
		}
	}
	const refusal = "the base URL must begin with https:// and a host, and hold no user name or password"
	for _, base := range []string{"", "example.com", "http://example.com", "https:///v", "https://ada:secret@example.com"} {
		if _, err := bundle.Marketplaces(tree, base); message(err) != refusal {
			t.Errorf("%q: %v", base, err)
		}
	}
}

func TestLicensesCoverWhatIsLinked(t *testing.T) {
	for goos, hasMousetrap := range map[string]bool{"linux": false, "windows": true} {
		files, err := bundle.Licenses(need.Checkout(t), goos)
		found := texts(t, files, err)
		for name, want := range map[string]bool{
			"licenses/go/LICENSE":                                   true,
			"licenses/github.com/spf13/cobra/LICENSE.txt":           true,
			"licenses/github.com/inconshreveable/mousetrap/LICENSE": hasMousetrap,
			"licenses/pgregory.net/rapid/LICENSE":                   false,
		} {
			if (found[name] != "") != want {
				t.Errorf("%s: %s is there: %v, in %q", goos, name, !want, slices.Sorted(maps.Keys(found)))
			}
		}
	}
}
