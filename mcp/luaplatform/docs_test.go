package luaplatform

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"lua-agent-builder/lib/platform/tools"
)

var update = flag.Bool("update", false, "rewrite the tool reference in docs/mcp.md")

const (
	manual         = "../../docs/mcp.md"
	referenceStart = "<!-- The tool reference is generated: run make generate. -->\n"
	referenceEnd   = "<!-- End of the tool reference. -->\n"
)

func TestTheManualMatchesTheTools(t *testing.T) {
	page, err := os.ReadFile(manual)
	before, rest, _ := strings.Cut(string(page), referenceStart)
	_, after, found := strings.Cut(rest, referenceEnd)
	if err != nil || !found {
		t.Fatalf("%s has no place for the reference: %v", manual, err)
	}
	want := before + referenceStart + reference() + referenceEnd + after
	if *update {
		if err := os.WriteFile(manual, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, string(page)); diff != "" {
		t.Errorf("run `make generate` (-want +got):\n%s", diff)
	}
	for _, code := range tools.Codes() {
		if !strings.Contains(after, "| `"+code+"` |") {
			t.Errorf("the table of errors lacks %s", code)
		}
	}
}

func reference() string {
	var page strings.Builder
	for _, tool := range tools.New(nil, "").Tools {
		fmt.Fprintf(&page, "\n### %s\n\n%s\n\n", tool.Name, tool.Description)
		if len(tool.Parameters) > 0 {
			page.WriteString("| Argument | Value | Meaning |\n|---|---|---|\n")
			for _, p := range tool.Parameters {
				fmt.Fprintf(&page, "| `%s`%s | %s | %s |\n", p.Name, map[bool]string{true: " (required)"}[p.Required], p.Expects(), p.Description)
			}
			page.WriteString("\n")
		}
		page.WriteString("| Result | Meaning | Its fields |\n|---|---|---|\n")
		output := definition(tool).OutputSchema.(*jsonschema.Schema)
		for _, name := range output.PropertyOrder {
			if field := output.Properties[name]; name != "partial" && name != "partialReason" && name != "note" {
				fmt.Fprintf(&page, "| `%s` | %s | %s |\n", name, field.Description, fieldsOf(field))
			}
		}
	}
	return page.String() + "\n"
}

// fieldsOf names the fields of an object, or of the objects in a list or a map.
func fieldsOf(s *jsonschema.Schema) string {
	switch {
	case s == nil:
		return ""
	case s.Properties == nil:
		return fieldsOf(s.Items) + fieldsOf(s.AdditionalProperties)
	}
	names := make([]string, len(s.PropertyOrder))
	for i, name := range s.PropertyOrder {
		names[i] = "`" + name + "`"
		if inner := fieldsOf(s.Properties[name]); inner != "" {
			names[i] += " (" + inner + ")"
		}
	}
	return strings.Join(names, ", ")
}
