package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/release"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Hidden {
			return
		}
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s lacks a summary, or an example of its own use: %q", cmd.CommandPath(), cmd.Example)
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(new(App).Root())
}

func TestFirstExample(t *testing.T) {
	for examples, want := range map[string]string{
		"  a":                        "  a",
		"  a\n  b":                   "  a",
		"  # why\n  a \\\n  -b\n  c": "  # why\n  a \\\n  -b",
	} {
		if got := firstExample(examples); got != want {
			t.Errorf("firstExample(%q) = %q, want %q", examples, got, want)
		}
	}
}

func TestVersionHelpAndCompletion(t *testing.T) {
	for _, c := range []struct {
		line, prints string
		status       int
	}{
		{"--version", "lua-builder version " + release.Version + "\n", 0},
		{"--help", "\nExamples:\n", 0},
		{"completion bash", "complete -o default -F __start_lua-builder lua-builder", 0},
		{"completion zsh", "#compdef lua-builder", 0},
		{"completion fish", "complete -c lua-builder", 0},
		{"completion powershell", "Register-ArgumentCompleter -CommandName 'lua-builder'", 0},
		{"__complete cha", "chat\t", 0},
		{"completion csh", `unknown command "csh"`, 2},
	} {
		var out strings.Builder
		app := App{Stdout: &out, Stderr: &out}
		if status := app.Run(t.Context(), strings.Fields(c.line)); status != c.status || !strings.Contains(out.String(), c.prints) {
			t.Errorf("lua-builder %s: exit %d, want %d and %q in:\n%s", c.line, status, c.status, c.prints, &out)
		}
	}
}
