package prompts

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lua-agent-builder/test/need"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

const referenceIntro = `# Commands

<!-- Written by "make generate" from commands/, agents/ and lib/cli. Edit those. -->

## Slash commands

Each takes its inputs from its arguments and the project first, and confirms a change at most once. Where the gate asks,
its dialog is that confirmation. Arguments are free text: the hints show the usual forms.

`

const helperIntro = "\n## lua-builder\n\n" +
	"The plugin's `bin/lua-builder` does the steps that have one right answer, from Claude Code, a terminal or CI. It works on\n" +
	"the project in the current folder. Every command takes `--json`, `-C DIR` and `--help`, and exits 0 for success, 1 for a failed\n" +
	"check and 2 for misuse. Under `--json` a failure is one object on standard output, with `ok: false`, `code`, `message` and\n" +
	"`hint` beside any fields of the result. `--help` explains each option, with examples.\n\n" +
	"| `lua-builder …` | What it does | Options |\n|---|---|---|\n"

func TestReferenceIsCurrent(t *testing.T) {
	want := reference(t)
	path := filepath.Join(need.Checkout(t), "docs", "commands.md")
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("docs/commands.md is stale; run `make generate` (-want +got):\n%s", diff)
	}
}

func reference(t *testing.T) string {
	var out strings.Builder
	cell := strings.NewReplacer("|", `\|`).Replace
	out.WriteString(referenceIntro + "| Command | What it does | Arguments |\n|---|---|---|\n")
	for _, p := range slashCommands(t) {
		hint := ""
		if p.ArgumentHint != "" {
			hint = "`" + cell(p.ArgumentHint) + "`"
		}
		fmt.Fprintf(&out, "| `/%s` | %s | %s |\n", p.Name, cell(p.Description), hint)
	}

	out.WriteString("\n## Subagents\n\nNone can start another or ask you a question, and the gate judges their calls like any other.\n\n" +
		"| Subagent | What it does | Tools |\n|---|---|---|\n")
	server := regexp.MustCompile(`mcp__plugin_lua-agent-builder_[a-z-]+__`)
	for _, p := range subagents(t) {
		fmt.Fprintf(&out, "| %s | %s | %s |\n", p.Name, cell(p.Description), server.ReplaceAllString(p.Tools, ""))
	}

	out.WriteString(helperIntro)
	for _, cmd := range helperTree().Commands() {
		describe(&out, cmd)
	}
	return out.String()
}

func describe(out *strings.Builder, cmd *cobra.Command) {
	if !cmd.IsAvailableCommand() {
		return
	}
	// cobra's own pages for each shell are longer than the rest of the reference.
	if cmd.HasSubCommands() && cmd.Name() != "completion" {
		for _, child := range cmd.Commands() {
			describe(out, child)
		}
		return
	}
	var options []string
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		option := "--" + flag.Name
		if flag.Shorthand != "" {
			option = "-" + flag.Shorthand + "/" + option
		}
		options = append(options, "`"+option+"`")
	})
	cmd.DisableFlagsInUseLine = true
	use := strings.ReplaceAll(strings.TrimPrefix(cmd.UseLine(), "lua-builder "), "|", `\|`)
	fmt.Fprintf(out, "| `%s` | %s. | %s |\n", use, strings.TrimSuffix(cmd.Short, "."), strings.Join(options, ", "))
}
