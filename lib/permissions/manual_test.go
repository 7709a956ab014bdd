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
	page.WriteString(head + mark)
	for class := luacli.Auth; class > luacli.Usage; class-- {
		var commands []string
		verbs := map[string][]string{}
		for row := range luacli.Rows() {
			if row.Class != class {
				continue
			}
			command, _, _ := strings.Cut(row.Verb, " ")
			if verbs[command] == nil {
				commands = append(commands, command)
			}
			verbs[command] = append(verbs[command], listed(row))
		}
		fmt.Fprintf(&page, "\n### %s\n\n", class)
		for _, command := range commands {
			fmt.Fprintf(&page, "- %s\n", strings.Join(verbs[command], ", "))
		}
	}
	checkGenerated(t, path, page.String())
}

func listed(row luacli.Row) string {
	verb := "`" + strings.TrimSpace(row.Verb+" "+row.With) + "`"
	if row.Live {
		verb += "†"
	}
	if row.Since != "" {
		verb += " (" + strings.TrimSuffix(row.Since, ".0") + ")"
	}
	return verb
}
