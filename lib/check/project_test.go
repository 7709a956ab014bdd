package check

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
)

// tsconfig is as strict as that of `lua init`. Leaving out the DOM and Node.js where it can saves seconds.
const tsconfig = `{"compilerOptions": {"module": "ESNext", "moduleResolution": "bundler", "target": "ES2020",
	"strict": true, "skipLibCheck": true, "lib": ["ES2020"], "types": []}}`

// files maps a project's paths to their text.
type files map[string]string

func archive(t *testing.T, name string) files {
	t.Helper()
	parsed, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	found := files{}
	for _, file := range parsed.Files {
		found[file.Name] = string(file.Data)
	}
	return found
}

func (f files) write(t *testing.T, dir string) {
	t.Helper()
	for name, text := range f {
		if err := host.WriteFile(filepath.Join(dir, name), []byte(text), host.Shared); err != nil {
			t.Fatal(err)
		}
	}
}

// newProject returns a project with the real lua-cli installed, and a user who is signed in to a fake platform.
func newProject(t *testing.T, sources files) (dir string, env host.Env) {
	t.Helper()
	need.Unix(t)
	bin, home, dir := filepath.Dir(need.Tool(t, "lua")), t.TempDir(), t.TempDir()
	platform := fakeplatform.Start()
	t.Cleanup(platform.Close)
	files{
		".lua-cli/credentials":        fakeplatform.APIKey,
		".lua-cli/version-check.json": fmt.Sprintf(`{"latestVersion":"0.0.0","checkedAt":%d}`, time.Now().UnixMilli()),
	}.write(t, home)
	files{"tsconfig.json": tsconfig, "lua.skill.yaml": "agent:\n  agentId: " + fakeplatform.AgentID}.write(t, dir)
	sources.write(t, dir)
	if err := os.Symlink(filepath.Dir(bin), filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	path := bin + string(os.PathListSeparator) + os.Getenv("PATH")
	return dir, host.Env{"HOME=" + home, "PATH=" + path, "LUA_API_URL=" + platform.URL, "LUA_AUTH_URL=" + platform.URL}
}

// wanted returns the places and codes that the files' "want" comments name.
func (f files) wanted() (places []string) {
	comment := regexp.MustCompile(` want ([A-Z_ ]+)`)
	for name, text := range f {
		for i, line := range strings.Split(text, "\n") {
			if match := comment.FindStringSubmatch(line); match != nil {
				for code := range strings.FieldsSeq(match[1]) {
					places = append(places, fmt.Sprintf("%s:%d %s", name, i+1, code))
				}
			}
		}
	}
	return places
}

func places(findings []Finding) (found []string) {
	for _, f := range findings {
		found = append(found, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Code))
	}
	return found
}

func compareFindings(t *testing.T, want []string, got []Finding) {
	t.Helper()
	sorted := func(list []string) []string { return slices.Sorted(slices.Values(list)) }
	if diff := cmp.Diff(sorted(want), sorted(places(got))); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
		for _, f := range got {
			if !slices.Contains(want, places([]Finding{f})[0]) {
				t.Log(f)
			}
		}
	}
}
