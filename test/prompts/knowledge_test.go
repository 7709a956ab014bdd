package prompts

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/test/rig"
)

//go:embed testdata/run-each.mjs
var runEach string

// samples returns a page's source files: the blocks that start with a path. A page for a later lua-cli has none.
func (p page) samples() map[string]string {
	files := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```[tj]s\n// (\\S+)\n(.*?)```").FindAllStringSubmatch(p.body, -1) {
		if !strings.Contains(p.body, "\nNeeds lua-cli ") {
			files[block[1]] = block[2]
		}
	}
	return files
}

func TestSamplesBuildOneOfEachKindWithNoFinding(t *testing.T) {
	r := rig.New(t)
	if err := os.RemoveAll(r.Path("src")); err != nil {
		t.Fatal(err)
	}
	r.Write("tsconfig.json", r.Read("node_modules/lua-cli/template/tsconfig.json"))
	for _, p := range knowledge(t) {
		for name, source := range p.samples() {
			r.Write(name, source)
		}
	}
	if got := r.Builder("check").OK().Stdout; got != "0 errors, 0 warnings.\n" {
		t.Errorf("check printed:\n%s", got)
	}
	manifest, err := project.LoadManifest(r.Project)
	if err != nil {
		t.Fatal(err)
	}
	got := map[project.Kind]int{}
	for _, compiled := range manifest.Primitives {
		got[compiled.Kind]++
	}
	want := map[project.Kind]int{
		project.Agent: 1, project.Skill: 6, project.Tool: 6, project.Webhook: 1, project.Trigger: 1, project.Job: 1,
		project.Preprocessor: 1, project.Postprocessor: 1, project.MCP: 1, project.Device: 1, project.DeviceTrigger: 1,
		project.Voice: 1, project.Workflow: 2,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("compiled (-want +got):\n%s", diff)
	}
}

// runtimeAPI answers the SDK's calls in the shapes that lua-cli 3.37.0 parses. It keeps what Data.create stores.
func runtimeAPI(t *testing.T) string {
	mux, stored := http.NewServeMux(), map[string][]string{}
	for pattern, reply := range map[string]string{
		"GET /developer/user/data/agent/{agent}":             `{"_luaProfile": {"userId": "user_1"}}`,
		"POST /developer/jobs/{agent}":                       `{"id": "job_1"}`,
		"POST /developer/agents/{agent}/channels/email/send": `{"status": "accepted", "persisted": true}`,
		"POST /developer/ai/{agent}/generate":                `{"finishReason": "stop", "output": {"urgent": true}}`,
		"POST /developer/unifiedto/connections/{agent}/passthrough/github": `{"status": 200,
			"data": {"title": "Late parcels", "state": "open"}}`,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	}
	const collection = " /developer/agents/{agent}/custom-data/{name}"
	mux.HandleFunc("POST"+collection, func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Data json.RawMessage }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			t.Error(err)
		}
		entry := fmt.Sprintf(`{"id": "entry_1", "data": %s}`, body.Data)
		stored[r.URL.Path] = append(stored[r.URL.Path], entry)
		fmt.Fprint(w, entry)
	})
	mux.HandleFunc("GET"+collection, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"data": [%s], "pagination": {"hasNextPage": false}}`, strings.Join(stored[r.URL.Path], ","))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// holds reports whether a JSON value has every key of want, with that value.
func holds(got, want any) bool {
	wanted, isObject := want.(map[string]any)
	if !isObject {
		return cmp.Equal(got, want)
	}
	object, _ := got.(map[string]any)
	for key, value := range wanted {
		if !holds(object[key], value) {
			return false
		}
	}
	return true
}

// A page's shell block is a test of its sample, and the JSON block after it is the result. Each test compiles anew, so
// it gets a project of one page's files, with no types to load. The shell reads each block, and one process runs them.
func TestSamplesGiveTheResultsOnTheirPages(t *testing.T) {
	const noTypes = `{"compilerOptions": {"noLib": true, "types": [], "noResolve": true}}`
	type trial struct{ page, want string }
	var trials []trial
	var calls []string
	r := rig.New(t)
	const printCall = "JSON.stringify({dir: process.cwd(), env: process.env, args: process.argv.slice(1)})"
	r.Install("lua", "exec node -p '"+printCall+`' -- "$@"`)
	blockPair := regexp.MustCompile("```sh\n([^`]*)```\n\n```json\n([^`]*)```")
	for _, p := range knowledge(t) {
		dir := filepath.Join(r.Project, path.Base(p.path))
		for name, source := range p.samples() {
			r.Write(filepath.Join(dir, name), source)
		}
		r.Write(filepath.Join(dir, "lua.skill.yaml"), r.Read("lua.skill.yaml"))
		r.Write(filepath.Join(dir, "tsconfig.json"), noTypes)
		for _, blocks := range blockPair.FindAllStringSubmatch(p.body, -1) {
			r.Setenv("LUA_API_URL", runtimeAPI(t))
			cmd := r.Command("sh", "-c", blocks[1])
			cmd.Dir = dir
			trials, calls = append(trials, trial{p.path, blocks[2]}), append(calls, r.Finish(cmd).OK().Stdout)
		}
	}

	r.Write("run-each.mjs", runEach)
	cmd := r.Command("node", "run-each.mjs", r.Path("node_modules/.bin/lua"))
	cmd.Stdin = strings.NewReader("[" + strings.Join(calls, ",") + "]")
	var results []rig.Result
	if err := json.Unmarshal([]byte(r.Finish(cmd).OK().Stdout), &results); err != nil {
		t.Fatal(err)
	}
	if want := 13; len(results) != want {
		t.Fatalf("ran %d samples, want %d", len(results), want)
	}
	for i, result := range results {
		var got, want any
		if err := json.Unmarshal([]byte(trials[i].want), &want); err != nil {
			t.Fatalf("%s: %v", trials[i].page, err)
		}
		if json.Unmarshal([]byte(result.Stdout), &got) != nil || result.Exit != 0 || !holds(got, want) {
			t.Errorf("%s: want %sgot exit %d:\n%s%s",
				trials[i].page, trials[i].want, result.Exit, result.Stdout, result.Stderr)
		}
	}
}

func TestKnowledgeIsShortAndIndexed(t *testing.T) {
	const maxBytes = 7500 // 2,500 tokens of code
	all := knowledge(t)
	index := all[slices.IndexFunc(all, func(p page) bool { return p.Name != "" })]
	for _, p := range all {
		if len(p.body) > maxBytes {
			t.Errorf("%s has %d bytes, and the limit is %d", p.path, len(p.body), maxBytes)
		}
		if p.Name == "" && !strings.Contains(index.body, "`"+path.Base(p.path)+"`") {
			t.Errorf("%s does not list %s", index.path, p.path)
		}
	}
}

func TestEverySessionPaysLittle(t *testing.T) {
	const maxTokens = 1500
	r := rig.New(t)
	details := r.Run("claude", "--plugin-dir", r.Plugin, "plugin", "details", "lua-agent-builder").OK().Stdout
	match := regexp.MustCompile(`Always-on:\s+~?([\d,]+) tok`).FindStringSubmatch(details)
	if match == nil {
		t.Fatalf("no cost in:\n%s", details)
	}
	if tokens, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", "")); tokens == 0 || tokens >= maxTokens {
		t.Errorf("every session pays %s tokens, and the limit is %d:\n%s", match[1], maxTokens, details)
	}
}
