package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"lua-agent-builder/test/need"
)

// Every other executable runs on each tool call, where its start is most of its cost.
var large = []string{"lua-builder", "lua-mcp"}

var heavy = regexp.MustCompile(`^(net/http|crypto/tls)$|spf13/|yaml|gopher-lua|modelcontextprotocol`)

func executables(t *testing.T) (names []string) {
	entries, err := os.ReadDir(filepath.Join(need.Checkout(t), "cmd"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func TestOnlyTheLargeExecutablesImportHeavyPackages(t *testing.T) {
	for _, goos := range []string{"linux", "darwin", "windows"} {
		for _, name := range executables(t) {
			list := exec.Command("go", "list", "-deps", "./cmd/"+name)
			list.Dir, list.Env = need.Checkout(t), append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=0")
			imports, err := list.Output()
			if err != nil {
				t.Fatalf("%s: %v", list, err)
			}
			found := slices.DeleteFunc(strings.Fields(string(imports)), func(path string) bool { return !heavy.MatchString(path) })
			if (len(found) > 0) != slices.Contains(large, name) {
				t.Errorf("on %s, the heavy imports of %s are %q", goos, name, found)
			}
		}
	}
}

func TestArchivesHoldEveryExecutable(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(need.Checkout(t), ".goreleaser.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var config struct {
		Builds []struct{ Main, Binary string }
	}
	if err := yaml.Unmarshal(text, &config); err != nil {
		t.Fatal(err)
	}
	want, got := map[string]string{}, map[string]string{}
	for _, name := range executables(t) {
		want["libexec/"+name] = "./cmd/" + name
	}
	for _, build := range config.Builds {
		got[build.Binary] = build.Main
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf(".goreleaser.yaml (-cmd +builds):\n%s", diff)
	}
}

// Session start and every lua-cli run wait for lua-builder, and one library that
// scans types or compiles patterns before main has doubled that time.
func TestTheHelperDoesLittleBeforeMain(t *testing.T) {
	const mostAllocations = 1500
	run := exec.Command("go", "run", "-exec", "env GODEBUG=inittrace=1", "./cmd/lua-builder", "--version")
	run.Dir = need.Checkout(t)
	trace, err := run.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, trace)
	}
	total := 0
	for _, match := range regexp.MustCompile(`(\d+) allocs`).FindAllSubmatch(trace, -1) {
		count, _ := strconv.Atoi(string(match[1]))
		total += count
	}
	if total == 0 || total > mostAllocations || strings.Contains(string(trace), "segmentio") {
		t.Errorf("%d allocations before main, and the limit is %d; or the MCP SDK is linked:\n%s", total, mostAllocations, trace)
	}
}
