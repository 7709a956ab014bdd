package check

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/need"
)

var update = flag.Bool("update", false, "rewrite docs/check.md")

const generatedMark = "<!-- \"make generate\" writes the rest from the tables in lib/check. -->\n"

func TestManualListsEveryRule(t *testing.T) {
	path := filepath.Join(need.Checkout(t), "docs", "check.md")
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var want strings.Builder
	introduction, _, _ := strings.Cut(string(page), generatedMark)
	want.WriteString(introduction + generatedMark)
	for _, group := range Groups() {
		fmt.Fprintf(&want, "\n### %s\n\n| Code | Why |\n|---|---|\n", group.Title)
		for _, rule := range group.Rules {
			mark := map[bool]string{true: "†"}[rule.Stated]
			fmt.Fprintf(&want, "| `%s`, %s%s | %s |\n", rule.Code, rule.Severity, mark, rule.Why)
		}
	}
	if *update {
		page = []byte(want.String())
		if err := os.WriteFile(path, page, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(want.String(), string(page)); diff != "" {
		t.Errorf("docs/check.md is stale; run `make generate` (-want +got):\n%s", diff)
	}
}
