package permissions

import (
	"fmt"
	"strings"
	"testing"

	"lua-agent-builder/lib/luacli"
)

func TestManualListsEveryRow(t *testing.T) {
	const path, mark = "../../docs/lua-cli.md", "<!-- generated -->\n"
	head, _, _ := strings.Cut(read(t, path), mark)
	var page strings.Builder
	page.WriteString(head + mark + "\n| Verb | Aliases | Class | Rule | Smoke | What it does |\n|---|---|---|---|---|---|\n")
	for row := range luacli.Rows() {
		if row.Class == luacli.Usage {
			continue
		}
		verb := "`" + strings.TrimSpace(row.Verb+" "+strings.ReplaceAll(row.With, "|", `\|`)) + "`"
		if row.Since != "" {
			verb += " (" + strings.TrimSuffix(row.Since, ".0") + ")"
		}
		rule := map[luacli.Tier]string{luacli.AllowTier: "allow", luacli.AskTier: "ask"}[row.Tier]
		if row.Class == luacli.Auth {
			rule = "deny"
		}
		fmt.Fprintf(&page, "| %s | %s | %s | %s | %s | %s |\n", verb, strings.ReplaceAll(row.Aliases, " ", ", "),
			row.Class, rule, map[bool]string{true: "yes"}[row.Live], row.Does())
	}
	checkGenerated(t, path, page.String())
}
