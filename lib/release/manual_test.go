package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"lua-agent-builder/test/need"
)

func readPage(t *testing.T, name string) string {
	page, err := os.ReadFile(filepath.Join(need.Checkout(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func goTool(t *testing.T, args ...string) string {
	cmd := exec.Command("go", args...)
	cmd.Dir = need.Checkout(t)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", cmd, err)
	}
	return string(out)
}

func TestTheArchitecturePageNamesEveryPackage(t *testing.T) {
	page := readPage(t, "docs/architecture.md")
	for path := range strings.FieldsSeq(goTool(t, "list", "-f", "{{if .GoFiles}}{{.ImportPath}}{{end}}", "./lib/...", "./mcp/...")) {
		name := strings.TrimPrefix(strings.TrimPrefix(path, "lua-agent-builder/"), "lib/")
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/architecture.md does not name %s", name)
		}
	}
}

func TestEveryTestThatSecurityCitesIsRun(t *testing.T) {
	// These are the files that a plain `go test` builds, so one behind a tag does not count.
	const files = `{{range .TestGoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{range .XTestGoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`
	var sources strings.Builder
	for path := range strings.Lines(goTool(t, "list", "-f", files, "./...")) {
		source, _ := os.ReadFile(strings.TrimSpace(path))
		sources.Write(source)
	}
	cited := regexp.MustCompile("`(Test\\w+)`").FindAllStringSubmatch(readPage(t, "SECURITY.md"), -1)
	if len(cited) == 0 {
		t.Error("SECURITY.md cites no test")
	}
	for _, name := range cited {
		if !strings.Contains(sources.String(), "\nfunc "+name[1]+"(") {
			t.Errorf("SECURITY.md cites %s, which no build runs", name[1])
		}
	}
}
