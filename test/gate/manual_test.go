package gate

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/test/need"
)

var update = flag.Bool("update", false, "rewrite the rules in docs/gate.md")

func TestTheManualListsTheRules(t *testing.T) {
	const path, opening, closing = "../../docs/gate.md", "<!-- generated: rules -->\n", "<!-- end generated -->"
	var table strings.Builder
	table.WriteString("| Verdict | Code | The command may reach | Example |\n|---|---|---|---|\n")
	for _, rule := range gate.Rules() {
		example := ""
		if rule.Hit != "" {
			example = "`" + strings.NewReplacer("|", `\|`, "HELPER", "/…/bin/lua-builder").Replace(rule.Hit) + "`"
		}
		fmt.Fprintf(&table, "| %v | `%s` | %s | %s |\n", rule.Decision, rule.Code, rule.When, example)
	}
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(page), opening)
	_, after, _ := strings.Cut(rest, closing)
	want := before + opening + table.String() + closing + after
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/gate.md is out of date: run make generate")
	}
}

func TestEveryTestThatTheSecurityPageNamesExists(t *testing.T) {
	need.Unix(t)
	page, err := os.ReadFile("../../SECURITY.md")
	if err != nil {
		t.Fatal(err)
	}
	defined, err := exec.Command("grep", "-rh", "--include=*_test.go", "^func Test", "../../lib", "../../mcp", "../../cmd", "../../test").Output()
	names := regexp.MustCompile(`\bTest[A-Z]\w+`).FindAllString(string(page), -1)
	if err != nil || len(names) == 0 {
		t.Fatalf("%d names, %v", len(names), err)
	}
	for _, name := range names {
		if !strings.Contains(string(defined), "func "+name+"(") {
			t.Errorf("there is no %s", name)
		}
	}
}
